"""Calls that the model's code makes to the reader. A failed one raises, so an error is never data."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.runs import Prompt
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.spending import Spend
from veredas_desktop.freecode.exposure import Exposure, Stretches
from veredas_desktop.freecode.sandbox.protocol import HostError, Json
from veredas_desktop.i18n.language import Language
from veredas_desktop.models.prompting import without_control_tokens, without_thinking
from veredas_desktop.models.replies import CallFailed, Fault, Schema
from veredas_desktop.models.tokens import estimate_prompt
from veredas_desktop.runs.ledger import Answered, Call, CeilingReached, Ledger, failure_message, pause
from veredas_desktop.runs.recorder import Recorder
from veredas_desktop.text.folding import one_line, storable

_RETRIES = 2
_PASSING = (Fault.SERVER_ERROR, Fault.TIMEOUT)


def call_patiently(ledger: Ledger, call: Call, cancel: CancelToken) -> Answered:
    """Retries a call after a passing fault. Each try is charged on its own."""
    for tries in range(_RETRIES):
        try:
            return ledger.call(call, cancel)
        except CallFailed as failure:
            if failure.fault not in _PASSING:
                raise
            cancel.sleep(pause(tries))
    return ledger.call(call, cancel)


Ask = Callable[[str, CancelToken], str]

_LARGEST_BATCH = 5000
_POSITIONS_SHOWN = 20
_CHARS_PER_TOKEN = 3


class Form(NamedTuple):
    """What the app knows of a prompt that it built itself."""

    schema: Schema
    # Raises `NoAnswer` for a reply that cannot be used.
    check: Callable[[str], object]
    holding: Stretches


def chars_in_a_call(model: ModelLimits) -> int:
    return min(model.chunk_tokens, model.context_tokens - model.max_output_tokens) * _CHARS_PER_TOKEN


class NoAnswer(HostError):
    def __init__(self, reason: Message) -> None:
        super().__init__(Language().say(reason))
        self.reason = reason


class SubCalls:
    def __init__(self, ledger: Ledger, model: ModelLimits, recorder: Recorder, exposure: Exposure) -> None:
        self._ledger = ledger
        self._model = model
        self._recorder = recorder
        self._exposure = exposure
        self._slots = threading.Semaphore(model.concurrency)
        # The answers from batches that failed elsewhere: they are paid for, and kept for the second try.
        self._kept: dict[tuple[Ask, str], str] = {}
        # Room for the root model to give its answer once sub-calls have used up the rest.
        self.leaving = Spend()

    def plain(self, text: str, cancel: CancelToken, form: Form | None = None) -> str:
        holding = form.holding if form else None
        try:
            with self._slots:
                reply = self._send(text, form.schema if form else None, cancel)
            if form:
                form.check(reply)
        except NoAnswer as failure:
            self._exposure.failed(text, failure.reason, holding)
            raise
        self._exposure.answered(text, by_the_reader=True, holding=holding)
        return reply

    def one(self, ask: Ask, prompt: Json, cancel: CancelToken) -> str:
        if not isinstance(prompt, str) or not prompt.strip():
            raise HostError("A prompt must be a string that is not empty.")
        text = storable(prompt)
        if (kept := self._kept.pop((ask, text), None)) is None:
            return ask(text, cancel)
        self._exposure.made_good(text)
        return kept

    def batch(self, ask: Ask, prompts: Json, cancel: CancelToken) -> list[str]:
        if not isinstance(prompts, list) or not all(isinstance(prompt, str) for prompt in prompts):
            raise HostError("A batch must be a list of strings.")
        if len(prompts) > _LARGEST_BATCH:
            reason = message("call.batch_too_large", count=len(prompts), most=_LARGEST_BATCH)
            self._exposure.failed(storable(prompts[-1]), reason)
            raise NoAnswer(reason)
        inner = CancelToken(cancel)

        def attempt(prompt: str) -> str | HostError:
            inner.check()
            try:
                return self.one(ask, prompt, inner)
            except HostError as failure:
                return failure

        with ThreadPoolExecutor(self._model.concurrency) as threads:
            try:
                results = list(threads.map(attempt, prompts))
            finally:
                inner.cancel()
        failures = {at: result for at, result in enumerate(results) if isinstance(result, HostError)}
        if not failures:
            return list(map(str, results))
        for prompt, result in zip(prompts, results, strict=True):
            if isinstance(result, str):
                self._kept[ask, storable(prompt)] = result
                self._exposure.failed(storable(prompt), message("call.undelivered"))
        positions = [
            *map(str, list(failures)[:_POSITIONS_SHOWN]),
            *["..."] * (len(failures) > _POSITIONS_SHOWN),
        ]
        raise HostError(
            f"{len(failures)} of {len(prompts)} prompts got no answer, at positions {', '.join(positions)}."
            f" {next(iter(failures.values()))} The other answers are kept: asking for them again is free."
        )

    def _send(self, text: str, schema: Schema | None, cancel: CancelToken) -> str:
        model = self._model
        prompt: Prompt = [{"role": "user", "content": without_control_tokens(text)}]
        if estimate_prompt(prompt, model) + model.max_output_tokens > model.context_tokens:
            raise NoAnswer(message("call.prompt_too_long", chars=len(text), context=model.context_tokens))
        summary = message("step.subcall", chars=len(text), start=one_line(text[:200])[:70])
        call = Call("subcall", summary, prompt, schema, self._recorder.whole_scope, self.leaving)
        try:
            reply = call_patiently(self._ledger, call, cancel).reply
        except CeilingReached:
            raise NoAnswer(message("ended.ceiling")) from None
        except CallFailed as failure:
            raise _without_server_text(failure) from None
        if reply.cut:
            raise NoAnswer(message("call.subcall_cut", cap=model.max_output_tokens))
        if not (answer := without_thinking(reply.text)).strip():
            raise NoAnswer(message("call.empty"))
        return answer


def _without_server_text(failure: CallFailed) -> NoAnswer:
    """The reviewer gets the server's own words; the code, which could pass them on as an answer, does not."""
    too_long = failure.fault in (Fault.TOO_LONG, Fault.PROMPT_CUT)
    error = NoAnswer(message("call.subcall_too_long" if too_long else "call.subcall_failed"))
    error.reason = failure_message(failure)
    return error

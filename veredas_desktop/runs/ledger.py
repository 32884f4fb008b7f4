"""The only way to a model. A call is sent only if its worst case fits the budget, and is recorded first."""

import random
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import ROUND_DOWN, Decimal

from veredas_desktop.domain.errors import Cancelled
from veredas_desktop.domain.events import CallSettled
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.progress import POLL_SECONDS, CancelToken
from veredas_desktop.domain.runs import Prompt
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.spending import Spend
from veredas_desktop.models import tokens
from veredas_desktop.models.replies import CallFailed, Fault, Model, Reply, Schema, Usage
from veredas_desktop.runs.recorder import Recorder


class CeilingReached(Exception):
    """The call does not fit in what is left, even with nothing else in flight."""


def even_share(limit: Spend, spent: Spend, parts: int) -> Spend:
    """One of `parts` equal shares of what is left, rounded down."""
    return Spend(
        usd=((limit.usd - spent.usd) / parts).quantize(Decimal("1e-12"), ROUND_DOWN),
        calls=(limit.calls - spent.calls) // parts,
        input_tokens=(limit.tokens - spent.tokens) // parts,
    )


class Budget:
    """Invariant: what is settled, plus the worst case of all that is in flight, stays within the limit."""

    def __init__(self, limit: Spend) -> None:
        self._limit = limit
        self._settled = Spend()
        self._in_flight: list[Spend] = []
        self._changed = threading.Condition()

    @property
    def spent(self) -> Spend:
        return self._settled

    @property
    def left(self) -> Spend:
        """The money and the calls that are not yet spent."""
        with self._changed:
            return Spend(
                usd=self._limit.usd - self._settled.usd, calls=self._limit.calls - self._settled.calls
            )

    def admit(self, worst_case: Spend, cancel: CancelToken, leaving: Spend | None = None) -> None:
        """Waits while calls in flight may yet leave room. Every admission must be settled.

        `leaving` is room that this call may not use, kept for a later one.
        """
        needed = worst_case + leaving if leaving else worst_case
        with self._changed:
            while True:
                cancel.check()
                if not (self._settled + needed).within(self._limit):
                    raise CeilingReached
                if sum(self._in_flight, self._settled + needed).within(self._limit):
                    self._in_flight.append(worst_case)
                    return
                self._changed.wait(POLL_SECONDS)

    def settle(self, worst_case: Spend, charged: Spend) -> None:
        with self._changed:
            self._in_flight.remove(worst_case)
            self._settled += charged
            self._changed.notify_all()


FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 30
# How often a request that was turned away at no cost is sent again. Seven pauses outlast a minute's quota.
_FREE_RETRIES = {Fault.RATE_LIMITED: 7, Fault.UNREACHABLE: 2, Fault.PARAMETER_REFUSED: 20}
# No real token is this long on average, so a longer reply has passed the cap.
_MOST_CHARS_PER_OUTPUT_TOKEN = 16


@dataclass(frozen=True)
class Answered:
    step: int
    reply: Reply


@dataclass(frozen=True)
class Call:
    kind: str
    summary: Message
    prompt: Prompt
    schema: Schema | None
    documents: Sequence[str]
    leaving: Spend | None = None
    # Runs in the transaction that settles the call, so that no crash leaves a reply paid for and unused.
    keep: Callable[[Answered], None] = lambda answered: None
    # A cap on the reply, lower than the model's own.
    cap: int | None = None


class ServerOverran(Exception):
    """The server billed more than a call's worst case, so no ceiling can be kept with it."""

    def __init__(self, reason: Message) -> None:
        super().__init__(reason.code)
        self.reason = reason


class Ledger:
    """Several ledgers, one per model, may draw on one budget."""

    def __init__(self, model: Model, limits: ModelLimits, budget: Budget, recorder: Recorder) -> None:
        self._model = model
        self._limits = limits
        self._budget = budget
        self._recorder = recorder
        self._overran: Message | None = None
        # Set once thinking has used a whole cap. Each later call would be billed in full for nothing.
        self._no_reply: str | None = None
        self._answers = 0

    def call(self, call: Call, cancel: CancelToken) -> Answered:
        """Raises `CallFailed`, `CeilingReached`, `ServerOverran` or `Cancelled`."""
        tries, answers_seen = 0, self._answers
        while True:
            try:
                return self._attempt(call, cancel)
            except CallFailed as failure:
                # While other calls get through, the server is only busy, and this one keeps its turn.
                if failure.fault is Fault.RATE_LIMITED and self._answers != answers_seen:
                    tries, answers_seen = min(tries, 2), self._answers
                if tries >= _FREE_RETRIES.get(failure.fault, 0):
                    raise
                if failure.fault is not Fault.PARAMETER_REFUSED:
                    cancel.sleep(min(failure.retry_after, 2 * _LONGEST_PAUSE_SECONDS) or pause(tries))
                tries += 1

    def _attempt(self, call: Call, cancel: CancelToken) -> Answered:
        bound = tokens.safe_bound(call.prompt, call.schema)
        worst_case = Spend.priced(self._limits, bound, call.cap or self._limits.max_output_tokens)
        self._budget.admit(worst_case, cancel, call.leaving)
        charged = Spend()
        try:
            if self._overran:
                raise ServerOverran(self._overran)
            if self._no_reply:
                raise CallFailed(Fault.NO_REPLY_WITHIN_CAP, self._no_reply)
            step = self._recorder.open_call(
                call.kind, call.summary, self._limits.name, call.prompt, worst_case, call.documents
            )
            charged = worst_case
            began = time.monotonic()
            result = self._send(call, cancel)
            usage = None if isinstance(result, Cancelled) else result.usage
            text = result.text if isinstance(result, Reply) else None
            charged = self._charge(result, usage, worst_case)
            ending = self._judge(call, result, usage, worst_case)
            settled = CallSettled(
                number=step,
                outcome=_outcome(ending),
                spend=charged,
                usage_reported=usage is not None,
                seconds=time.monotonic() - began,
            )
            with self._recorder.settling(settled, text, call.documents):
                if isinstance(ending, Reply):
                    call.keep(Answered(step, ending))
        finally:
            self._budget.settle(worst_case, charged)
        if isinstance(ending, Exception):
            raise ending
        self._answers += 1
        return Answered(step, ending)

    def _send(self, call: Call, cancel: CancelToken) -> Reply | CallFailed | Cancelled:
        try:
            return self._model.complete(call.prompt, call.schema, cancel, call.cap)
        except (CallFailed, Cancelled) as failure:
            return failure

    def _charge(self, result: Reply | Exception, usage: Usage | None, worst_case: Spend) -> Spend:
        if usage:
            return Spend.priced(self._limits, *usage)
        return Spend() if isinstance(result, CallFailed) and result.fault.costs_nothing else worst_case

    def _judge(
        self, call: Call, result: Reply | Exception, usage: Usage | None, worst_case: Spend
    ) -> Reply | Exception:
        """Turns a reply into a failure if the server overbilled it or cut its prompt."""
        if overrun := overrun_in(result, usage, worst_case.input_tokens, worst_case.output_tokens):
            self._overran = overrun
            return ServerOverran(overrun)
        if isinstance(result, Reply) and usage and tokens.was_cut(call.prompt, usage.input_tokens):
            return CallFailed(Fault.PROMPT_CUT, str(usage.input_tokens))
        if isinstance(result, CallFailed) and result.fault is Fault.NO_REPLY_WITHIN_CAP and not call.cap:
            self._no_reply = result.detail
        return result


def overrun_in(result: Reply | Exception, usage: Usage | None, bound: int, cap: int) -> Message | None:
    """Says how the server passed a call's worst case, if it did. Thinking counts as output."""
    written = usage.output_tokens if usage else 0
    if isinstance(result, Reply) and not usage:
        written = (len(result.text) + result.thinking_chars) // _MOST_CHARS_PER_OUTPUT_TOKEN
    if written > cap:
        return message("ended.output_cap_ignored", cap=cap, tokens=written)
    if usage and usage.input_tokens > bound:
        return message("ended.input_overbilled", bound=bound, tokens=usage.input_tokens)
    return None


def pause(tries: int) -> float:
    """Doubles each time. The jitter keeps parallel calls from coming back together."""
    return min(FIRST_PAUSE_SECONDS * 2.0**tries, _LONGEST_PAUSE_SECONDS) * random.uniform(1, 1.25)


def failure_message(failure: CallFailed) -> Message:
    return message(f"call.{failure.fault}", detail=failure.detail)


def _outcome(ending: Reply | Exception) -> Message:
    if isinstance(ending, Reply):
        return message("call.reply_cut" if ending.cut else "call.answered")
    if isinstance(ending, CallFailed):
        return failure_message(ending)
    return ending.reason if isinstance(ending, ServerOverran) else message("call.abandoned")

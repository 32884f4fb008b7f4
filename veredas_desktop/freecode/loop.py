"""The root loop: ask the model, run its code, tell it what came of it, until the answer is ready."""

import re
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.notes import Note
from veredas_desktop.domain.plans import FreeCode
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.runs import CodeWork
from veredas_desktop.freecode.answers import Draft, as_text
from veredas_desktop.freecode.exposure import Exposure
from veredas_desktop.freecode.prompts import LoopState, Turn, fitted, prompt_budget, prompt_for, updated_state
from veredas_desktop.freecode.replies import Moves, first_program, parse_reply, without_repeats
from veredas_desktop.freecode.sandbox.protocol import (
    OUTPUT_CHARACTERS,
    HostError,
    HostFunction,
    Json,
    Sandbox,
    StepResult,
    shortened,
)
from veredas_desktop.freecode.subcalls import call_patiently
from veredas_desktop.memory.recall import as_prompt
from veredas_desktop.models.prompting import feedback
from veredas_desktop.models.replies import CallFailed, Fault, Reply
from veredas_desktop.models.tokens import estimate_text
from veredas_desktop.runs.ledger import Budget, Call, Ledger
from veredas_desktop.runs.recorder import Recorder
from veredas_desktop.text.folding import one_line, storable


class StepClock:
    """Times a block including its calls to the app, which the sandbox's own clock leaves out.

    Otherwise an endless loop of searches would use up the whole run's time.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.restart()

    def restart(self) -> None:
        self._ends = time.monotonic() + self._seconds

    def check(self) -> None:
        if time.monotonic() > self._ends:
            raise HostError(feedback("fault_timeout", seconds=f"{self._seconds:g}"))

    @contextmanager
    def waiting_on_a_model(self) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        finally:
            self._ends += time.monotonic() - began


_SHRINKINGS = 2
# A small model's program is a line or two. Past this it is looping, at several tokens a second.
_SHORT_REPLY_TOKENS = 160
_GOES_OVER_CONTEXT = re.compile(r"\bfor\b.+\bin (\w+\()*context\b(?!\[)|\bcontext\.(items|values)\(")


@dataclass(frozen=True)
class LoopResources:
    """What the root loop and its child loops share, including the spending limit."""

    free: FreeCode
    root: Ledger
    budget: Budget
    recorder: Recorder
    exposure: Exposure
    notes: Callable[[], tuple[Note, ...]]


class Loop:
    def __init__(
        self, shared: LoopResources, state: LoopState, depth: int, on_turn: Callable[[LoopState], None]
    ) -> None:
        self._shared = shared
        self.depth = depth
        self._on_turn = on_turn
        self._tokens = prompt_budget(shared.free)
        root = shared.free.root
        self._rambles = root.traits.rambles
        self._cap = min(
            root.max_output_tokens, _SHORT_REPLY_TOKENS if self._rambles else root.max_output_tokens
        )
        self.tokens_written = 0
        self.state = state
        # The answer as it last stood, which is what a run that is cut short has to show.
        self.draft = Draft()
        self.last_step: int | None = None
        self.went_over_context = False
        self.clock = StepClock(shared.free.step_seconds)

    @property
    def functions(self) -> Mapping[str, HostFunction]:
        return {"update_state": self._update_state, "recall": self._recall}

    @property
    def is_stuck(self) -> bool:
        """Whether a small model gave the same reply twice running, to the same effect. It would go on so."""
        turns = self.state.turns
        return self._rambles and len(turns) > 1 and turns[-1] == turns[-2]

    def run(self, sandbox: Sandbox, turns: int, cancel: CancelToken) -> bool:
        """Takes up to `turns` more turns, and says whether the answer became ready."""
        last = min(len(self.state.turns) + turns, self._shared.free.max_turns)
        while len(self.state.turns) < last and not self.is_stuck:
            reply = self._ask(last, cancel)
            if self._rambles and (program := first_program(reply.text, cut=reply.cut)):
                # What it wrote after that is neither run nor shown to it again.
                reply = replace(reply, text=program, cut=False)
            outputs, failed = self._act(sandbox, reply, cancel)
            if self.draft.ready and (failed or not self.draft):
                outputs.append(feedback("not_accepted" if failed else "empty_answer"))
                self._withdraw(sandbox, cancel)
            # Shown its own loop, a model takes it up again.
            said = without_repeats(reply.text) if reply.cut else reply.text
            turn = Turn(said, shortened("\n".join(outputs), OUTPUT_CHARACTERS), failed)
            self.state = replace(self.state, turns=(*self.state.turns, turn))
            if self.draft.ready:
                return True
        return False

    def send_back(self, sandbox: Sandbox, request: str, cancel: CancelToken) -> None:
        """Reopens a ready answer, with what is to be repaired."""
        *earlier, last = self.state.turns
        output = shortened(f"{last.output}\n{request}", OUTPUT_CHARACTERS)
        self.state = replace(self.state, turns=(*earlier, replace(last, output=output)))
        self._withdraw(sandbox, cancel)

    def _withdraw(self, sandbox: Sandbox, cancel: CancelToken) -> None:
        self.draft = replace(self.draft, ready=False)
        sandbox.run('answer["ready"] = False', cancel)

    def _ask(self, last: int, cancel: CancelToken) -> Reply:
        """A server whose window is smaller than its settings say gets a smaller prompt."""
        for _ in range(_SHRINKINGS):
            try:
                return self._call(last, cancel)
            except CallFailed as failure:
                usual = self._shared.free.root.max_output_tokens
                if failure.fault is Fault.NO_REPLY_WITHIN_CAP and self._cap < usual:
                    # It spent the short cap on thinking.
                    self._cap = usual
                    continue
                if failure.fault not in (Fault.TOO_LONG, Fault.PROMPT_CUT) or not self.state.turns:
                    raise
                self._tokens /= 3
        return self._call(last, cancel)

    def _call(self, last: int, cancel: CancelToken) -> Reply:
        shared, number = self._shared, len(self.state.turns) + 1
        allowance = self._allowance(number, last)
        given = as_prompt(shared.notes()) if self.depth == 1 else ""
        shown = fitted(replace(self.state, allowance=allowance, notes=given), shared.free.root, self._tokens)
        if shown.compacted > self.state.compacted:
            self.state = replace(self.state, compacted=shown.compacted)
            shared.recorder.step("compact", message("step.compact", turns=shown.compacted))
        self._on_turn(shown)
        prompt = prompt_for(shown)
        summary = message("step.turn", number=number, most=shared.free.max_turns)
        call = Call(
            self._kind("turn"),
            self._nested(summary),
            prompt,
            None,
            shared.recorder.whole_scope,
            cap=self._cap if self._rambles else None,
        )
        answered = call_patiently(shared.root, call, cancel)
        self.last_step, usage = answered.step, answered.reply.usage
        self.tokens_written += (
            usage.output_tokens if usage else round(estimate_text(answered.reply.text, shared.free.root))
        )
        if shown.turns or self.depth > 1:
            shared.exposure.answered(prompt[-1]["content"], by_the_reader=False)
        return answered.reply

    def _act(self, sandbox: Sandbox, reply: Reply, cancel: CancelToken) -> tuple[list[str], bool]:
        """What to tell the model, and whether anything went wrong."""
        moves = parse_reply(reply.text)
        outputs, failed, printed = [], reply.cut, False
        for code in moves.blocks:
            result = self._run_block(sandbox, code, cancel)
            outputs.append(_told(result, self._shared.free.step_seconds))
            printed |= bool(result.output.strip())
            failed |= bool(result.error or result.fault)
            if result.fault:
                break
        if reply.cut:
            looped = without_repeats(reply.text) != reply.text
            outputs.append(feedback("looping") if looped else feedback("reply_cut", cap=self._cap))
        elif moves.final in self.state.variables and moves.final:
            outputs += self._finalise(sandbox, moves._replace(final_variable=moves.final), cancel)
        elif moves.final is not None and printed and not any(t.reply == reply.text for t in self.state.turns):
            outputs.append(feedback("final_too_soon"))
        elif moves.final is not None or moves.final_variable:
            outputs += self._finalise(sandbox, moves, cancel)
        elif not moves.blocks:
            outputs.append(feedback("brief_no_code" if self._rambles else "no_code"))
        return outputs, failed

    def _run_block(self, sandbox: Sandbox, code: str, cancel: CancelToken) -> StepResult:
        self.clock.restart()
        result = sandbox.run(code, cancel)
        if not result.error and not result.fault:
            self.went_over_context |= bool(_GOES_OVER_CONTEXT.search(code))
        draft = Draft.of(result.answer)
        # A sandbox that had to start again has an empty answer, which is no reason to drop the last one.
        self.draft = draft if draft or not result.fault else self.draft
        variables = {storable(name): storable(kind) for name, kind in result.variables.items()}
        self.state = replace(self.state, variables=variables)
        work = CodeWork(
            code=code,
            output=storable(result.output),
            error=storable(_trouble(result, self._shared.free.step_seconds)) or None,
            variables=variables,
            state=self.state.working,
        )
        summary = self._nested(_summary(work, result))
        self.last_step = self._shared.recorder.step(self._kind("code"), summary, result.seconds, work)
        return result

    def _finalise(self, sandbox: Sandbox, moves: Moves, cancel: CancelToken) -> list[str]:
        value: Json = moves.final
        if moves.final_variable:
            try:
                value = sandbox.value_of(moves.final_variable, cancel)
            except KeyError:
                return [feedback("no_variable", name=moves.final_variable)]
            except ValueError as error:
                return [storable(str(error))]
        is_whole = isinstance(value, dict) and bool({"content", "findings"} & set(value))
        draft = Draft.of(value) if is_whole else replace(self.draft, text=as_text(value).strip())
        self.draft = replace(draft, ready=True)
        return []

    def _update_state(self, /, **parts: Json) -> None:
        self.state = replace(self.state, working=updated_state(self.state.working, **parts))

    def _recall(self, turn: Json, part: Json = "output") -> str:
        if type(turn) is not int or not 1 <= turn <= len(self.state.turns):
            raise HostError(f"There is no turn {turn!r}; {len(self.state.turns)} have ended.")
        return self.state.turns[turn - 1].reply if part == "reply" else self.state.turns[turn - 1].output

    def _allowance(self, number: int, last: int) -> str:
        left = self._shared.budget.left
        money = left.usd.quantize(Decimal("0.0001"), "ROUND_DOWN")
        name = "brief_allowance" if self._rambles else "allowance"
        words = feedback(name, number=number, last=last, calls=left.calls, usd=money, cap=self._cap)
        return f"{words} {feedback('last_turn')}" if number == last or left.calls == 1 else words

    def _kind(self, kind: str) -> str:
        return kind if self.depth == 1 else f"child_{kind}"

    def _nested(self, summary: Message) -> Message:
        return summary if self.depth == 1 else message("step.at_depth", depth=self.depth, what=summary)


def _trouble(result: StepResult, seconds: float) -> str:
    parts = [result.error or "", "" if isinstance(result.answer, dict) else feedback("answer_is_a_dict")]
    if result.fault:
        parts.append(feedback(f"fault_{result.fault}", seconds=f"{seconds:g}"))
        parts.append(feedback("lost", names=", ".join(result.lost)) if result.lost else feedback("none_lost"))
    return "\n".join(filter(None, parts))


def _told(result: StepResult, seconds: float) -> str:
    told = "\n".join(filter(None, (result.output.rstrip(), _trouble(result, seconds))))
    return storable(told) or feedback("no_output")


def _summary(work: CodeWork, result: StepResult) -> Message:
    lines = work.code.count("\n") + 1
    if result.fault:
        return message(f"step.code_{result.fault}", lines=lines, lost=len(result.lost))
    if work.error:
        return message("step.code_failed", lines=lines, error=one_line(work.error.rpartition("\n")[2])[:200])
    return message("step.code", lines=lines, chars=len(work.output))

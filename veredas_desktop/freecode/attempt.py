"""One root loop from its first turn to its answer, with a sandbox, a budget and a tally of its own."""

from collections.abc import Callable
from dataclasses import dataclass

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import FreeCode, Plan
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.domain.spending import Spend
from veredas_desktop.freecode.answers import Checker, Draft
from veredas_desktop.freecode.context import Context
from veredas_desktop.freecode.follow_up import earlier_variables
from veredas_desktop.freecode.loop import Crew, Loop
from veredas_desktop.freecode.note_tools import NoteTools
from veredas_desktop.freecode.prompts import LoopState, prompt_for, rules_for, task_for
from veredas_desktop.freecode.sandbox.output import OUTPUT_CHARACTERS
from veredas_desktop.freecode.sandbox.protocol import Sandbox
from veredas_desktop.freecode.session import Sessions
from veredas_desktop.freecode.subcalls import SubCalls
from veredas_desktop.freecode.tally import Tally
from veredas_desktop.freecode.tools import tools_for
from veredas_desktop.models.prompting import feedback
from veredas_desktop.models.replies import Model
from veredas_desktop.models.tokens import safe_bound
from veredas_desktop.runs.budget import Budget
from veredas_desktop.runs.ledger import Ledger
from veredas_desktop.runs.recorder import Recorder
from veredas_desktop.store import Store

Ending = tuple[RunStatus, Message | None]

_REPAIR_TURNS = 3
_PROBLEMS_SHOWN = 30


@dataclass(frozen=True)
class Shared:
    """All that the attempts of a run have in common. None of it carries one's work to another's prompt."""

    store: Store
    plan: Plan
    free: FreeCode
    recorder: Recorder
    checker: Checker
    notes: NoteTools
    report: Callable[[Message], None]


class Attempt:
    def __init__(self, shared: Shared, number: int, limit: Spend) -> None:
        self._shared, self.number, self._limit = shared, number, limit
        self.budget = Budget(limit)
        self._context = Context(shared.store, shared.plan)
        self.tally = Tally(
            shared.store, self._context, shared.recorder, live=shared.plan.request.attempts == 1
        )
        self.loop: Loop | None = None
        # The last answer that was declared ready, and the step that gave it.
        self.ready: tuple[Draft, int | None] | None = None
        self.ending: Ending = RunStatus.FAILED, None

    @property
    def answer(self) -> tuple[Draft, int | None]:
        return self.ready or ((self.loop.draft, self.loop.last_step) if self.loop else (Draft(), None))

    @property
    def searched(self) -> bool:
        return self._context.was_searched or (self.loop is not None and self.loop.went_over_context)

    def end(self, status: RunStatus, reason: Message | None) -> None:
        if status is RunStatus.FAILED and self.answer[0]:
            status = RunStatus.PARTIAL
        if status is RunStatus.COMPLETE and (failures := self.tally.failures()):
            status = RunStatus.PARTIAL
            reason = message("ended.subcalls_failed", count=len(failures), cause=failures[0].reason)
        self.ending = status, reason

    def work(self, root: Model, reader: Model, cancel: CancelToken) -> Ending:
        shared = self._shared
        plan, free, recorder = shared.plan, shared.free, shared.recorder
        subcalls = SubCalls(
            Ledger(reader, plan.model, self.budget, recorder), plan.model, recorder, self.tally
        )

        def on_turn(state: LoopState) -> None:
            subcalls.leaving = self._room_for_a_last_turn(state)
            self._report(message("progress.turn", number=len(state.turns) + 1, most=free.max_turns))

        ledger = Ledger(root, free.root, self.budget, recorder)
        crew = Crew(free, ledger, self.budget, recorder, self.tally, shared.notes.given)
        tools = tools_for(self._context, free.calendar) | shared.notes.functions
        sessions = Sessions(crew, subcalls, tools, rules_for(free, plan.model))
        variables = earlier_variables(shared.store, plan.request.after, self._context)
        self.loop = loop = sessions.loop(task_for(plan, self.number), 1, on_turn)
        with sessions.sandbox(loop, self._context, plan.characters, variables, cancel) as sandbox:
            recorder.step("sandbox", message(f"step.sandbox_{free.sandbox}", count=len(self._context)))
            if not loop.run(sandbox, free.max_turns, cancel):
                return RunStatus.PARTIAL, message("ended.never_ready", turns=free.max_turns)
            self.ready = loop.draft, loop.last_step
            self._repair(loop, sandbox, cancel)
        return RunStatus.COMPLETE, None

    def _repair(self, loop: Loop, sandbox: Sandbox, cancel: CancelToken) -> None:
        """Once. If no second answer comes, the first one stands, with its flags."""
        shared = self._shared
        problems = shared.checker.problems(loop.draft, cancel)
        if not problems or len(loop.state.turns) >= shared.free.max_turns:
            return
        shared.recorder.step("check", message("step.sent_back", count=len(problems)))
        listed = "\n".join(problems[:_PROBLEMS_SHOWN])
        loop.send_back(sandbox, feedback("repair", count=len(problems), problems=listed), cancel)
        first = loop.draft
        if loop.run(sandbox, _REPAIR_TURNS, cancel):
            self.ready = shared.checker.with_what_was_dropped(first, loop.draft), loop.last_step

    def _room_for_a_last_turn(self, state: LoopState) -> Spend:
        """Unless that would take more than a quarter of the money, which the sub-calls need more."""
        root = self._shared.free.root
        turn = Spend.priced(
            root, safe_bound(prompt_for(state), None) + OUTPUT_CHARACTERS // 4, root.max_output_tokens
        )
        return turn if turn.usd <= self._limit.usd / 4 else Spend(calls=1)

    def _report(self, activity: Message) -> None:
        if (count := self._shared.plan.request.attempts) > 1:
            activity = message("attempts.progress", number=self.number, count=count, what=activity)
        self._shared.report(activity)

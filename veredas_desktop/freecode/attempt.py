"""One attempt at a question: a root loop with its own sandbox, functions, budget and coverage."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from inspect import signature

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import FreeCode, FreePlan
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.domain.settings import Settings
from veredas_desktop.domain.spending import Spend
from veredas_desktop.freecode.answers import Checker, Draft
from veredas_desktop.freecode.context import Context
from veredas_desktop.freecode.exposure import Exposure
from veredas_desktop.freecode.follow_up import earlier_variables
from veredas_desktop.freecode.loop import Loop, LoopResources, StepClock
from veredas_desktop.freecode.passages import Passages
from veredas_desktop.freecode.prompts import LoopState, first_state, prompt_for, rules_for, task_for
from veredas_desktop.freecode.sandbox.protocol import (
    OUTPUT_CHARACTERS,
    HostError,
    HostFunction,
    Json,
    Sandbox,
    Setup,
    default_memory_bytes,
    shortened,
)
from veredas_desktop.freecode.sandbox.session import open_sandbox
from veredas_desktop.freecode.subcalls import Ask, NoAnswer, SubCalls
from veredas_desktop.freecode.tools import NoteTools, tools_for
from veredas_desktop.models.prompting import feedback, template
from veredas_desktop.models.replies import CallFailed, Model
from veredas_desktop.models.tokens import safe_bound
from veredas_desktop.runs.ledger import Budget, CeilingReached, Ledger
from veredas_desktop.runs.recorder import Recorder
from veredas_desktop.store import Store

_TASK_CHARS_SHOWN = 2000


class Sessions:
    """Gives a loop, at any depth, its sandbox and its functions. `tools` are those that need no model."""

    def __init__(
        self,
        resources: LoopResources,
        subcalls: SubCalls,
        tools: Mapping[str, HostFunction],
        passages: Passages,
        rules: str,
    ) -> None:
        self._resources = resources
        self._subcalls = subcalls
        self._tools = tools
        self._passages = passages
        self._rules = rules

    def loop(self, task: str, depth: int, on_turn: Callable[[LoopState], None]) -> Loop:
        return Loop(self._resources, first_state(self._resources.free, self._rules, task), depth, on_turn)

    @contextmanager
    def sandbox(
        self,
        loop: Loop,
        context: Mapping[str, str],
        characters: int,
        variables: Mapping[str, Json],
        cancel: CancelToken,
    ) -> Iterator[Sandbox]:
        def recursive(task: str, cancel: CancelToken) -> str:
            return self._child(task, loop.depth + 1, cancel)

        def find(words: Json, limit: Json = None, docs: Json = None) -> Json:
            return self._passages.find(words, limit, docs, cancel)

        def read(passages: Json, question: Json = variables["question"], first: Json = None) -> Json:
            with loop.clock.waiting_on_a_model():
                return self._passages.read(passages, question, first, cancel)

        plain: Ask = self._subcalls.plain
        deeper = recursive if loop.depth < self._resources.free.max_depth else plain
        functions = {
            **self._queries("llm_query", plain, loop.clock, cancel),
            **self._queries("rlm_query", deeper, loop.clock, cancel),
            "find": find,
            "read": read,
            **self._tools,
            **loop.functions,
        }
        guarded = {name: _guarded(name, function, loop.clock) for name, function in functions.items()}
        setup = Setup(
            context, guarded, variables, self._resources.free.step_seconds, default_memory_bytes(characters)
        )
        with open_sandbox(self._resources.free.sandbox, setup, cancel) as sandbox:
            yield sandbox

    def _queries(self, name: str, ask: Ask, clock: StepClock, cancel: CancelToken) -> dict[str, HostFunction]:
        """`model` is accepted, as other libraries have it, but code never chooses where text goes."""

        def one(prompt: Json, model: Json = None) -> str:
            with clock.waiting_on_a_model():
                return self._subcalls.one(ask, prompt, cancel)

        def batch(prompts: Json, model: Json = None) -> list[str]:
            with clock.waiting_on_a_model():
                return self._subcalls.batch(ask, prompts, cancel)

        return {name: one, f"{name}_batched": batch}

    def _child(self, task: str, depth: int, cancel: CancelToken) -> str:
        brief = template("root-child-task.txt").substitute(
            task=shortened(task, _TASK_CHARS_SHOWN), chars=len(task)
        )
        loop = self.loop(brief, depth, lambda _: None)
        try:
            with self.sandbox(
                loop, {"task": task}, len(task), {"question": task[:_TASK_CHARS_SHOWN]}, cancel
            ) as sandbox:
                if loop.run(sandbox, self._resources.free.max_turns, cancel) and loop.draft.text:
                    self._resources.exposure.made_good(task)
                    return loop.draft.text
            reason = message("call.child_unfinished")
        except CeilingReached:
            reason = message("ended.ceiling")
        except CallFailed:
            reason = message("call.subcall_failed")
        self._resources.exposure.failed(task, reason)
        raise NoAnswer(reason)


def _guarded(name: str, function: HostFunction, clock: StepClock) -> HostFunction:
    """Turns wrong arguments into an error that the code sees, so that they do not end the run."""
    shape = signature(function)

    @wraps(function)
    def call(*arguments: Json, **keywords: Json) -> Json:
        clock.check()
        try:
            shape.bind(*arguments, **keywords)
        except TypeError as error:
            raise HostError(f"{name}(): {error}") from None
        return function(*arguments, **keywords)

    return call


Ending = tuple[RunStatus, Message | None]

_REPAIR_TURNS = 3
_PROBLEMS_SHOWN = 30


@dataclass(frozen=True)
class Shared:
    """What the attempts of a run have in common. No attempt can see another's work through it."""

    store: Store
    settings: Settings
    plan: FreePlan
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
        self.exposure = Exposure(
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
        if status is RunStatus.COMPLETE and (failures := self.exposure.failures()):
            status = RunStatus.PARTIAL
            reason = message("ended.subcalls_failed", count=len(failures), cause=failures[0].reason)
        self.ending = status, reason

    def work(self, root: Model, reader: Model, cancel: CancelToken) -> Ending:
        shared = self._shared
        plan, free, recorder = shared.plan, shared.free, shared.recorder
        subcalls = SubCalls(
            Ledger(reader, plan.model, self.budget, recorder), plan.model, recorder, self.exposure
        )

        def on_turn(state: LoopState) -> None:
            subcalls.leaving = self._room_for_a_last_turn(state)
            self._report(message("progress.turn", number=len(state.turns) + 1, most=free.max_turns))

        ledger = Ledger(root, free.root, self.budget, recorder)
        resources = LoopResources(free, ledger, self.budget, recorder, self.exposure, shared.notes.given)
        tools = tools_for(self._context, free.calendar) | shared.notes.functions
        passages = Passages(shared.store, shared.settings, self._context, subcalls, plan.model, recorder)
        sessions = Sessions(resources, subcalls, tools, passages, rules_for(free, plan.model))
        variables = earlier_variables(shared.store, plan.request.after, self._context)
        variables["question"] = plan.request.question
        self.loop = loop = sessions.loop(task_for(plan, self.number), 1, on_turn)
        with sessions.sandbox(loop, self._context, plan.characters, variables, cancel) as sandbox:
            recorder.step("sandbox", message(f"step.sandbox_{free.sandbox}", count=len(self._context)))
            if not loop.run(sandbox, free.max_turns, cancel):
                if loop.is_stuck:
                    return RunStatus.PARTIAL, message("ended.repeating")
                return RunStatus.PARTIAL, message("ended.never_ready", turns=free.max_turns)
            self.ready = loop.draft, loop.last_step
            self._repair(loop, sandbox, cancel)
        return RunStatus.COMPLETE, None

    def _repair(self, loop: Loop, sandbox: Sandbox, cancel: CancelToken) -> None:
        """Sends bad citations back to the model, once. With no second answer, the first stands, flagged."""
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
        """What sub-calls leave for a last turn: one call, and its price if under a quarter of the limit."""
        root = self._shared.free.root
        turn = Spend.priced(
            root, safe_bound(prompt_for(state), None) + OUTPUT_CHARACTERS // 4, root.max_output_tokens
        )
        return turn if turn.usd <= self._limit.usd / 4 else Spend(calls=1)

    def _report(self, activity: Message) -> None:
        if (count := self._shared.plan.request.attempts) > 1:
            activity = message("attempts.progress", number=self.number, count=count, what=activity)
        self._shared.report(activity)

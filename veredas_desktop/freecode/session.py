"""Gives a loop its sandbox and the functions that its code may call, at any depth."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from inspect import signature

from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.freecode.loop import Crew, Loop
from veredas_desktop.freecode.prompts import LoopState
from veredas_desktop.freecode.sandbox.choosing import open_sandbox
from veredas_desktop.freecode.sandbox.output import shortened
from veredas_desktop.freecode.sandbox.protocol import (
    HostError,
    HostFunction,
    Json,
    Sandbox,
    Setup,
    default_memory_bytes,
)
from veredas_desktop.freecode.step_clock import StepClock
from veredas_desktop.freecode.subcalls import Ask, NoAnswer, SubCalls
from veredas_desktop.models.prompting import template
from veredas_desktop.models.replies import CallFailed
from veredas_desktop.runs.budget import CeilingReached

_TASK_CHARS_SHOWN = 2000


class Sessions:
    """`tools` are functions that need no model. The root loop has them, and so does every child."""

    def __init__(self, crew: Crew, subcalls: SubCalls, tools: Mapping[str, HostFunction], rules: str) -> None:
        self._crew = crew
        self._subcalls = subcalls
        self._tools = tools
        self._rules = rules

    def loop(self, task: str, depth: int, on_turn: Callable[[LoopState], None]) -> Loop:
        return Loop(self._crew, LoopState(self._rules, task, self._crew.free.whole_outputs), depth, on_turn)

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

        plain: Ask = self._subcalls.plain
        deeper = recursive if loop.depth < self._crew.free.max_depth else plain
        functions = {
            **self._queries("llm_query", plain, loop.clock, cancel),
            **self._queries("rlm_query", deeper, loop.clock, cancel),
            **self._tools,
            **loop.functions,
        }
        guarded = {name: _guarded(name, function, loop.clock) for name, function in functions.items()}
        setup = Setup(
            context, guarded, variables, self._crew.free.step_seconds, default_memory_bytes(characters)
        )
        with open_sandbox(self._crew.free.sandbox, setup, cancel) as sandbox:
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
            with self.sandbox(loop, {"task": task}, len(task), {}, cancel) as sandbox:
                if loop.run(sandbox, self._crew.free.max_turns, cancel) and loop.draft.text:
                    self._crew.tally.made_good(task)
                    return loop.draft.text
            reason = message("call.child_unfinished")
        except CeilingReached:
            reason = message("ended.ceiling")
        except CallFailed:
            reason = message("call.subcall_failed")
        self._crew.tally.failed(task, reason)
        raise NoAnswer(reason)


def _guarded(name: str, function: HostFunction, clock: StepClock) -> HostFunction:
    """A wrong call is the code's mistake, which it is told of. It never ends the run."""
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

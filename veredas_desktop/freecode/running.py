"""Carries out a free-code plan, from the first record in the journal to the last."""

from contextlib import ExitStack

from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.events import Concluded, Found
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import FreeCode, Plan
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.domain.spending import Spend
from veredas_desktop.freecode.answers import Checker, Draft
from veredas_desktop.freecode.context import Context
from veredas_desktop.freecode.follow_up import earlier_variables
from veredas_desktop.freecode.loop import Crew, Loop
from veredas_desktop.freecode.planning import remember_cost
from veredas_desktop.freecode.prompts import LoopState, prompt_for
from veredas_desktop.freecode.sandbox.output import OUTPUT_CHARACTERS
from veredas_desktop.freecode.sandbox.protocol import Sandbox
from veredas_desktop.freecode.session import Sessions
from veredas_desktop.freecode.subcalls import SubCalls
from veredas_desktop.freecode.tally import Tally
from veredas_desktop.freecode.tools import tools_for
from veredas_desktop.models.prompting import feedback, template
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.models.replies import CallFailed
from veredas_desktop.models.tokens import safe_bound
from veredas_desktop.runs.budget import Budget, CeilingReached
from veredas_desktop.runs.ledger import Ledger, ServerOverran, failure_message
from veredas_desktop.runs.recorder import Recorder
from veredas_desktop.runs.starting import begin, end, why_cancelled
from veredas_desktop.store import Store

Ending = tuple[RunStatus, Message | None]

_REPAIR_TURNS = 3
# How long a run that was stopped may go on locating the quotes of its draft.
_GRACE_SECONDS = 0.5
_PROBLEMS_SHOWN = 30
_CHARS_PER_TOKEN = 3


def run_plan(
    store: Store, reader: ReaderModel, plan: Plan, on_progress: OnProgress, cancel: CancelToken
) -> str:
    """Returns the run's id. Once a run has begun, what goes wrong ends it and is not raised."""
    assert plan.free is not None
    reader.check_unchanged(plan.base_url, plan.model)
    reader.root.check_unchanged(plan.free.base_url, plan.free.root)
    reader.root.check_ready()
    reader.check_ready()
    with begin(store, plan) as recorder:
        run = _Run(store, plan, plan.free, recorder, on_progress)
        run.finish(*run.attempt(reader, cancel), cancel)
    return recorder.run_id


class _Run:
    def __init__(
        self, store: Store, plan: Plan, free: FreeCode, recorder: Recorder, on_progress: OnProgress
    ) -> None:
        self._store, self._plan, self._free = store, plan, free
        self._recorder = recorder
        self._on_progress = on_progress
        self._context = Context(store, plan)
        self._tally = Tally(store, self._context, recorder)
        self._checker = Checker(store, self._context, recorder.run_id)
        self._budget = Budget(plan.ceiling.limit)
        self._loop: Loop | None = None
        # The last answer that was declared ready, and the step that gave it.
        self._ready: tuple[Draft, int | None] | None = None

    def attempt(self, reader: ReaderModel, cancel: CancelToken) -> Ending:
        try:
            return self._work(reader, CancelToken(cancel, self._plan.request.max_seconds))
        except Cancelled:
            return why_cancelled(cancel)
        except CeilingReached:
            return RunStatus.PARTIAL, message("ended.ceiling")
        except ServerOverran as overrun:
            return RunStatus.STOPPED, overrun.reason
        except CallFailed as failure:
            return RunStatus.FAILED, failure_message(failure)
        except VeredasError as error:
            return RunStatus.FAILED, error.message

    def finish(self, status: RunStatus, reason: Message | None, cancel: CancelToken) -> None:
        loop, recorder = self._loop, self._recorder
        draft, step = self._ready or ((loop.draft, loop.last_step) if loop else (Draft(), None))
        if status is RunStatus.FAILED and draft:
            status = RunStatus.PARTIAL
        if status is RunStatus.COMPLETE and (failures := self._tally.failures()):
            status = RunStatus.PARTIAL
            reason = message("ended.subcalls_failed", count=len(failures), cause=failures[0].reason)
        try:
            self._checker.locate_all(
                draft, CancelToken(seconds=_GRACE_SECONDS) if cancel.cancelled else cancel
            )
        except Cancelled:
            status, reason = RunStatus.STOPPED, message("ended.cancelled")
        findings = self._checker.findings(draft, step)
        citations = [citation for finding in findings for citation in finding.citations]
        cited = [citation.doc for citation in citations if citation.located and citation.doc]
        searched = self._context.was_searched or (loop is not None and loop.went_over_context)
        with self._store.transaction():
            self._tally.close(cited, searched=searched and status is RunStatus.COMPLETE)
            recorder.step("check", message("step.quotes", located=len(cited), total=len(citations)))
            for finding in findings:
                recorder.record(Found(finding=finding), recorder.whole_scope)
            if draft:
                recorder.record(Concluded(text=draft.text, ready=bool(self._ready)), recorder.whole_scope)
            end(recorder, self._plan, status, reason)
        if loop and loop.state.turns:
            spent = self._plan.ceiling.limit.usd - self._budget.left.usd
            remember_cost(self._store, self._free.root, self._plan.model, spent)

    def _work(self, reader: ReaderModel, cancel: CancelToken) -> Ending:
        plan, free, recorder = self._plan, self._free, self._recorder
        self._report(message("progress.starting_sandbox"))
        with ExitStack() as stack:
            models = {role.as_root: role for role in (reader, reader.root)}
            opened = {
                key: stack.enter_context(role.open(self._on_progress, cancel)) for key, role in models.items()
            }
            root = Ledger(opened[reader.root.as_root], free.root, self._budget, recorder)
            subcalls = SubCalls(
                Ledger(opened[False], plan.model, self._budget, recorder), plan.model, recorder, self._tally
            )

            def on_turn(state: LoopState) -> None:
                subcalls.leaving = self._room_for_a_last_turn(state)
                self._report(message("progress.turn", number=len(state.turns) + 1, most=free.max_turns))

            crew = Crew(free, root, self._budget, recorder, self._tally)
            room = min(plan.model.chunk_tokens, plan.model.context_tokens - plan.model.max_output_tokens)
            sessions = Sessions(
                crew, subcalls, tools_for(self._context, free.calendar), room * _CHARS_PER_TOKEN
            )
            variables = earlier_variables(self._store, plan.request.after, self._context)
            self._loop = loop = sessions.loop(self._task(bool(variables)), 1, on_turn)
            sandbox = stack.enter_context(sessions.sandbox(loop, self._context, variables, cancel))
            recorder.step("sandbox", message(f"step.sandbox_{free.sandbox}", count=len(self._context)))
            if not loop.run(sandbox, free.max_turns, cancel):
                return RunStatus.PARTIAL, message("ended.never_ready", turns=free.max_turns)
            self._ready = loop.draft, loop.last_step
            self._repair(loop, sandbox, cancel)
        return RunStatus.COMPLETE, None

    def _repair(self, loop: Loop, sandbox: Sandbox, cancel: CancelToken) -> None:
        """Once. If no second answer comes, the first one stands, with its flags."""
        problems = self._checker.problems(loop.draft, cancel)
        if not problems or len(loop.state.turns) >= self._free.max_turns:
            return
        self._recorder.step("check", message("step.sent_back", count=len(problems)))
        listed = "\n".join(problems[:_PROBLEMS_SHOWN])
        loop.send_back(sandbox, feedback("repair", count=len(problems), problems=listed), cancel)
        first = loop.draft
        if loop.run(sandbox, _REPAIR_TURNS, cancel):
            self._ready = self._checker.with_what_was_dropped(first, loop.draft), loop.last_step

    def _task(self, follows_up: bool) -> str:
        request = self._plan.request
        return template("root-task.txt").substitute(
            question=request.question,
            as_of=request.as_of,
            overview=self._plan.overview + (f"\n{feedback('earlier')}" if follows_up else ""),
        )

    def _room_for_a_last_turn(self, state: LoopState) -> Spend:
        """Unless that would take more than a quarter of the money, which the sub-calls need more."""
        root = self._free.root
        turn = Spend.priced(
            root, safe_bound(prompt_for(state), None) + OUTPUT_CHARACTERS // 4, root.max_output_tokens
        )
        return turn if turn.usd <= self._plan.ceiling.limit.usd / 4 else Spend(calls=1)

    def _report(self, activity: Message) -> None:
        self._on_progress(Progress(activity, run_id=self._recorder.run_id))

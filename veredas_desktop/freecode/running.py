"""Carries out a free-code plan, from the first record in the journal to the last."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.events import Concluded, Found
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import FreeCode, FreePlan
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.requests import DEFAULT_SECONDS
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.domain.settings import Settings
from veredas_desktop.domain.spending import Spend
from veredas_desktop.freecode import voting
from veredas_desktop.freecode.answers import Checker
from veredas_desktop.freecode.attempt import Attempt, Ending, Shared
from veredas_desktop.freecode.context import Context
from veredas_desktop.freecode.tools import NoteTools
from veredas_desktop.freecode.voting import Opinion
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.models.replies import CallFailed, Model
from veredas_desktop.runs.ledger import CeilingReached, ServerOverran, even_share, failure_message
from veredas_desktop.runs.notices import remember_free_code_cost
from veredas_desktop.runs.recorder import Recorder
from veredas_desktop.runs.starting import begin, end, why_cancelled
from veredas_desktop.store import Store
from veredas_desktop.text.folding import one_line

# How long a run that was stopped may go on locating the quotes of its draft.
_GRACE_SECONDS = 0.5
_ANSWER_CHARS_SHOWN = 1000


def run_plan(
    store: Store, reader: ReaderModel, plan: FreePlan, on_progress: OnProgress, cancel: CancelToken
) -> str:
    """Returns the run's id. Once a run has begun, what goes wrong ends it and is not raised."""
    reader.check_unchanged(plan.base_url, plan.model)
    reader.root.check_unchanged(plan.free.base_url, plan.free.root)
    reader.root.check_ready()
    reader.check_ready()
    with begin(store, plan) as recorder:
        run = _Run(store, reader.settings, plan, plan.free, recorder, on_progress)
        run.make_attempts(reader, cancel)
        run.finish(cancel)
    return recorder.run_id


def _ending_of(work: Callable[[], Ending], by_hand: CancelToken) -> Ending:
    try:
        return work()
    except Cancelled:
        return why_cancelled(by_hand)
    except CeilingReached:
        return RunStatus.PARTIAL, message("ended.ceiling")
    except ServerOverran as overrun:
        return RunStatus.STOPPED, overrun.reason
    except CallFailed as failure:
        return RunStatus.FAILED, failure_message(failure)
    except VeredasError as error:
        return RunStatus.FAILED, error.message


class _Run:
    def __init__(
        self,
        store: Store,
        settings: Settings,
        plan: FreePlan,
        free: FreeCode,
        recorder: Recorder,
        on_progress: OnProgress,
    ) -> None:
        self._plan, self._recorder, self._on_progress = plan, recorder, on_progress
        self._count = plan.request.attempts
        context = Context(store, plan)
        notes = NoteTools(store, plan, context, recorder, free.root.name)
        checker = Checker(store, context, recorder.run_id)
        self._shared = Shared(store, settings, plan, free, recorder, checker, notes, self._report)
        self._attempts: list[Attempt] = []
        self._opened: dict[bool, Model] = {}

    def make_attempts(self, reader: ReaderModel, cancel: CancelToken) -> None:
        """One after another, each with an even share of the money, calls and time that are left."""
        seconds = self._plan.request.max_seconds
        ends = time.monotonic() + (DEFAULT_SECONDS if seconds is None else seconds)
        with ExitStack() as stack:
            for number in range(1, self._count + 1):
                to_go = self._count - number + 1
                limit = even_share(self._plan.ceiling.limit, self._spent, to_go)
                clock = CancelToken(cancel, (ends - time.monotonic()) / to_go)
                if self._count > 1:
                    self._step(
                        message("attempts.begins", number=number, count=self._count, calls=limit.calls)
                    )
                self._attempts.append(attempt := Attempt(self._shared, number, limit))
                attempt.end(*_ending_of(partial(self._work, attempt, reader, stack, clock), cancel))
                if attempt.ending[0] is RunStatus.STOPPED:
                    return

    def finish(self, cancel: CancelToken) -> None:
        shared, recorder = self._shared, self._recorder
        stopped = self._locate_quotes(cancel)
        ranking = voting.best_first(list(map(self._opinion, self._attempts)))
        best, chosen = ranking[0], self._attempts[ranking[0].number - 1]
        status, reason = stopped or self._ending(chosen)
        findings = voting.merged(ranking, self._count) if self._count > 1 else best.findings
        remarks = tuple(voting.remarks_on(ranking, findings, self._count)) if self._count > 1 else ()
        citations = [citation for finding in findings for citation in finding.citations]
        cited = [citation.doc for citation in citations if citation.located and citation.doc]
        with shared.store.transaction():
            # The answer is the chosen attempt's, and what only another read did not inform it.
            chosen.exposure.close(cited, searched=chosen.searched, finished=status is RunStatus.COMPLETE)
            for place, opinion in enumerate(ranking if self._count > 1 else (), 1):
                self._step(self._account(opinion, place))
            recorder.step("check", message("step.quotes", located=len(cited), total=len(citations)))
            for finding in findings:
                recorder.record(Found(finding=finding), recorder.whole_scope)
            if best.text or best.findings:
                concluded = Concluded(text=best.text, ready=best.ready, remarks=remarks)
                recorder.record(concluded, recorder.whole_scope)
            end(recorder, self._plan, status, reason)
        if any(attempt.loop and attempt.loop.state.turns for attempt in self._attempts):
            remember_free_code_cost(shared.store, shared.free.root, self._plan.model, self._spent.usd)

    @property
    def _spent(self) -> Spend:
        return sum((attempt.budget.spent for attempt in self._attempts), Spend())

    def _work(self, attempt: Attempt, reader: ReaderModel, stack: ExitStack, cancel: CancelToken) -> Ending:
        self._report(message("progress.starting_sandbox"))
        for role in (reader, reader.root):
            if role.as_root not in self._opened:
                self._opened[role.as_root] = stack.enter_context(role.open(self._on_progress, cancel))
        return attempt.work(self._opened[reader.root.as_root], self._opened[False], cancel)

    def _locate_quotes(self, cancel: CancelToken) -> Ending | None:
        patience = CancelToken(seconds=_GRACE_SECONDS) if cancel.cancelled else cancel
        try:
            for attempt in self._attempts:
                self._shared.checker.locate_all(attempt.answer[0], patience)
        except Cancelled:
            return RunStatus.STOPPED, message("ended.cancelled")
        return None

    def _opinion(self, attempt: Attempt) -> Opinion:
        draft, step = attempt.answer
        return Opinion(
            number=attempt.number,
            text=draft.text,
            findings=tuple(self._shared.checker.findings(draft, step)),
            complete=attempt.ending[0] is RunStatus.COMPLETE,
            ready=attempt.ready is not None,
            confidence=draft.confidence,
            length=attempt.loop.tokens_written if attempt.loop else 0,
        )

    def _ending(self, chosen: Attempt) -> Ending:
        """The run's status. With several attempts, it is complete only if most of them are."""
        if (last := self._attempts[-1].ending)[0] is RunStatus.STOPPED:
            return last
        causes = [cause for attempt in self._attempts if (cause := attempt.ending[1])]
        if chosen.ending[0] is RunStatus.COMPLETE and 2 * len(causes) >= self._count:
            done = self._count - len(causes)
            return RunStatus.PARTIAL, message(
                "attempts.too_few", done=done, count=self._count, cause=causes[0]
            )
        return chosen.ending

    def _account(self, opinion: Opinion, place: int) -> Message:
        status, reason = self._attempts[opinion.number - 1].ending
        stated = opinion.confidence
        return message(
            "attempts.account",
            number=opinion.number,
            place=message("attempts.first" if place == 1 else "attempts.placed", place=place),
            status=reason or message(f"run_status.{status}"),
            findings=len(opinion.findings),
            confidence=message("attempts.unstated") if stated is None else f"{stated:.0%}",
            tokens=opinion.length,
            text=one_line(opinion.text)[:_ANSWER_CHARS_SHOWN],
        )

    def _step(self, summary: Message) -> None:
        self._recorder.step("attempt", summary, documents=self._recorder.whole_scope)

    def _report(self, activity: Message) -> None:
        self._on_progress(Progress(activity, run_id=self._recorder.run_id))

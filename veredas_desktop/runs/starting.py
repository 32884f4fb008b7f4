"""The start and the end of a run of either mode, with the checks that may refuse it."""

from collections.abc import Iterator
from contextlib import contextmanager

from veredas_desktop.corpus.intake import Barred
from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.custody_events import Erased
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import Event, FactUsed, Planned, Resumed, RunStarted
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import FixedPlan, Plan
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.runs import Run, RunStatus, obstacle_to_resuming
from veredas_desktop.runs.history import load_run
from veredas_desktop.runs.notices import check_notes_unchanged, record_notes
from veredas_desktop.runs.recorder import Recorder, new_id, recording
from veredas_desktop.store import Store


def check_affordable(plan: Plan) -> None:
    most, ceiling = plan.request.max_cost, plan.ceiling.limit.usd
    if most is not None and ceiling > most:
        raise VeredasError("error.over_max_cost", ceiling=f"{ceiling:f}", most=f"{most:f}")


def check_resumable(run: Run) -> None:
    if obstacle := obstacle_to_resuming(run):
        raise VeredasError("error.cannot_resume", cause=obstacle)


@contextmanager
def begin(store: Store, plan: Plan) -> Iterator[Recorder]:
    """Records the plan, with its scope and filter as the first steps."""
    check_notes_unchanged(store, plan)
    resumes = plan.resumes if isinstance(plan, FixedPlan) else None

    def opening() -> tuple[Event, int]:
        _check_plan_holds(store, plan, resumes)
        if resumes is None:
            return RunStarted.model_validate(dict(plan)), 0
        run = load_run(store, resumes, is_mine=True)
        check_resumable(run)
        return Resumed.model_validate(dict(plan)), len(run.steps)

    planned = Planned.model_validate({"chunks": (), **dict(plan)})
    with recording(store, resumes or new_id("r"), opening, planned) as recorder:
        _record_selection(recorder, plan)
        with store.transaction():
            record_notes(recorder, plan)
            for fact in plan.facts if isinstance(plan, FixedPlan) else ():
                recorder.record(FactUsed(fact=fact), fact.documents)
        yield recorder


def replan(recorder: Recorder, plan: FixedPlan, before: FixedPlan) -> None:
    """Records the plan that takes the place of the first, once the model's search words have been used."""
    recorder.record(Planned.model_validate(dict(plan)))
    _record_ranking(recorder, plan)
    added = tuple(note for note in plan.notes_given if note not in before.notes_given)
    record_notes(recorder, plan.model_copy(update={"notes": {None: added}}))


def why_cancelled(by_hand: CancelToken) -> tuple[RunStatus, Message]:
    if by_hand.cancelled:
        return RunStatus.STOPPED, message("ended.cancelled")
    return RunStatus.PARTIAL, message("ended.out_of_time")


def end(recorder: Recorder, plan: Plan, status: RunStatus, reason: Message | None) -> None:
    if status is RunStatus.COMPLETE and plan.files_not_loaded:
        status, reason = RunStatus.PARTIAL, message("ended.load_unfinished")
    if status is RunStatus.COMPLETE and not plan.documents:
        status, reason = RunStatus.PARTIAL, message("ended.nothing_selected")
    recorder.end(status, reason)


def _record_selection(recorder: Recorder, plan: Plan) -> None:
    request, coverage = plan.request, plan.coverage
    scope = request.scope or message("step.all_sites")
    recorder.step(
        "scope", message("step.scope", count=coverage.in_scope, total=len(coverage.documents), scope=scope)
    )
    wanted = [*(request.terms or ()), *([f"/{request.regex}/"] if request.regex else [])]
    rule = message("step.terms", terms=", ".join(wanted)) if wanted else message("step.no_filter")
    if wanted and request.near is not None:
        rule = message("step.near", rule=rule, near=request.near)
    by_rank = sum(entry.by_rank for entry in coverage.documents)
    left_out = coverage.counts[Outcome.FILTERED_OUT] - by_rank
    recorder.step(
        "filter", message("step.filter", count=plan.documents + by_rank, left_out=left_out, rule=rule)
    )
    if isinstance(plan, FixedPlan) and plan.ranked and not plan.ranked.awaits_words:
        _record_ranking(recorder, plan)


def _record_ranking(recorder: Recorder, plan: FixedPlan) -> None:
    assert plan.ranked is not None
    passages, total, words = plan.ranked.passages, plan.ranked.total, ", ".join(plan.ranked.words or ())
    code = "step.rank_with_words" if words else "step.rank"
    recorder.step(
        "rank", message(code, count=len(passages), total=total, documents=plan.documents, words=words)
    )


def _check_plan_holds(store: Store, plan: Plan, resumes: str | None) -> None:
    """Refuses a plan that an erasure or an import has overtaken."""
    if resumes and store.journal.arrival(resumes):
        raise VeredasError("error.cannot_resume", cause=message("dossier.made_elsewhere"))
    if any(entry.chain == resumes for entry in store.journal.entries_of_kind(Erased)):
        raise VeredasError("error.cannot_resume", cause=message("erased.in_part"))
    barred = Barred(store).documents
    # A barred path is listed only as a file that was not read, which has no hash.
    if any(entry.doc in barred and entry.sha256 for entry in plan.coverage.documents):
        raise VeredasError("erasing.plan_outdated")
    if isinstance(plan, FixedPlan) and any(doc in barred for fact in plan.facts for doc in fact.documents):
        raise VeredasError("erasing.plan_outdated")

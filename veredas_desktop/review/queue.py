"""Where each run's review stands, and who must act next."""

from collections.abc import Iterator
from contextlib import suppress

from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.custody import GAP
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.review import NextStep, ReviewProgress
from veredas_desktop.domain.runs import Run, RunStatus, RunSummary
from veredas_desktop.review.second_review import is_second_reviewer
from veredas_desktop.review.staleness import run_with_changes
from veredas_desktop.runs.history import list_runs
from veredas_desktop.store import Store
from veredas_desktop.store.blobs import canonical_json, text_hash

# Raise it when `progress_of` or the rule on staleness changes, so that what was remembered is dropped.
_VERSION = 3


def review_queue(store: Store, cancel: CancelToken) -> Iterator[tuple[RunSummary, ReviewProgress]]:
    """Newest first. A run is replayed only if it or the corpus has changed since it was last listed."""
    documents = [(d.id, d.site, d.type, str(d.date), d.extraction) for d in store.documents.all()]
    corpus = text_hash(canonical_json(documents))
    for summary in (summary for summary in list_runs(store) if not summary.is_update):
        cancel.check()
        head, arrival = store.journal.head(summary.id), store.journal.arrival(summary.id)
        state = [_VERSION, corpus, head and head.hash, summary.status, arrival and arrival.stale]
        remembered = store.facts.get(name := f"progress {summary.id}")
        if remembered and remembered[0] == state:
            yield summary, ReviewProgress.model_validate(remembered[1])
            continue
        progress = progress_of(run_with_changes(store, summary.id))
        if summary.status is not RunStatus.RUNNING:
            # A full disk must not hide the list.
            with suppress(VeredasError):
                store.facts.set(name, [state, progress.model_dump(mode="json")])
        yield summary, progress


def progress_of(run: Run) -> ReviewProgress:
    findings, second = run.under_review, run.second_review
    preparer = run.signatures[0].by if run.signatures else next((a.by for a in reversed(run.acts)), None)
    signed = (signature.by for signature in run.signatures if signature.role == "reviewer")
    acting = (a.by for a in reversed(run.acts) if a.signatures and is_second_reviewer(run, a.by))
    reviewer = next(signed, None) or next(acting, None)
    step, waits_for = _next_step(run, preparer, reviewer)
    sites = {entry.site for entry in run.coverage.documents if entry.outcome is not Outcome.OUT_OF_SCOPE}
    return ReviewProgress(
        run=run.id,
        sites=tuple(sorted(site for site in sites if site and site != GAP)),
        findings=len(findings),
        decided=len(findings) - run.undecided,
        checked=run.checked_count(reviewer or ""),
        open_points=len(second.open_points),
        next_step=step,
        waits_for=waits_for,
        preparer=preparer,
        reviewer=reviewer,
        stale=run.stale,
    )


def _next_step(run: Run, preparer: str | None, reviewer: str | None) -> tuple[NextStep, str | None]:
    if run.status is RunStatus.RUNNING:
        return "running", None
    has_failed = run.status is RunStatus.FAILED or (run.status is not RunStatus.COMPLETE and not run.findings)
    if has_failed and not run.signatures:
        return "retry", preparer
    if run.undecided or not run.signatures:
        return "decide" if run.undecided else "sign", preparer
    if run.second_review.open_points:
        return "clear_points", preparer
    if run.second_review.returned:
        return "sign_again", preparer
    last_review = max((s.length for s in run.signatures if is_second_reviewer(run, s.by)), default=None)
    if last_review is None or not any(s.role == "reviewer" for s in run.signatures):
        return "review", reviewer
    if unsigned := run.unsigned_addenda:
        return "sign_addenda", unsigned[-1].by
    if any(act.number > last_review for act in run.addenda):
        return "review", reviewer
    return "done", None

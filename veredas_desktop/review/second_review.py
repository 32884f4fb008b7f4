"""The second review: another person's ticks, their points for the preparer, and returning the run.

None of these changes the findings, so none is an addendum.
"""

from datetime import UTC, datetime

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import PointCleared, PointRaised, Returned, Ticked
from veredas_desktop.domain.review import ReviewPoint, name_key, person
from veredas_desktop.domain.runs import Run
from veredas_desktop.review.decisions import finding_of, record_about, typed
from veredas_desktop.runs.history import run_to_review
from veredas_desktop.store import Store


def is_second_reviewer(run: Run, name: str) -> bool:
    """Whether the run has been signed by a preparer other than this person."""
    return bool(run.signatures) and name_key(name) != name_key(run.signatures[0].by)


def tick(store: Store, run_id: str, finding_id: str, by: str, checked: bool) -> None:
    """Says that this person has checked the finding and its decision, as they now stand."""
    with store.transaction():
        run = run_to_review(store, run_id)
        by, finding = _second_reviewer(run, by), finding_of(run, finding_id)
        if checked != (finding_id in run.second_review.checked_by(by)):
            ticked = Ticked(finding=finding_id, checked=checked, by=by, at=datetime.now(UTC))
            record_about(store, run, finding, ticked)


def raise_point(store: Store, run_id: str, finding_id: str | None, text: str, by: str) -> ReviewPoint:
    with store.transaction():
        run = run_to_review(store, run_id)
        by = _second_reviewer(run, by)
        _record(store, run, PointRaised(finding=finding_id, text=_needed(text), by=by, at=datetime.now(UTC)))
        return run_to_review(store, run_id).second_review.points[-1]


def clear_point(store: Store, run_id: str, number: int, answer: str, by: str) -> ReviewPoint:
    """The preparer answers a point. Whoever raised it may also withdraw it this way."""
    by = person(by)
    with store.transaction():
        run = run_to_review(store, run_id)
        point = next((point for point in run.second_review.open_points if point.number == number), None)
        if point is None:
            raise VeredasError("second.no_such_point", number=number)
        if is_second_reviewer(run, by) and name_key(by) != name_key(point.by):
            raise VeredasError("second.not_yours_to_clear", preparer=run.signatures[0].by, by=point.by)
        at = datetime.now(UTC)
        _record(
            store,
            run,
            PointCleared(position=number, finding=point.finding, text=_needed(answer), by=by, at=at),
        )
        return next(p for p in run_to_review(store, run_id).second_review.points if p.number == number)


def return_to_preparer(store: Store, run_id: str, by: str, reason: str | None) -> None:
    with store.transaction():
        run = run_to_review(store, run_id)
        by, reason = _second_reviewer(run, by), typed(reason)
        if run.second_review.returned:
            raise VeredasError("second.is_returned", preparer=run.signatures[0].by)
        if not (reason or run.second_review.open_points):
            raise VeredasError("second.return_needs_reason")
        store.journal.append_and_anchor(
            run_id, Returned(text=reason or "", by=by, at=datetime.now(UTC)), [run_id]
        )


def _second_reviewer(run: Run, by: str) -> str:
    by = person(by)
    if not is_second_reviewer(run, by):
        raise VeredasError("second.own_work" if run.signatures else "second.not_signed")
    return by


def _needed(text: str) -> str:
    if (written := typed(text)) is None:
        raise VeredasError("refused.empty_note")
    return written


def _record(store: Store, run: Run, event: PointRaised | PointCleared) -> None:
    """A point must be cleared even after its finding was erased or taken back."""
    if event.finding and (
        isinstance(event, PointRaised) or any(f.id == event.finding for f in run.under_review)
    ):
        record_about(store, run, finding_of(run, event.finding), event)
    else:
        store.journal.append_and_anchor(run.id, event, [run.id])

"""Verdicts, notes and undoing. A later record replaces an earlier one, and the journal keeps both."""

from datetime import UTC, datetime
from typing import Literal

from veredas_desktop.domain.acts import Act
from veredas_desktop.domain.erasures import ERASED_STATE
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import Decided, Noted, Undone
from veredas_desktop.domain.findings import Decision, ReviewNote
from veredas_desktop.domain.runs import Run
from veredas_desktop.review.acting import finding_of, person, record_about, typed
from veredas_desktop.runs.history import load_run
from veredas_desktop.store import Store
from veredas_desktop.text.folding import fold

__all__ = ["decide", "last_act", "note", "person", "undo"]


def decide(
    store: Store,
    run_id: str,
    finding_id: str,
    verdict: Literal["confirm", "reject"],
    by: str,
    reason: str | None,
) -> Decision:
    """To confirm a corrected finding is to confirm it as it is shown, so the correction stays."""
    by, reason = person(by), typed(reason)
    if verdict == "reject" and not reason:
        raise VeredasError("error.rejection_needs_reason")
    with store.transaction():
        run = load_run(store, run_id)
        finding = finding_of(run, finding_id)
        kept = finding.decision.correction if finding.decision and verdict == "confirm" else None
        decision = Decision(
            finding=finding_id, verdict=verdict, by=by, reason=reason, at=datetime.now(UTC), correction=kept
        )
        record_about(store, run, finding, Decided(decision=decision))
    return decision


def note(store: Store, run_id: str, finding_id: str, text: str, by: str) -> ReviewNote:
    if (written := typed(text)) is None:
        raise VeredasError("refused.empty_note")
    with store.transaction():
        run = load_run(store, run_id)
        finding = finding_of(run, finding_id)
        made = ReviewNote(finding=finding_id, text=written, by=person(by), at=datetime.now(UTC))
        record_about(store, run, finding, Noted(note=made))
    return made


def last_act(run: Run, by: str) -> Act | None:
    """What this person's next undo would take back. Nobody undoes another's work."""
    name = fold(" ".join(by.split()))
    own = (act for act in reversed(run.acts) if act.can_be_undone and fold(act.by) == name)
    return next((act for act in own if not (act.finding and act.finding.state == ERASED_STATE)), None)


def undo(store: Store, run_id: str, by: str) -> Act:
    """Returns the act that was taken back."""
    by = person(by)
    with store.transaction():
        run = load_run(store, run_id)
        if (act := last_act(run, by)) is None:
            raise VeredasError("refused.nothing_to_undo", by=by)
        if act.kind == "add" and (other := _built_on(run, act)):
            raise VeredasError("refused.built_on", by=other.by)
        store.journal.append_and_anchor(run_id, Undone(position=act.number, by=by, at=datetime.now(UTC)))
    return act


def _built_on(run: Run, added: Act) -> Act | None:
    assert added.finding is not None
    later = (act for act in run.acts if act.number > added.number and act.can_be_undone)
    return next((act for act in later if act.finding and act.finding.id == added.finding.id), None)

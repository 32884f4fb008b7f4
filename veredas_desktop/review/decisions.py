"""Verdicts, notes, the conclusion and undoing, and the checks that every act of review shares.

A later record replaces an earlier one, and the journal keeps both.
"""

import unicodedata
from datetime import UTC, datetime
from typing import Literal

from veredas_desktop.domain.coverage import Covered
from veredas_desktop.domain.custody import ERASED_STATE
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import ConclusionWritten, Decided, Noted, ReviewEvent, Undone
from veredas_desktop.domain.findings import Decision, Finding, ReviewNote
from veredas_desktop.domain.review import Act, Conclusion, name_key, person
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.runs.history import run_to_review
from veredas_desktop.store import Store
from veredas_desktop.text.folding import one_line, storable

MOST_CONCLUSION_CHARS = 20_000


def typed(text: str | None) -> str | None:
    return storable(text or "").strip() or None


def finding_of(run: Run, finding_id: str) -> Finding:
    finding = next((finding for finding in run.findings if finding.id == finding_id), None)
    if finding is None:
        raise VeredasError("error.no_such_finding", finding=one_line(finding_id), run=run.id)
    if finding.state == ERASED_STATE:
        raise VeredasError("refused.finding_erased")
    return finding


def record_about(store: Store, run: Run, finding: Finding, event: ReviewEvent) -> None:
    """Journals an act, linked for erasure to the finding's documents, or to the run if they are unknown."""
    vague = not finding.documents or (run.free and not finding.added_by)
    store.journal.append_and_anchor(run.id, event, finding.documents | ({run.id} if vague else set()))


def covered_of(run: Run, id_or_path: str) -> Covered:
    """A document as the run saw it, whatever has become of the file."""
    name = unicodedata.normalize("NFC", storable(id_or_path))
    for spelling in (name, name.replace("\\", "/")):
        if entry := next((e for e in run.coverage.documents if spelling in (e.doc, e.path)), None):
            return entry
    raise VeredasError("refused.not_in_run", document=name, run=run.id)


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
        run = run_to_review(store, run_id)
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
        run = run_to_review(store, run_id)
        finding = finding_of(run, finding_id)
        made = ReviewNote(finding=finding_id, text=written, by=person(by), at=datetime.now(UTC))
        record_about(store, run, finding, Noted(note=made))
    return made


def conclude(store: Store, run_id: str, text: str, by: str) -> Conclusion | None:
    """Writes the run's conclusion, in place of any earlier one. An empty text withdraws it."""
    by, text = person(by), typed(text) or ""
    if len(text) > MOST_CONCLUSION_CHARS:
        raise VeredasError("refused.conclusion_too_long", limit=MOST_CONCLUSION_CHARS)
    with store.transaction():
        run = run_to_review(store, run_id)
        if run.status is RunStatus.RUNNING:
            raise VeredasError("refused.conclusion_while_running")
        earlier = run.conclusion_by_reviewer
        if not (text or earlier):
            raise VeredasError("refused.empty_conclusion")
        if earlier and (earlier.text, earlier.by, earlier.overtaken) == (text, by, False):
            return earlier
        written = ConclusionWritten(text=text, by=by, at=datetime.now(UTC))
        # It may speak of any document in scope, so it goes with the erasure of any.
        store.journal.append_and_anchor(run_id, written, [run_id])
    return Conclusion(text, by, written.at) if text else None


def last_act(run: Run, by: str) -> Act | None:
    """What this person's next undo would take back. Nobody undoes another's work."""
    name = name_key(by)
    own = (act for act in reversed(run.acts) if act.can_be_undone and name_key(act.by) == name)
    # A signature rests on the ticks and the cleared points before it.
    own = (act for act in own if not (act.is_second_review and act.signatures < len(run.signatures)))
    return next((act for act in own if not (act.finding and act.finding.state == ERASED_STATE)), None)


def undo(store: Store, run_id: str, by: str) -> Act:
    """Returns the act that was taken back."""
    by = person(by)
    with store.transaction():
        run = run_to_review(store, run_id)
        if (act := last_act(run, by)) is None:
            raise VeredasError("refused.nothing_to_undo", by=by)
        later_facts = (
            each for each in run.acts if each.number > act.number and each.fact and not each.undone
        )
        other = _built_on(run, act) if act.kind == "add" else next(later_facts, None) if act.fact else None
        if other:
            raise VeredasError("refused.built_on", by=other.by)
        store.journal.append_and_anchor(run_id, Undone(position=act.number, by=by, at=datetime.now(UTC)))
    return act


def _built_on(run: Run, added: Act) -> Act | None:
    assert added.finding is not None
    later = (act for act in run.acts if act.number > added.number and act.can_be_undone)
    later = (act for act in later if not act.is_second_review)
    return next((act for act in later if act.finding and act.finding.id == added.finding.id), None)

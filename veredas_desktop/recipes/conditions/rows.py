"""One row for each obligation and occurrence, with its state as of the plan's date."""

import datetime
from collections.abc import Iterator, Sequence

from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.items import Pairs
from veredas_desktop.recipes.absences import Search, as_of, copies_at_other_sites, first_few
from veredas_desktop.recipes.conditions.events import Event
from veredas_desktop.recipes.conditions.obligations import Obligation
from veredas_desktop.recipes.conditions.schedule import (
    Occurrence,
    Schedule,
    occurrences_of,
    schedule_of,
    with_events,
)
from veredas_desktop.recipes.drafts import Draft, distinct
from veredas_desktop.rules.deadlines import DeadlineKind
from veredas_desktop.rules.workdays import shown

_UNDATED = {DeadlineKind.CONTINUOUS: "continuous", DeadlineKind.ON_EVENT: "not_triggered"}
_MOST_MENTIONS = 8


def condition_rows(case: Casefile, pairs: Pairs[Obligation, Event]) -> list[Finding]:
    search = Search(case, "absence.of_proof", ("receipt", "notice"), "proof")
    findings = distinct(
        finding
        for obligation, events in with_events(pairs)
        for finding in _Rows(case, search, obligation, events, capped=pairs.capped).findings()
    )
    return [*findings, *copies_at_other_sites(case, findings, "undetermined")]


class _Rows:
    def __init__(
        self, case: Casefile, search: Search, obligation: Obligation, events: Sequence[Event], *, capped: bool
    ) -> None:
        self._case, self._search, self._obligation, self._capped = case, search, obligation, capped
        self._as_of = as_of(case)
        known = (event for event in events if not event.date or event.date <= self._as_of)
        self._events = sorted(known, key=lambda event: event.date or datetime.date.min)
        self._schedule: Schedule = schedule_of(obligation, self._as_of, case.plan.calendar)

    def findings(self) -> Iterator[Finding]:
        events = [] if self._obligation.fault else self._events
        occurrences = occurrences_of(self._schedule.deadline.due, events, self._case.plan.calendar)
        revocation = next((event for event in events if event.kind == "revocation"), None)
        if revocation and revocation.date:
            # What was delivered stays on record, and so do the earlier rounds of a recurrence.
            recurs = self._schedule.deadline.kind is DeadlineKind.RECURRING
            occurrences = [o for o in occurrences if o.proof or (recurs and o.due < revocation.date)]
        yield from map(self._dated, occurrences)
        if revocation and (not occurrences or self._schedule.deadline.kind is DeadlineKind.RECURRING):
            draft = self._draft()
            draft.date("revoked", revocation.date, revocation.lines)
            yield self._finish(draft, "revoked")
        elif not occurrences:
            yield self._undated()

    def _undated(self) -> Finding:
        draft, state = self._draft(), _UNDATED.get(self._schedule.deadline.kind, "undetermined")
        if state == "not_triggered":
            # A delivery suggests that the event has happened, on a date that is not known.
            delivered = any(event.kind in ("delivery", "maybe_delivery") for event in self._events)
            state = "undetermined" if delivered else state
            draft.explanation.append(message("condition.trigger_not_sought"))
            draft.searched = self._search.searched(self._obligation.site)
        return self._finish(draft, state)

    def _dated(self, occurrence: Occurrence) -> Finding:
        draft, due, proof = self._draft(), occurrence.due, occurrence.proof
        draft.flags += occurrence.flags
        draft.explanation += occurrence.explanation
        draft.date("due", due, (line for event in occurrence.extensions for line in event.lines))
        if proof and proof.date:
            draft.date("delivered", proof.date, filter(None, (*proof.lines, proof.date_line)))
            state = "met" if proof.date <= due else "met_late"
            draft.explanation.append(
                message(
                    f"condition.{state}",
                    path=proof.document.path,
                    date=shown(proof.date),
                    days=(proof.date - due).days,
                )
            )
        else:
            state = "overdue" if due < self._as_of else "upcoming"
            days = abs((self._as_of - due).days)
            draft.explanation.append(message(f"condition.{state}", date=shown(self._as_of), days=days))
            draft.searched = self._search.searched(self._obligation.site)
        if state in ("overdue", "met_late"):
            until = proof.date if proof and proof.date else self._as_of
            unread = self._unread(until)
            draft.explanation += unread
            draft.flags += ["unread_document"] * bool(unread)
            if (unread and not proof) or any(_unsettles(event, occurrence) for event in self._events):
                state = "undetermined"
        return self._finish(draft, state, occurrence)

    def _unread(self, until: datetime.date) -> list[Message]:
        licence = self._obligation.licence
        since = licence.dates.get("issue") or self._schedule.start
        doubts = self._search.doubts(self._obligation.site, since.date if since else None, until)
        return [*doubts, *[message("absence.capped")] * self._capped]

    def _draft(self) -> Draft:
        obligation, schedule, wording = self._obligation, self._schedule, self._obligation.wording
        draft = Draft(self._case, obligation.site, obligation.step)
        draft.field("subject", wording.text or f"{obligation.licence.name} · {wording.item}", wording.lines)
        draft.field("item", wording.item or "", wording.lines)
        draft.field("deadline", wording.deadline or obligation.value, wording.lines)
        draft.cite(schedule.footnote)
        if schedule.start:
            draft.date("start", schedule.start.date, (schedule.start.line, *schedule.footnote))
        if schedule.expiry:
            draft.date("expires", schedule.expiry.date, [schedule.expiry.line])
        draft.flags += filter(None, (obligation.fault, *obligation.flags, *schedule.flags))
        draft.explanation += schedule.deadline.explanation
        return draft

    def _finish(self, draft: Draft, state: str, occurrence: Occurrence | None = None) -> Finding:
        obligation, wording = self._obligation, self._obligation.wording
        # A dated row has told of its own delivery and extensions, and the other rounds' are not its concern.
        told = ("delivery", "extension") if occurrence else ()
        others = [event for event in self._events if event.kind not in told]
        others.sort(key=lambda event: not event.kind.startswith("maybe"))
        notes = [message(f"condition.{event.kind}", path=event.document.path) for event in others]
        named = {event.document.id for event in self._events}
        for line in obligation.restated:
            if line.place.doc not in named:
                notes.append(message("condition.restated", path=self._case.documents[line.place.doc].path))
        draft.explanation += first_few([note for at, note in enumerate(notes) if note not in notes[:at]])
        for lines in [*(event.lines for event in others), obligation.restated][:_MOST_MENTIONS]:
            draft.cite(lines)
        draft.flags += ["unsure_event"] * any(event.kind.startswith("maybe") for event in others)
        due = occurrence.due.isoformat() if occurrence else wording.deadline
        return draft.finding(state, (obligation.licence.name, wording.item, wording.text, due))


def _unsettles(event: Event, occurrence: Occurrence) -> bool:
    if event.kind == "maybe_delivery":
        return not (occurrence.proof and event.date and event.date > occurrence.due)
    # A letter that grants the extension also speaks of it in its subject line.
    settled = {extension.document.id for extension in occurrence.extensions}
    return event.kind == "maybe_change" and event.document.id not in settled

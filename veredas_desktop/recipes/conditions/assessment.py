"""The state of every licence and obligation, as a pure function of readings, facts and a date."""

import datetime
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from veredas_desktop.domain.facts import REMARKS, FactKind, SuppliedFact
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.pipeline.items import Pairs
from veredas_desktop.recipes.conditions.bearing import with_events
from veredas_desktop.recipes.conditions.events import Event
from veredas_desktop.recipes.conditions.facts import Circumstances
from veredas_desktop.recipes.conditions.licences import Day, Licence
from veredas_desktop.recipes.conditions.obligations import Obligation
from veredas_desktop.recipes.conditions.schedule import Occurrence, Schedule, assign, extend, schedule_of
from veredas_desktop.recipes.conditions.timing import Timing, parsed
from veredas_desktop.recipes.conditions.validity import Validity, validities, with_facts
from veredas_desktop.rules.deadlines import DeadlineKind
from veredas_desktop.rules.workdays import shown

_UNDATED = {DeadlineKind.CONTINUOUS: "continuous", DeadlineKind.ON_EVENT: "not_triggered"}
# The explanations that name a missing fact.
_WANTED: dict[str, FactKind] = {
    "condition.no_issue_date": "issue",
    "condition.no_publication_date": "publication",
    "condition.no_receipt_date": "receipt",
    "deadline.no_expiry": "expiry",
    "condition.licence_in_doubt": "renewal_requested",
    "condition.no_other_date": "start",
    "deadline.no_start": "start",
    "deadline.awaits_start": "start",
    "deadline.on_event": "start",
}


@dataclass(frozen=True)
class Readings:
    """What the documents say, with each obligation's events. It depends on no date and no reviewer's fact."""

    licences: Sequence[Licence]
    obligations: Sequence[tuple[Obligation, Sequence[Event]]]
    events: Sequence[Event]

    @classmethod
    def of(cls, pairs: Pairs[Licence | Obligation, Event]) -> "Readings":
        licences = [entry for entry in pairs.left if isinstance(entry, Licence)]
        return cls(licences, list(with_events(pairs)), pairs.right)


@dataclass
class Standing:
    """One occurrence of an obligation, or the obligation itself where it has no date."""

    # The obligation's id, with a suffix for each deadline and each round after the first.
    id: str
    obligation: Obligation
    # The licence that it lives by, with its dates as they stand.
    licence: Licence
    timing: Timing
    schedule: Schedule
    state: str
    occurrence: Occurrence | None = None
    revoked: Day | None = None
    # What other documents say of it, beyond this occurrence's own delivery and extensions.
    mentions: list[Event] = field(default_factory=list)
    # Whether the state rests on no proof having been found.
    searched: bool = False
    flags: list[str] = field(default_factory=list)
    explanation: list[Message] = field(default_factory=list)
    facts: Sequence[SuppliedFact] = ()


class _Plan(NamedTuple):
    """One of an obligation's deadlines. `id` is that of its first occurrence."""

    id: str
    timing: Timing
    schedule: Schedule


def assess(readings: Readings, given: Circumstances) -> tuple[list[Validity], list[Standing]]:
    licences, events = defaultdict(list), defaultdict(list)
    for licence in readings.licences:
        licences[licence.site].append(licence)
    for event in _known(readings.events, given.as_of):
        events[event.document.site].append(event)
    found: dict[str, Validity] = {}
    for site, own in licences.items():
        siteless = [event.in_doubt() for event in events[None]] if site else []
        found |= {v.licence.id: v for v in validities(own, events[site] + siteless, given)}
    standings = [
        standing
        for obligation, bearing in readings.obligations
        if not obligation.aside
        for standing in _Assessor(
            obligation, bearing, _validity_for(obligation, found, given), given
        ).standings()
    ]
    return list(found.values()), standings


def _known(events: Sequence[Event], as_of: datetime.date) -> list[Event]:
    known = (event for event in events if not event.date or event.date <= as_of)
    return sorted(known, key=lambda event: event.date or datetime.date.min)


def _validity_for(obligation: Obligation, found: Mapping[str, Validity], given: Circumstances) -> Validity:
    """An opinion's annex lives as long as the licence that adopts it. A letter's orders have no end."""
    licence = obligation.licence
    if licence.id in found:
        validity = found[licence.id]
        if validity.licence.footnotes == licence.footnotes:
            return validity
        return replace(validity, licence=replace(validity.licence, footnotes=licence.footnotes))
    adopters = (
        v
        for v in found.values()
        if licence.number and (v.licence.site, v.licence.number) == (licence.site, licence.number)
    )
    if adopter := next(adopters, None):
        return replace(
            adopter,
            licence=replace(adopter.licence, footnotes=licence.footnotes or adopter.licence.footnotes),
        )
    return Validity(with_facts(licence, given))


class _Assessor:
    def __init__(
        self, obligation: Obligation, events: Sequence[Event], validity: Validity, given: Circumstances
    ) -> None:
        self._obligation, self._validity, self._given = obligation, validity, given
        self._facts = given.about(obligation.id, obligation.wording.text)
        self._events = _known(events, given.as_of)
        self._sound = not obligation.fault or "deadline" in self._facts

    def standings(self) -> list[Standing]:
        rows = self._rows()
        everything = sorted(self._events, key=lambda event: not event.is_unsure)
        # A dated row tells of its own delivery and extensions, and the other rounds' are not its concern.
        others = [event for event in everything if event.kind not in ("delivery", "extension")]
        for row in rows:
            row.mentions = others if row.occurrence else everything
            row.facts = self._facts_behind(row) if self._given.facts else ()
        return rows

    def _facts_behind(self, row: Standing) -> list[SuppliedFact]:
        own = [fact for kind, fact in self._facts.items() if kind not in (*REMARKS, "delivered")]
        of_licence = self._given.about(row.licence.id).values()
        bearing = (fact for fact in of_licence if row.state not in ("continuous", "not_applicable"))
        return [*own, *filter(None, [self._supplied_delivery(row.id)]), *bearing]

    def _supplied_delivery(self, occurrence: str) -> SuppliedFact | None:
        fact = self._given.about(occurrence, self._obligation.wording.text).get("delivered")
        return fact if fact and fact.day <= self._given.as_of else None

    def _row(self, plan: _Plan, state: str, occurrence: Occurrence | None = None) -> Standing:
        name, licence = occurrence.id if occurrence else plan.id, self._validity.licence
        return Standing(name, self._obligation, licence, plan.timing, plan.schedule, state, occurrence)

    def _rows(self) -> list[Standing]:
        plans = self._plans()
        if "not_applicable" in self._facts:
            return [self._row(plans[0], "not_applicable")]
        dated = [
            (Occurrence(f"{plan.id}-{number}" if number > 1 else plan.id, due), plan)
            for plan in plans
            for number, due in enumerate(plan.schedule.deadline.due, 1)
        ]
        dated.sort(key=lambda entry: entry[0].due)
        occurrences, events = [entry[0] for entry in dated], self._events if self._sound else []
        for event in events:
            if event.kind == "extension":
                extend(occurrences, self._obligation.id, event, self._given.calendar)
        dated = dated or [(occurrence, plans[0]) for occurrence in occurrences]
        for occurrence in occurrences:
            if supplied := self._supplied_delivery(occurrence.id):
                occurrence.delivered = Day(supplied.day)
        for delivery in self._deliveries(events) if occurrences else ():
            assign(occurrences, *delivery)
        undated = [plan for plan in plans if not any(plan is entry[1] for entry in dated)]
        revocation = next((Day(e.date, e.lines) for e in events if e.kind == "revocation" and e.date), None)
        if not revocation:
            return [*(self._dated(*entry) for entry in dated), *map(self._undated, undated)]
        # What was delivered stays on record, and so do the earlier rounds of a recurrence.
        recurs = any(plan.schedule.deadline.kind is DeadlineKind.RECURRING for plan in plans)
        kept = (entry for entry in dated if entry[0].delivered or (recurs and entry[0].due < revocation.date))
        rows = [self._dated(*entry) for entry in kept]
        revoked = self._row(plans[0]._replace(id=plans[0].id + "-r" * bool(rows)), "revoked")
        return [*rows, replace(revoked, revoked=revocation)] if recurs or not rows else rows

    def _plans(self) -> list[_Plan]:
        wording, given_start = self._facts.get("deadline"), self._facts.get("start")
        line = next(iter(self._obligation.wording.lines), None)
        plans: list[_Plan] = []
        previous: tuple[datetime.date, ...] = ()
        for at, timing in enumerate(parsed(wording.value) if wording else self._obligation.timings):
            start = previous[0] if timing.follows and previous else given_start and given_start.day
            schedule = schedule_of(timing, line, self._validity, Day(start) if start else None, self._given)
            # What follows a deadline that still waits for its event has no dates yet either.
            if previous or not timing.follows:
                plans.append(_Plan(self._obligation.id + f"-d{at + 1}" * bool(at), timing, schedule))
            previous = schedule.deadline.due
        return plans

    def _deliveries(self, events: Sequence[Event]) -> list[tuple[Day, str | None, tuple[str, ...]]]:
        found: list[tuple[Day, str | None, tuple[str, ...]]] = [
            (Day(e.date, e.cited), e.document.path, e.flags)
            for e in events
            if e.kind == "delivery" and e.date
        ]
        if (request := self._validity.request) and self._obligation.is_to_renew:
            found.append((request, self._validity.request_path, ()))
        return sorted(found, key=lambda delivery: delivery[0].date)

    def _undated(self, plan: _Plan) -> Standing:
        row = self._row(plan, _UNDATED.get(plan.schedule.deadline.kind, "undetermined"))
        supplied = self._supplied_delivery(row.id)
        if row.state != "continuous" and (supplied or self._recorded_met(None)):
            row.state = "met"
            row.flags += ["recorded_met"] * (not supplied)
            return row
        if row.state == "not_triggered":
            # A delivery suggests that the event has happened, on a date that is not known.
            if any(event.kind in ("delivery", "maybe_delivery") for event in self._events):
                row.state = "undetermined"
            row.explanation.append(message("condition.trigger_not_sought"))
            row.searched = True
        if self._validity.successor and row.state != "undetermined":
            row.state = "replaced"
        if self._validity.ended:
            row.flags.append("licence_ended")
            row.explanation.append(self._why_ended())
        return row

    def _dated(self, occurrence: Occurrence, plan: _Plan) -> Standing:
        row, schedule = self._row(plan, "", occurrence), plan.schedule
        due, delivered, as_of, validity = (
            occurrence.due,
            occurrence.delivered,
            self._given.as_of,
            self._validity,
        )
        after_the_end = validity.last_day is not None and due > validity.last_day
        if delivered:
            row.state = "met" if delivered.date <= due else "met_late"
            path = occurrence.proof or message("condition.a_reviewer")
            days = (delivered.date - due).days
            row.explanation.append(
                message(f"condition.{row.state}", path=path, date=shown(delivered.date), days=days)
            )
        elif self._recorded_met(due if schedule.deadline.kind is DeadlineKind.RECURRING else None):
            row.state, row.flags = "met", ["recorded_met"]
        elif after_the_end and validity.ended:
            row.state = "replaced" if validity.successor else "lapsed"
            row.explanation.append(self._why_ended())
        elif after_the_end and validity.ended is None:
            row.state = "undetermined"
            row.explanation.append(message("condition.licence_in_doubt"))
        else:
            row.state, row.searched = "overdue" if due < as_of else "upcoming", True
            row.explanation.append(
                message(f"condition.{row.state}", date=shown(as_of), days=abs((as_of - due).days))
            )
        if row.state in ("overdue", "met_late") and not self._supplied_delivery(row.id):
            since = validity.licence.dates.get("issue") or schedule.start
            unread = self._given.unread(
                self._obligation.site,
                since.date if since else None,
                delivered.date if delivered else as_of,
            )
            row.explanation += unread
            row.flags += ["unread_document"] * bool(unread)
            maybe_renewed = self._obligation.is_to_renew and validity.mentions
            if ((unread or maybe_renewed) and not delivered) or any(
                _unsettles(e, occurrence) for e in self._events
            ):
                row.state = "undetermined"
        return row

    def _recorded_met(self, due: datetime.date | None) -> bool:
        """Whether the agency had recorded it as met by the as-of date and, for a round, after it was due."""
        days = (day for day, _ in self._obligation.recorded_met)
        return any(
            (day is None and due is None) or (day and (due or day) <= day <= self._given.as_of)
            for day in days
        )

    def _why_ended(self) -> Message:
        validity = self._validity
        if validity.successor:
            return message("condition.licence_replaced", path=validity.successor.document.path)
        assert validity.last_day
        return message("condition.licence_ended", date=shown(validity.last_day))


def _unsettles(event: Event, occurrence: Occurrence) -> bool:
    if event.kind == "maybe_delivery":
        return not (occurrence.delivered and event.date and event.date > occurrence.due)
    # A letter that grants the extension also speaks of it in its subject line.
    settled = {extension.document.id for extension in occurrence.extensions}
    return event.kind == "maybe_change" and event.document.id not in settled


def missing_fact(row: Standing) -> FactKind | None:
    """The kind of fact that would settle a row, if it is not settled."""
    if row.state not in ("undetermined", "not_triggered"):
        return None
    codes = {note.code for note in (*row.schedule.deadline.explanation, *row.explanation)}
    for code, kind in _WANTED.items():
        if code in codes:
            return kind
    return "delivered" if row.occurrence or "condition.task_without_deadline" in codes else "deadline"

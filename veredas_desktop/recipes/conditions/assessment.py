"""The state of every licence and obligation, as a pure function of readings, facts and a date."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.pipeline.items import Pairs
from veredas_desktop.recipes.conditions.bearing import with_events
from veredas_desktop.recipes.conditions.events import Event
from veredas_desktop.recipes.conditions.facts import Circumstances, ObligationFacts
from veredas_desktop.recipes.conditions.licences import Day, Licence
from veredas_desktop.recipes.conditions.obligations import Obligation
from veredas_desktop.recipes.conditions.schedule import Occurrence, Schedule, assign, extend, schedule_of
from veredas_desktop.recipes.conditions.timing import Timing, parsed
from veredas_desktop.recipes.conditions.validity import Validity, validities, with_facts
from veredas_desktop.rules.deadlines import DeadlineKind
from veredas_desktop.rules.workdays import shown

_UNDATED = {DeadlineKind.CONTINUOUS: "continuous", DeadlineKind.ON_EVENT: "not_triggered"}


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

    obligation: Obligation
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
        self._facts = given.obligations.get(obligation.id, ObligationFacts())
        self._events = _known(events, given.as_of)
        self._sound = not obligation.fault or bool(self._facts.deadline)

    def standings(self) -> Iterator[Standing]:
        rows = self._rows()
        for row in rows:
            # A dated row tells of its own delivery and extensions, and the other rounds' are not its concern.
            told = ("delivery", "extension") if row.occurrence else ()
            row.mentions = sorted(
                (e for e in self._events if e.kind not in told), key=lambda e: not e.is_unsure
            )
            row.flags += ["supplied_fact"] * bool(
                self._facts.start or self._facts.deadline or not self._facts.applies
            )
            yield row

    def _rows(self) -> list[Standing]:
        plans = self._schedules()
        if not self._facts.applies:
            return [Standing(self._obligation, *plans[0], "not_applicable")]
        dated = [(Occurrence(due), *plan) for plan in plans for due in plan[1].deadline.due]
        dated.sort(key=lambda entry: entry[0].due)
        occurrences, events = [entry[0] for entry in dated], self._events if self._sound else []
        for event in events:
            if event.kind == "extension":
                extend(occurrences, event, self._given.calendar)
        dated = dated or [(occurrence, *plans[0]) for occurrence in occurrences]
        for delivery in self._deliveries(events) if occurrences else ():
            assign(occurrences, *delivery)
        undated = [plan for plan in plans if not any(plan[0] is entry[1] for entry in dated)]
        revocation = next((Day(e.date, e.lines) for e in events if e.kind == "revocation" and e.date), None)
        if not revocation:
            return [*(self._dated(*entry) for entry in dated), *(self._undated(*plan) for plan in undated)]
        # What was delivered stays on record, and so do the earlier rounds of a recurrence.
        recurs = any(schedule.deadline.kind is DeadlineKind.RECURRING for _, schedule in plans)
        kept = (entry for entry in dated if entry[0].delivered or (recurs and entry[0].due < revocation.date))
        rows = [self._dated(*entry) for entry in kept]
        return rows + [Standing(self._obligation, *plans[0], "revoked", revoked=revocation)] * (
            recurs or not rows
        )

    def _schedules(self) -> list[tuple[Timing, Schedule]]:
        facts, plans = self._facts, []
        line = next(iter(self._obligation.wording.lines), None)
        previous: tuple[datetime.date, ...] = ()
        for timing in parsed(facts.deadline) if facts.deadline else self._obligation.timings:
            start = previous[0] if timing.follows and previous else facts.start
            schedule = schedule_of(timing, line, self._validity, Day(start) if start else None, self._given)
            # What follows a deadline that still waits for its event has no dates yet either.
            if previous or not timing.follows:
                plans.append((timing, schedule))
            previous = schedule.deadline.due
        return plans

    def _deliveries(self, events: Sequence[Event]) -> list[tuple[Day, str | None, tuple[str, ...]]]:
        found: list[tuple[Day, str | None, tuple[str, ...]]] = [
            (Day(e.date, e.cited), e.document.path, e.flags)
            for e in events
            if e.kind == "delivery" and e.date
        ]
        found += [
            (Day(day), None, ("supplied_fact",)) for day in self._facts.delivered if day <= self._given.as_of
        ]
        if (request := self._validity.request) and self._obligation.is_to_renew:
            found.append((request, self._validity.request_path, ()))
        return sorted(found, key=lambda delivery: delivery[0].date)

    def _undated(self, timing: Timing, schedule: Schedule) -> Standing:
        row = Standing(
            self._obligation, timing, schedule, _UNDATED.get(schedule.deadline.kind, "undetermined")
        )
        supplied = [day for day in self._facts.delivered if day <= self._given.as_of]
        if row.state != "continuous" and (supplied or self._recorded_met(None)):
            row.state = "met"
            row.flags.append("supplied_fact" if supplied else "recorded_met")
            row.explanation += [message("condition.met_undated", date=shown(day)) for day in supplied[:1]]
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

    def _dated(self, occurrence: Occurrence, timing: Timing, schedule: Schedule) -> Standing:
        row = Standing(self._obligation, timing, schedule, "", occurrence)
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
        if row.state in ("overdue", "met_late"):
            since = validity.licence.dates.get("issue") or schedule.start
            unread = self._given.unread(
                self._obligation.site,
                since.date if since else None,
                delivered.date if delivered else as_of,
                None,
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

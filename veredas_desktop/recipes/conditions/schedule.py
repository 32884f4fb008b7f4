"""When an obligation falls due, and which delivery answers which date."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.settings import CalendarSettings
from veredas_desktop.recipes.conditions.events import Event
from veredas_desktop.recipes.conditions.obligations import Obligation
from veredas_desktop.recipes.texts import Dated, SourceLine
from veredas_desktop.rules.clauses import parse_clause
from veredas_desktop.rules.deadlines import Deadline, DeadlineKind, deadline
from veredas_desktop.rules.terms import After, Clause, EventKind, Every, FromExpiry, InNextMonth, OnCalendar
from veredas_desktop.rules.workdays import shown

_MOST_OCCURRENCES = 150
# How far past the as-of date the next occurrence is looked for, in days: first near, then far.
_HORIZONS = (400, 7500)


@dataclass
class Occurrence:
    due: datetime.date
    extensions: list[Event] = field(default_factory=list)
    proof: Event | None = None
    flags: list[str] = field(default_factory=list)
    explanation: list[Message] = field(default_factory=list)


@dataclass(frozen=True)
class Schedule:
    deadline: Deadline
    start: Dated | None = None
    expiry: Dated | None = None
    footnote: tuple[SourceLine, ...] = ()
    flags: tuple[str, ...] = ()


def schedule_of(obligation: Obligation, as_of: datetime.date, calendar: CalendarSettings) -> Schedule:
    licence, wording = obligation.licence, obligation.wording
    if obligation.fault:
        return Schedule(_undetermined(message("condition.unverified")))
    clause = parse_clause(wording.text if wording.deadline is None else wording.deadline)
    start, footnote, flags, label = None, None, [], ""
    if isinstance(clause.term, After | InNextMonth | Every | OnCalendar):
        footnote = None if clause.start_event else licence.footnote_for(wording.lines[0])
        event = clause.start_event or (footnote.event if footnote else None)
        label = event.kind if event else EventKind.ISSUE
        start = licence.dates.get(label)
        flags += ["start_assumed"] * bool(start and not event)
        clause = Clause(clause.term, event, clause.lasting, clause.remarks)
        if not start and not (event and event.day) and (label != EventKind.OTHER or footnote):
            lines = footnote.lines if footnote else ()
            return Schedule(_undetermined(message(f"condition.no_{label}_date")), footnote=lines)
    expiry = licence.dates.get("expiry") if isinstance(clause.term, FromExpiry | Every | OnCalendar) else None
    counted = _count(clause, start, expiry, as_of, calendar)
    if counted.due and wording.deadline is None and not obligation.value:
        # A length of time in running text may be anything, until the reader says that it is the deadline.
        counted = _undetermined(message("condition.deadline_unconfirmed"))
    flags += ["date_unlabelled"] * bool(licence.unlabelled & {label, "expiry" if expiry else ""})
    return Schedule(counted, start, expiry, footnote.lines if footnote else (), tuple(flags))


def _undetermined(reason: Message) -> Deadline:
    return Deadline(kind=DeadlineKind.UNDETERMINED, explanation=(reason,))


def _count(
    clause: Clause,
    start: Dated | None,
    expiry: Dated | None,
    as_of: datetime.date,
    calendar: CalendarSettings,
) -> Deadline:
    """A recurrence runs to its first date that has not passed."""
    count = partial(
        deadline,
        clause,
        start.date if start else None,
        expires=expiry.date if expiry else None,
        calendar=calendar,
    )
    for days in _HORIZONS:
        counted = count(until=as_of + datetime.timedelta(days))
        if counted.kind is not DeadlineKind.RECURRING:
            return counted
        if coming := [due for due in counted.due if due > as_of]:
            counted = count(until=coming[0])
            break
    if not 0 < len(counted.due) <= _MOST_OCCURRENCES:
        return _undetermined(message("condition.occurrences", count=len(counted.due)))
    return counted


def occurrences_of(
    due: Sequence[datetime.date], events: Sequence[Event], calendar: CalendarSettings
) -> list[Occurrence]:
    """`events` are in order of date."""
    occurrences = [Occurrence(day) for day in due]
    for event in events:
        if event.kind == "extension":
            _extend(occurrences, event, calendar)
    for event in events:
        if event.kind == "delivery" and occurrences:
            _assign(occurrences, event)
    return occurrences


def _extend(occurrences: list[Occurrence], event: Event, calendar: CalendarSettings) -> None:
    written = event.date
    assert written
    clause = f"até {shown(event.until)}" if event.until else event.further
    if not occurrences:
        # The letter gives a date to a condition that had none.
        occurrences += [Occurrence(event.until)] if event.until else []
    if occurrences:
        nearest = min(occurrences, key=lambda occurrence: abs(occurrence.due - written))
        counted = deadline(clause, None if event.until else nearest.due, calendar=calendar)
        nearest.due = counted.due[0] if counted.due else nearest.due
        nearest.extensions.append(event)
        nearest.flags += [*event.flags, *["occurrence_assumed"] * (len(occurrences) > 1)]
        nearest.explanation += [
            message("condition.extension", path=event.document.path),
            *counted.explanation,
        ]


def _assign(occurrences: Sequence[Occurrence], event: Event) -> None:
    """To the date that closes its window, unless it comes soon after one that is still unanswered."""
    day = event.date
    assert day
    at = next((at for at, each in enumerate(occurrences) if day <= each.due), len(occurrences) - 1)
    taker, assumed = occurrences[at], False
    if at:
        before = occurrences[at - 1]
        soon_after = day - before.due < taker.due - day
        assumed = soon_after or before.proof is None
        if before.proof is None:
            before.flags.append("occurrence_assumed")
            taker = before if soon_after else taker
    if taker.proof is None:
        taker.proof = event
        taker.flags += [*event.flags, *["occurrence_assumed"] * assumed]

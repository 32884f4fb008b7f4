"""When an obligation falls due."""

from datetime import date
from enum import StrEnum

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.settings import CalendarSettings
from veredas_desktop.rules import counting
from veredas_desktop.rules.clauses import parse_clause
from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.rules.recurrences import occurrences
from veredas_desktop.rules.terms import (
    After,
    Clause,
    Continuous,
    EventKind,
    Every,
    FromExpiry,
    InNextMonth,
    OnCalendar,
    OnDate,
    OnEvent,
    Unclear,
)
from veredas_desktop.rules.workdays import Workdays, shown

_NATIONAL = CalendarSettings()


class DeadlineKind(StrEnum):
    ONCE = "once"
    RECURRING = "recurring"
    CONTINUOUS = "continuous"
    ON_EVENT = "on_event"
    UNDETERMINED = "undetermined"


class Deadline(Frozen):
    kind: DeadlineKind
    due: tuple[date, ...] = ()
    explanation: tuple[Message, ...]


def deadline(
    clause: str | Clause,
    start: date | None,
    *,
    expires: date | None = None,
    until: date | None = None,
    calendar: CalendarSettings = _NATIONAL,
) -> Deadline:
    """`start` is the date of the event that the clause counts from, or None if that is not known.

    Where `parse_clause` gives a start event of kind `OTHER`, that is not the licence's date.
    """
    parsed = parse_clause(clause) if isinstance(clause, str) else clause
    try:
        kind, due, steps = _count(parsed, start, expires, until, Workdays(calendar))
    except Doubt as doubt:
        kind, due, steps = DeadlineKind.UNDETERMINED, [], [doubt.message]
    return Deadline(kind=kind, due=tuple(due), explanation=(*steps, *parsed.remarks))


def _count(
    clause: Clause, start: date | None, expires: date | None, until: date | None, workdays: Workdays
) -> tuple[DeadlineKind, list[date], list[Message]]:
    term, event = clause.term, clause.start_event
    match term:
        case Unclear(reason):
            return DeadlineKind.UNDETERMINED, [], [reason]
        case Continuous(words):
            return DeadlineKind.CONTINUOUS, [], [message("deadline.continuous", words=words)]
        case OnEvent(words):
            return DeadlineKind.ON_EVENT, [], [message("deadline.on_event", words=words)]
        case OnDate() | FromExpiry():
            due, steps = _whatever_the_start(term, expires, workdays)
            if start and due < start:
                steps.append(message("deadline.before_the_start", start=shown(start)))
            return DeadlineKind.ONCE, [due], steps
    start = (event and event.day) or start
    if start is None:
        if event and event.kind is EventKind.OTHER:
            return DeadlineKind.ON_EVENT, [], [message("deadline.awaits_start", words=event.words)]
        raise Doubt("deadline.no_start")
    opening = [message("deadline.start_event", words=event.words, start=shown(start))] if event else []
    if isinstance(term, Every | OnCalendar):
        ends = (until, expires, workdays.shift(start, clause.lasting) if clause.lasting else None)
        days, steps = occurrences(term, start, min(filter(None, ends), default=None), workdays)
        return DeadlineKind.RECURRING, days, opening + steps
    due, steps = _from_the_start(term, start, workdays)
    return DeadlineKind.ONCE, [due], opening + steps


def _whatever_the_start(
    term: OnDate | FromExpiry, expires: date | None, workdays: Workdays
) -> counting.Counted:
    if isinstance(term, OnDate):
        due, moves = counting.rolled(term.day, workdays)
        return due, [message("deadline.stated", day=shown(term.day)), *moves]
    if expires is None:
        raise Doubt("deadline.no_expiry")
    if term.span is None:
        return expires, [
            message("deadline.at_expiry", day=shown(expires)),
            *counting.unmoved(expires, workdays),
        ]
    return (counting.backward if term.backwards else counting.forward)(expires, term.span, workdays)


def _from_the_start(term: After | InNextMonth, start: date, workdays: Workdays) -> counting.Counted:
    if isinstance(term, After):
        return counting.forward(start, term.span, workdays)
    day = workdays.day_in(start.year + start.month // 12, start.month % 12 + 1, term.day)
    due, moves = counting.rolled(day, workdays)
    named = counting.day_words(term.day)
    return due, [message("deadline.next_month", day=named, start=shown(start), end=shown(day)), *moves]

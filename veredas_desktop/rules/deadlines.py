"""Counts a clause's due dates as Lei 9.784/1999, art. 66, does, and explains each step."""

from collections.abc import Iterator
from datetime import date, timedelta
from enum import StrEnum
from itertools import count, islice, takewhile

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.settings import CalendarSettings
from veredas_desktop.rules.clauses import parse_clause
from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.rules.terms import (
    LAST,
    After,
    Clause,
    Continuous,
    DayOfMonth,
    EventKind,
    Every,
    FromExpiry,
    InNextMonth,
    OnCalendar,
    OnDate,
    OnEvent,
    Span,
    TimeUnit,
    Unclear,
)
from veredas_desktop.rules.workdays import Workdays, shown

_NATIONAL = CalendarSettings()
_MOST_MOVES_SHOWN = 12

# A date, and the steps that explain it.
Counted = tuple[date, list[Message]]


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


def _whatever_the_start(term: OnDate | FromExpiry, expires: date | None, workdays: Workdays) -> Counted:
    if isinstance(term, OnDate):
        due, moves = rolled(term.day, workdays) if term.movable else (term.day, unmoved(term.day, workdays))
        return due, [message("deadline.stated", day=shown(term.day)), *moves]
    if expires is None:
        raise Doubt("deadline.no_expiry")
    if term.span is None:
        return expires, [
            message("deadline.at_expiry", day=shown(expires)),
            *unmoved(expires, workdays),
        ]
    return (backward if term.backwards else forward)(expires, term.span, workdays)


def _from_the_start(term: After | InNextMonth, start: date, workdays: Workdays) -> Counted:
    if isinstance(term, After):
        return forward(start, term.span, workdays)
    day = workdays.day_in(start.year + start.month // 12, start.month % 12 + 1, term.day)
    due, moves = rolled(day, workdays)
    named = day_words(term.day)
    return due, [message("deadline.next_month", day=named, start=shown(start), end=shown(day)), *moves]


def forward(start: date, span: Span, workdays: Workdays) -> Counted:
    end = workdays.shift(start, span)
    code = "deadline.plus_months" if span.months else "deadline.plus_days"
    if span.unit is TimeUnit.HOURS:
        # A deadline in hours is an urgent one, and waits for no working day.
        return end, [message("deadline.plus_hours", start=shown(start), span=span.words, end=shown(end))]
    steps = [message(code, start=shown(start), span=span.words, end=shown(end))]
    due, moves = rolled(end, workdays)
    return due, steps + _on_the_way(start, end, span, workdays) + moves


def backward(expires: date, span: Span, workdays: Workdays) -> Counted:
    """Never moved: a later day would give less notice than the clause demands."""
    end = workdays.shift(expires, span, -1)
    steps = [message("deadline.minus", expires=shown(expires), span=span.words, end=shown(end))]
    return end, steps + _on_the_way(expires, end, span, workdays) + unmoved(end, workdays)


def rolled(day: date, workdays: Workdays) -> Counted:
    why = workdays.why_closed(day)
    if why and not workdays.settings.roll_forward:
        return day, [message("deadline.not_rolled", day=shown(day), why=why)]
    due = workdays.next_open(day)
    moves = [message("deadline.rolled", day=shown(day), why=why, due=shown(due))] if why else []
    return due, moves + _optional_holiday(due, workdays)


def unmoved(day: date, workdays: Workdays) -> list[Message]:
    if why := workdays.why_closed(day):
        earlier = shown(workdays.next_open(day, -1))
        return [message("deadline.closed_but_kept", day=shown(day), why=why, earlier=earlier)]
    return []


def day_words(day: DayOfMonth) -> Message:
    if day.number == LAST:
        return message("day.last_working" if day.working else "day.last")
    return message("day.nth_working" if day.working else "day.nth", number=day.number)


def _on_the_way(start: date, end: date, span: Span, workdays: Workdays) -> list[Message]:
    """What a person who checks the count on a wall calendar needs to know."""
    if span.months and end.day != start.day:
        return [message("deadline.short_month", number=start.day)]
    if span.unit is not TimeUnit.WORKING_DAYS:
        return []
    step = timedelta(days=1 if end > start else -1)
    notes = []
    for day in (start + step * number for number in range(1, abs(end - start).days)):
        if day.weekday() < 5 and (why := workdays.holiday(day)):
            notes.append(message("deadline.skipped", day=shown(day), why=why))
        elif day.weekday() < 5:
            notes += _optional_holiday(day, workdays)
    return notes


def _optional_holiday(day: date, workdays: Workdays) -> list[Message]:
    name = workdays.optional_holiday(day)
    return [message("deadline.optional_holiday", day=shown(day), name=name)] if name else []


def occurrences(
    term: Every | OnCalendar, start: date, end: date | None, workdays: Workdays
) -> tuple[list[date], list[Message]]:
    """Those that fall after `start` and, before any is moved, by `end`. With no end, only the first."""
    series = (
        _at_intervals(term, start, workdays) if isinstance(term, Every) else _named(term, start, workdays)
    )
    if end is None:
        days, extent = list(islice(series, 1)), message("deadline.no_end")
    else:
        days = list(takewhile(lambda day: day <= end, series))
        extent = message("deadline.occurrences", count=len(days), end=shown(end))
    steps = [*_rule(term, start), extent]
    if isinstance(term, Every) and term.span.unit is TimeUnit.DAYS and term.span.count < 7:
        # Moving these would pile several on each Monday.
        return days, [*steps, message("deadline.too_frequent_to_roll")]
    counted = [rolled(day, workdays) for day in days]
    moves = [move for _, notes in counted for move in notes]
    if (hidden := len(moves) - _MOST_MOVES_SHOWN) > 0:
        moves[_MOST_MOVES_SHOWN:] = [message("deadline.more_moves", count=hidden)]
    return [due for due, _ in counted], steps + moves


def _at_intervals(term: Every, start: date, workdays: Workdays) -> Iterator[date]:
    if term.span.unit is TimeUnit.HOURS:
        raise Doubt("deadline.needs_the_hour", span=term.span.words)
    day = start
    for times in count(1):
        # Months count from the start each time, so that one February does not shorten all that follow.
        day = workdays.shift(start, term.span, times) if term.span.months else workdays.shift(day, term.span)
        yield day


def _named(term: OnCalendar, start: date, workdays: Workdays) -> Iterator[date]:
    for year in count(start.year + term.skips_first_year):
        for day in sorted(workdays.day_in(year, month, wanted) for month, wanted in term.days):
            if day > start and not (
                term.skips_first_month and (year, day.month) == (start.year, start.month)
            ):
                yield day


def _rule(term: Every | OnCalendar, start: date) -> list[Message]:
    if isinstance(term, Every):
        return [message("deadline.every", span=term.span.words, start=shown(start))]
    if len(term.days) == 12 and len({day for _, day in term.days}) == 1:
        rules = [message("deadline.each_month", day=day_words(term.days[0][1]))]
    else:
        rules = [
            message("deadline.each_year", day=day_words(day), month=message(f"month.m{month}"))
            for month, day in term.days
        ]
    first = "year" if term.skips_first_year else "month" if term.skips_first_month else "day"
    return [*rules, message(f"deadline.from_next_{first}", start=shown(start))]

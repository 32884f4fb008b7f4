"""Lists the due dates of an obligation that repeats."""

from collections.abc import Iterator
from datetime import date
from itertools import count, islice, takewhile

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.rules.counting import day_words, rolled
from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.rules.terms import Every, OnCalendar, TimeUnit
from veredas_desktop.rules.workdays import Workdays, shown

_MOST_MOVES_SHOWN = 12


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

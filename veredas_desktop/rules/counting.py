"""Counts one due date as Lei 9.784/1999, art. 66, does, and says how."""

from datetime import date, timedelta

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.rules.terms import LAST, DayOfMonth, Span, TimeUnit
from veredas_desktop.rules.workdays import Workdays, shown

Counted = tuple[date, list[Message]]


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

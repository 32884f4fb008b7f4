"""When an obligation falls due, and which delivery answers which date. Pure, like `validity`."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.settings import CalendarSettings
from veredas_desktop.recipes.conditions.events import Event
from veredas_desktop.recipes.conditions.facts import Circumstances
from veredas_desktop.recipes.conditions.licences import Day, Licence, kind_named
from veredas_desktop.recipes.conditions.timing import Timing
from veredas_desktop.recipes.conditions.validity import Validity, default_start
from veredas_desktop.recipes.texts import SourceLine
from veredas_desktop.recipes.vocabulary import plain, vocabulary
from veredas_desktop.rules.deadlines import Deadline, DeadlineKind, deadline
from veredas_desktop.rules.events import start_event_in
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
    StartEvent,
)
from veredas_desktop.rules.workdays import shown

_MOST_OCCURRENCES = 150
_MOST_COMING = 400
# How far past the as-of date the next occurrence is looked for, in days: first near, then far.
_HORIZONS = (400, 7500)


@dataclass(frozen=True)
class Schedule:
    deadline: Deadline
    start: Day | None = None
    expiry: Day | None = None
    footnote: tuple[SourceLine, ...] = ()
    flags: tuple[str, ...] = ()


@dataclass
class Occurrence:
    id: str
    due: datetime.date
    extensions: list[Event] = field(default_factory=list)
    delivered: Day | None = None
    # The receipt's path. None for a delivery that a reviewer supplied.
    proof: str | None = None
    flags: list[str] = field(default_factory=list)
    explanation: list[Message] = field(default_factory=list)


def schedule_of(
    timing: Timing, line: SourceLine | None, validity: Validity, start: Day | None, given: Circumstances
) -> Schedule:
    """`line` is the clause's first. `start`, if known, stands for whatever event the deadline counts from."""
    licence, clause = validity.licence, timing.clause
    footnote = None
    flags: list[str] = []
    if clause.term == Continuous(""):
        return Schedule(Deadline(kind=DeadlineKind.CONTINUOUS, explanation=(message("condition.no_timing"),)))
    if start and isinstance(clause.term, OnEvent):
        clause = _on_the_day(timing, start.date, given.calendar)
    elif start and clause.start_event:
        clause = replace(clause, start_event=replace(clause.start_event, day=None))
    elif not start and isinstance(clause.term, After | InNextMonth | Every | OnCalendar):
        footnote = licence.footnote_for(line) if line and not clause.start_event else None
        event = _own_event(clause.start_event or (footnote.event if footnote else None), licence)
        label = event.kind if event else default_start(licence)
        start, clause = licence.dates.get(label), replace(clause, start_event=event)
        flags += filter(None, ["start_assumed" * bool(start and not event), licence.doubts.get(label)])
        if not start and not (event and event.day) and (label != EventKind.OTHER or footnote):
            lines = footnote.lines if footnote else ()
            return Schedule(_undetermined(message(f"condition.no_{label}_date")), footnote=lines)
    expiry = licence.dates.get("expiry") if isinstance(clause.term, FromExpiry | Every | OnCalendar) else None
    flags += filter(None, [expiry and licence.doubts.get("expiry")])
    # A recurrence goes on while the licence does, or may.
    last_day = None if validity.ended is None else validity.last_day
    end = expiry.date if expiry and isinstance(clause.term, FromExpiry) else last_day
    counted = _count(clause, start.date if start else None, end, given)
    return Schedule(counted, start, expiry, footnote.lines if footnote else (), tuple(flags))


def _on_the_day(timing: Timing, day: datetime.date, calendar: CalendarSettings) -> Clause:
    """What is due at an event is due on its date, or by the notice that "30 dias antes" asks for."""
    notice = vocabulary()["patterns"]["notice_period"]
    found = re.search(notice, plain(timing.words))
    due = deadline(f"renovação, {found[0]}", None, expires=day, calendar=calendar).due if found else ()
    return Clause(OnDate(due[0] if due else day, movable=False))


def _own_event(event: StartEvent | None, licence: Licence) -> StartEvent | None:
    """ "Após a concessão da LO" is an event to come in an LI, and this licence's own issue in an LO."""
    if event and event.kind is EventKind.OTHER and licence.kind and kind_named(event.words) == licence.kind:
        own = start_event_in(re.sub(r"\bda (?:l\w\w?|licenca)\b.*", "desta licença", plain(event.words)))
        return replace(event, kind=own.kind) if own else event
    return event


def _undetermined(reason: Message) -> Deadline:
    return Deadline(kind=DeadlineKind.UNDETERMINED, explanation=(reason,))


def _count(
    clause: Clause, start: datetime.date | None, end: datetime.date | None, given: Circumstances
) -> Deadline:
    """A recurrence runs to its first date that has not passed. It has its first even after `end`."""
    count = partial(deadline, clause, start, calendar=given.calendar)
    for days in _HORIZONS:
        counted = count(expires=end, until=max(given.as_of + datetime.timedelta(days), given.horizon))
        if counted.kind is not DeadlineKind.RECURRING:
            return counted
        if coming := [due for due in counted.due if due > given.as_of]:
            counted = count(expires=end, until=max(coming[0], given.horizon))
            break
    counted = counted if counted.due else count()
    past = sum(due <= given.as_of for due in counted.due)
    if not counted.due or past >= _MOST_OCCURRENCES or len(counted.due) - past > _MOST_COMING:
        return _undetermined(message("condition.occurrences", count=len(counted.due)))
    return counted


def extend(occurrences: list[Occurrence], obligation: str, event: Event, calendar: CalendarSettings) -> None:
    """Moves the date that is nearest to the letter's."""
    written = event.date
    assert written
    clause = f"até {shown(event.until)}" if event.until else event.further
    if not occurrences:
        # The letter gives a date to a condition that had none.
        occurrences += [Occurrence(obligation, event.until)] if event.until else []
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


def assign(
    occurrences: Sequence[Occurrence], delivered: Day, proof: str | None, flags: Sequence[str]
) -> None:
    """Gives a delivery to the next date due, unless it comes soon after one that is still unanswered."""
    day = delivered.date
    at = next((at for at, each in enumerate(occurrences) if day <= each.due), len(occurrences) - 1)
    taker, assumed = occurrences[at], False
    if at:
        before = occurrences[at - 1]
        soon_after = day - before.due < taker.due - day
        assumed = soon_after or before.delivered is None
        if before.delivered is None:
            before.flags.append("occurrence_assumed")
            taker = before if soon_after else taker
    if taker.delivered is None:
        taker.delivered, taker.proof = delivered, proof
        taker.flags += [*flags, *["occurrence_assumed"] * assumed]

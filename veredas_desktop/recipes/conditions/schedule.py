"""When an obligation falls due, and which delivery answers which date."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.settings import CalendarSettings
from veredas_desktop.pipeline.items import Pairs
from veredas_desktop.recipes.absences import same_site
from veredas_desktop.recipes.conditions.events import Event, Kind
from veredas_desktop.recipes.conditions.obligations import Obligation
from veredas_desktop.recipes.texts import Dated, SourceLine
from veredas_desktop.recipes.vocabulary import likeness, says, stems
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


_RESEMBLES = 0.5
_UNSURE: dict[Kind, Kind] = {
    "delivery": "maybe_delivery",
    "extension": "maybe_change",
    "revocation": "maybe_change",
}


def with_events(pairs: Pairs[Obligation, Event]) -> Iterator[tuple[Obligation, list[Event]]]:
    paired: dict[int, set[int]] = defaultdict(set)
    takers: Counter[int] = Counter()
    for left, right in pairs.matches:
        if _may_concern(pairs.right[right], pairs.left[left]):
            paired[left].add(right)
            takers[right] += 1
    for left, obligation in enumerate(pairs.left):
        events = []
        for right, event in enumerate(pairs.right):
            if right in paired[left]:
                events.append(_paired(event, obligation, alone=takers[right] == 1))
            elif (
                _may_concern(event, obligation)
                and _resembles(event, obligation)
                and (not takers[right] or _misnumbered(event, pairs))
            ):
                events.append(_unsure(event))
        yield obligation, events


def _may_concern(event: Event, obligation: Obligation) -> bool:
    licence = obligation.licence
    if not same_site(event.document.site, obligation.site) or event.lines[0] in obligation.wording.lines:
        return False
    if event.licences and licence.number:
        return licence.number in event.licences
    issue = licence.dates.get("issue")
    if issue and event.date and event.date < issue.date:
        return False
    # An item of a named licence is not the item of a letter that happens to have the same number.
    return licence.issued or not event.licences or likeness(event.text, obligation.wording.text) >= _RESEMBLES


def _paired(event: Event, obligation: Obligation, *, alone: bool) -> Event:
    if not alone:
        return _unsure(event)
    if event.kind == "delivery" and _describes_another(event, obligation):
        return replace(event, flags=(*event.flags, "delivery_differs"))
    return event


def _describes_another(event: Event, obligation: Obligation) -> bool:
    return len(stems(event.text)) > 1 and not likeness(event.text, obligation.wording.text)


def _misnumbered(event: Event, pairs: Pairs[Obligation, Event]) -> bool:
    """A receipt that gives one item's number, and describes another."""
    numbered = (other for other in pairs.left if other.keys == event.keys and _may_concern(event, other))
    return event.kind == "delivery" and all(_describes_another(event, other) for other in numbered)


def _resembles(event: Event, obligation: Obligation) -> bool:
    if event.item and event.item == obligation.wording.item:
        return True
    if event.item is None and event.kind != "claim" and says("all_deadlines", event.text):
        return True
    return likeness(event.text, obligation.wording.text) >= _RESEMBLES


def _unsure(event: Event) -> Event:
    return replace(event, kind=_UNSURE.get(event.kind, event.kind))

"""Whether a licence is in force on a date. Pure: it reads no document and calls no model.

A renewal requested in time extends a licence until the agency decides (LC 140/2011, art. 14, § 4).
"""

import datetime
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from veredas_desktop.domain.facts import LICENCE_DATES, SUPPLIED
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.recipes.conditions.events import Event, stops_a_licence
from veredas_desktop.recipes.conditions.facts import Circumstances
from veredas_desktop.recipes.conditions.licences import Day, Licence, kind_named
from veredas_desktop.recipes.vocabulary import likeness, says, stems, vocabulary
from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.rules.terms import EventKind, Span, TimeUnit
from veredas_desktop.rules.workdays import Workdays, shown

# A licence of the same type issued this long before another's expiry, or later, is taken for its renewal.
_RENEWAL_SEASON = datetime.timedelta(days=365)
_SAME_ACTIVITY = 0.5


@dataclass
class Validity:
    """`licence` has its dates as they stand after facts, terms and extensions."""

    licence: Licence
    state: str = "undetermined"
    renewal_due: Day | None = None
    request: Day | None = None
    # The receipt's path. None for a request that a reviewer supplied.
    request_path: str | None = None
    # The last day on which anything can fall due. None if it has no known end, as under an extension.
    last_day: datetime.date | None = None
    # Whether it has ended by the as-of date. None if its term has, but it may have been extended.
    ended: bool | None = False
    successor: Licence | None = None
    mentions: list[Event] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    explanation: list[Message] = field(default_factory=list)


def default_start(licence: Licence) -> str:
    """The label of the date that counts start from where no clause or footnote names one."""
    published = licence.effective_on_publication and EventKind.PUBLICATION in licence.dates
    return EventKind.PUBLICATION if published else EventKind.ISSUE


def with_facts(licence: Licence, given: Circumstances) -> Licence:
    facts = given.about(licence.id).items()
    supplied: dict[str, Day] = {kind: Day(fact.day) for kind, fact in facts if kind in LICENCE_DATES}
    if not supplied:
        return licence
    doubts = {**licence.doubts, **dict.fromkeys(supplied, SUPPLIED)}
    return replace(licence, dates={**licence.dates, **supplied}, doubts=doubts)


def validities(licences: Sequence[Licence], events: Sequence[Event], given: Circumstances) -> list[Validity]:
    """`licences` and `events` are one site's, and the events are in order of date."""
    found = [Validity(with_facts(licence, given)) for licence in licences]
    for validity in found:
        _count_the_term(validity, given)
    for validity in found:
        own = [_as_it_bears(event, validity.licence, found) for event in events]
        _judge(validity, list(filter(None, own)), [other.licence for other in found], given)
    return found


def _count_the_term(validity: Validity, given: Circumstances) -> None:
    licence, term = validity.licence, validity.licence.term
    if "expiry" in licence.dates or not term:
        return
    label = term.event.kind if term.event else default_start(licence)
    start = Day(term.event.day) if term.event and term.event.day else licence.dates.get(label)
    if not start:
        validity.explanation.append(message(f"condition.no_{label}_date"))
        return
    with suppress(Doubt):
        end = Workdays(given.calendar).shift(start.date, term.span)
        validity.licence = replace(
            licence, dates={**licence.dates, "expiry": Day(end, term.lines + start.lines)}
        )
        validity.flags += filter(None, ["start_assumed" * (not term.event), licence.doubts.get(label)])
        validity.explanation.append(
            message("validity.term", span=term.span.words, start=shown(start.date), end=shown(end))
        )


def _as_it_bears(event: Event, licence: Licence, everyone: Sequence[Validity]) -> Event | None:
    """The event if it is about this licence's validity: as it is, or as a doubt if it may be another's."""
    is_of_validity = not event.item and (says("validity", event.text) or stops_a_licence(event.text))
    if event.document == licence.document or not (event.is_of_renewal or is_of_validity):
        return None
    if not _may_be_of(event, licence):
        return None
    named = event.licences and licence.number
    rivals = [v.licence for v in everyone if v.licence.id != licence.id and _may_be_of(event, v.licence)]
    in_force = (
        r for r in rivals if not (event.date and "expiry" in r.dates and r.dates["expiry"].date < event.date)
    )
    return event.in_doubt() if not named and any(in_force) else event


def _may_be_of(event: Event, licence: Licence) -> bool:
    issue, kind = licence.dates.get("issue"), kind_named(event.text)
    if issue and event.date and event.date < issue.date:
        return False
    if event.licences and licence.number:
        return licence.is_among(event.licences)
    return not says("other_papers", event.text) and (
        not kind or _family(kind) == _family(licence.kind or kind)
    )


def _judge(
    validity: Validity, events: Sequence[Event], everyone: Sequence[Licence], given: Circumstances
) -> None:
    for event in events:
        if event.kind == "extension" and event.until:
            dates = {**validity.licence.dates, "expiry": Day(event.until, event.lines)}
            validity.licence = replace(validity.licence, dates=dates)
            validity.explanation.append(
                message("validity.prolonged", path=event.document.path, date=shown(event.until))
            )
    licence = validity.licence
    issue, expiry = licence.dates.get("issue"), licence.dates.get("expiry")
    validity.flags += filter(None, [licence.doubts.get("expiry")])
    granting = {event.document.id for event in events if event.kind == "extension" and event.until}
    doubtful = ("maybe_renewal", "maybe_change", "revocation", "extension")
    validity.mentions = [e for e in events if e.kind in doubtful and e.document.id not in granting]
    if issue and issue.date > given.as_of:
        validity.explanation.append(message("validity.not_yet_issued", date=shown(issue.date)))
        validity.last_day = expiry.date if expiry else None
        return
    if expiry:
        _judge_the_renewal(validity, expiry.date, events, given)
    else:
        validity.explanation.append(message("validity.no_expiry"))
    _look_for_a_successor(validity, everyone, given)
    if validity.successor:
        return
    unread = given.unread(licence.site, issue.date if issue else None, given.as_of, licence.document.id)
    claims_absence = validity.state in ("expired", "renewal_overdue")
    if claims_absence:
        validity.explanation += unread
        validity.flags += ["unread_document"] * bool(unread)
    # A letter that may cancel or suspend it puts even a valid licence in doubt.
    may_end = any(says("ends_it", e.text) or says("suspends", e.text) for e in validity.mentions)
    if (claims_absence and (unread or validity.mentions)) or (may_end and validity.state != "expired"):
        validity.state, validity.ended = "undetermined", None if validity.ended else False
    for event in validity.mentions:
        code = "maybe_renewal" if event.kind == "maybe_renewal" else "maybe_change"
        validity.explanation.append(message(f"validity.{code}", path=event.document.path))
        validity.flags.append("unsure_event")


def _judge_the_renewal(
    validity: Validity, expiry: datetime.date, events: Sequence[Event], given: Circumstances
) -> None:
    licence, as_of, notes = validity.licence, given.as_of, validity.explanation
    span = licence.notice.span if licence.notice else Span(given.calendar.renewal_days, TimeUnit.DAYS)
    try:
        due = Workdays(given.calendar).shift(expiry, span, -1)
    except Doubt as doubt:
        notes.append(doubt.message)
        return
    validity.renewal_due = Day(due, licence.notice.lines if licence.notice else ())
    source = "own_notice" if licence.notice else "usual_notice"
    notes.append(message(f"validity.{source}", expiry=shown(expiry), span=span.words, due=shown(due)))
    requests: list[tuple[Day | None, str | None]] = [
        (Day(e.date, e.cited), e.document.path) for e in events if e.kind == "renewal_request" and e.date
    ]
    if (supplied := given.about(licence.id).get("renewal_requested")) and supplied.day <= as_of:
        requests.insert(0, (Day(supplied.day), None))
    request, validity.request_path = next(iter(requests), (None, None))
    validity.request = request
    in_time = bool(request and request.date <= due)
    if request:
        notes.append(message("validity.in_time" if in_time else "validity.late", date=shown(request.date)))
        validity.flags += ["renewal_late"] * (not in_time)
    elif as_of > due:
        notes.append(message("validity.no_request", date=shown(as_of)))
    denial = next((e for e in events if e.kind == "renewal_denial"), None) if in_time else None
    if denial:
        notes.append(message("validity.denied", path=denial.document.path))
    validity.last_day = None if in_time and not denial else max(expiry, (denial and denial.date) or expiry)
    if as_of <= expiry:
        validity.state = "valid" if in_time or as_of <= due else "renewal_overdue"
    elif validity.last_day is None:
        validity.state = "extended"
    else:
        validity.state, validity.ended = "expired", True
        notes.insert(0, message("validity.expired", date=shown(validity.last_day)))


def _look_for_a_successor(validity: Validity, everyone: Sequence[Licence], given: Circumstances) -> None:
    licence = validity.licence
    issue, expiry = licence.dates.get("issue"), licence.dates.get("expiry")
    dated = sorted(
        ((o.dates["issue"].date, o) for o in everyone if "issue" in o.dates), key=lambda pair: pair[0]
    )
    for day, other in dated:
        if other.id == licence.id or day > given.as_of or (issue and day <= issue.date):
            continue
        named = licence.is_among(other.replaces | {other.number or "-"})
        if not named and not (issue and _is_of_a_kind(licence, other)):
            continue
        if named or (expiry and day >= expiry.date - _RENEWAL_SEASON and not other.replaces):
            eve = day - datetime.timedelta(days=1)
            gap = validity.last_day is not None and validity.last_day < eve
            validity.state, validity.successor, validity.ended = "replaced", other, True
            validity.last_day, validity.mentions = min(validity.last_day or eve, eve), []
            validity.flags += ["replacement_assumed"] * (not named) + ["gap_between_licences"] * gap
            validity.explanation.insert(
                0, message("validity.replaced", path=other.document.path, date=shown(day))
            )
            return
        if _family(licence.kind) == _family(other.kind):
            validity.flags.append("later_licence")
            validity.explanation.append(message("validity.later", path=other.document.path))


def _is_of_a_kind(earlier: Licence, later: Licence) -> bool:
    """Both license one activity, the later in the same phase or a following one."""
    phases = _family(earlier.kind), _family(later.kind)
    differ = (
        stems(earlier.activity)
        and stems(later.activity)
        and likeness(earlier.activity, later.activity) < _SAME_ACTIVITY
    )
    return phases[0] is not None and phases[1] is not None and phases[0] <= phases[1] and not differ


def _family(kind: str | None) -> int | None:
    """The phase that a type of licence covers, from planning to operation. None for other permits."""
    return next(
        (at for at, kinds in enumerate(vocabulary()["licence_phases"]["order"]) if kind in kinds), None
    )

"""Writes each licence's validity, and each occurrence of an obligation, as a finding with its citations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.facts import by_subject
from veredas_desktop.domain.findings import OUT_OF_PERIOD, Finding
from veredas_desktop.domain.messages import message
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.items import Pairs
from veredas_desktop.recipes.absences import Search, as_of, copies_at_other_sites, first_few
from veredas_desktop.recipes.conditions.assessment import Readings, Standing, assess
from veredas_desktop.recipes.conditions.events import Event
from veredas_desktop.recipes.conditions.facts import Circumstances
from veredas_desktop.recipes.conditions.licences import Day, Licence
from veredas_desktop.recipes.conditions.obligations import Obligation
from veredas_desktop.recipes.conditions.validity import Validity
from veredas_desktop.recipes.drafts import Draft, distinct
from veredas_desktop.rules.workdays import shown

_MOST_MENTIONS = 8
# The field that a fact gives, where their names differ.
_FIELD_OF = {"issue": "issued", "expiry": "expires", "publication": "start", "receipt": "start"}
_MAY_IMPOSE = ("licence", "opinion", "notice")


def search_for_proof(case: Casefile) -> Search:
    return Search(case, "absence.of_proof", ("receipt", "notice"), "proof")


def condition_rows(case: Casefile, pairs: Pairs[Licence | Obligation, Event]) -> list[Finding]:
    search, readings = search_for_proof(case), Readings.of(pairs)
    given = Circumstances(
        as_of(case),
        case.plan.calendar,
        case.plan.request.until or as_of(case),
        by_subject(case.plan.facts),
        search.passed_over,
        case.plan.files_not_loaded,
        pairs.capped,
    )
    licences, standings = assess(readings, given)
    ruled_out = _out_of_period(case, [validity.licence for validity in licences])
    findings = distinct(
        [
            *(
                validity_row(case, search, validity, ruled_out.get(validity.licence.id, ()))
                for validity in licences
            ),
            *(condition_row(case, search, standing) for standing in standings),
            *_rows_aside(case, [obligation for obligation, _ in readings.obligations]),
        ]
    )
    return [*findings, *copies_at_other_sites(case, findings, "undetermined")]


def _out_of_period(case: Casefile, licences: Sequence[Licence]) -> dict[str, list[Document]]:
    """Under each site's first licence, the unreadable documents dated before it or after the as-of date."""
    found = defaultdict(list)
    for document in (case.documents[entry.doc] for entry in case.coverage.unreadable):
        own = [licence for licence in licences if licence.site == document.site]
        if own and document.date and all("issue" in licence.dates for licence in own):
            first = min(own, key=lambda licence: licence.dates["issue"].date)
            # An older licence, opinion or letter may impose conditions that are still live.
            too_old = document.date < first.dates["issue"].date and document.type not in _MAY_IMPOSE
            if too_old or document.date > as_of(case):
                found[first.id].append(document)
    return found


def _day(draft: Draft, name: str, day: Day | None) -> None:
    if day:
        draft.date(name, day.date, day.lines)


def validity_row(
    case: Casefile, search: Search, validity: Validity, ruled_out: Sequence[Document]
) -> Finding:
    licence, draft = validity.licence, Draft(case, validity.licence.site)
    draft.field("subject", licence.label, licence.title)
    draft.field("row", "validity")
    draft.label("licence", licence.label)
    draft.label("licence_id", licence.id)
    expiry = licence.dates.get("expiry")
    _day(draft, "expires", expiry)
    _day(draft, "issued", licence.dates.get("issue"))
    _day(draft, "renewal_due", validity.renewal_due)
    _day(draft, "renewal_requested", validity.request)
    if validity.successor:
        draft.field("replaced_by", validity.successor.label, validity.successor.title)
    for event in validity.mentions[:_MOST_MENTIONS]:
        draft.cite(event.lines)
    draft.flags += validity.flags
    draft.explanation += [
        n for at, n in enumerate(validity.explanation) if n not in validity.explanation[:at]
    ]
    for fact in (fact for fact in case.plan.facts if fact.about == licence.id):
        draft.rest_on(fact, _FIELD_OF.get(fact.kind, fact.kind))
    if ruled_out:
        draft.label(OUT_OF_PERIOD, " ".join(document.id for document in ruled_out))
        draft.explanation += first_few(
            [message("validity.out_of_period", path=d.path, date=shown(d.date)) for d in ruled_out if d.date]
        )
    if validity.ended is None or validity.state in ("expired", "renewal_overdue"):
        draft.searched = search.searched(licence.site, "absence.of_renewal")
    return draft.finding(validity.state, (licence.label, expiry.date.isoformat() if expiry else None))


def condition_row(case: Casefile, search: Search, row: Standing) -> Finding:
    obligation, schedule, occurrence = row.obligation, row.schedule, row.occurrence
    licence, wording = obligation.licence, obligation.wording
    draft = Draft(case, obligation.site, obligation.step)
    draft.field("subject", wording.text or f"{licence.name} · {wording.item}", wording.lines)
    draft.field("item", wording.item or "", wording.lines)
    words = row.timing.words or "; ".join(wording.deadlines)
    draft.field("deadline", words, wording.lines)
    draft.cite(schedule.footnote)
    if schedule.start:
        draft.date("start", schedule.start.date, (*schedule.start.lines, *schedule.footnote))
    _day(draft, "expires", schedule.expiry)
    draft.flags += filter(None, (obligation.fault, *obligation.flags, *schedule.flags))
    draft.explanation += schedule.deadline.explanation
    if occurrence:
        draft.date("due", occurrence.due, (line for event in occurrence.extensions for line in event.lines))
        _day(draft, "delivered", occurrence.delivered)
        draft.flags += occurrence.flags
        draft.explanation += occurrence.explanation
    _day(draft, "revoked", row.revoked)
    draft.label("licence", licence.label)
    draft.label("obligation", obligation.id)
    draft.label("occurrence", row.id)
    draft.label("licence_id", row.licence.id)
    draft.flags += row.flags
    draft.explanation += row.explanation
    draft.searched = search.searched(obligation.site) if row.searched else None
    for fact in row.facts:
        if fact.kind == "delivered" and not occurrence:
            draft.date("delivered", fact.day)
        draft.rest_on(fact, _FIELD_OF.get(fact.kind, fact.kind))
    _add_mentions(case, draft, row)
    due = occurrence.due.isoformat() if occurrence else words if wording.deadlines else None
    return draft.finding(row.state, (licence.name, wording.item, wording.text, due))


def _add_mentions(case: Casefile, draft: Draft, row: Standing) -> None:
    obligation, occurrence = row.obligation, row.occurrence
    notes = [message(f"condition.{event.kind}", path=event.document.path) for event in row.mentions]
    cited = [event.lines for event in row.mentions]
    for _, line in obligation.recorded_met:
        notes.insert(0, message("condition.recorded_met", path=case.documents[line.place.doc].path))
        cited.insert(0, (line,))
    told = {line.place.doc for lines in cited for line in lines}
    told |= {event.document.id for event in occurrence.extensions} if occurrence else set()
    for line in obligation.restated:
        if line.place.doc not in told:
            notes.append(message("condition.restated", path=case.documents[line.place.doc].path))
    draft.explanation += first_few([note for at, note in enumerate(notes) if note not in notes[:at]])
    for lines in [*cited, obligation.restated][:_MOST_MENTIONS]:
        draft.cite(lines)
    draft.flags += ["unsure_event"] * any(event.is_unsure for event in row.mentions)


def _rows_aside(case: Casefile, obligations: Sequence[Obligation]) -> Iterator[Finding]:
    """One row for a document's notes, and one for the earlier conditions that it reviews."""
    groups = defaultdict(list)
    for obligation in obligations:
        if obligation.aside:
            groups[obligation.licence.document, obligation.aside].append(obligation)
    for (document, why), group in groups.items():
        draft = Draft(case, document.site, group[0].step)
        draft.field("subject", document.path, group[0].heading)
        draft.field("row", "note")
        for obligation in group:
            draft.cite(obligation.wording.lines[:1])
        draft.explanation.append(message(f"condition.aside_{why}", count=len(group)))
        yield draft.finding("set_aside", [document.path], why)

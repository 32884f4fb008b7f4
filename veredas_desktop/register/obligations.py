"""A site's licences and obligations on a day, from its kept records, the facts and the decisions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import PurePosixPath

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.facts import ABOUT, SUPPLIED, FactKind, SuppliedFact
from veredas_desktop.domain.findings import UNJUDGED, Finding
from veredas_desktop.domain.register import LicenceRow, Need, ObligationRow
from veredas_desktop.pipeline.stages import value_of
from veredas_desktop.recipes import all_rules
from veredas_desktop.recipes.conditions.assessment import Readings, Standing, assess, missing_fact
from veredas_desktop.recipes.conditions.facts import Circumstances, still_fits
from veredas_desktop.recipes.conditions.licences import Day
from veredas_desktop.recipes.conditions.rows import condition_row, search_for_proof, validity_row
from veredas_desktop.recipes.conditions.validity import Validity
from veredas_desktop.register.decisions import Key, Ruling, clause_name, row_key
from veredas_desktop.register.sites import CONDITIONS, Files, Folder


@dataclass(frozen=True)
class SiteReadings:
    """All that the states need of the documents. It depends on no date, fact or decision."""

    readings: Readings
    entries: Sequence[Covered]
    passed_over: Sequence[tuple[Document, str]]
    capped: bool


class SiteObligations:
    def __init__(self, folder: Folder, site: str | None, given: Circumstances) -> None:
        self._site, self._files = site, folder.files(CONDITIONS, site)
        self._read = _readings_of(self._files, site)
        if site is None and self._read.readings.obligations and len(folder.sites) > 1:
            # A licence that has no site may have its receipts at any.
            self._files = Files(folder, CONDITIONS, "/", folder.documents)
            self._read = _readings_of(self._files, site)
        self._given = replace(given, passed_over=self._read.passed_over, capped=self._read.capped)
        validities, self._standings = assess(self._read.readings, self._given)
        self._validities = [validity for validity in validities if validity.licence.site == site]
        # The keys of the rulings that `rows` has applied.
        self.applied: set[Key] = set()

    def rows(self, rulings: Mapping[Key, Ruling]) -> tuple[list[LicenceRow], list[ObligationRow], list[Need]]:
        licences = [self._licence(validity, rulings) for validity in self._validities]
        obligations = [self._obligation(standing, rulings) for standing in self._standings]
        wanted: dict[tuple[FactKind, str], list[LicenceRow | ObligationRow]] = defaultdict(list)
        for licence in (licence for licence in licences if licence.state == "undetermined"):
            wanted["renewal_requested" if licence.expires else "expiry", licence.id].append(licence)
        for standing, row in zip(self._standings, obligations, strict=True):
            if row.state == "undetermined" or (row.state == "not_triggered" and not row.verdict):
                kind = missing_fact(standing) or "delivered"
                subjects = {"occurrence": row.id, "obligation": row.obligation, "licence_id": row.licence_id}
                wanted[kind, subjects[ABOUT[kind]]].append(row)
        return licences, obligations, [Need(kind, tuple(rows)) for (kind, _), rows in wanted.items()]

    def fitting(self, facts: Sequence[SuppliedFact]) -> set[str]:
        """The ids of the facts that are about one of these licences or conditions."""
        if not facts:
            return set()
        wordings = {validity.licence.id: "" for validity in self._validities}
        wordings |= {standing.licence.id: "" for standing in self._standings}
        wordings |= {s.obligation.id: s.obligation.wording.text for s in self._standings}
        said_of = ((fact, wordings.get(fact.about.partition("-")[0])) for fact in facts)
        return {fact.id for fact, wording in said_of if wording is not None and still_fits(fact, wording)}

    def finding(self, row_id: str, facts: Sequence[SuppliedFact]) -> Finding | None:
        """The row as a run would give it, with its citations and its reasoning."""
        case = self._files.case(self._read.entries, self._given.as_of, facts=facts)
        search = search_for_proof(case)
        licences = (validity_row(case, search, v, ()) for v in self._validities if v.licence.id == row_id)
        obligations = (condition_row(case, search, s) for s in self._standings if s.id == row_id)
        return next(licences, None) or next(obligations, None)

    def _licence(self, validity: Validity, rulings: Mapping[Key, Ruling]) -> LicenceRow:
        licence = validity.licence
        row = LicenceRow(
            *(licence.id, licence.site, licence.number, licence.label, validity.state),
            *(_date(licence.dates.get("issue")), _date(licence.dates.get("expiry"))),
            *(_date(validity.renewal_due), _date(validity.request)),
            licence.document.path,
            licence.title[0].place.page if licence.title else None,
            tuple(dict.fromkeys([*validity.flags, *[SUPPLIED] * bool(self._given.about(licence.id))])),
        )
        key = row_key(
            row.site, licence.document.sha256, row.id, row.state, row.expires, row.renewal_requested
        )
        if (ruling := rulings.get(key)) is None:
            return row
        self.applied.add(key)
        return row._replace(
            verdict=ruling.verdict,
            state=_licence_state(row, ruling, self._given.as_of),
            expires=ruling.day("expires", row.expires),
            renewal_due=ruling.day("renewal_due", row.renewal_due),
        )

    def _obligation(self, standing: Standing, rulings: Mapping[Key, Ruling]) -> ObligationRow:
        obligation, occurrence = standing.obligation, standing.occurrence
        wording, document = obligation.wording, obligation.licence.document
        due, delivered, proof, proof_page = None, None, None, None
        flags = [
            *filter(None, [obligation.fault]),
            *obligation.flags,
            *standing.schedule.flags,
            *standing.flags,
        ]
        if occurrence:
            due, delivered, proof = occurrence.due, _date(occurrence.delivered), occurrence.proof
            lines = occurrence.delivered.lines if occurrence.delivered else ()
            proof_page = lines[0].place.page if lines and proof else None
            flags += occurrence.flags
        for fact in standing.facts:
            flags.append(SUPPLIED)
            if fact.kind == "delivered":
                delivered, cited = fact.day, fact.citation
                proof, proof_page = (cited.path, cited.page) if cited else (None, None)
        remarks, ruling = self._given.about(obligation.id, wording.text), None
        deadline = standing.timing.words or "; ".join(wording.deadlines)
        for name in (clause_name(wording.item, wording.text), standing.id) if rulings else ():
            key = row_key(obligation.site, document.sha256, name, standing.state, due, delivered)
            if (found := rulings.get(key)) and found.fits(wording.text, deadline):
                ruling = found
                self.applied.add(key)
        row = ObligationRow(
            id=standing.id,
            obligation=obligation.id,
            site=document.site,
            licence=obligation.licence.label,
            text=wording.text,
            state=standing.state,
            path=document.path,
            page=wording.lines[0].place.page if wording.lines else None,
            licence_id=standing.licence.id,
            item=wording.item,
            deadline=deadline,
            due=due,
            delivered=delivered,
            proof=proof,
            proof_page=proof_page,
            owner=remarks["owner"].value if "owner" in remarks else None,
            action=remarks["action"].value if "action" in remarks else None,
            flags=tuple(dict.fromkeys(flags)),
            verdict=ruling.verdict if ruling else None,
        )
        is_changed = ruling and (ruling.changes or not ruling.verdict.confirmed_by)
        return _as_ruled(row, ruling, self._given.as_of) if ruling and is_changed else row


def _readings_of(files: Files, site: str | None) -> SiteReadings:
    def read() -> SiteReadings:
        records, model = files.records(files.entries)
        # A document that no model has read gives no row, and only puts an absence in doubt.
        read = [entry for entry in files.entries if entry.outcome is not Outcome.NOT_READ]
        pairs = value_of(all_rules(), "pairs", files.case(read, model=model), records)
        whole = Readings.of(pairs)
        own = [pair for pair in whole.obligations if pair[0].site == site]
        passed_over = search_for_proof(files.case(files.entries)).passed_over
        return SiteReadings(replace(whole, obligations=own), files.entries, passed_over, pairs.capped)

    return files.folder.cache.value(f"readings {files.name}", files.stamp, read)


def _date(day: Day | None) -> date | None:
    return day.date if day else None


def _licence_state(row: LicenceRow, ruling: Ruling, as_of: date) -> str:
    """A correction holds only while the expiry is on the side of the date that it was judged on."""
    state, expires = ruling.state(row.state, "undetermined"), ruling.day("expires", row.expires)
    if expires is None or state in ("undetermined", "replaced"):
        return state
    if "state" in ruling.changes:
        has_ended = state == "expired" and as_of >= ruling.as_of
        holds = has_ended or (expires < as_of) == (expires < ruling.as_of)
    else:
        holds = row.expires is None or (expires < as_of) == (row.expires < as_of)
    # Whether it was renewed in time was worked out for the expiry as read, and for no other.
    return state if holds else row.state if expires == row.expires else "undetermined"


def _as_ruled(row: ObligationRow, ruling: Ruling, as_of: date) -> ObligationRow:
    due, state = ruling.day("due", row.due), ruling.state(row.state, "undetermined")
    is_given_a_date = state == "not_triggered" and "due" in ruling.changes
    if due and (state in ("upcoming", "overdue") or is_given_a_date):
        state = "overdue" if due < as_of else "upcoming"
    return row._replace(
        state=state,
        due=due,
        delivered=ruling.day("delivered", row.delivered),
        text=ruling.changes.get("subject", row.text),
        deadline=ruling.changes.get("deadline", row.deadline),
    )


def added_obligations(rulings: Mapping[Key, Ruling], as_of: date) -> Iterator[ObligationRow]:
    """The conditions that runs missed, and that reviewers added. A value that is a date is the due date."""
    for ruling in rulings.values():
        if (finding := ruling.added) and ruling.recipe == CONDITIONS and ruling.verdict.confirmed_by:
            first, name = finding.citations[0], finding.id
            days = (field.value for field in finding.fields if field.kind == "date" and field.value)
            due = next(map(date.fromisoformat, days), None)
            state = finding.state if finding.state not in UNJUDGED else "undetermined"
            row = ObligationRow(
                id=name,
                obligation=name,
                site=finding.site,
                licence=PurePosixPath(first.path or "").stem,
                text=finding.fields[0].text,
                state=state,
                due=due,
                path=first.path or "",
                page=first.page,
                verdict=ruling.verdict,
            )
            yield _as_ruled(row, ruling, as_of)

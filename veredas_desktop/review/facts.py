"""Supplying a fact: checking it, and in a run's review computing again the findings that it bears on."""

import secrets
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import FactSupplied, Recomputed
from veredas_desktop.domain.facts import (
    ABOUT,
    DATED,
    FactKind,
    Statement,
    SuppliedFact,
    standing,
    subjects_of,
)
from veredas_desktop.domain.findings import Citation, Finding
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.recipes import recipe_named
from veredas_desktop.domain.review import Act, person
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.pipeline.keeping import case_without_a_model, records_of
from veredas_desktop.pipeline.stages import value_of
from veredas_desktop.questions.relevance import marked
from veredas_desktop.recipes import all_rules
from veredas_desktop.recipes.conditions.timing import parsed
from veredas_desktop.recipes.tables.names import point_key
from veredas_desktop.review.decisions import covered_of, finding_of, typed
from veredas_desktop.review.excerpts import cite_excerpt
from veredas_desktop.rules.terms import Unclear
from veredas_desktop.runs.history import last_plan, run_to_review
from veredas_desktop.runs.selection import gives_documents, select
from veredas_desktop.store import Store
from veredas_desktop.text.dates import dates_in
from veredas_desktop.text.folding import one_line, storable

_LONGEST_TEXT = 20_000
_YEARS = range(1900, 2101)
# These tell of something that has been done.
_PAST: tuple[FactKind, ...] = ("delivered", "renewal_requested")
_COMPUTED_FROM: tuple[FactKind, ...] = ("start", "deadline", "delivered")


def checked_fact(
    said: Statement, *, site: str | None, about: str, name: str, doc: str | None, citation: Citation | None
) -> SuppliedFact:
    by, reason = person(said.by), typed(said.reason)
    if not reason and said.kind != "conclusion":
        raise VeredasError("fact.needs_reason")
    if max(len(said.value), len(said.reason)) > _LONGEST_TEXT:
        raise VeredasError("fact.too_long", limit=_LONGEST_TEXT)
    text = (typed(said.value) or "") if said.kind == "conclusion" else one_line(storable(said.value))
    return SuppliedFact(
        id=f"s{secrets.token_hex(8)}",
        kind=said.kind,
        site=site,
        about=about,
        value=text and _checked_value(said.kind, about, text),
        name=name,
        doc=doc,
        by=by,
        reason=reason or "",
        at=datetime.now(UTC),
        citation=citation,
    )


def _checked_value(kind: FactKind, about: str, text: str) -> str:
    if kind in DATED:
        days = [found.date for found in dates_in(text) if (found.start, found.end) == (0, len(text))]
        if not days or days[0].year not in _YEARS:
            raise VeredasError("error.bad_date", text=text)
        if kind in _PAST and days[0] > date.today():
            raise VeredasError("fact.in_the_future", text=text)
        return days[0].isoformat()
    for timing in parsed(text) if kind == "deadline" else ():
        if isinstance(term := timing.clause.term, Unclear):
            raise VeredasError("fact.deadline_unclear", text=text, cause=term.reason)
    if kind == "same_point" and point_key(text) in (None, point_key(about)):
        raise VeredasError("fact.same_name", text=text)
    return "yes" if kind == "not_applicable" else text


def fact_about(finding: Finding, said: Statement, citation: Citation | None = None) -> SuppliedFact:
    if (about := subjects_of(finding).get(said.kind)) is None:
        raise VeredasError("fact.not_taken", kind=message(f"fact_kind.{said.kind}"))
    texts = {field.name: field.text for field in finding.fields}
    parts = (texts.get("licence"), texts.get("item") if about != texts.get("licence_id") else None)
    name = about if said.kind == "same_point" else " · ".join(filter(None, parts))
    doc = next((each.doc for each in finding.citations if each.doc), None)
    fact = checked_fact(said, site=finding.site, about=about, name=name, doc=doc, citation=citation)
    if ABOUT[said.kind] not in ("obligation", "occurrence"):
        return fact
    return fact.model_copy(update={"basis": (finding.original or finding).fields[0].text})


def kinds_taken(run: Run, finding: Finding) -> list[FactKind]:
    return [kind for kind in subjects_of(finding) if kind in recipe_named(run.request.recipe).facts]


def supply(store: Store, run_id: str, finding_id: str, said: Statement, cancel: CancelToken) -> Act:
    """The findings that follow from the fact take the place of those that it changes, and need decisions."""
    run = run_to_review(store, run_id)
    finding = finding_of(run, finding_id)
    if said.kind not in kinds_taken(run, finding):
        raise VeredasError("fact.not_taken", kind=message(f"fact_kind.{said.kind}"))
    citation = None
    if said.excerpt:
        entry = covered_of(run, said.excerpt.doc)
        if finding.site and entry.site not in (finding.site, None):
            raise VeredasError("fact.other_site", path=entry.path, site=finding.site)
        citation = cite_excerpt(store, entry, said.excerpt)
    fact = fact_about(finding, said, citation)
    withdrawn, brought = _differences(store, run, finding, [fact], cancel)
    with store.transaction():
        now = run_to_review(store, run_id)
        if (now.facts, now.erasures, now.status) != (run.facts, run.erasures, run.status):
            raise VeredasError("fact.changed_meanwhile")
        head = supplied = store.journal.append(
            run_id, FactSupplied(fact=fact, findings=withdrawn), fact.documents
        )
        for each in brought:
            event = Recomputed(position=supplied.position, finding=each)
            head = store.journal.append(run_id, event, each.documents | fact.documents)
        store.journal.anchor(head)
        return run_to_review(store, run_id).acts[-1]


def consequence(
    store: Store, run: Run, finding: Finding, texts: Mapping[str, str], by: str
) -> Finding | None:
    """The row as it would be with this start, deadline or delivery. None if it cannot be computed."""
    given = {kind: texts[kind] for kind in _COMPUTED_FROM if texts.get(kind)}
    try:
        facts = [fact_about(finding, Statement(kind, text, by, "—")) for kind, text in given.items()]
        brought = _differences(store, run, finding, facts, CancelToken())[1] if facts else []
    except VeredasError:
        return None
    own = subjects_of(finding).get("delivered")
    return next((each for each in brought if subjects_of(each).get("delivered") == own), None)


def _differences(
    store: Store, run: Run, finding: Finding, facts: Sequence[SuppliedFact], cancel: CancelToken
) -> tuple[tuple[str, ...], list[Finding]]:
    """The ids of the findings that these facts would withdraw, and the findings that they would bring."""
    if run.status is RunStatus.RUNNING:
        raise VeredasError("fact.cannot_compute", cause=message("signing.still_running"))
    if store.journal.arrival(run.id):
        raise VeredasError("fact.cannot_compute", cause=message("dossier.made_elsewhere"))
    before = _findings(store, run, finding.site, run.facts, cancel)
    after = _findings(store, run, finding.site, standing((*run.facts, *facts)), cancel)
    withdrawn = tuple(key for key, was in before.items() if key not in after or after[key] != was)
    # Another version of the program, or other settings, may not come to the findings that were reviewed.
    if not {finding.id, *withdrawn} <= before.keys() & {each.id for each in run.findings}:
        raise VeredasError("fact.cannot_compute", cause=message("fact.other_findings"))
    brought = (each for key, each in after.items() if before.get(key) != each)
    return withdrawn, [each.model_copy(update={"step": each.step or finding.step}) for each in brought]


def _findings(
    store: Store, run: Run, site: str | None, facts: Sequence[SuppliedFact], cancel: CancelToken
) -> dict[str, Finding]:
    """One site's findings, from the records that the run kept."""
    entries = [entry for entry in run.coverage.documents if site is None or entry.site in (site, None)]
    corpus = {document.id: document for document in store.documents.with_ids(e.doc for e in entries)}
    if any(e.doc not in corpus or corpus[e.doc].extraction != e.extraction for e in entries):
        raise VeredasError("fact.cannot_compute", cause=message("fact.documents_changed"))
    request, planned = run.request, last_plan(store, run.id)
    stages, chosen = request.stages or (), select(store, list(corpus.values()), request, cancel).by_stage
    selected = {entry.doc for entry in run.coverage.selected}
    pages = {
        stage.name: {c.document.id: c.pages for c in chosen[stage.inputs[0]] if c.document.id in selected}
        for stage in stages
        if stage.op == "peek" and not gives_documents(stage)
    }
    case = case_without_a_model(
        *(store, run.id, entries, corpus),
        request=request,
        model=run.model,
        calendar=planned.calendar,
        limits=planned.limits,
        files_not_loaded=run.files_not_loaded,
        facts=tuple(facts),
        pages=pages,
    )
    case.sources.cancel = cancel
    records = records_of(case.coverage.selected, store.records.of_run(run.id))
    found: list[Finding] = value_of(all_rules(), stages[-1].name, case, records)
    return {finding.id: marked(finding, request, corpus) for finding in found if finding.site == site}

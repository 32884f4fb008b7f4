"""Rows for documents that a recipe did not judge, though they may bear on a site's answer."""

from collections.abc import Iterator, Sequence

from veredas_desktop.domain.coverage import Coverage, Outcome
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.recipes.absences import Search
from veredas_desktop.recipes.drafts import Draft
from veredas_desktop.recipes.results.judging import LAB_TYPES
from veredas_desktop.recipes.results.tables import read_tables

# These speak of laboratories as a matter of course.
_QUOTING_TYPES = ("regulation", "licence")


def copies_at_other_sites(case: Casefile, findings: Sequence[Finding], state: str) -> Iterator[Finding]:
    """Identical files are read once, but a verdict rests on the other documents of the site."""
    cited = {doc for finding in findings for doc in finding.documents}
    firsts = {entry.sha256: entry for entry in case.coverage.selected if entry.doc in cited}
    told = {(entry.site, sha256) for sha256, entry in firsts.items()}
    for copy in case.coverage.having(Outcome.DUPLICATE):
        if copy.sha256 in firsts and (copy.site, copy.sha256) not in told:
            told.add((copy.site, copy.sha256))
            yield _row(case, case.documents[copy.doc], state, message("absence.copy", path=copy.path))


def mistyped_reports(case: Casefile, *, with_words: bool) -> Iterator[Finding]:
    """What the filter on types left out, though it holds a table of results, or a laboratory's words."""
    stages = case.plan.request.stages or ()
    types = {value for stage in stages if stage.rule == "other_types" for value in stage.values}
    left_out = [e for e in case.coverage.having(Outcome.FILTERED_OUT) if case.documents[e.doc].type in types]
    as_if_selected = tuple(entry._replace(outcome=Outcome.NOT_READ) for entry in left_out)
    sources = Sources(case.store, Coverage.model_construct(documents=as_if_selected), {})
    passed_over = Search(case, "absence.of_result", LAB_TYPES, "laboratory").passed_over if with_words else ()
    wordy = {d.id for d, why in passed_over if why == "absence.left_out" and d.type not in _QUOTING_TYPES}
    for document in (case.documents[entry.doc] for entry in left_out):
        if document.id in wordy or _holds_results(sources, document):
            yield _row(case, document, "inconclusive", message("measured.mistyped", path=document.path))


def _holds_results(sources: Sources, document: Document) -> bool:
    pages = [number for number, size in enumerate(sources.sizes(document.id), 1) if size.rows]
    return bool(pages) and any(item.fields["value"] for item in read_tables(sources, document.id, pages))


def _row(case: Casefile, document: Document, state: str, why: Message) -> Finding:
    draft = Draft(case, document.site)
    draft.field("subject", document.path)
    draft.flags.append("unread_document")
    draft.explanation.append(why)
    return draft.finding(state, [document.path])

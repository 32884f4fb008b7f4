"""Rows for documents that were left out for their type, though they seem to hold results."""

from collections.abc import Iterator

from veredas_desktop.domain.coverage import Coverage, Outcome
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import message
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.recipes.absences import Search, document_row
from veredas_desktop.recipes.exceedances.judging import LAB_TYPES
from veredas_desktop.recipes.exceedances.tables import read_tables

# These speak of laboratories as a matter of course.
_QUOTING_TYPES = ("regulation", "licence")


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
            yield document_row(
                case, document, "inconclusive", message("measured.mistyped", path=document.path)
            )


def _holds_results(sources: Sources, document: Document) -> bool:
    pages = [number for number, size in enumerate(sources.sizes(document.id), 1) if size.rows]
    return bool(pages) and any(item.fields["value"] for item in read_tables(sources, document.id, pages))

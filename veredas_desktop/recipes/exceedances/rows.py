"""The findings: a row for each result, and one for each report that was left out for its type."""

import re
from collections.abc import Iterator, Sequence

from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import message
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.recipes.absences import Search, as_of, copies_at_other_sites, document_row
from veredas_desktop.recipes.drafts import Draft, distinct
from veredas_desktop.recipes.exceedances.judging import LAB_TYPES
from veredas_desktop.recipes.exceedances.results import Result
from veredas_desktop.recipes.tables.maps import pages_with_rows, read_tables


def exceedance_rows(case: Casefile, results: Sequence[Result]) -> list[Finding]:
    findings: list[Finding] = []
    ids = set()
    for result in results:
        draft = Draft(case, result.document.site, result.step)
        describe(draft, result)
        draft.explanation += result.explanation
        draft.flags += ["after_as_of"] * bool(result.date and result.date > as_of(case))
        finding = draft.finding(result.state, statement(result), result.document.id)
        if finding.id in ids and result.step is None:
            # Two columns of one row may say the very same.
            finding = draft.finding(result.state, statement(result), result.document.id, len(findings))
        ids.add(finding.id)
        findings.append(with_cell_and_figure(finding, result))
    findings += [
        *copies_at_other_sites(case, findings, "inconclusive"),
        *mistyped_reports(case, with_words=True),
    ]
    return distinct(findings)


def with_cell_and_figure(finding: Finding, result: Result) -> Finding:
    """Points the first citation at the result's own cell, and types "1,250" as its column writes numbers."""
    if result.cell:
        first = finding.citations[0].model_copy(update={"cell": result.cell})
        finding = finding.model_copy(update={"citations": (first, *finding.citations[1:])})
    if result.marks and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", result.value):
        figure = result.figure
        typed = (
            {"kind": "text", "value": None} if figure is None else {"kind": "number", "value": f"{figure:f}"}
        )
        fields = (
            field.model_copy(update=typed) if field.name == "result" else field for field in finding.fields
        )
        finding = finding.model_copy(update={"fields": tuple(fields)})
    return finding


def describe(draft: Draft, result: Result) -> None:
    lines = result.lines
    draft.field("subject", result.parameter, lines)
    draft.field("point", result.point, [result.point_line] if result.point_line else lines)
    draft.date("sampled", result.date, [result.date_line] if result.date_line else lines)
    draft.field("result", result.value, lines)
    draft.field("unit", result.unit, lines)
    draft.field("limit", result.limit, () if result.source else lines)
    draft.field("limit_source", result.source)
    draft.cite(result.context)
    draft.flags += filter(None, (result.fault, *result.flags))


def statement(result: Result) -> tuple[str | None, ...]:
    amount = f"{result.value} {result.unit}".strip() if result.unit not in result.value else result.value
    return result.point, result.parameter, amount, result.date.isoformat() if result.date else None


# These speak of laboratories as a matter of course.
_QUOTING_TYPES = ("regulation", "licence")


def mistyped_reports(case: Casefile, *, with_words: bool) -> Iterator[Finding]:
    """What the filter on types left out, though it holds a table of results, or a laboratory's words."""
    stages = case.plan.request.stages or ()
    types = {value for stage in stages if stage.rule == "other_types" for value in stage.values}
    left_out = [e for e in case.coverage.having(Outcome.FILTERED_OUT) if case.documents[e.doc].type in types]
    sources = Sources.of_documents(case.store, (case.documents[e.doc] for e in left_out), case.sources.cancel)
    passed_over = Search(case, "absence.of_result", LAB_TYPES, "laboratory").passed_over if with_words else ()
    wordy = {d.id for d, why in passed_over if why == "absence.left_out" and d.type not in _QUOTING_TYPES}
    for document in (case.documents[entry.doc] for entry in left_out):
        if document.id in wordy or holds_results(sources, document):
            yield document_row(
                case, document, "inconclusive", message("measured.mistyped", path=document.path)
            )


def holds_results(sources: Sources, document: Document) -> bool:
    pages = pages_with_rows(sources, document.id) if document.pages else []
    return any(item.fields["value"] and not item.doubts for item in read_tables(sources, document.id, pages))

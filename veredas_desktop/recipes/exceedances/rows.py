"""The findings: a row for each result, and one for each report that was left out for its type."""

from collections.abc import Iterator, Sequence

from veredas_desktop.domain.coverage import Coverage, Outcome
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import message
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.recipes.absences import Search, as_of, copies_at_other_sites, document_row
from veredas_desktop.recipes.drafts import Draft, distinct
from veredas_desktop.recipes.exceedances.judging import LAB_TYPES
from veredas_desktop.recipes.exceedances.results import Result
from veredas_desktop.recipes.tables.reading import read_tables


def exceedance_rows(case: Casefile, results: Sequence[Result]) -> list[Finding]:
    findings = []
    for result in results:
        draft = Draft(case, result.document.site, result.step)
        describe(draft, result)
        draft.explanation += result.explanation
        draft.flags += ["after_as_of"] * bool(result.date and result.date > as_of(case))
        findings.append(draft.finding(result.state, statement(result), result.document.id))
    findings += [
        *copies_at_other_sites(case, findings, "inconclusive"),
        *mistyped_reports(case, with_words=True),
    ]
    return distinct(findings)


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

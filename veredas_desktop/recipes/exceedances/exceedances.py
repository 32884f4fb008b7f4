"""One row for each result."""

from collections.abc import Sequence

from veredas_desktop.domain.findings import Finding
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.recipes.absences import as_of, copies_at_other_sites
from veredas_desktop.recipes.drafts import Draft, distinct
from veredas_desktop.recipes.exceedances.left_out import mistyped_reports
from veredas_desktop.recipes.exceedances.result import Result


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

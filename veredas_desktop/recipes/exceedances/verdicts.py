"""Holds one result to its limit: the report's own, or else the firm's."""

from collections.abc import Sequence
from dataclasses import replace

from veredas_desktop.domain.messages import message
from veredas_desktop.domain.stages import LimitRow
from veredas_desktop.recipes.exceedances.results import Result
from veredas_desktop.recipes.tables.names import parameter_key, point_key
from veredas_desktop.recipes.vocabulary import says
from veredas_desktop.rules.limits import compare
from veredas_desktop.rules.measurements import BelowMethod, NotMeasured, Range, parse_limit, parse_result
from veredas_desktop.text.folding import folded_words


def judged(result: Result, limits: Sequence[LimitRow]) -> Result:
    if result.fault:
        return replace(result, explanation=(message("measured.unverified"),))
    if isinstance(parse_result(result.value), NotMeasured):
        return replace(result, state="not_measured", explanation=(message("compare.not_measured"),))
    if any(map(str.isalnum, result.limit)) and not isinstance(parse_result(result.limit), NotMeasured):
        limit, origin = _with_unit(result.limit, result.unit), message("measured.printed_limit")
    else:
        rows = [row for row in limits if _applies(row, result)]
        found = list(dict.fromkeys(row.limit for row in rows))
        if len(found) != 1:
            listed = "; ".join(f"{row.limit} ({row.source})" for row in rows)
            why = message("measured.several_limits", limits=listed) if rows else message("measured.no_limit")
            return replace(result, explanation=(why,))
        if result.date is None and all(row.valid_from or row.valid_to for row in rows):
            return replace(result, explanation=(message("measured.undated", source=rows[0].source),))
        limit, origin = found[0], message("measured.firm_limit", source=rows[0].source)
        result = replace(result, limit=limit, source=rows[0].source)
    parsed = parse_limit(limit)
    bare = isinstance(parsed, Range) and parsed.low is None and limit[:1].isdigit()
    if bare and says("more_is_better", result.parameter):
        return replace(result, explanation=(origin, message("measured.maybe_minimum")))
    comparison = compare(measurement(result), limit)
    return replace(result, state=comparison.verdict.value, explanation=(origin, *comparison.explanation))


def measurement(result: Result) -> str:
    """The value as the calculator takes it: with its unit, and "<LQ" with the figure that it stands for."""
    parsed = parse_result(result.value)
    if isinstance(parsed, BelowMethod) and result.lq[:1].isdigit():
        return f"{result.value} ({_with_unit(result.lq, result.unit)})"
    return f"{result.value} {result.unit}".strip() if _lacks_unit(parsed) else result.value


def _with_unit(figure: str, unit: str) -> str:
    return f"{figure} {unit}".strip() if _lacks_unit(parse_limit(figure)) else figure


def _lacks_unit(parsed: object) -> bool:
    return isinstance(parsed, Range) and not parsed.unit.text


def _applies(row: LimitRow, result: Result) -> bool:
    day = result.date
    return (
        parameter_key(row.parameter) == parameter_key(result.parameter)
        and (not row.site or folded_words(row.site) == folded_words(result.document.site or ""))
        and (not row.point or point_key(row.point) == point_key(result.point))
        and (day is None or (row.valid_from or day) <= day <= (row.valid_to or day))
    )

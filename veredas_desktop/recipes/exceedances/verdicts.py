"""Holds each result to its limit: the report's own, or else the firm's, or its class of water's."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import product

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.stages import LimitRow
from veredas_desktop.domain.tables import ClassLimit, WaterClass
from veredas_desktop.recipes.exceedances.results import Result
from veredas_desktop.recipes.tables.classes import ANNUAL, limits_of
from veredas_desktop.recipes.tables.names import parameter_key, point_key
from veredas_desktop.recipes.tables.table import Marks
from veredas_desktop.recipes.vocabulary import says
from veredas_desktop.rules.limits import Comparison, Verdict, compare
from veredas_desktop.rules.measurements import (
    BelowMethod,
    NotMeasured,
    Range,
    Unreadable,
    parse_limit,
    parse_result,
)
from veredas_desktop.text.folding import folded_words

_PRINTED = message("measured.printed_limit")


class Limits:
    """The firm's table and the points' classes of water, ready to judge any number of results."""

    def __init__(self, rows: Sequence[LimitRow], classes: Sequence[WaterClass]) -> None:
        self._rows: dict[str | None, list[LimitRow]] = defaultdict(list)
        for row in rows:
            self._rows[parameter_key(row.parameter)].append(row)
        self._classes = {(each.site, point_key(each.point)): each for each in classes}

    def judged(self, result: Result, ph: Sequence[Result] = ()) -> Result:
        """`ph` are the pH results of the same sample, on which the classes' limit for ammonia depends."""
        if result.fault:
            return replace(result, explanation=result.explanation or (message("measured.unverified"),))
        if isinstance(parse_result(result.value), NotMeasured):
            return _with(result, message("compare.not_measured"), state="not_measured")
        if any(map(str.isalnum, result.limit)) and not isinstance(parse_result(result.limit), NotMeasured):
            return _compared(result, _with_unit(result.limit, result.unit), _PRINTED, result.limit_marks)
        rows = [row for row in self._rows.get(parameter_key(result.parameter), ()) if _applies(row, result)]
        water = self._classes.get((result.document.site or "", point_key(result.point)))
        # The most particular wins: the firm's row for the point, then the point's class, then a general row.
        if water and not any(row.point for row in rows) and (limits := limits_of(water, result.parameter)):
            return _by_class(result, water, limits, ph)
        if len({row.limit for row in rows}) != 1:
            listed = "; ".join(f"{row.limit} ({row.source})" for row in rows)
            why = message("measured.several_limits", limits=listed) if rows else message("measured.no_limit")
            return _with(result, why)
        limit, source = rows[0].limit, rows[0].source
        if result.date is None and all(row.valid_from or row.valid_to for row in rows):
            return _with(result, message("measured.undated", source=source))
        result = replace(result, limit=limit, source=source)
        return _compared(result, limit, message("measured.firm_limit", source=source), ())


def _with(result: Result, *steps: Message, state: str = "inconclusive", flag: str = "") -> Result:
    flags = (*result.flags, flag) if flag else result.flags
    return replace(result, state=state, flags=flags, explanation=(*result.explanation, *steps))


def _compared(result: Result, limit: str, origin: Message, limit_marks: Marks) -> Result:
    parsed = parse_limit(limit)
    bare = isinstance(parsed, Range) and parsed.low is None and limit[:1].isdigit()
    if bare and says("more_is_better", parameter_key(result.parameter) or ""):
        return _with(result, origin, message("measured.maybe_minimum"))
    first, *others = _comparisons(measurement(result), limit, result.marks, limit_marks)
    if any(other.verdict is not first.verdict for other in others):
        return _with(result, origin, message("measured.two_notations"), flag="notation_in_doubt")
    flag = "cells_not_understood" if isinstance(parse_result(result.value), Unreadable) else ""
    return _with(result, origin, *first.explanation, state=first.verdict.value, flag=flag)


@lru_cache(maxsize=16_384)
def _comparisons(value: str, limit: str, marks: Marks, limit_marks: Marks) -> list[Comparison]:
    """One for each way to read the two columns' figures."""
    return [compare(value, limit, own_marks=own) for own in product(marks or [None], limit_marks or [None])]


def _by_class(result: Result, water: WaterClass, limits: list[ClassLimit], ph: Sequence[Result]) -> Result:
    """Where it is not known which of several limits applies, the verdict must be the same under all."""
    limits = [limit for limit in limits if _ph_allows(limit, ph)] or limits
    unit = parse_result(measurement(result))
    limits = [limit for limit in limits if _same_dimension(unit, parse_limit(limit.limit))] or limits
    origin = message("measured.class_limit", by=water.by, point=water.point, number=water.number)
    judged = [_compared(result, limit.limit, origin, (",",)) for limit in limits]
    sources = "; ".join(dict.fromkeys(limit.source for limit in limits))
    stated = {"limit": " ou ".join(dict.fromkeys(limit.limit for limit in limits)), "source": sources}
    if len({each.state for each in judged}) > 1:
        outcome = _with(result, origin, message("measured.limit_depends", limits=stated["limit"]))
    elif judged[0].state == "violates" and limits[0].condition == ANNUAL:
        outcome = _with(judged[0], message("measured.annual_limit"), flag="above_annual_limit")
    else:
        outcome = judged[0]
    return replace(outcome, limit=stated["limit"], source=sources)


def _ph_allows(limit: ClassLimit, ph: Sequence[Result]) -> bool:
    if not ph or "pH" not in limit.condition:
        return True
    verdicts = (each for one in ph for each in _comparisons(one.value, limit.condition, one.marks, ()))
    return any(each.verdict is not Verdict.VIOLATES for each in verdicts)


def _same_dimension(result: object, limit: object) -> bool:
    return (
        isinstance(result, Range)
        and isinstance(limit, Range)
        and result.unit.dimension == limit.unit.dimension
    )


def measurement(result: Result) -> str:
    """The value as the calculator takes it: with its unit, and "<LQ" with the figure that it stands for."""
    parsed = parse_result(result.value)
    if isinstance(parsed, BelowMethod):
        # What was not detected is also under the limit of quantification, which is the higher.
        bound = result.ld if parsed.undetected and result.ld[:1].isdigit() else result.lq
        if (bound := bound.lstrip("< "))[:1].isdigit():
            return f"{result.value} ({_with_unit(bound, result.unit)})"
    return f"{result.value} {result.unit}".strip() if _lacks_unit(parsed) else result.value


def _with_unit(figure: str, unit: str) -> str:
    return f"{figure} {unit}".strip() if _lacks_unit(parse_limit(figure)) else figure


def _lacks_unit(parsed: object) -> bool:
    return isinstance(parsed, Range) and not parsed.unit.text


def _applies(row: LimitRow, result: Result) -> bool:
    day = result.date
    return (
        (not row.site or folded_words(row.site) == folded_words(result.document.site or ""))
        and (not row.point or point_key(row.point) == point_key(result.point))
        and (day is None or (row.valid_from or day) <= day <= (row.valid_to or day))
    )

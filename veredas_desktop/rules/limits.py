"""Whether a result meets its limit."""

from decimal import Context, Decimal, localcontext
from enum import StrEnum

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.rules.intervals import Interval
from veredas_desktop.rules.measurements import BelowMethod, NotMeasured, Presence, Range, Unreadable
from veredas_desktop.rules.notation import decimal_marks
from veredas_desktop.rules.numbers import DecimalMark, number_words
from veredas_desktop.rules.results import parse_result
from veredas_desktop.rules.standards import parse_limit
from veredas_desktop.rules.units import Unit
from veredas_desktop.text.folding import one_line

_LONGEST_TEXT = 200
# What the multiple-tube method reports when no tube is positive.
_NONE_FOUND = Decimal("1.1")


class Verdict(StrEnum):
    COMPLIES = "complies"
    VIOLATES = "violates"
    INCONCLUSIVE = "inconclusive"


class Comparison(Frozen):
    verdict: Verdict
    explanation: tuple[Message, ...]


def compare(result: str, limit: str, *, decimal_mark: DecimalMark | None = None) -> Comparison:
    """Each text carries its own unit. `decimal_mark` is that of their document, where it is known."""
    try:
        if max(len(result), len(limit)) > _LONGEST_TEXT:
            raise Doubt("compare.too_long")
        with localcontext(Context(prec=80)):
            verdict, steps = _judge(result, limit, decimal_mark)
    except Doubt as doubt:
        verdict, steps = Verdict.INCONCLUSIVE, [doubt.message]
    return Comparison(verdict=verdict, explanation=tuple(steps))


def _judge(result_text: str, limit_text: str, mark: DecimalMark | None) -> tuple[Verdict, list[Message]]:
    result, limit = parse_result(result_text), parse_limit(limit_text)
    if isinstance(result, NotMeasured):
        raise Doubt("compare.not_measured")
    if isinstance(result, Unreadable):
        return Verdict.INCONCLUSIVE, [result.reason]
    if isinstance(limit, Unreadable):
        return Verdict.INCONCLUSIVE, [limit.reason]
    quoted = {"result": one_line(result_text), "limit": one_line(limit_text)}
    if isinstance(limit, Presence):
        verdict = Verdict.VIOLATES if _shows_presence(result, limit) else Verdict.COMPLIES
        return verdict, [message(f"compare.absence_{verdict}", **quoted)]
    if isinstance(result, BelowMethod):
        raise Doubt("compare.below_method", result=quoted["result"])
    if isinstance(result, Presence):
        if not result.present and limit.unit.counts_organisms and limit.low is None:
            _check_sample(result.sample, limit.unit)
            return Verdict.COMPLIES, [message("compare.none_counted", **quoted)]
        raise Doubt("compare.no_figure", **quoted)
    marks, grounds = decimal_marks(result, limit, mark)
    readings = [_by_figures(result, limit, each, quoted) for each in marks]
    verdict, steps = readings[0]
    if len(readings) > 1:
        doubtful = next(number for number in result.numbers + limit.numbers if number.ambiguous)
        one, other = number_words(doubtful.with_comma), number_words(doubtful.with_point)
        if readings[1][0] is not verdict:
            raise Doubt("notation.unsettled", text=doubtful.text, one=one, other=other)
        grounds = [message("notation.either_way", text=doubtful.text, one=one, other=other)]
    return verdict, grounds + steps


def _by_figures(
    result: Range, limit: Range, mark: DecimalMark, quoted: dict[str, str]
) -> tuple[Verdict, list[Message]]:
    found, allowed = Interval.of(result, mark, limit.unit), Interval.of(limit, mark, limit.unit)
    if allowed.empty:
        return Verdict.INCONCLUSIVE, [message("compare.bad_limit", text=quoted["limit"])]
    if not result.unit.may_be_negative and any(number.value(mark) < 0 for number in result.numbers):
        raise Doubt("compare.negative", result=quoted["result"])
    verdict = Verdict.INCONCLUSIVE
    if found.within(allowed):
        verdict = Verdict.COMPLIES
    elif found.apart_from(allowed):
        verdict = Verdict.VIOLATES
    converted = result.unit.size * limit.unit.per != limit.unit.size * result.unit.per
    code = "compare.converted" if converted else "compare.figures"
    steps = [message(code, found=found.words, allowed=allowed.words, **quoted), message(f"compare.{verdict}")]
    if result.unit.substance != limit.unit.substance:
        steps.append(message("compare.same_substance_assumed"))
    return verdict, steps


def _shows_presence(result: Range | Presence | BelowMethod, limit: Presence) -> bool:
    if isinstance(result, Presence):
        if result.sample and limit.sample and result.sample != limit.sample:
            raise Doubt("compare.other_samples")
        if result.to_the_senses and not (limit.to_the_senses or result.present):
            raise Doubt("compare.absence_unproved")
        return result.present
    if isinstance(result, BelowMethod):
        if result.undetected:
            return False
        raise Doubt("compare.absence_unproved")
    if limit.to_the_senses:
        raise Doubt("compare.to_the_senses")
    found = Interval.of(result, ",", result.unit)
    if found.low > 0 or (found.low == 0 and found.low_open):
        return True
    none_counted = result.unit.counts_organisms and found.high_open and 0 < found.high <= _NONE_FOUND
    if not (none_counted or found.low == found.high == 0):
        raise Doubt("compare.absence_unproved")
    _check_sample(limit.sample, result.unit)
    return False


def _check_sample(sample: str, unit: Unit) -> None:
    """None in 1 mL says little of 100 mL."""
    if sample and unit.counts_organisms and not unit.text.replace(" ", "").endswith(f"/{sample}"):
        raise Doubt("compare.other_samples")

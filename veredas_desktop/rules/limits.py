"""Compares a result with its limit: the values that it may have against those that the limit allows."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context, Decimal, localcontext
from enum import StrEnum

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.rules.measurements import (
    BelowMethod,
    NotMeasured,
    Presence,
    Range,
    Unreadable,
    parse_limit,
    parse_result,
)
from veredas_desktop.rules.numbers import DecimalMark, number_words
from veredas_desktop.rules.units import Unit, convert
from veredas_desktop.text.folding import one_line

_ENDLESS = Decimal("Infinity")


@dataclass(frozen=True)
class Interval:
    """An open end is not itself included."""

    low: Decimal
    high: Decimal
    low_open: bool
    high_open: bool

    @staticmethod
    def of(stated: Range, mark: DecimalMark, unit: Unit) -> "Interval":
        low, high = stated.low, stated.high
        margin = stated.margin.value(mark) if stated.margin else 0
        return Interval(
            convert(low.number.value(mark) - margin, stated.unit, unit) if low else -_ENDLESS,
            convert(high.number.value(mark) + margin, stated.unit, unit) if high else _ENDLESS,
            low is not None and low.strict,
            high is not None and high.strict,
        )

    @property
    def empty(self) -> bool:
        return self._ends_before(self)

    def within(self, other: "Interval") -> bool:
        starts_inside = (self.low, self.low_open) >= (other.low, other.low_open)
        return starts_inside and (self.high, not self.high_open) <= (other.high, not other.high_open)

    def apart_from(self, other: "Interval") -> bool:
        return self._ends_before(other) or other._ends_before(self)

    def _ends_before(self, other: "Interval") -> bool:
        return self.high < other.low or (self.high == other.low and (self.high_open or other.low_open))

    @property
    def words(self) -> Message:
        if self.low == self.high:
            return number_words(self.low)
        sides = []
        if self.low.is_finite():
            sides.append(
                message("amount.above" if self.low_open else "amount.at_least", value=number_words(self.low))
            )
        if self.high.is_finite():
            sides.append(
                message("amount.below" if self.high_open else "amount.at_most", value=number_words(self.high))
            )
        return sides[0] if len(sides) == 1 else message("amount.both", low=sides[0], high=sides[1])


_BOTH: tuple[DecimalMark, ...] = (",", ".")


def decimal_marks(
    result: Range, limit: Range, known: DecimalMark | None
) -> tuple[tuple[DecimalMark, ...], list[Message]]:
    """The marks that the pair may have been written with, and the grounds if one was ruled out."""
    numbers = result.numbers + limit.numbers
    doubtful = [number for number in numbers if number.ambiguous]
    if not doubtful:
        return (",",), []
    text = doubtful[0].text
    if known:
        return (known,), [message("notation.given", mark=known)]
    shown = {number.shows for number in numbers if number.shows}
    has_comma = any("," in number.text for number in doubtful)
    if result.unit.counts_organisms:
        # Nobody counts organisms to three decimal places, so "1,000" may well be an English thousand.
        return (_BOTH, []) if has_comma else ((",",), [message("notation.count", text=text)])
    if "." in shown:
        # One side may come from a spreadsheet and the other from a Brazilian standard.
        return _BOTH, []
    if has_comma:
        return (",",), []
    if shown:
        return (",",), [message("notation.comma_beside", text=text)]
    if not any(number.ambiguous for number in result.numbers) and all(
        n.text.endswith("00") for n in doubtful
    ):
        return (",",), [message("notation.round_limit", text=text)]
    return _BOTH, []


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


def compare(
    result: str,
    limit: str,
    *,
    decimal_mark: DecimalMark | None = None,
    own_marks: tuple[DecimalMark | None, DecimalMark | None] = (None, None),
) -> Comparison:
    """Each text carries its own unit.

    `decimal_mark` is that of their document, where it is known. `own_marks` are the result's and the
    limit's, where each comes from a column that shows its own.
    """
    try:
        if max(len(result), len(limit)) > _LONGEST_TEXT:
            raise Doubt("compare.too_long")
        with localcontext(Context(prec=80)):
            verdict, steps = _judge(result, limit, decimal_mark, own_marks)
    except Doubt as doubt:
        verdict, steps = Verdict.INCONCLUSIVE, [doubt.message]
    return Comparison(verdict=verdict, explanation=tuple(steps))


def _judge(
    result_text: str, limit_text: str, mark: DecimalMark | None, own_marks: Sequence[DecimalMark | None]
) -> tuple[Verdict, list[Message]]:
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
    settled = [
        message("notation.column", text=number.text, value=number_words(number.value(own)))
        for side, own in zip((result, limit), own_marks, strict=True)
        for number in dict.fromkeys(side.numbers)
        if own and number.ambiguous
    ]
    result, limit = result.written_with(own_marks[0]), limit.written_with(own_marks[1])
    marks, grounds = decimal_marks(result, limit, mark)
    readings = [_by_figures(result, limit, each, quoted) for each in marks]
    verdict, steps = readings[0]
    if len(readings) > 1:
        doubtful = next(number for number in result.numbers + limit.numbers if number.ambiguous)
        one, other = number_words(doubtful.with_comma), number_words(doubtful.with_point)
        if readings[1][0] is not verdict:
            raise Doubt("notation.unsettled", text=doubtful.text, one=one, other=other)
        grounds = [message("notation.either_way", text=doubtful.text, one=one, other=other)]
    return verdict, settled + grounds + steps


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
    """Refuses counts in different volumes: finding none in 1 mL says little about 100 mL."""
    if sample and unit.counts_organisms and not unit.text.replace(" ", "").endswith(f"/{sample}"):
        raise Doubt("compare.other_samples")

"""The arithmetic of a comparison: a result is the values that it may have, a limit those that it allows."""

from dataclasses import dataclass
from decimal import Decimal

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.rules.measurements import Range
from veredas_desktop.rules.numbers import DecimalMark, number_words
from veredas_desktop.rules.units import Unit, convert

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

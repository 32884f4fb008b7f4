"""Numbers as laboratories print them, where "1.234" has two readings until something settles it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Literal

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.text.folding import fold, one_line

DecimalMark = Literal[",", "."]

# Superscripts are often flattened on the way here, and nobody multiplies by 103: it is 10³.
_POWER = (
    r" ?e[+-]?\d{1,2}(?![\d.,])| ?[x*.] ?10 ?\^ ?\(?[+-]?\d{1,2}\)?|"
    r" ?[x*] ?10(?: ?[+-]\d{1,2}|e[+-]?\d{1,2}|[1-9])"
)
_DIGITS = r"\d{1,3}(?: \d{3})+(?:,\d+)?|\d+(?:[.,]\d+)*?"
NUMBER = rf"(?:10\^[+-]?\d{{1,2}}|[+-]?(?:{_DIGITS})(?:{_POWER})?)(?![\d^]|[.,]\d)"

_SUPERSCRIPTS = re.compile("[⁺⁻]?[⁰¹²³⁴-⁹]+")
_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "—": "-", "×": "x", "·": ".", "μ": "u", "≤": "<=", "≥": ">=", "⩽": "<=", "⩾": ">="}
)
_MOST_DIGITS = 24
_SHAPE = str.maketrans("23456789", "11111111")


@dataclass(frozen=True)
class Number:
    """Its value where the decimal mark is a comma, and where it is a point.

    `shows` is the decimal mark that its own digits give away, as "0,5" and "1.000.000" do.
    """

    text: str
    with_comma: Decimal
    with_point: Decimal
    shows: DecimalMark | None = None

    @property
    def ambiguous(self) -> bool:
        return self.with_comma != self.with_point

    def value(self, mark: DecimalMark) -> Decimal:
        return self.with_comma if mark == "," else self.with_point

    def written_with(self, mark: DecimalMark) -> "Number":
        return Number(self.text, self.value(mark), self.value(mark), self.shows)


def plain(text: str) -> str:
    """Folded, in ASCII signs, and with "³" as "^3", which folding alone would turn into a digit."""
    text = _SUPERSCRIPTS.sub(lambda power: "^" + power[0], text)
    text = fold(text).translate(_SIGNS).replace("+/-", "±").replace("=<", "<=").replace("=>", ">=")
    return one_line(text).strip(" *;")


@lru_cache(maxsize=4096)
def parse_number(text: str) -> Number:
    """`text` matches `NUMBER`."""
    if text.startswith("10^"):
        digits, power = "1", text[3:]
    elif scaled := re.fullmatch(rf"(.+?)({_POWER})", text):
        digits, power = scaled[1], re.sub(r"^ ?[x*.] ?10|[ e^()]", "", scaled[2])
    else:
        digits, power = text, ""
    digits = digits.replace(" ", "")
    marks: tuple[DecimalMark, ...] = (",", ".")
    readings = {mark: value for mark in marks if (value := _read(digits, mark, power)) is not None}
    if not readings or len(digits) > _MOST_DIGITS:
        raise Doubt("compare.bad_number", text=text)
    if len(readings) == 1:
        ((mark, value),) = readings.items()
        return Number(text, value, value, mark)
    return Number(text, readings[","], readings["."])


def marks_shown(texts: Iterable[str]) -> set[DecimalMark]:
    """The decimal marks that the numbers in these texts give away."""
    # Only the shape of a number tells, and a long column has few shapes.
    numbers = (number for text in texts for number in re.findall(r"\d+(?:[.,]\d+)+", text))
    shown: set[DecimalMark] = set()
    for shape in {number.translate(_SHAPE) for number in numbers}:
        with suppress(Doubt):
            shown.update(filter(None, [parse_number(shape).shows]))
    return shown


def _read(digits: str, mark: DecimalMark, power: str) -> Decimal | None:
    separator = "." if mark == "," else ","
    # Nobody groups the thousands of a number that has an exponent.
    whole = r"\d+" if power else rf"\d+|[1-9]\d{{0,2}}(?:[{separator}]\d{{3}})+"
    if not re.fullmatch(rf"[+-]?(?:{whole})(?:[{mark}]\d+)?", digits):
        return None
    return Decimal(f"{digits.replace(separator, '').replace(mark, '.')}e{power or 0}")


def number_words(value: Decimal) -> Message:
    """With no thousands mark, so that it reads one way only. Exact, but for a quotient that never ends."""
    rounded = value if len(value.normalize().as_tuple().digits) <= _MOST_DIGITS else Decimal(f"{value:.8e}")
    whole, _, fraction = f"{rounded.normalize():f}".partition(".")
    if fraction:
        return message("amount.decimal", whole=whole, fraction=fraction)
    return message("amount.whole", whole=whole)

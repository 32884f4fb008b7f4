"""What one cell holds, and the notation that a whole column of them is written in."""

import datetime
import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from veredas_desktop.rules.measurements import BelowMethod, NotMeasured, Presence, Range, parse_result
from veredas_desktop.rules.numbers import DecimalMark, marks_shown, plain
from veredas_desktop.text.dates import dates_of_cell

_PLAIN_FIGURE = re.compile(r"[<>≤≥]? ?-?(?:\d+(?:[.,]\d+)?|\d{1,3}(?:\.\d{3})+(?:,\d+)?)")
_IN_BRACKETS = re.compile(r"(.*?) ?\[(.*)\]")
_STORED = re.compile(r"-?\d+(?:,\d+)?(?:E[+-]\d+)?%?")
_LONGEST_VALUE = 60
_SIGNS = {"=": "", "igual": ""} | {
    spelling: sign
    for sign, spellings in {
        "<": "<|menor|menor que|inferior a|abaixo de|lt",
        ">": ">|maior|maior que|superior a|acima de|gt",
        "≤": "<=",
        "≥": ">=",
    }.items()
    for spelling in spellings.split("|")
}


def is_blank(cell: str) -> bool:
    return not cell.strip("-–—_. ")


class Value(NamedTuple):
    """`text` is what decides. `shown` is the rounded figure that a workbook displays, if it differs."""

    text: str
    shown: str = ""
    note: str = ""


def value_in(cell: str) -> Value:
    """Loading puts a cell's stored value, and any comment on it, in square brackets after what it shows."""
    if not cell.endswith("]") or not (found := _IN_BRACKETS.fullmatch(cell)):
        return Value(cell)
    shown, (first, *others) = found[1], found[2].split("] [")
    if _STORED.fullmatch(first) and _could_show(shown, first):
        return Value(first, shown, "; ".join(others))
    return Value(shown, note="; ".join([first, *others])) if shown else Value(cell)


def _could_show(shown: str, stored: str) -> bool:
    """False for a number that is too far from the displayed one to be its value, such as a footnote's."""
    if not re.fullmatch(r"-?[\d.]+(?:,\d+)?", shown):
        return not shown.startswith(("<", ">")) and not isinstance(parse_result(shown), BelowMethod)
    places = len(shown.partition(",")[2])
    one, other = (Decimal(text.rstrip("%").replace(".", "").replace(",", ".")) for text in (shown, stored))
    return abs(one - other) < Decimal(10) ** -places


def is_figure(cell: str) -> bool:
    """A result as laboratories write them: a number, "<LQ" or "ausente". Not a date, a time or a code."""
    return bool(_PLAIN_FIGURE.fullmatch(cell)) or (len(cell) <= _LONGEST_VALUE and _is_worded_figure(cell))


@lru_cache(maxsize=8192)
def _is_worded_figure(cell: str) -> bool:
    parsed = parse_result(value_in(cell).text)
    return parsed.unit.is_known if isinstance(parsed, Range) else isinstance(parsed, Presence | BelowMethod)


@lru_cache(maxsize=8192)
def is_unmeasured(cell: str) -> bool:
    return len(cell) <= _LONGEST_VALUE and isinstance(parse_result(cell), NotMeasured)


def is_date(cell: str) -> bool:
    return any(dates_of_cell(cell))


@lru_cache(maxsize=1024)
def sign_in(cell: str) -> str | None:
    """The sign that a cell of a sign column stands for, "" for "equal", or None if it is not one."""
    if isinstance(parse_result(cell[:_LONGEST_VALUE]), BelowMethod):
        return "<"
    return _SIGNS.get(plain(cell))


def marks_of(cells: Iterable[str]) -> set[DecimalMark]:
    """The decimal marks that a column's figures give away, as "0,5" and "1,250.5" do.

    Bare numbers come first: in a workbook, "<0.005" was typed as text among numbers shown with commas.
    """
    texts = {value_in(cell).text for cell in cells}
    return marks_shown(text for text in texts if text[:1].isdigit()) or marks_shown(texts)


class DateColumn:
    """Reads each date in the order that the whole column shows: day first, unless some date rules it out.

    With `may_be_american`, a column that shows no order leaves its dates in doubt.
    """

    def __init__(self, cells: Iterable[str], *, may_be_american: bool) -> None:
        self._readings = {cell: dates_of_cell(cell) or _serial(cell) for cell in set(cells)}
        both = [dates for dates in self._readings.values() if len(dates) == 2]
        day_first = any(one and not other for one, other in both)
        self._month_first = any(other and not one for one, other in both)
        self._settled = day_first != self._month_first or not (day_first or may_be_american)

    def read(self, cell: str) -> tuple[datetime.date | None, bool]:
        """The date, and whether it is certain."""
        dates = list(dict.fromkeys(filter(None, self._readings.get(cell, ()))))
        if len(dates) < 2:
            return (dates[0], True) if dates else (None, False)
        return dates[self._settled and self._month_first], self._settled


def _serial(cell: str) -> tuple[datetime.date, ...]:
    """A date that lost its format: a spreadsheet's count of days, from 1954 to 2064, or 20260210."""
    if found := re.fullmatch(r"([2-5]\d)\.?(\d{3})(?:[.,]\d+)?", cell):
        return (datetime.date(1899, 12, 30) + datetime.timedelta(int(found[1] + found[2])),)
    with suppress(ValueError):
        if re.fullmatch(r"(?:19|20)\d{6}", cell):
            return (datetime.date.fromisoformat(cell),)
    return ()

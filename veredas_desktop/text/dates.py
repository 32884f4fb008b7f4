"""Finds whole dates in text. Numeric ones are read day first, as in Brazil."""

import datetime
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from veredas_desktop.text.folding import fold

_PORTUGUESE = "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro"
_ENGLISH = "january february march april may june july august september october november december"
MONTHS = {name: n for names in (_PORTUGUESE, _ENGLISH) for n, name in enumerate(names.split(), 1)}

_FORMS = tuple(
    re.compile(rf"(?<![\d/])(?<!\d[.-]){form}(?![\d/]|[.-]\d)", re.IGNORECASE)
    for form in (
        r"(?P<day>\d{1,2})(?P<mark>[/.-])(?P<month>\d{1,2})(?P=mark)(?P<year>\d{4})",
        r"(?P<year>\d{4})(?P<mark>[/-])(?P<month>\d\d)(?P=mark)(?P<day>\d\d)",
        r"(?P<day>\d{1,2})[ºo°]?\s+(?:de\s+)?(?P<month>[a-zç]{3,9})\s+(?:de\s+)?(?P<year>\d{4})",
        r"(?P<month>[a-z]{3,9})\s+(?P<day>\d{1,2}),\s+(?P<year>\d{4})",
    )
)


class FoundDate(NamedTuple):
    start: int
    end: int
    date: datetime.date


def dates_in(text: str) -> list[FoundDate]:
    """In order of appearance. A two-digit year is too uncertain to count."""
    found = []
    for form in _FORMS:
        for match in form.finditer(text):
            month = int(match["month"]) if match["month"].isdigit() else MONTHS.get(fold(match["month"]), 0)
            if date := _date(int(match["year"]), month, int(match["day"])):
                found.append(FoundDate(match.start(), match.end(), date))
    return sorted(found)


_SHORT_MONTHS = MONTHS | {name[:3]: number for name, number in MONTHS.items()} | {"sept": 9}
_GAP = r"(?:[ ./,-]+(?:de )?)"
_CELL_FORMS = tuple(
    re.compile(
        rf"(?:[a-z-]+[.,]* )??{form}(?:(?:t|,? | - | as )\d\d?[:h](?:[\d:.,h+ -]|min|[ap]m|utc|z)*)?[.*]?"
    )
    for form in (
        r"(?P<year>\d{4})[/.-](?P<month>\d\d?|[a-z]{3})[/.-](?P<day>\d\d?)",
        r"(?P<day>\d\d?)(?P<either>[/.-]) ?(?P<month>\d\d?)(?P=either) ?(?P<year>\d{4}|\d\d)",
        rf"(?P<day>\d\d?)(?:[o°]|st|nd|rd|th)?{_GAP}?(?P<month>[a-z]{{3,9}}){_GAP}?(?P<year>\d{{4}}|\d\d)",
        rf"(?P<month>[a-z]{{3,9}}){_GAP}(?P<day>\d\d?)(?:st|nd|rd|th)?{_GAP}(?P<year>\d{{4}}|\d\d)",
    )
)
_LONGEST_CELL = 80
_LAST_SHORT_YEAR = 68


@lru_cache(maxsize=16_384)
def dates_of_cell(cell: str) -> tuple[datetime.date | None, ...]:
    """The date that a cell holds, however it is spelled, with or without a weekday and a time.

    A form such as 03/04/26 gives two readings, day first and month first; an impossible one is None.
    A date in square brackets is a workbook's stored value, and decides.
    """
    shown, _, stored = fold(cell[:_LONGEST_CELL]).partition(" [")
    for text in filter(None, (stored.partition("]")[0], shown)):
        for found in filter(None, (form.fullmatch(text) for form in _CELL_FORMS)):
            year, day = int(found["year"]), int(found["day"])
            month = int(found["month"]) if found["month"].isdigit() else _SHORT_MONTHS.get(found["month"], 0)
            year += 0 if year > 99 else 2000 if year <= _LAST_SHORT_YEAR else 1900
            orders = [(month, day), (day, month)] if "either" in found.re.groupindex else [(month, day)]
            if any(dates := tuple(_date(year, *order) for order in orders)):
                return dates
    return ()


def _date(year: int, month: int, day: int) -> datetime.date | None:
    with suppress(ValueError):
        return datetime.date(year, month, day) if 1900 <= year < 2200 else None
    return None

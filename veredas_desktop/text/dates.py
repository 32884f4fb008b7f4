"""Finds whole dates in text. Numeric ones are read day first, as in Brazil."""

import datetime
import re
from contextlib import suppress
from typing import NamedTuple

from veredas_desktop.text.folding import fold

_PORTUGUESE = "janeiro fevereiro marco abril maio junho julho agosto setembro outubro novembro dezembro"
_ENGLISH = "january february march april may june july august september october november december"
_MONTHS = {name: n for names in (_PORTUGUESE, _ENGLISH) for n, name in enumerate(names.split(), 1)}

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
            month = int(match["month"]) if match["month"].isdigit() else _MONTHS.get(fold(match["month"]), 0)
            with suppress(ValueError):
                date = datetime.date(int(match["year"]), month, int(match["day"]))
                if 1900 <= date.year < 2200:
                    found.append(FoundDate(match.start(), match.end(), date))
    return sorted(found)

"""Text as the tokens by which quotes are compared: whole numbers, runs of letters, and single signs."""

import re
import unicodedata
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from veredas_desktop.text.folding import fold

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
_INVISIBLE = "\u00ad\u200b-\u200d\u2060\ufeff"
_TOKEN = re.compile(
    rf"(?P<number>\d+(?:[.,]\d+)*[{_RAISED}]*)"
    rf"|(?P<word>[^\W\d_](?:[^\W\d_]|[{_RAISED}{_INVISIBLE}\u0300-\u036f])*)"
    # A bar is the border between two cells, and so only spacing.
    rf"|(?P<sign>[^\s|{_INVISIBLE}])"
)
_SAME_SIGN = str.maketrans("‐‑‒–—−‘’´`“”„⩽⩾∕⁄", "------''''\"\"\"≤≥//")
# In these, case is the difference between a thousandth and a million.
_MILLI = ("mW", "mWh", "mPa", "mJ", "mΩ")
_DROP_INVISIBLE = re.compile(f"[{_INVISIBLE}]")


class Kind(Enum):
    NUMBER = "number"
    WORD = "word"
    SIGN = "sign"


# Calling `Kind` is ten times slower.
_KINDS: dict[str | None, Kind] = {kind.value: kind for kind in Kind}


class Token(NamedTuple):
    """`key` has lost case, ligatures and Unicode form, but keeps accents and raised digits."""

    key: str
    kind: Kind
    page: int
    start: int
    end: int

    def touches(self, following: "Token") -> bool:
        return self.page == following.page and self.end == following.start


def tokenize(text: str, page: int = 0, start: int = 0, end: int | None = None) -> Iterator[Token]:
    for match in _TOKEN.finditer(text, start, len(text) if end is None else end):
        yield Token(_key(match[0]), _KINDS[match.lastgroup], page, *match.span())


@lru_cache(maxsize=50_000)
def _key(text: str) -> str:
    if text in _MILLI:
        return "milli" + text[1:].casefold()
    return unicodedata.normalize("NFC", _DROP_INVISIBLE.sub("", text).casefold()).translate(_SAME_SIGN)


@lru_cache(maxsize=50_000)
def without_accents(key: str) -> str:
    """Leaves raised and lowered digits as they are: m³ is not m3."""
    return "".join(fold(character) if character.isalpha() else character for character in key)

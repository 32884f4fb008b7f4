"""Words and lines on an upright page, in any unit, and the cleaning of a word's text."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

Rect = tuple[float, float, float, float]

_VALUE = re.compile(r"[<>≤≥]?=? ?[-+]?\d[\d.,/]*( ?\S{1,7})?")

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_UNSEEN = re.compile(
    r"[\s\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff\ud800-\udfff\ufffe\uffff]"
)
# Anything outside this set may need `clean`. Most lines have none, and skip it.
UNUSUAL = re.compile(r"[^ -~\xa0-\xac\xae-\xff\u2010-\u2027]")
UNDERLINED_SIGNS = str.maketrans("<>+", "≤≥±")
SUPERSCRIPTS = str.maketrans("0123456789+-−–()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾")


class Token(NamedTuple):
    """A word. Its text is final, and holds no white space."""

    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    confidence: int = 100
    flags: int = 0


# Words that follow one another along one baseline.
Fragment = list[Token]


@dataclass(eq=False)
class Columns:
    """Shared by the rows that one table has on one page. `edges` are the x of its usual cell borders."""

    edges: tuple[float, ...]
    head: "PlacedLine | None" = None


class PlacedLine(NamedTuple):
    """A table's row, or else a plain line as a single cell."""

    cells: list[list[Token]]
    table: Columns | None = None

    def tokens(self) -> list[Token]:
        return [token for cell in self.cells for token in cell]


class Affine(NamedTuple):
    """Takes (x, y) to (ax + cy + e, bx + dy + f), as a PDF matrix does."""

    a: float = 1
    b: float = 0
    c: float = 0
    d: float = 1
    e: float = 0
    f: float = 0

    def then(self, other: "Affine") -> "Affine":
        a, b, c, d, e, f = other
        return Affine(
            self.a * a + self.b * c,
            self.a * b + self.b * d,
            self.c * a + self.d * c,
            self.c * b + self.d * d,
            self.e * a + self.f * c + e,
            self.e * b + self.f * d + f,
        )

    def rect(self, x0: float, y0: float, x1: float, y1: float) -> Rect:
        """The smallest upright rectangle around the moved one."""
        a, b, c, d, e, f = self
        x, y = (a * (x0 + x1) + c * (y0 + y1)) / 2 + e, (b * (x0 + x1) + d * (y0 + y1)) / 2 + f
        across = (abs(a) * (x1 - x0) + abs(c) * (y1 - y0)) / 2
        down = (abs(b) * (x1 - x0) + abs(d) * (y1 - y0)) / 2
        return x - across, y - down, x + across, y + down


class Passage(NamedTuple):
    """Lines, and the way from their coordinates to fractions of the page as displayed."""

    lines: list[PlacedLine]
    to_page: Affine


def bounds(tokens: Sequence[Token]) -> Rect:
    return enclosing(token[1:5] for token in tokens)


def enclosing(rects: Iterable[Rect]) -> Rect:
    x0, y0, x1, y1 = zip(*rects, strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def area(rect: Rect) -> float:
    return max(rect[2] - rect[0], 0) * max(rect[3] - rect[1], 0)


def intersection(one: Rect, other: Rect) -> Rect:
    return max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])


def holds(rect: Rect, token: Token) -> bool:
    """Whether the word's centre is inside."""
    return rect[0] <= (token.x0 + token.x1) / 2 <= rect[2] and rect[1] <= (token.y0 + token.y1) / 2 <= rect[3]


def is_value(words: Sequence[Token]) -> bool:
    """Whether the words are just a number or a date, perhaps with a sign and a unit."""
    return len(words) < 4 and bool(_VALUE.fullmatch(" ".join(word.text for word in words)))


def level(one: Token, other: Token) -> bool:
    """Whether two words stand on one visual line."""
    shared = min(one.y1, other.y1) - max(one.y0, other.y0)
    return shared > 0.5 * min(one.y1 - one.y0, other.y1 - other.y0)


def clean(word: str, *, ends_line: bool = False) -> str:
    """Composes accents, expands ligatures and drops what has no shape. The result may be empty."""
    if ends_line and word.endswith("\xad"):
        word = word[:-1] + "-"
    return unicodedata.normalize("NFC", _UNSEEN.sub("", word).translate(_LIGATURES))

"""What a paper is made of, and the marks that it leaves on a page. Lengths are in points."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Colour = tuple[float, float, float]

INK: Colour = (0.1, 0.11, 0.13)
GREY: Colour = (0.38, 0.4, 0.43)
ACCENT: Colour = (0.09, 0.25, 0.36)
ALERT: Colour = (0.62, 0.16, 0.08)
RULE: Colour = (0.78, 0.8, 0.82)
SHADE: Colour = (0.93, 0.945, 0.955)
ALERT_SHADE: Colour = (0.995, 0.95, 0.92)

PAGE_WIDTH, PAGE_HEIGHT = 595.0, 842.0
MARGIN, TOP, BOTTOM = 52.0, 66.0, 780.0
WIDTH = PAGE_WIDTH - 2 * MARGIN


class Style(NamedTuple):
    """`font` is the short name of one that MuPDF carries."""

    font: str = "helv"
    size: float = 9
    colour: Colour = INK


class Rect(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float


class Words(NamedTuple):
    """With `page_of`, they are one digit that stands for the page of that anchor, which grows leftwards."""

    text: str
    style: Style = Style()
    highlighted: bool = False
    page_of: str | None = None


class Cell(NamedTuple):
    """`share` is its part of the row's width."""

    words: tuple[Words, ...]
    share: float = 1
    align: Literal["left", "right"] = "left"


@dataclass(frozen=True, kw_only=True)
class Block:
    before: float = 0
    with_next: bool = False
    new_page: bool = False
    anchor: str | None = None
    # Its level and title among the bookmarks.
    bookmark: tuple[int, str] | None = None
    # Set again above it, if it opens a page.
    head: "Row | None" = None


@dataclass(frozen=True)
class Row(Block):
    """Cells side by side; a paragraph has one. A long row runs over pages."""

    cells: tuple[Cell, ...]
    padding: float = 1.5
    inset: float = 0
    fill: Colour | None = None
    rule: Colour | None = None
    grid: bool = False
    link: str | None = None


@dataclass(frozen=True)
class Picture(Block):
    """`highlights` are in points from its top left."""

    image: bytes
    width: float
    height: float
    highlights: tuple[Rect, ...] = ()
    framed: bool = True


class TextMark(NamedTuple):
    """`y` is the baseline."""

    x: float
    y: float
    words: Words


class Watermark(NamedTuple):
    """Across the page. It is drawn as shapes, so that its letters do not stray into copied text."""

    text: str


class FillMark(NamedTuple):
    rects: tuple[Rect, ...]
    colour: Colour
    opacity: float = 1


class HighlightMark(NamedTuple):
    rect: Rect


class ImageMark(NamedTuple):
    rect: Rect
    image: bytes


class LinkMark(NamedTuple):
    rect: Rect
    anchor: str


Mark = TextMark | Watermark | FillMark | HighlightMark | ImageMark | LinkMark


def outline(rect: Rect, colour: Colour, weight: float = 0.5, dividers: Sequence[float] = ()) -> FillMark:
    """A frame, with an upright line at each of `dividers`."""
    x0, y0, x1, y1 = rect
    half = weight / 2
    edges = ((x0, y0, x1, y0), (x0, y1, x1, y1), *((x, y0, x, y1) for x in (x0, *dividers, x1)))
    return FillMark(tuple(Rect(a - half, b - half, c + half, d + half) for a, b, c, d in edges), colour)

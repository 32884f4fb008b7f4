"""Places on pages: what to show, where it stands on screen, and what a drag over it selects."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from PySide6.QtCore import QRect, QRectF

from veredas_desktop.domain.findings import Citation, PageBox, Span
from veredas_desktop.domain.pages import Box, Page, Word, WordFlag, line_boxes, spans_in


@dataclass(frozen=True)
class Place:
    """A page of an extraction, and what to highlight on it or on its neighbours."""

    path: str
    extraction: str
    page: int = 1
    spans: tuple[Span, ...] = ()
    # Where the spans are, if that is known already.
    boxes: tuple[PageBox, ...] = ()

    @property
    def spans_here(self) -> list[Span]:
        return [span for span in self.spans if span.page == self.page]

    def boxes_on(self, page: Page) -> list[Box]:
        if self.boxes:
            return [each.box for each in self.boxes if each.page == page.number]
        return boxes_of(page, self.spans)


def cited_place(citation: Citation) -> Place | None:
    if citation.path and citation.extraction and citation.page:
        return Place(citation.path, citation.extraction, citation.page, citation.spans, citation.boxes)
    return None


def boxes_of(page: Page, spans: Iterable[Span]) -> list[Box]:
    here = [span for span in spans if span.page == page.number]
    words = list(page.words()) if here else []
    return [
        box
        for span in here
        for box in line_boxes(w for w in words if w.start < span.end and w.end > span.start)
    ]


PAGE_GAP = 14
_A4 = 2**0.5


def upright_box(box: Box, turn: int) -> Box:
    for _ in range(turn // 90 % 4):
        box = Box(1 - box.y1, box.x0, 1 - box.y0, box.x1)
    return box


def area_of(box: Box, page: QRect) -> QRectF:
    width, height = page.width(), page.height()
    left, top = page.left() + box.x0 * width, page.top() + box.y0 * height
    return QRectF(left, top, (box.x1 - box.x0) * width, (box.y1 - box.y0) * height)


class PageColumn:
    """Pages of one width, upright, one under another."""

    def __init__(self, pages: Sequence[Page], width: int) -> None:
        self.width = width
        self._heights = [max(round(width * _tallness(page)), 1) for page in pages]
        self._tops = list(accumulate((height + PAGE_GAP for height in self._heights), initial=PAGE_GAP))
        self.height = self._tops[-1]

    def rect(self, number: int) -> QRect:
        return QRect(0, self._tops[number - 1], self.width, self._heights[number - 1])

    def page_at(self, y: int) -> int:
        return min(max(bisect_right(self._tops, y), 1), len(self._heights))


def _tallness(page: Page) -> float:
    if not (page.width and page.height):
        return float(_A4)
    return page.width / page.height if page.turn % 180 else page.height / page.width


Point = tuple[float, float]
_NEAR = 0.006


@dataclass(frozen=True)
class Selection:
    """Either `ranges` of the page's text, or a `box` on it as it is stored."""

    page: Page
    ranges: tuple[tuple[int, int], ...] = ()
    box: Box | None = None

    @property
    def text(self) -> str:
        ranges = spans_in(self.page, self.box) if self.box else self.ranges
        return "\n".join(self.page.text[start:end] for start, end in ranges)


def stored_point(page: Page, x: float, y: float) -> Point:
    """From fractions of the page as it is shown, which may have been turned upright."""
    x, y = min(max(x, 0), 1), min(max(y, 0), 1)
    return upright_box(Box(x, y, x, y), -page.turn)[:2]


def unseen_text_at(page: Page, point: Point) -> str:
    """A comment's text, or any other that the page holds here and does not show."""
    words = (word for word in page.words() if word.flags & WordFlag.HIDDEN and not _distance(word, point))
    return " ".join(page.text[word.start : word.end] for word in words)


class Drag:
    """One that starts on a word selects text, unless a box is asked for."""

    def __init__(self, page: Page, start: Point, *, as_box: bool) -> None:
        self.page, self._start = page, start
        self._words = [word for word in page.words() if not word.flags & (WordFlag.CARRIED | WordFlag.HIDDEN)]
        first = None if as_box else self._nearest(start)
        self._first = first if first and _distance(first, start) < _NEAR else None

    def to(self, end: Point) -> Selection | None:
        if self._first and (last := self._nearest(end)):
            return Selection(
                self.page, ((min(self._first.start, last.start), max(self._first.end, last.end)),)
            )
        (x0, x1), (y0, y1) = (sorted(pair) for pair in zip(self._start, end, strict=True))
        return Selection(self.page, box=Box(x0, y0, x1, y1)) if min(x1 - x0, y1 - y0) > 0.002 else None

    def _nearest(self, point: Point) -> Word | None:
        return min(self._words, key=lambda word: _distance(word, point), default=None)


def _distance(word: Word, point: Point) -> float:
    (x, y), box = point, word.box
    return max(box.x0 - x, 0, x - box.x1) + max(box.y0 - y, 0, y - box.y1)

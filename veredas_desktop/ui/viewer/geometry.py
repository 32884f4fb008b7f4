"""Where pages stand in a column, and boxes on them."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from PySide6.QtCore import QRect, QRectF

from veredas_desktop.domain.pages import Box, Page

_GAP = 8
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
        self._tops = list(accumulate((height + _GAP for height in self._heights), initial=0))
        self.height = max(self._tops[-1] - _GAP, 0)

    def rect(self, number: int) -> QRect:
        return QRect(0, self._tops[number - 1], self.width, self._heights[number - 1])

    def page_at(self, y: int) -> int:
        return min(max(bisect_right(self._tops, y), 1), len(self._heights))


def _tallness(page: Page) -> float:
    if not (page.width and page.height):
        return float(_A4)
    return page.width / page.height if page.turn % 180 else page.height / page.width

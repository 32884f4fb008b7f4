"""What a drag over a drawn page selects: a run of words, or a box."""

from dataclasses import dataclass

from veredas_desktop.domain.pages import Box, Page, Word, WordFlag
from veredas_desktop.evidence.excerpts import spans_in
from veredas_desktop.ui.viewer.geometry import upright_box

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

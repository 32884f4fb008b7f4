"""Places blocks down the pages."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import accumulate

from veredas_desktop.exports.typesetting.blocks import (
    BOTTOM,
    MARGIN,
    RULE,
    TOP,
    WIDTH,
    Block,
    Cell,
    FillMark,
    HighlightMark,
    ImageMark,
    LinkMark,
    Mark,
    Picture,
    Rect,
    Row,
    TextMark,
    outline,
)
from veredas_desktop.exports.typesetting.lines import SetLine, break_lines, width_of

_GUTTER = 8
# A row taller than this may be cut between pages, and needs only this much room to start.
_UNCUT = 110

Columns = list[list[SetLine]]


@dataclass
class Layout:
    pages: list[list[Mark]] = field(default_factory=lambda: [[]])
    # The page, from 0, and the height on it.
    anchors: dict[str, tuple[int, float]] = field(default_factory=dict)
    bookmarks: list[tuple[int, str, int, float]] = field(default_factory=list)
    y: float = TOP

    def add(self, blocks: Iterable[Block], on_block: Callable[[], None] = lambda: None) -> None:
        """`on_block` is called before each block is placed, and may raise to stop the work."""
        together: list[tuple[Block, Columns]] = []
        for block in blocks:
            on_block()
            together.append((block, _columns(block)))
            if not block.with_next:
                self._place_together(together)
                together = []
        self._place_together(together)

    def _place_together(self, together: list[tuple[Block, Columns]]) -> None:
        needs = [block.before + _room_needed(block, columns) for block, columns in together]
        for index, (block, columns) in enumerate(together):
            whole = index == 0 and sum(needs) <= BOTTOM - TOP
            full = self.y + (sum(needs) if whole else needs[index]) > BOTTOM
            if self.y > TOP and (block.new_page or full):
                self._turn(block)
            self.y += block.before if self.y > TOP else 0
            if block.anchor:
                self.anchors[block.anchor] = len(self.pages) - 1, self.y
            if block.bookmark:
                self.bookmarks.append((*block.bookmark, len(self.pages) - 1, self.y))
            if isinstance(block, Row):
                self._place_row(block, columns)
            elif isinstance(block, Picture):
                self._place_picture(block)

    def _turn(self, block: Block) -> None:
        self.pages.append([])
        self.y = TOP
        if block.head:
            self._draw_row(block.head, _columns(block.head))

    def _place_picture(self, picture: Picture) -> None:
        x, y = MARGIN, self.y
        frame = Rect(x, y, x + picture.width, y + picture.height)
        self.pages[-1] += [ImageMark(frame, picture.image), *[outline(frame, RULE)] * picture.framed]
        self.pages[-1] += [
            HighlightMark(Rect(x + a, y + b, x + c, y + d)) for a, b, c, d in picture.highlights
        ]
        self.y += picture.height

    def _place_row(self, row: Row, columns: Columns) -> None:
        while True:
            counts = [_fitting(lines, BOTTOM - self.y - 2 * row.padding) for lines in columns]
            self._draw_row(row, [lines[:count] for lines, count in zip(columns, counts, strict=True)])
            columns = [lines[count:] for lines, count in zip(columns, counts, strict=True)]
            if not any(columns):
                return
            self._turn(row)

    def _draw_row(self, row: Row, columns: Columns) -> None:
        marks = self.pages[-1]
        frame = Rect(MARGIN, self.y, MARGIN + WIDTH, self.y + _height(row, columns))
        if row.fill:
            marks.append(FillMark((frame,), row.fill))
        if row.rule:
            marks.append(FillMark((frame._replace(y0=frame.y1 - 0.5),), row.rule))
        if row.link:
            marks.append(LinkMark(frame, row.link))
        widths = _widths(row)
        lefts = list(accumulate((width + _GUTTER for width in widths[:-1]), initial=MARGIN + row.inset))
        if row.grid:
            marks.append(outline(frame, RULE, dividers=[x - _GUTTER / 2 for x in lefts[1:]]))
        for cell, lines, x, width in zip(row.cells, columns, lefts, widths, strict=True):
            self._draw_cell(cell, lines, x, self.y + row.padding, width)
        self.y = frame.y1

    def _draw_cell(self, cell: Cell, lines: list[SetLine], left: float, y: float, width: float) -> None:
        for line in lines:
            widths = [width_of(words.text, words.style) for words in line.words]
            x = left + (width - sum(widths) if cell.align == "right" else 0)
            for words, wide in zip(line.words, widths, strict=True):
                self.pages[-1].append(TextMark(x, y + line.size, words))
                if words.highlighted:
                    self.pages[-1].append(HighlightMark(Rect(x - 1, y + 0.5, x + wide + 1, y + line.height)))
                x += wide
            y += line.height


def _widths(row: Row) -> list[float]:
    room = WIDTH - 2 * row.inset - _GUTTER * (len(row.cells) - 1)
    total = sum(cell.share for cell in row.cells)
    return [room * cell.share / total for cell in row.cells]


def _columns(block: Block) -> Columns:
    if not isinstance(block, Row):
        return []
    return [break_lines(cell.words, width) for cell, width in zip(block.cells, _widths(block), strict=True)]


def _height(row: Row, columns: Columns) -> float:
    return 2 * row.padding + max(sum(line.height for line in lines) for lines in columns)


def _room_needed(block: Block, columns: Columns) -> float:
    if isinstance(block, Picture):
        return block.height
    return min(_height(block, columns), _UNCUT) if isinstance(block, Row) else 0


def _fitting(lines: list[SetLine], room: float) -> int:
    for count, line in enumerate(lines):
        if (room := room - line.height) < -0.01:
            return count
    return len(lines)

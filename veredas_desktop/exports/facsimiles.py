"""Sets the cited part of a page that has no picture of its own: a sheet's rows, or running text."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from veredas_desktop.domain.findings import Span
from veredas_desktop.domain.pages import Cell, Page, column_letters
from veredas_desktop.exports.typesetting.blocks import SHADE, WIDTH, Row, Style, Words
from veredas_desktop.exports.typesetting.lines import width_of
from veredas_desktop.exports.typesetting.parts import SMALL, SMALL_MUTED, cell

_MOST_ROWS, _MOST_BANDS, _COLUMNS_IN_A_BAND, _CELL_CHARS = 10, 4, 10, 160
_MOST_LINES, _MOST_CHARS, _CONTEXT_CHARS = 24, 2000, 200
_RUNNING = Style("tiro", 10)


def running_text(page: Page, spans: Sequence[Span], *, bare: bool) -> list[Row]:
    """With the line before and the line after, unless it is `bare`."""
    text, start, end = page.text, min(span.start for span in spans), max(span.end for span in spans)
    before = after = ""
    if not bare:
        before = _tail("\n".join(text[max(0, start - 2 * _CONTEXT_CHARS) : start].split("\n")[-2:]))
        after = _head("\n".join(text[end : end + 2 * _CONTEXT_CHARS].split("\n")[:2]), _CONTEXT_CHARS)
    lines = "\n…\n".join(text[span.start : span.end] for span in spans).split("\n")
    cited = _head("\n".join(lines[:_MOST_LINES] + ["…"] * (len(lines) > _MOST_LINES)), _MOST_CHARS)
    words = (Words(before, _RUNNING), Words(cited, _RUNNING, highlighted=True), Words(after, _RUNNING))
    return [Row((cell(words),), padding=5, inset=8, grid=True, before=2)]


def sheet_rows(page: Page, cells: Sequence[Cell], spans: Sequence[Span], *, bare: bool) -> list[Row]:
    """With the row that names the columns and a row either side, unless it is `bare`."""
    cited = [found for span in spans for found in _between(cells, span.start, span.end)]
    if not cited:
        return running_text(page, spans, bare=bare)
    numbers = sorted({found.row for found in cited})[:_MOST_ROWS]
    shown = [found for found in cited if found.row in numbers]
    if not bare:
        wanted = {numbers[0] - 1, *numbers, numbers[-1] + 1, _head_row(page, cells, cited[0])}
        shown = [found for number in sorted(wanted) for found in _row(cells, number)]
    # Of a very wide sheet, the first column and the cited ones go first.
    ranked = [min(c.column for c in shown), *(c.column for c in cited), *sorted(c.column for c in shown)]
    columns = sorted(list(dict.fromkeys(ranked))[: _MOST_BANDS * _COLUMNS_IN_A_BAND])
    texts = {(c.row, c.column): _head(page.text[c.start : c.end], _CELL_CHARS) for c in shown}
    marked = {(c.row, c.column) for c in cited}
    size = math.ceil(len(columns) / math.ceil(len(columns) / _COLUMNS_IN_A_BAND))
    bands = (columns[at : at + size] for at in range(0, len(columns), size))
    return [row for band in bands for row in _grid(texts, band, marked)]


def _grid(
    texts: dict[tuple[int, int], str], columns: list[int], cited: set[tuple[int, int]]
) -> Iterator[Row]:
    rows = sorted({row for row, _ in texts})
    widest = [max(width_of(texts.get((row, c), ""), SMALL) for row in rows) for c in columns]
    # Long cells wrap, and leave room for the short ones.
    shares = [4 + min(max(width, 14), 60 + max(width - 60, 0) ** 0.75) for width in widest]
    margin = sum(shares) * (8 + 5 * len(str(rows[-1]))) / WIDTH
    letters = (cell(column_letters(c), share, SMALL_MUTED) for c, share in zip(columns, shares, strict=True))
    yield Row((cell("", margin), *letters), inset=4, before=5, fill=SHADE, grid=True)
    for row in rows:
        words = (Words(texts.get((row, c), ""), SMALL, (row, c) in cited) for c in columns)
        cells = (cell(str(row), margin, SMALL_MUTED, right=True), *map(cell, words, shares))
        yield Row(cells, padding=2.5, inset=4, grid=True)


def _between(cells: Sequence[Cell], start: int, end: int) -> Sequence[Cell]:
    return cells[
        bisect_right(cells, start, key=lambda c: c.end) : bisect_left(cells, end, key=lambda c: c.start)
    ]


def _row(cells: Sequence[Cell], number: int) -> Sequence[Cell]:
    return cells[
        bisect_left(cells, number, key=lambda c: c.row) : bisect_right(cells, number, key=lambda c: c.row)
    ]


def _head_row(page: Page, cells: Sequence[Cell], cited: Cell) -> int:
    head = column_heads(page, cited.start)
    at = page.text.rfind(head, 0, cited.start) if head else -1
    return next(iter(_between(cells, at, at + len(head))), cells[0]).row if at >= 0 else cells[0].row


def column_heads(page: Page, offset: int) -> str:
    """The row that names the columns of the table at this character, if it is in one."""
    line = page.text.count("\n", 0, offset)
    return next((table.head for table in page.tables if table.first <= line <= table.last), "")


def _head(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"


def _tail(text: str) -> str:
    return text if len(text) <= _CONTEXT_CHARS else "…" + text[-_CONTEXT_CHARS:]

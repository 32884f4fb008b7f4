"""Makes a line of each row of a grid, and tells a table from a frame around prose."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping

from veredas_desktop.corpus.layout.grids import Grid, GridCell
from veredas_desktop.corpus.layout.shapes import Columns, Fragment, Line, Token, level

# The visual lines in each cell.
Contents = Mapping[GridCell, list[Fragment]]

_PROSE_LINES = 15
_PROSE_WORDS_PER_LINE = 5
_TITLE_LINES = 3
_LABEL_WORDS = 40
_VALUE = re.compile(r"[<>≤≥]? ?[-+]?\d[\d.,/]*( ?\S{1,6})?")


def table_bands(grid: Grid, contents: Contents) -> list[list[list[GridCell]]]:
    """The grid's tables, each as the cells of its rows. Text in any other cell is plain text."""
    tables: list[list[list[GridCell]]] = [[]]
    used = {cell.left for cell in contents if _is_narrow(grid, cell)}
    for index in range(len(grid.slots)):
        # The gap inside a double border, or between two that nearly meet, is not a column.
        cells = [cell for cell in grid.band(index) if cell.left in used or not _is_narrow(grid, cell)]
        cells = _without_prose(cells, contents)
        if not any(cell.top == index and cell in contents for cell in cells):
            continue
        is_title = len(cells) == 1 and len(contents[cells[0]]) <= _TITLE_LINES
        if len(cells) > 1 or (is_title and tables[-1]):
            tables[-1].append(cells)
        else:
            tables.append([])
    for bands in tables:
        while bands and len(bands[-1]) == 1:
            bands.pop()
    return [bands for bands in tables if bands]


def _without_prose(cells: list[GridCell], contents: Contents) -> list[GridCell]:
    """Drops the columns of a gazette, which rules divide just as they do a table's."""
    long = [cell for cell in cells if _is_prose(contents.get(cell, []))]
    if len(long) > 1 and len(long) == sum(cell in contents for cell in cells):
        return []
    return [cell for cell in cells if cell not in long or cell.bottom - cell.top < 4]


def _is_prose(lines: list[Fragment]) -> bool:
    return len(lines) > _PROSE_LINES and sum(map(len, lines)) > _PROSE_WORDS_PER_LINE * len(lines)


def table_lines(grid: Grid, bands: list[list[GridCell]], contents: Contents) -> list[Line]:
    widest = max(bands, key=len)
    columns = Columns((*(grid.xs[cell.left] for cell in widest), grid.xs[widest[-1].right]))
    lines: list[Line] = []
    seen: set[GridCell] = set()
    for cells in bands:
        row = [contents.get(cell, []) for cell in cells]
        for index, cell in enumerate(cells):
            # A merged cell speaks for each row that it spans, but a long text is given once.
            if cell in seen and sum(map(len, row[index])) > _LABEL_WORDS:
                row[index] = []
        seen.update(cells)
        lines.extend(Line(part, columns) for part in _unruled_rows(row))
    return lines


def _is_narrow(grid: Grid, cell: GridCell) -> bool:
    return grid.xs[cell.right] - grid.xs[cell.left] < 0.025 * (grid.xs[-1] - grid.xs[0])


def _unruled_rows(row: list[list[Fragment]]) -> Iterator[list[list[Token]]]:
    """Splits a band that holds several rows with no rule between them, as lab reports often do.

    The sign is a cell with one value a line, each level with a line in every other cell of several lines.
    """
    starts = max((lines for lines in row if _marks_rows(lines, row)), key=len, default=[])
    tops = [line[0].y0 for line in starts[1:]]
    parts: list[list[list[Token]]] = [[[] for _ in row] for _ in range(len(tops) + 1)]
    for column, lines in enumerate(row):
        for line in lines:
            parts[bisect_right(tops, (line[0].y0 + line[0].y1) / 2)][column].extend(line)
    return (part for part in parts if any(part))


def _marks_rows(values: list[Fragment], row: list[list[Fragment]]) -> bool:
    if len(values) < 2 or not all(_VALUE.fullmatch(" ".join(word.text for word in line)) for line in values):
        return any(_is_value_column(values, other) for other in row if other is not values)
    others = [lines for lines in row if len(lines) > 1 and lines is not values]
    return bool(others) and all(_abreast(values, lines) for lines in others)


def _is_value_column(lines: list[Fragment], other: list[Fragment]) -> bool:
    """Mostly values, as when a few results are words ("ausente"), and line for line beside `other`."""
    if len(lines) < 3 or len(lines) != len(other):
        return False
    values = sum(bool(_VALUE.fullmatch(" ".join(word.text for word in line))) for line in lines)
    return values >= 0.6 * len(lines) and _abreast(lines, other)


def _abreast(values: list[Fragment], lines: list[Fragment]) -> bool:
    few, many = sorted((values, lines), key=len)
    return level(values[0][0], lines[0][0]) and all(any(level(a[0], b[0]) for b in many) for a in few)

"""Makes a line of each row of a grid, and tells a table from a frame around prose."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping

from veredas_desktop.corpus.layout.grids import Grid, GridCell
from veredas_desktop.corpus.layout.shapes import Columns, Fragment, PlacedLine, Token, is_value, level

# The visual lines in each cell that has any.
Contents = Mapping[GridCell, list[Fragment]]
# The cells that one row crosses, from left to right.
Band = list[GridCell]

_PROSE_LINES = 15
_PROSE_WORDS_PER_LINE = 5
_TITLE_LINES = 3
_LABEL_WORDS = 40


def table_bands(grid: Grid, contents: Contents) -> list[list[Band]]:
    """The grid's tables. Text in any other cell is plain text."""
    tables: list[list[Band]] = [[]]
    sliver = 0.025 * (grid.xs[-1] - grid.xs[0])
    used = {cell.left for cell in contents if grid.xs[cell.right] - grid.xs[cell.left] < sliver}
    for index in range(len(grid.slots)):
        # The gap inside a double border, or between two that nearly meet, is not a column.
        cells = [
            c for c in grid.band(index) if c.left in used or grid.xs[c.right] - grid.xs[c.left] >= sliver
        ]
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


def _without_prose(cells: Band, contents: Contents) -> Band:
    """Drops the columns of a gazette, which rules divide just as they do a table's."""
    long = [cell for cell in cells if cell in contents and _is_prose(contents[cell])]
    if len(long) > 1 and len(long) == sum(cell in contents for cell in cells):
        return []
    return [cell for cell in cells if cell not in long or cell.bottom - cell.top < 4] if long else cells


def _is_prose(lines: list[Fragment]) -> bool:
    return len(lines) > _PROSE_LINES and sum(map(len, lines)) > _PROSE_WORDS_PER_LINE * len(lines)


def table_lines(grid: Grid, bands: list[Band], contents: Contents) -> list[PlacedLine]:
    layouts = Counter(tuple(cell.left for cell in band) for band in bands)
    usual = max(layouts, key=lambda lefts: (len(lefts) > 1, layouts[lefts], len(lefts)))
    columns = Columns((*(grid.xs[left] for left in usual), grid.xs[max(band[-1].right for band in bands)]))
    is_regular = layouts[usual] > len(bands) / 2
    lines: list[PlacedLine] = []
    above: Band = []
    for index, band in enumerate(bands):
        row = {cell.left: contents.get(cell, []) for cell in band}
        merged = [cell for cell in band if cell in above]
        for cell in merged:
            # A merged cell speaks for each row that it spans, but a long text is given once.
            if sum(map(len, row[cell.left])) > _LABEL_WORDS:
                row[cell.left] = []
        if index == 1 and merged:
            _name_subcolumns(row, above, contents)
        # A cell that spans columns leaves the others empty, so that those after it keep their places.
        lefts = usual if is_regular and row.keys() <= set(usual) else row
        lines.extend(
            PlacedLine(part, columns) for part in _unruled_rows([row.get(left, []) for left in lefts])
        )
        above = band
    return lines


def _name_subcolumns(row: dict[int, list[Fragment]], above: Band, contents: Contents) -> None:
    """In a head of two tiers, "Temperatura" over "Ar" and "Água" belongs to both."""
    for parent in above:
        children = [left for left in row if parent.left <= left < parent.right and row[left]]
        for left in children if len(children) > 1 else ():
            if not is_value(row[left][0]):
                row[left] = contents.get(parent, []) + row[left]


def _unruled_rows(row: list[list[Fragment]]) -> Iterator[list[list[Token]]]:
    """Splits a band that holds several rows with no rule between them, as lab reports often do."""
    tall = [lines for lines in row if len(lines) > 1]
    starts = max((lines for lines in tall if _marks_rows(lines, tall)), key=len, default=[])
    tops = [line[0].y0 for line in starts[1:]]
    parts: list[list[list[Token]]] = [[[] for _ in row] for _ in range(len(tops) + 1)]
    for column, lines in enumerate(row):
        for line in lines:
            parts[bisect_right(tops, (line[0].y0 + line[0].y1) / 2)][column].extend(line)
    return (part for part in parts if any(part))


def _marks_rows(values: list[Fragment], tall: list[list[Fragment]]) -> bool:
    """Whether the cell has a value a line, abreast of the lines of every other cell that has several."""
    count = sum(map(is_value, values))
    if len(tall) < 2 or count < 2 or count < 0.6 * len(values):
        return False
    return all(_abreast(values, lines) for lines in tall if lines is not values)


def _abreast(values: list[Fragment], lines: list[Fragment]) -> bool:
    few, many = sorted((values, lines), key=len)
    return all(any(level(one[0], other[0]) for other in many) for one in few) and (
        len(values) > 2 or level(values[0][0], lines[0][0])
    )

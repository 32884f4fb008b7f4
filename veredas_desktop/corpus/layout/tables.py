"""Finds the cells that a page's rules enclose, tells tables from frames, and makes a line of each row."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

from veredas_desktop.corpus.layout.shapes import Columns, Fragment, PlacedLine, Rect, Token, is_value, level

# A denser mesh is a map or a chart's paper.
_MAX_SLOTS = 40_000
# A `Rule`, or the same as a bare tuple, which is quicker to make by the thousand.
_Piece = tuple[float, float, float]

_PROSE_LINES = 15
_PROSE_WORDS_PER_LINE = 5
_TITLE_LINES = 3
_LABEL_WORDS = 40


class Rule(NamedTuple):
    """A horizontal rule at y = `at`, or a vertical one at x = `at`."""

    at: float
    start: float
    end: float


class GridCell(NamedTuple):
    """Covers the bands `top` to `bottom` and the columns `left` to `right`, ends excluded."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(frozen=True)
class Grid:
    xs: list[float]
    ys: list[float]
    # By band, then by column. None where the rules enclose no rectangle.
    slots: list[list[GridCell | None]]

    @property
    def rect(self) -> Rect:
        return self.xs[0], self.ys[0], self.xs[-1], self.ys[-1]

    def cell_at(self, x: float, y: float) -> GridCell | None:
        xs, ys = self.xs, self.ys
        if xs[0] <= x < xs[-1] and ys[0] <= y < ys[-1]:
            return self.slots[bisect_right(ys, y) - 1][bisect_right(xs, x) - 1]
        return None

    def band(self, index: int) -> list[GridCell]:
        return [cell for cell in dict.fromkeys(self.slots[index]) if cell]

    def cell_rect(self, cell: GridCell) -> Rect:
        return self.xs[cell.left], self.ys[cell.top], self.xs[cell.right], self.ys[cell.bottom]


def find_grids(
    across: Iterable[_Piece], down: Iterable[_Piece], tolerance: float, *, worn: bool = False
) -> list[Grid]:
    """Each set of touching rules that makes two columns or more, smallest first.

    Rules that come within `tolerance` of each other touch. `worn` rules may have gaps, as in a scan.
    """
    verticals = _joined(down, tolerance)
    if not verticals:
        return []
    meshes = _meshes(_joined(across, tolerance), verticals, tolerance)
    grids = [grid for mesh in meshes if (grid := _grid(*mesh, tolerance, 0.55 if worn else 1))]
    return sorted(grids, key=lambda grid: (grid.xs[-1] - grid.xs[0]) * (grid.ys[-1] - grid.ys[0]))


def _joined(pieces: Iterable[_Piece], tolerance: float) -> list[Rule]:
    """Joins rules that were drawn cell by cell, dashed or doubled, and sorts them by position."""
    tracks: list[list[_Piece]] = []
    for piece in sorted(pieces):
        if tracks and piece[0] - tracks[-1][0][0] <= tolerance:
            tracks[-1].append(piece)
        else:
            tracks.append([piece])
    rules = []
    for track in tracks:
        at = track[len(track) // 2][0]
        (start, end), *rest = sorted(piece[1:] for piece in track)
        for next_start, next_end in rest:
            if next_start > end + tolerance:
                rules.append(Rule(at, start, end))
                start = next_start
            end = max(end, next_end)
        rules.append(Rule(at, start, end))
    return [rule for rule in rules if rule.end - rule.start > 2 * tolerance]


def _meshes(
    across: list[Rule], down: list[Rule], tolerance: float
) -> Iterator[tuple[list[Rule], list[Rule]]]:
    groups = _Groups(len(across) + len(down))
    heights = [rule.at for rule in across]
    for index, (x, top, bottom) in enumerate(down, len(across)):
        for other in range(bisect_left(heights, top - tolerance), bisect_right(heights, bottom + tolerance)):
            if across[other].start - tolerance <= x <= across[other].end + tolerance:
                groups.join(other, index)
    for members in groups.members():
        horizontals = [across[index] for index in members if index < len(across)]
        verticals = [down[index - len(across)] for index in members if index >= len(across)]
        if horizontals and verticals:
            yield horizontals, verticals


def _grid(across: list[Rule], down: list[Rule], tolerance: float, share: float) -> Grid | None:
    xs, ys = _edges(down, across, tolerance), _edges(across, down, tolerance)
    columns, bands = len(xs) - 1, len(ys) - 1
    if columns < 2 or not 0 < bands * columns <= _MAX_SLOTS:
        return None
    floors, walls = _closed(across, ys, xs, tolerance, share), _closed(down, xs, ys, tolerance, share)
    groups = _Groups(bands * columns)
    for band in range(bands):
        for column in range(columns):
            slot = band * columns + column
            if column and (column, band) not in walls:
                groups.join(slot - 1, slot)
            if band and (band, column) not in floors:
                groups.join(slot - columns, slot)
    slots: list[list[GridCell | None]] = [[None] * columns for _ in range(bands)]
    for members in groups.members():
        (top, left), (bottom, right) = divmod(members[0], columns), divmod(members[-1], columns)
        if (bottom + 1 - top) * (right + 1 - left) == len(members):
            cell = GridCell(top, left, bottom + 1, right + 1)
            for slot in members:
                slots[slot // columns][slot % columns] = cell
    return Grid(xs, ys, slots)


def _edges(parallel: list[Rule], crossing: list[Rule], tolerance: float) -> list[float]:
    """Where the rules stand, and where the crossing ones end: a table may be open at its sides or ends."""
    edges = sorted({rule.at for rule in parallel})
    first, last = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    before = [first] if first < edges[0] - 2 * tolerance else []
    after = [last] if last > edges[-1] + 2 * tolerance else []
    return before + edges + after


def _closed(
    rules: list[Rule], own: list[float], other: list[float], tolerance: float, share: float
) -> set[tuple[int, int]]:
    """The (edge, interval) pairs along which rules run for at least `share` of the way."""
    ruled: defaultdict[tuple[int, int], float] = defaultdict(float)
    whole: set[tuple[int, int]] = set()
    for at, start, end in rules:
        edge = bisect_left(own, at)
        start, end = start - 1.5 * tolerance, end + 1.5 * tolerance
        first, last = max(bisect_right(other, start) - 1, 0), min(bisect_left(other, end), len(other) - 1)
        # Only the two intervals at its ends can be partly ruled.
        whole.update(zip(repeat(edge), range(first + 1, last - 1)))
        for interval in {first, last - 1} if first < last else ():
            low, high = other[interval], other[interval + 1]
            ruled[edge, interval] += (
                1
                if start <= low and high <= end
                else (min(end, high) - max(start, low) - 1.5 * tolerance) / (high - low)
            )
    return whole | {place for place, part in ruled.items() if part >= share}


class _Groups:
    """Disjoint sets of the numbers below `size`."""

    def __init__(self, size: int) -> None:
        self._parents = list(range(size))

    def _root(self, item: int) -> int:
        parents = self._parents
        while parents[item] != item:
            parents[item] = parents[parents[item]]
            item = parents[item]
        return item

    def join(self, one: int, other: int) -> None:
        self._parents[self._root(other)] = self._root(one)

    def members(self) -> Iterable[list[int]]:
        groups = defaultdict(list)
        for item in range(len(self._parents)):
            groups[self._root(item)].append(item)
        return groups.values()


# The visual lines in each cell that has any.
Contents = Mapping[GridCell, list[Fragment]]
# The cells that one row crosses, from left to right.
Band = list[GridCell]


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
        merged = list(filter(set(above).__contains__, band))
        for cell in merged:
            # A merged cell is repeated on each row that it spans, but a long text is given once.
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

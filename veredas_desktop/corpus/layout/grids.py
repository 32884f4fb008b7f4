"""Finds the cells that a page's horizontal and vertical rules enclose."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from veredas_desktop.corpus.layout.shapes import Rect

# A denser mesh is a map or a chart's paper.
_MAX_SLOTS = 40_000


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
        if self.xs[0] <= x < self.xs[-1] and self.ys[0] <= y < self.ys[-1]:
            return self.slots[bisect_right(self.ys, y) - 1][bisect_right(self.xs, x) - 1]
        return None

    def band(self, index: int) -> list[GridCell]:
        return [cell for cell in dict.fromkeys(self.slots[index]) if cell]

    def cell_rect(self, cell: GridCell) -> Rect:
        return self.xs[cell.left], self.ys[cell.top], self.xs[cell.right], self.ys[cell.bottom]


def find_grids(
    across: Iterable[Rule], down: Iterable[Rule], tolerance: float, *, worn: bool = False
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


def _joined(pieces: Iterable[Rule], tolerance: float) -> list[Rule]:
    """Rules are drawn cell by cell, dashed or doubled. This makes them whole, in order of position."""
    tracks: list[list[Rule]] = []
    for piece in sorted(pieces):
        if tracks and piece.at - tracks[-1][0].at <= tolerance:
            tracks[-1].append(piece)
        else:
            tracks.append([piece])
    rules = []
    for track in tracks:
        at = track[len(track) // 2].at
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
    for at, start, end in rules:
        edge = bisect_left(own, at)
        start, end = start - 1.5 * tolerance, end + 1.5 * tolerance
        for interval in range(
            max(bisect_right(other, start) - 1, 0), min(bisect_left(other, end), len(other) - 1)
        ):
            low, high = other[interval], other[interval + 1]
            ruled[edge, interval] += (
                1
                if start <= low and high <= end
                else (min(end, high) - max(start, low) - 1.5 * tolerance) / (high - low)
            )
    return {place for place, part in ruled.items() if part >= share}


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

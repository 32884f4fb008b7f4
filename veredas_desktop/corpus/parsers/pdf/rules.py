"""Finds the table rules among a page's vector graphics."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from veredas_desktop.corpus.layout.shapes import Affine, Rect
from veredas_desktop.corpus.layout.tables import Grid, Rule, find_grids
from veredas_desktop.corpus.parsers.pdf.content import Content

_WHITE = 0xFFFFFF
# In points.
_THICKEST = 3.5
_TOLERANCE = 3.0
_NARROWEST_OUTLINE = 30
_SMALLEST_CELL = 7


def ruled_grids(content: Content) -> list[Grid]:
    across, down = [], []
    for x0, y0, x1, y1 in _strokes(content):
        width, height = x1 - x0, y1 - y0
        if height <= _THICKEST and width > height:
            across.append(Rule((y0 + y1) / 2, x0, x1))
        elif width <= _THICKEST and height > width:
            down.append(Rule((x0 + x1) / 2, y0, y1))
    for x0, y0, x1, y1 in _shaded_cells(content):
        across += Rule(y0, x0, x1), Rule(y1, x0, x1)
        down += Rule(x0, y0, y1), Rule(x1, y0, y1)
    return find_grids(across, down, _TOLERANCE)


def _shaded_cells(content: Content) -> Iterator[Rect]:
    """Tints laid side by side, row on row: a table drawn with no rules at all."""
    rows = defaultdict(set)
    for vector in content.vectors:
        x0, y0, x1, y1 = rect = vector["bbox"]
        if (
            y1 - y0 > _SMALLEST_CELL < x1 - x0
            and vector["isrect"]
            and not vector["stroked"]
            and vector["color"] != _WHITE
        ):
            rows[round(y0), round(y1)].add(rect)
    layouts = defaultdict(list)
    for cells in map(sorted, rows.values()):
        if len(cells) > 1 and all(abs(b[0] - a[2]) <= _TOLERANCE for a, b in pairwise(cells)):
            layouts[tuple(round(cell[0]) for cell in cells)].append(cells)
    for stack in layouts.values():
        if len(stack) > 2:
            yield from (cell for cells in stack for cell in cells)
            # Every other row may be left white.
            for upper, lower in pairwise(sorted(stack, key=lambda cells: cells[0][1])):
                top, bottom = upper[0][3], lower[0][1]
                if _SMALLEST_CELL < bottom - top < 4 * (top - upper[0][1]):
                    yield from ((cell[0], top, cell[2], bottom) for cell in upper)


def _strokes(content: Content) -> Iterator[Rect]:
    """Boxes that are rules if they are thin."""
    has_polylines = False
    for vector in content.vectors:
        x0, y0, x1, y1 = rect = vector["bbox"]
        if not vector["stroked"] or x1 - x0 <= _THICKEST or y1 - y0 <= _THICKEST:
            yield rect
        elif vector["isrect"]:
            yield from _sides(rect)
        elif not has_polylines and x1 - x0 > _NARROWEST_OUTLINE:
            has_polylines = any(x0 < word[0] < x1 and y0 < word[3] < y1 for word in content.words)
    yield from (picture.rect for picture in content.pictures)
    if has_polylines:
        yield from _path_segments(content)


def _sides(rect: Rect) -> tuple[Rect, ...]:
    x0, y0, x1, y1 = rect
    return (x0, y0, x1, y0), (x0, y1, x1, y1), (x0, y0, x0, y1), (x1, y0, x1, y1)


def _path_segments(content: Content) -> Iterator[Rect]:
    """The straight parts of stroked paths. It costs a second run of the page, so few pages get it."""
    upright = Affine(*(content.page.rotation_matrix * content.matrix))
    for path in content.page.get_cdrawings():
        for kind, *points in path["items"] if "s" in path["type"] else ():
            if kind == "l":
                (x0, x1), (y0, y1) = map(sorted, zip(*points, strict=True))
                yield upright.rect(x0, y0, x1, y1)
            elif kind == "re":
                yield from _sides(upright.rect(*points[0]))

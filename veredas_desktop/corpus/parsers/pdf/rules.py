"""Finds the table rules among a page's vector graphics, and the lines that strike out or underline text."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from operator import itemgetter

from veredas_desktop.corpus.layout.shapes import Affine, PlacedLine, Rect, Token
from veredas_desktop.corpus.layout.strikes import (
    SIGN,
    THROUGH,
    evenly_spaced,
    mark_struck,
    read_underlined_signs,
)
from veredas_desktop.corpus.layout.tables import Grid, Rule, find_grids
from veredas_desktop.corpus.parsers.pdf.content import THICKEST_BAR, Content
from veredas_desktop.corpus.parsers.pdf.words import Run

_WHITE = 0xFFFFFF
# In points.
_THICKEST_STRIKE = 2.5
_TOLERANCE = 3.0
_NARROWEST_OUTLINE = 30
_SMALLEST_CELL = 7


def ruled_grids(content: Content) -> list[Grid]:
    across, down = [], []
    for x0, y0, x1, y1 in _strokes(content):
        width, height = x1 - x0, y1 - y0
        if height <= THICKEST_BAR and width > height:
            across.append(((y0 + y1) / 2, x0, x1))
        elif width <= THICKEST_BAR and height > width:
            down.append(((x0 + x1) / 2, y0, y1))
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
    yield from map(itemgetter("bbox"), content.bars)
    has_polylines = False
    for vector in content.vectors:
        x0, y0, x1, y1 = rect = vector["bbox"]
        if not vector["stroked"] or x1 - x0 <= THICKEST_BAR or y1 - y0 <= THICKEST_BAR:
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


def mark_drawn_lines(content: Content, runs: list[Run], lines: list[PlacedLine]) -> bool:
    """Marks the struck words and the underlined signs in `lines`, and says whether any word is struck."""
    strokes = sorted(
        [
            ((y0 + y1) / 2, x0, x1, bar["number"])
            for bar in content.bars
            for x0, y0, x1, y1 in (bar["bbox"],)
            if x1 - x0 > 2 * (y1 - y0) < 2 * _THICKEST_STRIKE and bar["color"] != _WHITE and bar["alpha"]
        ]
    )
    if not strokes:
        return False
    middles = partial(_middles, content)
    if SIGN.search("".join(map(itemgetter(4), content.words))):
        cells = (cell for line in lines for cell in line.cells)
        read_underlined_signs(cells, [Rule(*stroke[:3]) for stroke in strokes], middles)
    return mark_struck(lines, list(_through_text(strokes, runs)), middles)


def _through_text(strokes: list[tuple[float, float, float, int]], runs: list[Run]) -> Iterator[Rule]:
    """Leaves out a long line painted before the text: that is a chart's grid, or a border under a fill."""
    heights = [stroke[0] for stroke in strokes]
    for run in runs:
        _, left, top, _, bottom, _, _ = run.tokens[0]
        height = bottom - top
        first = bisect_left(heights, top + THROUGH[0] * height)
        if first < len(heights) and heights[first] < bottom and run.upright:
            right = run.tokens[-1].x1
            for at, start, end, order in strokes[first : bisect_right(heights, top + THROUGH[1] * height)]:
                fits = left - height < start and end < right + height
                if start < right and end > left and (fits or order > run.order):
                    yield Rule(at, start, end)


def _middles(content: Content, token: Token) -> list[float]:
    y = (token.y0 + token.y1) / 2
    middles = [
        middle
        for block in content.text_blocks
        if block["bbox"][1] < y < block["bbox"][3]
        for line in block["lines"]
        if line["bbox"][1] < y < line["bbox"][3] and line["bbox"][0] < token.x1 and line["bbox"][2] > token.x0
        for glyph in content.glyphs(line)
        if token.x0 < (middle := (glyph.x0 + glyph.x1) / 2) < token.x1 and not glyph.text.isspace()
    ]
    return middles if len(middles) == len(token.text) else evenly_spaced(token)

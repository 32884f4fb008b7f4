"""Reads a straightened page with Tesseract: each table cell alone, and the rest as a page."""

from collections import defaultdict

import numpy as np

from veredas_desktop.corpus.layout.grids import Grid, GridCell, Rule
from veredas_desktop.corpus.layout.lines import insert_in_order
from veredas_desktop.corpus.layout.shapes import Fragment, Rect, area, enclosing
from veredas_desktop.corpus.ocr import tesseract
from veredas_desktop.corpus.ocr.ink import Ink, centres
from veredas_desktop.corpus.ocr.paper import Gray, crop

_BORDER = 12
# A larger cell may hold columns of its own.
_LARGEST_CELL_SHARE = 0.25


def written_cells(ink: Ink, grids: list[Grid], letter_height: float) -> list[list[Rect]]:
    """For each grid, a box around the writing in each of its cells."""
    marks = ink.marks[ink.marks[:, 3] - ink.marks[:, 1] >= 0.6 * letter_height]
    found: list[defaultdict[GridCell, list[Rect]]] = [defaultdict(list) for _ in grids]
    for (x, y), mark in zip(centres(marks).tolist(), marks.tolist(), strict=True):
        for grid, cells in zip(grids, found, strict=True):
            if cell := grid.cell_at(x, y):
                cells[cell].append(mark)
                break
    return [
        [
            _padded(enclosing(cells[cell]), grid.cell_rect(cell), letter_height)
            for cell in sorted(cells)
            if area(grid.cell_rect(cell)) < _LARGEST_CELL_SHARE * ink.mask.size
            and not any(cell is grid.cell_at(*other.rect[:2]) for other in grids if other is not grid)
        ]
        for grid, cells in zip(grids, found, strict=True)
    ]


def _padded(writing: Rect, cell: Rect, letter_height: float) -> Rect:
    """Takes in the signs, commas and accents around the letters, as far as the cell's borders."""
    x0, y0, x1, y1 = writing
    across, down = 2 * letter_height, 0.6 * letter_height
    return (
        min(x0, max(x0 - across, cell[0] + 3)),
        min(y0, max(y0 - down, cell[1] + 3)),
        max(x1, min(x1 + across, cell[2] - 3)),
        max(y1, min(y1 + down, cell[3] - 3)),
    )


def read_with_tesseract(gray: Gray, cells: list[list[Rect]], dividers: list[Rule]) -> list[Fragment]:
    rects = [rect for table in cells for rect in table]
    blocks = tesseract.read_blocks([np.pad(crop(gray, rect), _BORDER, constant_values=255) for rect in rects])
    in_cell = {rect: _moved(lines, rect) for rect, lines in zip(rects, blocks, strict=True)}
    rest = gray.copy()
    for rect in rects:
        crop(rest, rect)[:] = 255
    for x, top, bottom in dividers:
        # Tesseract needs them to keep close columns apart. One that crosses writing is a streak.
        if (crop(rest, (x - 8, top, x + 9, bottom)).min(axis=1) < 128).mean() < 0.03:
            crop(rest, (x - 1, top, x + 2, bottom))[:] = 0
    fragments = tesseract.read_page(rest)
    if not fragments and not rects:
        # Its search for columns gives up on a page with only a word or two.
        fragments = tesseract.read_blocks([rest])[0]
    for table in cells:
        insert_in_order(fragments, [line for rect in table for line in in_cell[rect]])
    return fragments


def _moved(lines: list[Fragment], rect: Rect) -> list[Fragment]:
    x, y = rect[0] - _BORDER, rect[1] - _BORDER
    return [[t._replace(x0=t.x0 + x, y0=t.y0 + y, x1=t.x1 + x, y1=t.y1 + y) for t in line] for line in lines]

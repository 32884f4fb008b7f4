"""Runs Tesseract on a straightened page: each table cell alone, and the rest as a page."""

import io
import os
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

import numpy as np
from PIL import Image

from veredas_desktop.corpus.layout.lines import insert_in_order
from veredas_desktop.corpus.layout.shapes import Fragment, Rect, Token, area, clean, enclosing
from veredas_desktop.corpus.layout.tables import Grid, GridCell, Rule
from veredas_desktop.corpus.ocr.ink import Gray, Ink, centres, crop
from veredas_desktop.corpus.ocr.result import EngineFailure
from veredas_desktop.domain.pages import WordFlag

LANGUAGE = "por"
TIMEOUT_SECONDS = 90
_WHOLE_PAGE, _ONE_BLOCK = 3, 6
# Dark bands were made light already, so it need not try each doubtful line inverted.
_OPTIONS = "--dpi 300 -c tessedit_create_tsv=1 -c tessedit_do_invert=0"

_BORDER = 12
# A larger cell may hold columns of its own.
_LARGEST_CELL_SHARE = 0.25


def find_program() -> str | None:
    """Windows' installer leaves PATH alone, and an app opened from the Finder does not get Homebrew's."""
    folders = ["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin"]
    for variable, below in (("ProgramFiles", ""), ("LOCALAPPDATA", "Programs")):
        if root := os.environ.get(variable):
            folders.append(str(Path(root, below, "Tesseract-OCR")))
    return shutil.which("tesseract") or shutil.which("tesseract", path=os.pathsep.join(folders))


@cache
def available() -> bool:
    """Whether Tesseract is installed, with Portuguese."""
    try:
        # The list's first line has the folder's name, in whatever code page the system uses.
        return LANGUAGE.encode() in _call(["--list-langs"], seconds=60).split()
    except EngineFailure:
        return False


def _call(arguments: list[str], picture: bytes = b"", *, seconds: float) -> bytes:
    """The picture goes through a pipe: on Windows, Tesseract cannot open every path with accents in it."""
    if not (program := find_program()):
        raise EngineFailure
    try:
        return subprocess.run(
            [program, *arguments],
            input=picture,
            capture_output=True,
            check=True,
            timeout=seconds,
            # Its own threads only slow it down when several pages are read at once.
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        ).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise EngineFailure from error


def read_page(gray: Gray) -> list[Fragment]:
    """The lines in reading order, column by column."""
    return _run([gray], _WHOLE_PAGE)[0]


def read_blocks(blocks: Sequence[Gray]) -> list[list[Fragment]]:
    """The lines of each picture, taken as one block of text. One process reads them all."""
    return _run(blocks, _ONE_BLOCK) if blocks else []


def _run(pictures: Sequence[Gray], mode: int) -> list[list[Fragment]]:
    first, *rest = map(Image.fromarray, pictures)
    first.save(tiff := io.BytesIO(), "TIFF", save_all=True, append_images=rest)
    arguments = ["stdin", "stdout", "-l", LANGUAGE, "--psm", str(mode), *_OPTIONS.split()]
    table = _call(arguments, tiff.getvalue(), seconds=TIMEOUT_SECONDS).decode(errors="replace")
    rows = [row.rstrip("\r").split("\t") for row in table.split("\n")[1:]]
    words = [row for row in rows if len(row) == 12 and clean(row[11])]
    results: list[list[Fragment]] = [[] for _ in pictures]
    for (page, *_), line in groupby(words, lambda row: row[1:5]):
        results[int(page) - 1].append([_token(row) for row in line])
    return results


def _token(row: list[str]) -> Token:
    left, top, width, height = map(int, row[6:10])
    confidence = max(0, round(float(row[10])))
    return Token(clean(row[11]), left, top, left + width, top + height, confidence, WordFlag.OCR)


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


def read_with_tesseract(
    gray: Gray, cells: list[list[Rect]], dividers: list[Rule], letter_height: float
) -> list[Fragment]:
    rects = [rect for table in cells for rect in table]
    in_cell = dict(zip(rects, read_boxes(gray, rects), strict=True))
    rest = gray.copy()
    for rect in rects:
        crop(rest, rect)[:] = 255
    for x, top, bottom in dividers:
        # Tesseract needs them to keep close columns apart. One that crosses writing is a streak.
        if (crop(rest, (x - 8, top, x + 9, bottom)).min(axis=1) < 128).mean() < 0.03:
            crop(rest, (x - 1, top, x + 2, bottom))[:] = 0
    # It may take a whole column of short words for one huge word, which would then hide them.
    fragments = [line for line in read_page(rest) if not all(_is_blot(t, letter_height) for t in line)]
    if not fragments and not rects:
        # Its search for columns gives up on a page with only a word or two.
        fragments = read_blocks([rest])[0]
    for table in cells:
        insert_in_order(fragments, [line for rect in table for line in in_cell[rect]])
    return fragments


def _is_blot(token: Token, letter_height: float) -> bool:
    return token.y1 - token.y0 > 4 * letter_height and token.confidence < 50


def read_boxes(gray: Gray, rects: list[Rect]) -> list[list[Fragment]]:
    """The lines in each box, read alone."""
    blocks = read_blocks([np.pad(crop(gray, rect), _BORDER, constant_values=255) for rect in rects])
    return [_moved(lines, rect) for rect, lines in zip(rects, blocks, strict=True)]


def _moved(lines: list[Fragment], rect: Rect) -> list[Fragment]:
    x, y = rect[0] - _BORDER, rect[1] - _BORDER
    return [[t._replace(x0=t.x0 + x, y0=t.y0 + y, x1=t.x1 + x, y1=t.y1 + y) for t in line] for line in lines]

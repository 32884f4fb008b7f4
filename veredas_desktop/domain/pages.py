"""A page: lines of text, and where each word of them stands."""

import re
import struct
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntFlag, StrEnum
from itertools import groupby
from typing import NamedTuple

CELL_SEPARATOR = " | "
# Struck-out text stands between double tildes, on one line.
STRUCK = re.compile(r"~~(?!\s)(?:[^~\n]|~(?!~))++~~")


class Origin(StrEnum):
    """Where a page's text came from."""

    TEXT = "text"
    OCR = "ocr"
    MIXED = "mixed"
    SHEET = "sheet"
    TRANSCRIPTION = "transcription"


class Box(NamedTuple):
    """Fractions of the page as displayed, from its top left."""

    x0: float
    y0: float
    x1: float
    y1: float

    def union(self, other: "Box") -> "Box":
        return Box(
            min(self.x0, other.x0), min(self.y0, other.y0), max(self.x1, other.x1), max(self.y1, other.y1)
        )


class WordFlag(IntFlag):
    NONE = 0
    OCR = 1
    HIDDEN = 2
    # Printed on a later page, and repeated here to complete its row. It has the box of the word before it.
    CARRIED = 4


class Word(NamedTuple):
    """The characters `text[start:end]` of a page. `confidence` runs from 0 to 100."""

    start: int
    end: int
    box: Box
    confidence: int = 100
    flags: int = WordFlag.NONE


class Cell(NamedTuple):
    """The characters `text[start:end]` of a sheet. Rows and columns count from 1."""

    start: int
    end: int
    row: int
    column: int


class Table(NamedTuple):
    """The lines `first` to `last`, counted from 0, are one table's rows.

    `head` is the text of the row that names the columns, which may stand on an earlier page.
    """

    first: int
    last: int
    head: str = ""


class BundleMark(NamedTuple):
    """A page's number in a PDF of several documents, and the title and number that SEI gave its document."""

    page: int
    title: str = ""
    sei: str = ""


@dataclass(frozen=True)
class Page:
    """A table's or a sheet's row is one line of `text`, its cells joined by `CELL_SEPARATOR`.

    A page that was not fully read is `unread`, and keeps whatever text could be had; a blank page is read.
    Only a page that can be drawn has a size (in points) and words. Only a sheet has a name and cells.
    `turn` is the clockwise angle that would show a sideways scan upright; boxes do not include it.
    """

    number: int
    text: str
    origin: Origin = Origin.TEXT
    unread: bool = False
    warnings: tuple[str, ...] = ()
    tables: tuple[Table, ...] = ()
    width: float = 0
    height: float = 0
    turn: int = 0
    name: str = ""
    packed_words: bytes = b""
    packed_cells: bytes = b""
    in_bundle: BundleMark | None = None

    def words(self) -> Iterator[Word]:
        for start, length, x0, y0, x1, y1, confidence, flags in _WORD.iter_unpack(self.packed_words):
            box = Box(x0 / _SCALE, y0 / _SCALE, x1 / _SCALE, y1 / _SCALE)
            yield Word(start, start + length, box, confidence, flags)

    def cells(self) -> Iterator[Cell]:
        return map(Cell._make, _CELL.iter_unpack(self.packed_cells))

    def around(self, start: int, end: int) -> "Page":
        """The page with only the cells and words near these characters, found without going through all.

        A sheet may have millions of them, in the order of its text. Other pages are returned whole.
        """
        if self.origin is not Origin.SHEET:
            return self
        words, cells = (
            _near(self.packed_words, _WORD, start, end),
            _near(self.packed_cells, _CELL, start, end),
        )
        return replace(self, packed_words=words, packed_cells=cells)


def _near(packed: bytes, layout: struct.Struct, start: int, end: int) -> bytes:
    offsets = range(0, len(packed), layout.size)
    first, last = (
        bisect_left(offsets, place, key=lambda offset: layout.unpack_from(packed, offset)[0])
        for place in (start, end)
    )
    return packed[max(first - 1, 0) * layout.size : last * layout.size]


# Both layouts are part of the stored format.
_WORD = struct.Struct("<IH4HBB")
_CELL = struct.Struct("<IIIH")
_SCALE = 65535


def pack_words(words: Sequence[Word]) -> bytes:
    """This runs for every word of a corpus, and few pages have a box that needs bringing within bounds."""
    pack, s = _WORD.pack, _SCALE
    with suppress(struct.error, ValueError, OverflowError):
        return b"".join(
            [
                pack(
                    start,
                    end - start,
                    int(x0 * s + 0.5),
                    int(y0 * s + 0.5),
                    int(x1 * s + 0.5),
                    int(y1 * s + 0.5),
                    sure,
                    flags,
                )
                for start, end, (x0, y0, x1, y1), sure, flags in words
            ]
        )
    return b"".join(
        _WORD.pack(start, min(end - start, _SCALE), *map(_scaled, box), confidence, flags)
        for start, end, box, confidence, flags in words
    )


def pack_cells(cells: Iterable[Cell]) -> bytes:
    return b"".join(_CELL.pack(*cell) for cell in cells)


def _scaled(fraction: float) -> int:
    return 0 if not fraction > 0 else _SCALE if fraction >= 1 else round(fraction * _SCALE)


def column_letters(column: int) -> str:
    """1 is A, 27 is AA."""
    letters = ""
    while column:
        column, remainder = divmod(column - 1, 26)
        letters = chr(ord("A") + remainder) + letters
    return letters


@dataclass(frozen=True)
class PageImage:
    """A drawn page, as rows of RGB bytes with no padding."""

    width: int
    height: int
    rgb: bytes


def line_boxes(words: Iterable[Word]) -> list[Box]:
    """Joins neighbours on a printed line, which runs down the page if the page is turned."""
    boxes: list[Box] = []
    previous: Box | None = None
    for word in words:
        box = word.box
        if box.x1 <= box.x0 or box.y1 <= box.y0:
            continue
        if previous and (_follows(previous, box) or _follows(_turned(previous), _turned(box))):
            boxes[-1] = boxes[-1].union(box)
        else:
            boxes.append(box)
        previous = box
    return [Box(*(round(edge, 4) for edge in box)) for box in boxes]


def _follows(one: Box, other: Box) -> bool:
    """Side by side on one band, with no more than a wide space between them."""
    height = max(one.y1 - one.y0, other.y1 - other.y0)
    shared = min(one.y1, other.y1) - max(one.y0, other.y0)
    gap = max(one.x0, other.x0) - min(one.x1, other.x1)
    # Printed lines are thin; a taller band is two words that stand one above the other.
    return shared > height / 2 and height < 0.035 and gap < 3 * height


def _turned(box: Box) -> Box:
    return Box(box.y0, box.x0, box.y1, box.x1)


def spans_in(page: Page, box: Box) -> tuple[tuple[int, int], ...]:
    """The words whose centres lie in the box, with neighbours in the text joined."""

    def is_inside(word: Word) -> bool:
        x, y = (word.box.x0 + word.box.x1) / 2, (word.box.y0 + word.box.y1) / 2
        return box.x0 <= x <= box.x1 and box.y0 <= y <= box.y1 and not word.flags & WordFlag.CARRIED

    runs = (list(words) for inside, words in groupby(sorted(page.words()), is_inside) if inside)
    return tuple((words[0].start, words[-1].end) for words in runs)

"""Collects the cells of each sheet, from any format, finds its tables and lays it out as a page."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.base import damaged, from_pages
from veredas_desktop.corpus.parsers.markup import hidden, one_line, resolve
from veredas_desktop.corpus.parsers.members import Members
from veredas_desktop.domain.documents import Extraction
from veredas_desktop.domain.pages import (
    CELL_SEPARATOR,
    Cell,
    Origin,
    Page,
    Table,
    Word,
    pack_cells,
    pack_words,
)

# Stands in for a formula with no saved value, which a blank would pass off as "not measured".
NO_VALUE = "[=?]"
# How the binary formats number the errors.
ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
_PRINT_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Z])')
_PAGE_NUMBER = re.compile(r"(?i:p[aá]g(?:e|ina|\.)?) *&P(?: *(?:de|of|/) *&N)?")
_Row = Mapping[int, str]
# A year may name a column, so it does not count as a measurement.
_MEASUREMENT = re.compile(r"(?!(?:19|20)\d\d$)(?:[<>≤≥]|R\$)? ?[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?[.%]?(?: .*)?")
_ROWS_SEARCHED = 40


class Area(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int


@dataclass
class CellCounter:
    """Counts a whole workbook against the limits, as a few bytes can repeat a cell without end."""

    cells: int = 0
    characters: int = 0

    def add(self, text: str) -> None:
        self.cells += 1
        self.characters += len(text)
        if self.cells > limits.MAX_CELLS or self.characters > limits.MAX_CHARACTERS:
            limits.check_cells(self.cells)
            limits.check_characters(self.characters)


@dataclass
class Sheet:
    """Rows and columns count from 1. `remarks` are the texts outside the grid, such as text boxes."""

    name: str
    counter: CellCounter = field(default_factory=CellCounter)
    is_hidden: bool = False
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[Area] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    warnings: set[str] = field(default_factory=set)
    _rows: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))

    def put(self, row: int, column: int, text: str) -> None:
        if text := one_line(text):
            self.counter.add(text)
            self._rows[row][column] = text

    def annotate(self, row: int, column: int, note: str) -> None:
        """A note stays beside its value, which it often qualifies."""
        if note.strip():
            self.put(row, column, f"{self._rows.get(row, {}).get(column, '')} [{note.strip()}]")

    def hide_columns(self, first: int, last: int) -> None:
        self.hidden_columns.update(range(first, min(last, limits.MAX_COLUMNS) + 1))

    def page(self, number: int) -> Page:
        numbers = sorted(self._rows)
        self._repeat_merged_labels(numbers)
        left = min((min(row) for row in self._rows.values()), default=1)
        lines: list[str] = []
        cells: list[bytes] = []
        words: list[Word] = []
        offset = 0
        for row in numbers:
            line, row_cells = self._line(row, left, offset, words)
            lines.append(line)
            cells.append(pack_cells(row_cells))
            offset += len(line) + 1
            limits.check_characters(offset)
        tables = find_tables(numbers, [self._rows[row] for row in numbers], lines)
        for remark in filter(None, map(one_line, self.remarks)):
            line, unseen = resolve(hidden(remark) if self.is_hidden else remark, offset)
            lines.append(line)
            words += unseen
            offset += len(line) + 1
        return Page(
            number,
            "\n".join(lines),
            Origin.SHEET,
            warnings=tuple(sorted(self.warnings | ({"hidden_text"} if words else set()))),
            tables=tables,
            name=one_line(self.name),
            packed_words=pack_words(words),
            packed_cells=b"".join(cells),
        )

    def _repeat_merged_labels(self, numbers: list[int]) -> None:
        for top, left, bottom, _ in self.merged:
            if label := self._rows.get(top, {}).get(left):
                for row in numbers[bisect_left(numbers, top + 1) : bisect_right(numbers, bottom)]:
                    if left not in self._rows[row]:
                        self.put(row, left, label)

    def _line(self, row: int, left: int, offset: int, words: list[Word]) -> tuple[str, list[Cell]]:
        values = self._rows[row]
        limits.check_columns(max(values))
        row_is_hidden = self.is_hidden or row in self.hidden_rows
        pieces, cells, previous = [], [], left
        for column, value in sorted(values.items()):
            gap = CELL_SEPARATOR * (column - previous)
            start = offset + len(gap)
            is_hidden = row_is_hidden or column in self.hidden_columns
            text, unseen = resolve(hidden(value) if is_hidden else value, start)
            words += unseen
            offset, previous = start + len(text), column
            pieces.append(gap + text)
            cells.append(Cell(start, offset, row, column))
        return "".join(pieces), cells


def margin_text(code: str) -> str:
    """The words of a printed header or footer, without its layout codes and page numbers."""
    return "&".join(_PRINT_CODE.sub(" ", _PAGE_NUMBER.sub("", piece)) for piece in code.split("&&"))


def from_sheets(file_format: str, sheets: Iterable[Sheet], members: Members) -> Extraction:
    pages = [sheet.page(number) for number, sheet in enumerate(sheets, 1)]
    if not pages:
        raise damaged()
    return from_pages(file_format, pages, members=members.found)


def find_tables(numbers: Sequence[int], rows: Sequence[_Row], lines: Sequence[str]) -> tuple[Table, ...]:
    """`numbers` are the sheet's own row numbers, whose gaps may part one table from the next."""
    gaps = [index for index in range(1, len(rows)) if numbers[index] > numbers[index - 1] + 1]
    tables: list[Table] = []
    has_values = False
    for start, end in pairwise([0, *gaps, len(rows)]):
        # Until a table has begun, look past the gap: the block may be only a title.
        horizon = min(end if tables else len(rows), start + _ROWS_SEARCHED)
        first, is_head = first_row(rows, start, horizon)
        values_follow = first is not None and any(map(_has_measurement, rows[first + 1 : horizon]))
        if first is not None and first < end and (not tables or (is_head and has_values and values_follow)):
            tables.append(Table(first, end - 1, lines[first] if is_head else ""))
            has_values = False
        elif tables:
            tables[-1] = tables[-1]._replace(last=end - 1)
        has_values = has_values or any(map(_has_measurement, rows[start:end]))
    return tuple(tables)


def first_row(rows: Sequence[_Row], start: int, end: int) -> tuple[int | None, bool]:
    """The first row about as wide as the widest, and whether it holds labels rather than values."""
    end = min(end, start + _ROWS_SEARCHED)
    width = max((len(row) for row in rows[start:end]), default=0)
    for index in range(start, end):
        row = rows[index]
        if len(row) < max(2, 0.7 * width) or row[min(row)].endswith(":"):
            continue
        if not _has_measurement(row):
            return index, True
        above = rows[index - 1] if index > start else {}
        if len(above) > 1 and not _has_measurement(above) and not above[min(above)].endswith(":"):
            return index - 1, True
        return index, False
    return None, False


def _has_measurement(row: _Row) -> bool:
    return any(map(_MEASUREMENT.fullmatch, row.values()))

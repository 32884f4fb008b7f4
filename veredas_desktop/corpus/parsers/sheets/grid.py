"""Collects the cells of one sheet, from any format, and lays them out as a page."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.markup import hidden, one_line, resolve
from veredas_desktop.corpus.parsers.sheets.heads import find_tables
from veredas_desktop.domain.pages import CELL_SEPARATOR, Cell, Origin, Page, Word, pack_cells, pack_words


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

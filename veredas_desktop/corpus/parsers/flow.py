"""Lays out a format that has no pages: a paragraph per line, and a table's row per line."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.base import from_pages
from veredas_desktop.corpus.parsers.markup import one_line, resolve, unmarked
from veredas_desktop.corpus.parsers.members import Members
from veredas_desktop.corpus.parsers.sheets.workbook import first_row
from veredas_desktop.domain.documents import Extraction
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.pages import CELL_SEPARATOR, STRUCK, Page, Table, pack_words


@dataclass
class TableCell:
    """A cell that `continues` is the lower part of the merged cell above it."""

    blocks: list["Block"] = field(default_factory=list)
    columns: int = 1
    rows: int = 1
    continues: bool = False


@dataclass
class Grid:
    rows: list[list[TableCell]] = field(default_factory=list)


Block = str | Grid


@dataclass
class Flow:
    """All that a parser found in one document."""

    blocks: list[Block] = field(default_factory=list)
    warnings: set[str] = field(default_factory=set)
    members: Members = field(default_factory=Members)
    # Why part of the document is missing, if it is.
    loss: Message | None = None

    def embed(self, name: str, data: bytes) -> None:
        if self.members.embed(name, data):
            self.warnings.add("embedded_files")

    def extraction(self, file_format: str) -> Extraction:
        return from_pages(file_format, [self.page()], members=self.members.found, reason=self.loss)

    def page(self) -> Page:
        layout = _Layout()
        layout.add(self.blocks)
        text, words = resolve("\n".join(layout.lines), 0)
        warnings = self.warnings | ({"hidden_text"} if words else set())
        if "\ufffd" in text:
            warnings.add("undecoded_characters")
        if STRUCK.search(text):
            warnings.add("struck_text")
        return Page(
            1,
            text,
            unread=self.loss is not None,
            warnings=tuple(sorted(warnings)),
            tables=tuple(layout.tables),
            packed_words=pack_words(words),
        )


def plain_text(blocks: Iterable[Block]) -> str:
    """The blocks as a single line, for a note or a sheet's cell."""
    layout = _Layout()
    layout.add(blocks)
    return " ".join(layout.lines)


class _Layout:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.tables: list[Table] = []
        self._characters = 0

    def add(self, blocks: Iterable[Block]) -> None:
        for block in blocks:
            if isinstance(block, str):
                self._add_line(one_line(block))
            elif all(len(row) < 2 for row in block.rows):
                # A single column is a frame around ordinary text.
                self.add(inner for row in block.rows for cell in row for inner in cell.blocks)
            else:
                self._add_table(block)

    def _add_line(self, line: str) -> None:
        if line:
            self._count(len(line))
            self.lines.append(line)

    def _count(self, characters: int) -> None:
        self._characters += characters
        limits.check_characters(self._characters)

    def _add_table(self, grid: Grid) -> None:
        rows = []
        for values in _row_values(grid):
            # Merges can repeat a cell without end, so the rows are counted before they are written.
            self._count(max(values, default=0))
            rows.append(values)
        first, is_head = first_row(rows, 0, len(rows))
        head = unmarked(_joined(rows[first])) if first is not None and is_head else ""
        is_open = False
        for index, (cells, values) in enumerate(zip(grid.rows, rows, strict=True)):
            self._add_line(_joined(values))
            if values and index >= (first or 0):
                start = self.tables.pop().first if is_open else len(self.lines) - 1
                self.tables.append(Table(start, len(self.lines) - 1, head))
                is_open = True
            # The rows of a nested table follow the row that holds it.
            before = len(self.lines)
            self.add(block for cell in cells for block in _from_first_table(cell.blocks))
            is_open = is_open and len(self.lines) == before


def _joined(values: dict[int, str]) -> str:
    return CELL_SEPARATOR.join(values.get(column, "") for column in range(max(values, default=-1) + 1))


def _from_first_table(blocks: list[Block]) -> list[Block]:
    return next((blocks[index:] for index, block in enumerate(blocks) if isinstance(block, Grid)), [])


def _row_values(grid: Grid) -> Iterator[dict[int, str]]:
    """Each row's text by column, with a merged label repeated on every row that says something.

    A column in which no cell starts is left out, so that a huge span makes no run of empty cells.
    """
    rows = list(_placed(grid))
    starts = {column: index for index, column in enumerate(sorted({c for row in rows for c, _ in row}))}
    labels: dict[int, tuple[str, int]] = {}
    above: dict[int, str] = {}
    for number, row in enumerate(rows):
        own, continued = {}, {}
        for column, cell in row:
            paragraphs = takewhile(lambda block: isinstance(block, str), cell.blocks)
            if text := one_line(" ".join(map(str, paragraphs))):
                own[starts[column]] = text
                if cell.rows > 1:
                    labels[starts[column]] = text, number + cell.rows
            elif cell.continues and starts[column] in above:
                continued[starts[column]] = above[starts[column]]
        above = continued | own
        if own:
            labels = {column: label for column, label in labels.items() if label[1] > number}
        yield {column: text for column, (text, _) in labels.items()} | above if own else {}


def _placed(grid: Grid) -> Iterator[list[tuple[int, TableCell]]]:
    """Each row's cells, with the column where each starts once the cells from above have taken theirs."""
    # For each cell that spans rows, by its first column: the column and the row after its last.
    spans: dict[int, tuple[int, int]] = {}
    for number, row in enumerate(grid.rows):
        placed, column = [], 0
        for cell in row:
            while column in spans and spans[column][1] > number:
                column = spans[column][0]
            end = column + max(cell.columns, 1)
            limits.check_columns(end)
            placed.append((column, cell))
            if cell.rows > 1:
                spans[column] = end, number + cell.rows
            column = end
        yield placed

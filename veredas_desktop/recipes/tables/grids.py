"""Finds a document's tables as grids of cells, each under its head, however many rows the head takes."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from veredas_desktop.domain.pages import CELL_SEPARATOR, Origin, Page, column_letters
from veredas_desktop.domain.plans import Passage
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.recipes.tables.cells import is_date, is_figure, is_unmeasured
from veredas_desktop.recipes.tables.names import Title, is_a, named, parse_title
from veredas_desktop.recipes.texts import SourceLine, cells_of
from veredas_desktop.text.folding import fold

_ROWS_ABOVE_HEAD, _HEAD_ROWS, _CAPTION_ROWS = 2, 5, 12


class Row(NamedTuple):
    """`cells` has the filled ones, by position from 0. `number` is a sheet's own, and 0 elsewhere."""

    line: SourceLine
    cells: dict[int, str]
    number: int = 0
    # Loading took it for the head of a table.
    marked: bool = False


class HeadCell(NamedTuple):
    """A `group` stands over several columns, as "Metais" or "P-01" does."""

    text: str
    group: bool = False


@dataclass
class Grid:
    """A new section starts wherever the head is printed again."""

    head: list[Row]
    # The rows that stand above the head, the nearest last.
    caption: list[Row]
    sheet: str | None
    # The sheet's number for the column at position 0.
    left: int = 1
    sections: list[list[Row]] = field(default_factory=lambda: [[]])
    repeated_heads: list[Row] = field(default_factory=list)

    @property
    def rows(self) -> Iterator[Row]:
        return (row for section in self.sections for row in section)

    @cached_property
    def width(self) -> int:
        return 1 + max(at for row in self.head for at in row.cells)

    @cached_property
    def titles(self) -> list[list[HeadCell]]:
        """For each column, what stands over it from top to bottom."""
        stacks: list[list[HeadCell]] = [[] for _ in range(self.width)]
        for level, row in enumerate(self.head):
            below = {at for lower in self.head[level + 1 :] for at in lower.cells}
            for at, text in row.cells.items():
                end = at + 1
                while at in below and end in below and end not in row.cells:
                    end += 1
                for stack in stacks[at:end]:
                    # Loading may have written a merged title again in the rows under it.
                    own = text.removeprefix(f"{stack[-1].text} ") if stack else text
                    if not stack or stack[-1].text != text:
                        stack.append(HeadCell(own, end > at + 1))
        return stacks

    @cached_property
    def id(self) -> str:
        titles = [[fold(cell.text) for cell in stack] for stack in self.titles]
        return hashlib.sha256(repr(titles).encode()).hexdigest()[:12]

    @cached_property
    def parameter_in_caption(self) -> Title:
        """A table of points against dates names its one parameter above it, or on its sheet's tab."""
        texts = [row.line.text for row in reversed(self.caption[-2:]) if len(row.cells) < 2]
        titles = (parse_title(text.strip(" |")) for text in (*texts, self.sheet or ""))
        return next((title for title in titles if is_a("parameter", title.name)), Title(""))

    def cell_name(self, row: Row, at: int) -> str | None:
        return f"{self.sheet}!{column_letters(self.left + at)}{row.number}" if row.number else None


def find_grids(sources: Sources, doc: str, pages: Iterable[int]) -> list[Grid]:
    """Rows with no head above them belong to no grid."""
    finder = _Finder()
    for number in pages:
        page = sources.page(doc, number)
        if page.origin is Origin.SHEET:
            page = sources.page_with_geometry(doc, number)
            finder.start_sheet(page.name, min((cell.column for cell in page.cells()), default=1))
        for row in rows_of(doc, page):
            sources.cancel.check()
            finder.add(row)
    return [grid for grid in finder.grids if any(grid.sections)]


def rows_of(doc: str, page: Page) -> Iterator[Row]:
    """Each line that is not blank. Prose has no cells. A sheet's page must have its geometry."""
    heads = {line: table.head for table in page.tables for line in range(table.first, table.last + 1)}
    cells = list(page.cells())
    left = min((cell.column for cell in cells), default=1)
    start = taken = 0
    for index, text in enumerate(page.text.split("\n")):
        end, number, filled = start + len(text), 0, {}
        while taken < len(cells) and cells[taken].start < end:
            cell = cells[taken]
            filled[cell.column - left], number, taken = page.text[cell.start : cell.end], cell.row, taken + 1
        head = heads.get(index, "" if number or CELL_SEPARATOR in text else None)
        if not cells and head is not None:
            filled = {at: value for at, value in enumerate(cells_of(text)) if value}
        if text.strip():
            line = SourceLine(Passage(doc, page.number, start, end), index, text, head)
            yield Row(line, filled, number, marked=text == head)
        start = end + 1


class _Finder:
    def __init__(self) -> None:
        self.grids: list[Grid] = []
        self._sheet: str | None = None
        self._left = 1
        self._open: Grid | None = None
        self._above: list[Row] = []
        # Prose has come since the open grid's last row.
        self._interrupted = False
        self._last_data: Row | None = None

    def start_sheet(self, name: str, left: int) -> None:
        self._sheet, self._left, self._open, self._above = name, left, None, []

    def add(self, row: Row) -> None:
        if row.cells:
            self._place(row)
        self._interrupted = not row.cells
        self._above = [*self._above[1 - _CAPTION_ROWS :], row]

    def _place(self, row: Row) -> None:
        grid = self._open
        if grid and grid.sections == [[]] and not self._interrupted and _continues_head(row, grid.head):
            grid.head.append(row)
        # The lower rows of a taller head may differ when it comes again, so that starts a new grid.
        elif grid and len(grid.head) == 1 and _same_cells(row, grid.head[0]):
            grid.repeated_heads.append(row)
            grid.sections.append([])
        else:
            if grid and not row.number and not self._continues_in_print(grid, row):
                grid = self._open = None
            if _is_head(row, self._last_data if grid else None):
                self._start_grid(row)
            elif grid:
                grid.sections[-1].append(row)
                self._last_data = row if any(map(is_figure, row.cells.values())) else self._last_data

    def _continues_in_print(self, grid: Grid, row: Row) -> bool:
        """Loading gives a table's later pages the head of its first. Typed rows end at a line of prose."""
        last = next((section[-1] for section in reversed(grid.sections) if section), grid.head[-1])
        if row.line.head:
            return row.line.head == last.line.head or not (self._interrupted or last.line.head)
        return not self._interrupted

    def _start_grid(self, row: Row) -> None:
        head, above = [row], list(self._above)
        while above and len(head) <= _ROWS_ABOVE_HEAD and _tops_head(above[-1], head):
            head.insert(0, above.pop())
        if self._open:
            section = self._open.sections[-1]
            while section and any(section[-1] is upper for upper in head):
                section.pop()
        self._open = Grid(head, above, self._sheet if row.number else None, self._left)
        self._last_data = None
        self.grids.append(self._open)


def _same_cells(row: Row, head: Row) -> bool:
    return row.cells.keys() == head.cells.keys() and all(
        fold(text) == fold(head.cells[at]) for at, text in row.cells.items()
    )


def is_labelled(row: Row) -> bool:
    """A line of a form, such as "Cliente: | Mina" or "Emissão: 24/03/2026 | Coleta: 12/03/2026"."""
    first = next(iter(row.cells.values()))
    return bool(re.match(r"[^\W\d][^:\d]{0,40}:(?: |$)", first)) and not parse_title(first).limit


def _role(cell: str) -> str | None:
    found = None if cell[0].isdigit() else named("results", cell)
    return found.role if found else None


def _names_parameter(cell: str) -> bool:
    title = parse_title(cell)
    return not _role(cell) and bool((title.name and title.unit) or is_a("parameter", title.name))


def _is_head(row: Row, last_data: Row | None) -> bool:
    """Within a table the evidence must be stronger, since a row of results may have only words."""
    cells = list(row.cells.values())
    if len(cells) < 2 or is_labelled(row):
        return False
    if values := [cell for cell in cells if is_figure(cell) or is_date(cell)]:
        # Dates, years and the numbers of points may be the titles beside "Parâmetro".
        may_be_titles = all(cell.isdigit() or is_date(cell) for cell in values)
        roles = set(map(_role, cells[: cells.index(values[0])][:3]))
        # Or the table is turned: its first rows give each column's point and date.
        is_turned = last_data is None and len(values) > 1 and _role(cells[0]) in ("date", "point")
        return may_be_titles and ("parameter" in roles or is_turned)
    roles = set(map(_role, cells)) - {None, "context"}
    parameters = [at for at, cell in row.cells.items() if _names_parameter(cell)]
    if last_data is None:
        return row.marked or "parameter" in roles or len(roles) + min(len(parameters), 2) >= 2
    over_figures = any(is_figure(last_data.cells.get(at, "")) for at in parameters)
    if "parameter" in roles or "date" in roles:
        return len(roles) + len(parameters) >= 2 or _role(cells[0]) in ("parameter", "date")
    return over_figures or (row.marked and max(len(roles), len(parameters)) >= 2)


def _holds_values(row: Row) -> bool:
    return any(is_figure(cell) or (is_unmeasured(cell) and cell[0].isalpha()) for cell in row.cells.values())


def _continues_head(row: Row, head: Sequence[Row]) -> bool:
    """A row of units, sub-titles or dates, whose first column is empty, the same again, or a title."""
    if len(head) >= _HEAD_ROWS or _holds_values(row) or is_labelled(row):
        return False
    first = min(at for upper in head for at in upper.cells)
    opening = row.cells.get(first)
    if opening is None:
        return True
    if len(row.cells) < 2 or _role(opening) in ("limit", "minimum"):
        return False
    above = head[-1].cells.get(first, " ")
    return opening == above or _role(opening) in {"unit", "date", "point", "parameter"} - {_role(above)}


def _tops_head(row: Row, head: Sequence[Row]) -> bool:
    """A row of group titles or points, or the first half of titles that run over two rows."""
    if (
        not row.cells
        or _holds_values(row)
        or is_labelled(row)
        or row.line.place.page != head[0].line.place.page
    ):
        return False
    if row.number and row.number + 1 != head[0].number and len(row.cells) < 2:
        return False
    first = min(head[0].cells)
    opening = row.cells.get(first)
    if opening is None:
        return True
    # A title or a form above the table starts in the first column too.
    is_title = opening == head[0].cells[first] or _role(opening) in ("date", "point", "parameter")
    return is_title and len(row.cells) > 2


def columns_of(rows: Iterable[Row]) -> dict[int, list[str]]:
    """The distinct texts in each column, in order of appearance."""
    found: dict[int, dict[str, None]] = defaultdict(dict)
    for row in rows:
        for at, text in row.cells.items():
            found[at][text] = None
    return {at: list(texts) for at, texts in sorted(found.items())}

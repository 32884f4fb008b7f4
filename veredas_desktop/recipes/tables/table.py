"""A table with its column map: which columns serve each result, which rows are samples, and its notation."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.tables import Role
from veredas_desktop.recipes.tables.cells import (
    DateColumn,
    is_blank,
    is_date,
    is_figure,
    marks_of,
)
from veredas_desktop.recipes.tables.columns import Column, KeptMap, having, holds_results, map_columns
from veredas_desktop.recipes.tables.grids import Grid, Row, is_labelled
from veredas_desktop.recipes.tables.names import Named, is_a, is_english, named
from veredas_desktop.recipes.texts import SourceLine
from veredas_desktop.rules.numbers import DecimalMark
from veredas_desktop.text.folding import folded_words

_OF_A_SAMPLE = (Role.PARAMETER, Role.POINT, Role.DATE, Role.SAMPLE_KIND)
ROW_LABELS = (Role.LIMIT, Role.MINIMUM, Role.QUANTIFICATION, Role.DETECTION, Role.UNIT)
_OF_A_RESULT = (*ROW_LABELS, Role.SIGN, Role.LIMIT_UNIT)
# A stray quotation mark, or another separator, leaves a whole row in one cell.
_ROW_IN_A_CELL = re.compile(r"(?:;[^ ;][^;]*){3}|(?:(?:(?<=\D),\S|,(?=[^\d\s]))[^;]*?){3}")

# The decimal marks to read a figure with: none if nothing shows one, and both if it is in doubt.
Marks = tuple[DecimalMark, ...]
# A flag, with its explanation.
Doubt = tuple[str, Message]


class Table:
    """A grid with its column map.

    With a parameter column, each column of results is one sample; without, it is one parameter.
    """

    def __init__(self, doc: str, site: str | None, grid: Grid, kept: KeptMap) -> None:
        self.grid, self.kept, self.doc, self.site = grid, kept, doc, site
        # What is left to the reader of prose is planned before the model answers, and cannot depend on it.
        self.columns = map_columns(grid, kept.model_copy(update={"by_model": {}}))
        self.is_read = holds_results(grid, self.columns)
        if kept.by_model:
            self.columns = map_columns(grid, kept)
        self.results = having(self.columns, Role.RESULT)
        self.by_parameter = bool(having(self.columns, Role.PARAMETER))
        self._is_english = any(is_english(column.label) for column in self.columns)
        self.heads = [row.line for row in grid.head]

    def taken(self) -> Iterator[SourceLine]:
        """The lines that no model need read. A note with a figure in it is left out."""
        rows = (row for row in self.grid.rows if not (self.is_note(row) and re.search(r"\d", row.line.text)))
        return (row.line for part in (self.grid.head, self.grid.repeated_heads, rows) for row in part)

    def count(self) -> int:
        """How many results it holds, going by the filled cells: an estimate for a plan."""
        return sum(column.at in row.cells for row in self.grid.rows for column in self.results)

    def label(self, row: Row) -> Role | None:
        """The role of a row that is no sample: limits, units or statistics, under the columns of results."""
        filled = {at: text for at, text in row.cells.items() if not is_blank(text)} or row.cells
        texts = [text for at, text in filled.items() if self.role_at(at) in _OF_A_SAMPLE]
        first_at, first = next(iter(filled.items()))
        if self.role_at(first_at) is Role.RESULT or any(map(is_date, texts)):
            return None
        # "Total" in a column of fractions is the parameter's, and no sum.
        own = [text for at, text in row.cells.items() if text in texts and not self._is_of_fractions(at)]
        if any(is_a("statistic", text) for text in (own if texts else [first])):
            return Role.CONTEXT
        said = None if first[0].isdigit() else named("results", first)
        if not self.by_parameter and is_a("statistic", first):
            return Role.CONTEXT
        if not said or said.is_guess or len(texts) > 1 + (first not in texts):
            return None
        if self.by_parameter:
            is_label = said.role in (Role.POINT, Role.DATE) and self.role_at(first_at) is Role.PARAMETER
        else:
            is_label = said.role in ROW_LABELS and all(named("results", text) for text in texts)
        return Role(said.role) if is_label else None

    def _is_of_fractions(self, at: int) -> bool:
        return at < len(self.columns) and self.columns[at].named == Named("fraction")

    def role_at(self, at: int) -> Role:
        return self.columns[at].role if at < len(self.columns) else Role.UNKNOWN

    def is_note(self, row: Row) -> bool:
        """A heading, a footnote or a form's line, among the rows or under them."""
        if len(row.cells) > 1:
            return is_labelled(row) and not any(is_figure(row.cells.get(c.at, "")) for c in self.results)
        ((at, text),) = row.cells.items()
        return not is_figure(text) and not (self.role_at(at) is Role.RESULT and at > 0)

    def is_garbled(self, row: Row) -> bool:
        """Its cells have slipped out of their columns, as when a decimal comma splits a number."""
        for at, text in row.cells.items():
            if at >= self.grid.width and is_figure(text) and not self.is_note(row):
                return not self.has_untitled_column(at)
            may_be_a_row = len(text) > 20 and _ROW_IN_A_CELL.search(text)
            if may_be_a_row and len(re.findall(r"[;,]\S", text)) >= self.grid.width - 1:
                return True
        if any(not is_blank(row.cells.get(column.at, "")) for column in self.results):
            return False
        misplaced = (Role.PARAMETER, Role.UNIT)
        return any(is_figure(text) and self.role_at(at) in misplaced for at, text in row.cells.items())

    @cached_property
    def beyond_head(self) -> dict[int, list[Row]]:
        found = defaultdict(list)
        for row in self.grid.rows:
            for at in row.cells:
                if at >= self.grid.width:
                    found[at].append(row)
        return found

    def has_untitled_column(self, at: int) -> bool:
        """Cells that stand apart from the table are another column, not a row that has slipped."""
        return at > self.grid.width and self.grid.width not in self.beyond_head

    @cached_property
    def sample_columns(self) -> list[Column]:
        return [column for column in self.columns if column.role in (Role.PARAMETER, Role.POINT, Role.DATE)]

    @cached_property
    def companions(self) -> dict[int, dict[Role, list[Column]]]:
        """For each column of results, the columns that serve it."""
        found: dict[int, dict[Role, list[Column]]] = {result.at: defaultdict(list) for result in self.results}
        for role in (*_OF_A_SAMPLE, *_OF_A_RESULT):
            columns = having(self.columns, role)
            is_for_all = role in _OF_A_SAMPLE or (self.by_parameter and role is not Role.SIGN)
            for column in columns:
                if is_for_all and not self._alternate(columns):
                    owners = self.results
                else:
                    owners = self._owner(column, columns)
                for owner in owners:
                    found[owner.at][role].append(column)
        return found

    def _alternate(self, columns: Sequence[Column]) -> bool:
        """Whether a column of results stands between each of them and the next."""
        between = (any(a.at < result.at < b.at for result in self.results) for a, b in pairwise(columns))
        return len(columns) > 1 and all(between)

    def _owner(self, column: Column, alike: Sequence[Column]) -> list[Column]:
        """The result that its title names, or else its neighbour on the side that all such columns share."""
        words = f" {' '.join(folded_words(column.label))} "
        names = {
            result.at: " ".join(folded_words(result.title.name or result.point)) for result in self.results
        }
        if by_name := [
            result for result in self.results if names[result.at] and f" {names[result.at]} " in words
        ]:
            longest = max(len(names[result.at]) for result in by_name)
            return [
                min((r for r in by_name if len(names[r.at]) == longest), key=lambda r: abs(r.at - column.at))
            ]
        if len(self.results) < 2:
            return self.results
        after = [result for result in self.results if result.at > column.at][:1]
        before = [result for result in self.results if result.at < column.at][-1:]
        if alike[0].at < self.results[0].at:
            side = after
        elif alike[-1].at > self.results[-1].at:
            side = before
        else:
            side = after if column.role in (Role.SIGN, *_OF_A_SAMPLE) else before
        # A sign stands right beside its figure.
        return [result for result in side if column.role is not Role.SIGN or abs(result.at - column.at) == 1]

    @cached_property
    def unplaced(self) -> list[Column]:
        """The filled columns that have no role, or serve no result."""
        serving = {column.at for result in self.results for column in self._rests_on(result)}
        loose = (c for c in self.columns if c.role in (Role.UNKNOWN, *_OF_A_RESULT) and c.at not in serving)
        return [column for column in loose if not all(map(is_blank, column.cells))]

    @cached_property
    def _repeating(self) -> set[int]:
        """The columns that write a text again on the next row, so that an empty cell is no merged one."""
        pairs = list(pairwise(self.grid.rows))
        return {
            c.at
            for c in self.sample_columns
            if any(c.at in one.cells and one.cells[c.at] == other.cells.get(c.at) for one, other in pairs)
        }

    def is_merged(self, column: Column, row: Row) -> bool:
        """A merged cell is filled once, and leaves its row something of its own to tell it from the last."""
        is_distinct = any(other.at in row.cells for other in self.sample_columns)
        return column.role is not Role.PARAMETER and column.at not in self._repeating and is_distinct

    @cached_property
    def repeated_names(self) -> set[str]:
        names = sorted(column.title.name for column in self.results)
        return {one for one, other in pairwise(names) if one == other}

    @cached_property
    def point_on_tab(self) -> str:
        name = self.grid.sheet or ""
        return name if is_a("point_name", name) and not re.match(r"(?i)plan|tab|aba|pag", name) else ""

    def point_in_caption(self) -> tuple[str, Row] | None:
        for row in reversed(self.grid.caption):
            label, *values = row.cells.values() or [""]
            if len(values) == 1 and (said := named("results", label)) and said.role == Role.POINT:
                return (values[0], row) if said.rank < 4 and not label.endswith(":") else None
        return None

    @cached_property
    def dates(self) -> dict[int, DateColumn]:
        """By position, and under -1 the dates that stand over the columns."""
        cells = {column.at: column.cells for column in having(self.columns, Role.DATE)}
        cells[-1] = [text for c in self.results for text in (c.date, *c.cells) if not is_figure(text)]
        return {at: DateColumn(texts, may_be_american=self._is_english) for at, texts in cells.items()}

    @cached_property
    def _own_marks(self) -> dict[int, set[DecimalMark]]:
        numeric = (Role.RESULT, Role.LIMIT, Role.MINIMUM, Role.QUANTIFICATION, Role.DETECTION)
        return {column.at: marks_of(column.cells) for column in self.columns if column.role in numeric}

    @cached_property
    def table_marks(self) -> Marks:
        if shown := set[DecimalMark]().union(*self._own_marks.values()):
            return tuple(sorted(shown))
        # A workbook's numbers are shown in Brazilian notation, but a CSV's "1,250" may be a thousand.
        cells = (cell for at in self._own_marks for cell in self.columns[at].cells)
        is_open = self._is_english or (self.grid.sheet == "CSV" and any("," in cell for cell in cells))
        return (",", ".") if is_open and self.grid.sheet in (None, "CSV") else ()

    @cached_property
    def marks(self) -> dict[int, Marks]:
        return {at: tuple(sorted(shown)) or self.table_marks for at, shown in self._own_marks.items()}

    @cached_property
    def needed_width(self) -> int:
        return max(c.at + 1 for c in self.columns if c.role is not Role.CONTEXT)

    @cached_property
    def qualifying(self) -> list[Column]:
        """Columns that were not understood, though their signs or units could change what a result means."""
        return [column for column in self.unplaced if column.has_signs or column.has_units]

    def _rests_on(self, column: Column) -> list[Column]:
        return [column, *(source for role in self.companions[column.at].values() for source in role)]

    @cached_property
    def map_doubts(self) -> dict[int, list[Doubt]]:
        found: dict[int, list[Doubt]] = {}
        for column in self.results:
            found[column.at] = [
                (
                    "columns_unconfirmed",
                    message(f"table.{c.source}", title=c.label, role=message(f"role.{c.role}")),
                )
                for c in self._rests_on(column)
                if not c.settled
            ]
            # Such as "Resultado (log10)", which may change what every figure below it means.
            if (
                column.named
                and column.source != "reviewer"
                and re.search(r"(?i)\blog|[×÷]|\bx ?\d|\(.*\d.*\)", column.title.name)
            ):
                found[column.at].append(
                    ("cells_not_understood", message("table.title_unread", title=column.label))
                )
        return found

    @cached_property
    def map_notes(self) -> dict[int, list[Message]]:
        by_reviewer = [message("table.by_reviewer", by=self.kept.reviewer or "")]
        return {
            column.at: by_reviewer
            * any(c.source == "reviewer" or c.at in self.kept.units for c in self._rests_on(column))
            for column in self.results
        }

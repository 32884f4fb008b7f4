"""Reads every row of a table through its column map. A filled cell is a result, context, or reported."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.tables import Role
from veredas_desktop.pipeline.items import Item
from veredas_desktop.recipes.tables.cells import (
    DateColumn,
    is_blank,
    is_date,
    is_figure,
    marks_of,
    sign_in,
    value_in,
)
from veredas_desktop.recipes.tables.columns import Column, KeptMap, having, holds_results, map_columns
from veredas_desktop.recipes.tables.grids import Grid, Row, is_labelled
from veredas_desktop.recipes.tables.names import Title, is_a, is_english, named, parse_title
from veredas_desktop.recipes.texts import SourceLine
from veredas_desktop.rules.numbers import DecimalMark
from veredas_desktop.text.folding import folded_words

FIELDS = ("subject", "value", "unit", "limit", "point", "date")

_OF_A_SAMPLE = (Role.PARAMETER, Role.POINT, Role.DATE, Role.SAMPLE_KIND)
_ROW_LABELS = (Role.LIMIT, Role.MINIMUM, Role.QUANTIFICATION, Role.DETECTION, Role.UNIT)
_OF_A_RESULT = (*_ROW_LABELS, Role.SIGN, Role.LIMIT_UNIT)
# A stray quotation mark, or another separator, leaves a whole row in one cell.
_ROW_IN_A_CELL = re.compile(r"(?:;[^ ;][^;]*){3}|(?:(?:(?<=\D),\S|,(?=[^\d\s]))[^;]*?){3}")

# The decimal marks to read a figure with: none if nothing shows one, and both if it is in doubt.
Marks = tuple[DecimalMark, ...]
# A flag, with its explanation.
Doubt = tuple[str, Message]


@dataclass(frozen=True)
class TableItem(Item):
    """A result that code read. One that is `unread` stands for cells that it could not."""

    # The same as `lines`: the row, and then those that lend it a head, a limit, a point or a date.
    rows: tuple[SourceLine, ...] = ()
    cell: str | None = None
    day: datetime.date | None = None
    quantification_limit: str = ""
    detection_limit: str = ""
    kind: str = ""
    marks: Marks = ()
    limit_marks: Marks = ()
    doubts: tuple[Doubt, ...] = ()
    notes: tuple[Message, ...] = ()


@dataclass
class _Gathered:
    """What turns up while one result is read."""

    lenders: list[SourceLine] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)

    def doubt(self, flag: str, code: str, **params: str) -> None:
        self.doubts.append((flag, message(f"table.{code}", **params)))


class Table:
    """A grid with its column map.

    With a parameter column, each column of results is one sample; without, it is one parameter.
    """

    def __init__(self, doc: str, site: str | None, grid: Grid, kept: KeptMap) -> None:
        self.grid, self.kept, self._doc, self._site = grid, kept, doc, site
        # What is left to the reader of prose is planned before the model answers, and cannot depend on it.
        self.columns = map_columns(grid, kept.model_copy(update={"by_model": {}}))
        self.is_read = holds_results(grid, self.columns)
        if kept.by_model:
            self.columns = map_columns(grid, kept)
        self._results = having(self.columns, Role.RESULT)
        self._by_parameter = bool(having(self.columns, Role.PARAMETER))
        self._is_english = any(is_english(column.label) for column in self.columns)
        self._heads = [row.line for row in grid.head]

    def taken(self) -> Iterator[SourceLine]:
        """The lines that no model need read. A note with a figure in it is left out."""
        rows = (row for row in self.grid.rows if not (self._is_note(row) and re.search(r"\d", row.line.text)))
        return (row.line for part in (self.grid.head, self.grid.repeated_heads, rows) for row in part)

    def count(self) -> int:
        """How many results it holds, going by the filled cells: an estimate for a plan."""
        return sum(column.at in row.cells for row in self.grid.rows for column in self._results)

    def items(self) -> Iterator[TableItem]:
        # By role and column: the latest text, which a merged cell has only in the first of its rows.
        self._above: dict[tuple[Role, int], tuple[str, Row]] = {}
        self._heading: tuple[str, Row] | None = self._point_in_caption()
        labels = [[self._label(row) for row in section] for section in self.grid.sections]
        sections = [list(zip(*pair, strict=True)) for pair in zip(self.grid.sections, labels, strict=True)]
        everywhere = _by_label([pair for section in sections for pair in section])
        for section in sections:
            self._label_rows = everywhere | _by_label(section)
            for row, label in section:
                if label in (Role.POINT, Role.DATE):
                    self._above |= {(label, at): (text, row) for at, text in row.cells.items()}
                elif label is None:
                    yield from self._read_row(row)
        yield from self._unread_columns()

    # Rows.

    def _label(self, row: Row) -> Role | None:
        """The role of a row that is no sample: limits, units or statistics, under the columns of results."""
        texts = [text for at, text in row.cells.items() if self._role_at(at) in _OF_A_SAMPLE]
        first_at, first = next(iter(row.cells.items()))
        if self._role_at(first_at) is Role.RESULT or any(map(is_date, texts)):
            return None
        if any(is_a("statistic", text) and not is_a("fraction", text) for text in texts or [first]):
            return Role.CONTEXT
        said = None if first[0].isdigit() else named("results", first)
        if not self._by_parameter and is_a("statistic", first):
            return Role.CONTEXT
        if not said or said.is_guess or len(texts) > 1 + (first not in texts):
            return None
        if self._by_parameter:
            is_label = said.role in (Role.POINT, Role.DATE) and self._role_at(first_at) is Role.PARAMETER
        else:
            is_label = said.role in _ROW_LABELS and all(named("results", text) for text in texts)
        return Role(said.role) if is_label else None

    def _role_at(self, at: int) -> Role:
        return self.columns[at].role if at < len(self.columns) else Role.UNKNOWN

    def _is_note(self, row: Row) -> bool:
        """A heading, a footnote or a form's line, among the rows or under them."""
        if len(row.cells) > 1:
            return is_labelled(row) and not any(is_figure(row.cells.get(c.at, "")) for c in self._results)
        ((at, text),) = row.cells.items()
        return not is_figure(text) and not (self._role_at(at) is Role.RESULT and at > 0)

    def _read_row(self, row: Row) -> Iterator[TableItem]:
        if self._is_garbled(row):
            yield self._unread(row.line.text[:200], [row.line], message("table.row_unread"))
            return
        if len(row.cells) == 1 and is_a("point_name", text := next(iter(row.cells.values()))):
            self._heading = (text, row)
        if not self._is_note(row):
            yield from filter(None, (self._result(row, column) for column in self._results))
        for column in self._sample_columns:
            text = row.cells.get(column.at, "")
            if not is_blank(text) and (not self._is_note(row) or is_date(text) or is_a("point_name", text)):
                self._above[column.role, column.at] = (text, row)

    def _is_garbled(self, row: Row) -> bool:
        """Its cells have slipped out of their columns, as when a decimal comma splits a number."""
        for at, text in row.cells.items():
            role = self._role_at(at)
            if at >= self.grid.width and is_figure(text) and not self._is_note(row):
                return not self._has_untitled_column(at)
            may_be_a_row = len(text) > 20 and role is not Role.CONTEXT and _ROW_IN_A_CELL.search(text)
            if may_be_a_row and len(re.findall(r"[;,]\S", text)) >= self.grid.width - 1:
                return True
        if any(not is_blank(row.cells.get(column.at, "")) for column in self._results):
            return False
        misplaced = (Role.PARAMETER, Role.UNIT)
        return any(is_figure(text) and self._role_at(at) in misplaced for at, text in row.cells.items())

    @cached_property
    def _beyond_head(self) -> dict[int, list[Row]]:
        found = defaultdict(list)
        for row in self.grid.rows:
            for at in row.cells:
                if at >= self.grid.width:
                    found[at].append(row)
        return found

    def _has_untitled_column(self, at: int) -> bool:
        """Cells that stand apart from the table are another column, not a row that has slipped."""
        return at > self.grid.width and self.grid.width not in self._beyond_head

    # One result.

    @cached_property
    def _sample_columns(self) -> list[Column]:
        return [column for column in self.columns if column.role in (Role.PARAMETER, Role.POINT, Role.DATE)]

    @cached_property
    def _companions(self) -> dict[int, dict[Role, list[Column]]]:
        """For each column of results, the columns that serve it."""
        found: dict[int, dict[Role, list[Column]]] = {
            result.at: defaultdict(list) for result in self._results
        }
        for role in (*_OF_A_SAMPLE, *_OF_A_RESULT):
            columns = having(self.columns, role)
            is_for_all = role in _OF_A_SAMPLE or (self._by_parameter and role is not Role.SIGN)
            for column in columns:
                if is_for_all and not self._alternate(columns):
                    owners = self._results
                else:
                    owners = self._owner(column, columns)
                for owner in owners:
                    found[owner.at][role].append(column)
        return found

    def _alternate(self, columns: Sequence[Column]) -> bool:
        """Whether a column of results stands between each of them and the next."""
        between = (any(a.at < result.at < b.at for result in self._results) for a, b in pairwise(columns))
        return len(columns) > 1 and all(between)

    def _owner(self, column: Column, alike: Sequence[Column]) -> list[Column]:
        """The result that its title names, or else its neighbour on the side that all such columns share."""
        words = f" {' '.join(folded_words(column.label))} "
        names = {
            result.at: " ".join(folded_words(result.title.name or result.point)) for result in self._results
        }
        if by_name := [
            result for result in self._results if names[result.at] and f" {names[result.at]} " in words
        ]:
            longest = max(len(names[result.at]) for result in by_name)
            return [
                min((r for r in by_name if len(names[r.at]) == longest), key=lambda r: abs(r.at - column.at))
            ]
        after = [result for result in self._results if result.at > column.at][:1]
        before = [result for result in self._results if result.at < column.at][-1:]
        if not self._results or alike[0].at < self._results[0].at or alike[-1].at > self._results[-1].at:
            return after or before if self._results and alike[0].at < self._results[0].at else before
        return after if column.role in (Role.SIGN, *_OF_A_SAMPLE) else before

    def _result(self, row: Row, column: Column) -> TableItem | None:
        serving, found = self._companions[column.at], _Gathered()
        if is_blank(row.cells.get(column.at, "")) and not any(c.at in row.cells for c in serving[Role.SIGN]):
            return None
        if (value := self._value(row, column, found)) is None:
            return None
        parameter = self._parameter(row, column, found)
        unit = self._unit(row, column, parameter, found)
        limit, limit_columns = self._limit(row, column, parameter, found)
        point, (date, day) = self._point(row, column, found), self._date(row, column, found)
        if scale := column.title.scale or parameter.scale:
            value = scaled(value, scale)
        lq, ld = (self._beside(row, column, role, found) for role in (Role.QUANTIFICATION, Role.DETECTION))
        self._doubt_the_row(row, column, found)
        lines = tuple(dict.fromkeys((row.line, *self._heads, *found.lenders)))
        return TableItem(
            self._doc,
            self._site,
            dict(zip(FIELDS, (parameter.name, value, unit, limit, point, date), strict=True)),
            tuple(line.place for line in lines),
            rows=lines,
            cell=self.grid.cell_name(row, column.at) if len(self._results) > 1 else None,
            day=day,
            quantification_limit=next(iter(lq), ""),
            detection_limit=next(iter(ld), ""),
            kind=" ".join(row.cells.get(kind.at, "") for kind in serving[Role.SAMPLE_KIND]),
            marks=self._marks[column.at],
            limit_marks=self._marks[limit_columns[0].at] if limit_columns else self._table_marks,
            doubts=tuple(found.doubts),
            notes=(*found.notes, *self._map_notes[column.at]),
        )

    def _value(self, row: Row, column: Column, found: _Gathered) -> str | None:
        value, shown, note = value_in(row.cells.get(column.at, ""))
        if shown:
            found.notes.append(message("table.stored", shown=shown, stored=value))
        if note:
            found.doubt("cell_note", "note", note=note)
        for text in self._filled(row, self._companions[column.at][Role.SIGN]):
            sign = sign_in(text)
            if is_blank(value):
                value = "" if sign == "" else text
            elif sign is None or (sign and value[0] in "<>≤≥" and value[0] != sign):
                found.doubt("cells_not_understood", "sign_unread", sign=text)
            elif value[0] in "0123456789,.-":
                value = sign + value
        return None if is_blank(value) else value

    def _filled(self, row: Row, columns: Sequence[Column]) -> list[str]:
        return [text for column in columns if not is_blank(text := row.cells.get(column.at, ""))]

    def _of_sample(self, row: Row, column: Column, role: Role, found: _Gathered) -> list[str]:
        """The row's own texts in the columns of this role, or those that stand over its empty cells."""
        texts = []
        for source in self._companions[column.at][role] or [column]:
            own = "" if source is column else row.cells.get(source.at, "")
            if not is_blank(own):
                texts.append(own)
            elif (above := self._above.get((role, source.at))) and not own:
                texts.append(above[0])
                found.lenders.append(above[1].line)
                if source is not column and not self._is_merged(source, row):
                    found.doubt("taken_from_above", "from_above", title=source.label, text=above[0])
        return texts

    @cached_property
    def _repeating(self) -> set[int]:
        """The columns that write a text again on the next row, so that an empty cell is no merged one."""
        pairs = list(pairwise(self.grid.rows))
        return {
            c.at
            for c in self._sample_columns
            if any(c.at in one.cells and one.cells[c.at] == other.cells.get(c.at) for one, other in pairs)
        }

    def _is_merged(self, column: Column, row: Row) -> bool:
        """A merged cell is filled once, and leaves its row something of its own to tell it from the last."""
        is_distinct = any(other.at in row.cells for other in self._sample_columns)
        return column.role is not Role.PARAMETER and column.at not in self._repeating and is_distinct

    def _parameter(self, row: Row, column: Column, found: _Gathered) -> Title:
        if self._by_parameter:
            texts = self._of_sample(row, column, Role.PARAMETER, found)
            title = parse_title(" ".join(sorted(texts, key=lambda text: is_a("fraction", text))))
        else:
            title = column.title if column.title.name else self._parameter_in_caption
        if not title.name:
            found.doubt("cells_not_understood", "no_parameter")
            return title._replace(name=column.label)
        return title

    @cached_property
    def _parameter_in_caption(self) -> Title:
        """A table of points against dates names its one parameter above it, or on its sheet's tab."""
        texts = [row.line.text for row in reversed(self.grid.caption[-2:]) if len(row.cells) < 2]
        titles = (parse_title(text.strip(" |")) for text in (*texts, self.grid.sheet or ""))
        return next((title for title in titles if is_a("parameter", title.name)), Title(""))

    def _beside(self, row: Row, column: Column, role: Role, found: _Gathered) -> list[str]:
        """The figures of this role for a result, from its row or its column, with their titles' units."""
        texts = []
        for source in self._companions[column.at][role]:
            if not is_blank(text := value_in(row.cells.get(source.at, "")).text):
                texts.append(_with_unit(scaled(text, source.title.scale), source.title.unit))
        for label_row in self._label_rows.get(role, ()):
            found.lenders.append(label_row.line)
            if not is_blank(text := value_in(label_row.cells.get(column.at, "")).text):
                own = parse_title(next(iter(label_row.cells.values())))
                texts.append(_with_unit(scaled(text, column.title.scale), own.unit))
        return list(dict.fromkeys(texts))

    def _unit(self, row: Row, column: Column, parameter: Title, found: _Gathered) -> str:
        stated = [*self._beside(row, column, Role.UNIT, found), parameter.unit, column.title.unit]
        units = list({"".join(folded_words(unit)): unit for unit in reversed(stated) if unit}.values())
        if len(units) > 1:
            found.doubt("cells_not_understood", "two_units", units=", ".join(units))
        if not units and (in_limit := re.search(r"\d ?([^\d\s.,].*)", parameter.limit.rpartition(" a ")[2])):
            found.notes.append(message("table.unit_of_limit", unit=in_limit[1]))
            return in_limit[1]
        return next(filter(None, stated), "")

    def _limit(
        self, row: Row, column: Column, parameter: Title, found: _Gathered
    ) -> tuple[str, list[Column]]:
        serving = self._companions[column.at]
        low, high = (self._beside(row, column, role, found) for role in (Role.MINIMUM, Role.LIMIT))
        high = high or list(filter(None, dict.fromkeys((parameter.limit, column.title.limit))))
        # Limits of several standards side by side cannot be compared as one, and come out inconclusive.
        limit = " ou ".join(high)
        limit = (f"{low[0]} a {limit}" if high else f"≥ {low[0]}") if low else limit
        for unit in self._filled(row, serving[Role.LIMIT_UNIT])[:1]:
            limit = _with_unit(limit, unit)
        return limit, [*serving[Role.LIMIT], *serving[Role.MINIMUM], *[column] * bool(self._label_rows)]

    def _point(self, row: Row, column: Column, found: _Gathered) -> str:
        names = self._of_sample(row, column, Role.POINT, found)
        if column.point and (not names or len(self._results) > 1):
            names.append(column.point)
        elif not self._by_parameter:
            names += [column.group] * (not names and column.title.name in self._repeated_names)
        elif len(self._results) > 1 and not is_a("period", column.title.name):
            names += [column.title.name] * bool(column.title.name)
        if not any(names) and self._heading:
            found.lenders.append(self._heading[1].line)
            return self._heading[0]
        return " ".join(names) or self._point_on_tab

    @cached_property
    def _repeated_names(self) -> set[str]:
        names = sorted(column.title.name for column in self._results)
        return {one for one, other in pairwise(names) if one == other}

    @cached_property
    def _point_on_tab(self) -> str:
        name = self.grid.sheet or ""
        return name if is_a("point_name", name) and not re.match(r"(?i)plan|tab|aba|pag", name) else ""

    def _point_in_caption(self) -> tuple[str, Row] | None:
        for row in reversed(self.grid.caption):
            label, *values = row.cells.values() or [""]
            if len(values) == 1 and (said := named("results", label)) and said.role == Role.POINT:
                return (values[0], row) if said.rank < 4 and not label.endswith(":") else None
        return None

    def _date(self, row: Row, column: Column, found: _Gathered) -> tuple[str, datetime.date | None]:
        texts = self._of_sample(row, column, Role.DATE, found)
        is_period = self._by_parameter and is_a("period", column.title.name)
        text = column.date or self._one_date(texts) or (column.title.name if is_period else "")
        if not text:
            return "", None
        sources = self._companions[column.at][Role.DATE]
        if len(texts) == 3 and not column.date:
            day, is_certain = DateColumn([text], may_be_american=False).read(text)
        else:
            day, is_certain = self._dates[sources[0].at if sources and not column.date else -1].read(text)
        if not is_certain:
            found.doubt("date_in_doubt", "date_order" if day else "date_unread", text=text)
        return text, day

    def _one_date(self, texts: Sequence[str]) -> str:
        if len(texts) != 3:
            return next(iter(texts), "")
        # The day, the month and the year have a column each, in an order that their titles give.
        order = ["dma".find(c.label[0].lower()) % 3 for c in having(self.columns, Role.DATE)]
        return "/".join(text for _, text in sorted(zip(order, texts, strict=False)))

    @cached_property
    def _dates(self) -> dict[int, DateColumn]:
        """By position, and under -1 the dates that stand over the columns."""
        cells = {column.at: column.cells for column in having(self.columns, Role.DATE)}
        cells[-1] = [text for c in self._results for text in (c.date, *c.cells) if not is_figure(text)]
        return {at: DateColumn(texts, may_be_american=self._is_english) for at, texts in cells.items()}

    @cached_property
    def _own_marks(self) -> dict[int, set[DecimalMark]]:
        numeric = (Role.RESULT, Role.LIMIT, Role.MINIMUM, Role.QUANTIFICATION, Role.DETECTION)
        return {column.at: marks_of(column.cells) for column in self.columns if column.role in numeric}

    @cached_property
    def _table_marks(self) -> Marks:
        if shown := set[DecimalMark]().union(*self._own_marks.values()):
            return tuple(sorted(shown))
        # A workbook's numbers are shown in Brazilian notation, but a text may have been typed in any.
        return (",", ".") if self._is_english and self.grid.sheet in (None, "CSV") else ()

    @cached_property
    def _marks(self) -> dict[int, Marks]:
        return {at: tuple(sorted(shown)) or self._table_marks for at, shown in self._own_marks.items()}

    def _doubt_the_row(self, row: Row, column: Column, found: _Gathered) -> None:
        found.doubts += self._map_doubts[column.at]
        for unknown in self._qualifying:
            if not is_blank(text := row.cells.get(unknown.at, "")):
                found.doubt("cells_not_understood", "cell_unread", text=text, title=unknown.label)
        last = max(row.cells)
        if last >= self.grid.width and not self._has_untitled_column(last):
            found.doubt("cells_not_understood", "cell_beyond", text=row.cells[last])
        # Only a sheet is sure to keep each cell in its column when some are missing.
        if not row.number and len(row.line.cells) < self._needed_width:
            found.doubt("cells_not_understood", "row_short")

    @cached_property
    def _needed_width(self) -> int:
        return max(c.at + 1 for c in self.columns if c.role is not Role.CONTEXT)

    @cached_property
    def _qualifying(self) -> list[Column]:
        """Columns that were not understood, though their signs or units could change what a result means."""
        return [c for c in self.columns if c.role is Role.UNKNOWN and (c.has_signs or c.has_units)]

    def _rests_on(self, column: Column) -> list[Column]:
        return [column, *(source for role in self._companions[column.at].values() for source in role)]

    @cached_property
    def _map_doubts(self) -> dict[int, list[Doubt]]:
        found: dict[int, list[Doubt]] = {}
        for column in self._results:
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
    def _map_notes(self) -> dict[int, list[Message]]:
        by_reviewer = [message("table.by_reviewer", by=self.kept.reviewer or "")]
        return {
            column.at: by_reviewer
            * any(c.source == "reviewer" or c.at in self.kept.units for c in self._rests_on(column))
            for column in self._results
        }

    # What was not understood.

    def _unread_columns(self) -> Iterator[TableItem]:
        """One item for the table: it gave nothing, or has figures in columns that no role accounts for."""
        unread = [
            c.label or f"#{c.at + 1}"
            for c in self.columns
            if (c.role is Role.UNKNOWN and c.cells)
            or (c.role is Role.CONTEXT and c.has_figures and not c.settled)
        ]
        unread += [f"#{at + 1}" for at in self._beyond_head if self._has_untitled_column(at)]
        subject = self.grid.head[-1].line.text[:200]
        if not any(column.cells for column in self._results) and not self.kept.reviewer:
            yield self._unread(subject, self._heads, message("table.nothing"), "table_unread")
        elif unread:
            yield self._unread(
                subject, self._heads, message("table.columns_unread", titles="; ".join(unread))
            )

    def _unread(
        self, subject: str, lines: Sequence[SourceLine], why: Message, flag: str = "cells_not_understood"
    ) -> TableItem:
        rows = tuple(dict.fromkeys((*lines, *self._heads)))
        fields = dict.fromkeys(FIELDS, "") | {"subject": subject}
        places = tuple(line.place for line in rows)
        unread = message("table.partly_read")
        return TableItem(
            self._doc, self._site, fields, places, unread=unread, rows=rows, doubts=((flag, why),)
        )


def _by_label(rows: Sequence[tuple[Row, Role | None]]) -> dict[Role, list[Row]]:
    found = defaultdict(list)
    for row, label in rows:
        if label in _ROW_LABELS:
            found[label].append(row)
    return dict(found)


def scaled(figure: str, scale: str) -> str:
    return re.sub(r"\d+(?:[.,]\d+)*", rf"\g<0> {scale}", figure) if scale else figure


def _with_unit(figure: str, unit: str) -> str:
    return f"{figure} {unit}" if unit and re.search(r"[\d¹²³⁴-⁹]\*?$", figure) else figure

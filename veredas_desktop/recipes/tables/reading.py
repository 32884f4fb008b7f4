"""Reads every row of a table through its column map. A filled cell is a result, context, or reported."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.tables import Role
from veredas_desktop.pipeline.items import Item
from veredas_desktop.recipes.tables.cells import (
    DateColumn,
    is_blank,
    is_date,
    is_figure,
    sign_in,
    value_in,
)
from veredas_desktop.recipes.tables.columns import Column, having
from veredas_desktop.recipes.tables.grids import Row
from veredas_desktop.recipes.tables.names import Title, is_a, parse_title
from veredas_desktop.recipes.tables.table import ROW_LABELS, Doubt, Marks, Table
from veredas_desktop.recipes.texts import SourceLine
from veredas_desktop.recipes.vocabulary import says
from veredas_desktop.text.folding import folded_words

FIELDS = ("subject", "value", "unit", "limit", "point", "date")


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


class RowReader:
    """Goes down a table once, remembering what the rows above lend to those below."""

    def __init__(self, table: Table) -> None:
        self._table = table
        # By role and column: the latest text, which a merged cell has only in the first of its rows.
        self._above: dict[tuple[Role, int], tuple[str, Row]] = {}
        self._heading = table.point_in_caption()
        self._label_rows: dict[Role, list[Row]] = {}

    def items(self) -> Iterator[TableItem]:
        labels = [[self._table.label(row) for row in section] for section in self._table.grid.sections]
        sections = [
            list(zip(*pair, strict=True)) for pair in zip(self._table.grid.sections, labels, strict=True)
        ]
        everywhere = _by_label([pair for section in sections for pair in section])
        for section in sections:
            self._label_rows = everywhere | _by_label(section)
            for row, label in section:
                if label in (Role.POINT, Role.DATE):
                    self._above |= {(label, at): (text, row) for at, text in row.cells.items()}
                elif label is None:
                    yield from self._read_row(row)
        yield from self._unread_columns()

    def _read_row(self, row: Row) -> Iterator[TableItem]:
        if self._table.is_garbled(row):
            yield self._unread(row.line.text[:200], [row.line], message("table.row_unread"))
            return
        if len(row.cells) == 1 and is_a("point_name", text := next(iter(row.cells.values()))):
            self._heading = (text, row)
        elif self._heading and len(row.cells) < 3 and says("point_label", row.line.text):
            self._heading = None
        if not self._table.is_note(row):
            yield from filter(None, (self._result(row, column) for column in self._table.results))
        for column in self._table.sample_columns:
            text = row.cells.get(column.at, "")
            if not is_blank(text) and (
                not self._table.is_note(row) or is_date(text) or is_a("point_name", text)
            ):
                self._above[column.role, column.at] = (text, row)

    def _result(self, row: Row, column: Column) -> TableItem | None:
        serving, found = self._table.companions[column.at], _Gathered()
        if is_blank(row.cells.get(column.at, "")) and not any(c.at in row.cells for c in serving[Role.SIGN]):
            return None
        if (value := self._value(row, column, found)) is None:
            return None
        parameter = self._parameter(row, column, found)
        point, (date, day) = self._point(row, column, found), self._date(row, column, found)
        unit = self._unit(row, column, parameter, found)
        limit, limit_columns = self._limit(row, column, parameter, found)
        if scale := column.title.scale or parameter.scale:
            value = scaled(value, scale)
        lq, ld = (self._beside(row, column, role, found) for role in (Role.QUANTIFICATION, Role.DETECTION))
        self._doubt_the_row(row, column, found)
        lines = tuple(dict.fromkeys((row.line, *self._table.heads, *found.lenders)))
        return TableItem(
            self._table.doc,
            self._table.site,
            dict(zip(FIELDS, (parameter.name, value, unit, limit, point, date), strict=True)),
            tuple(line.place for line in lines),
            rows=lines,
            cell=self._table.grid.cell_name(row, column.at) if len(self._table.results) > 1 else None,
            day=day,
            quantification_limit=next(iter(lq), ""),
            detection_limit=next(iter(ld), ""),
            kind=" ".join(row.cells.get(kind.at, "") for kind in serving[Role.SAMPLE_KIND]),
            marks=self._table.marks[column.at],
            limit_marks=self._table.marks[limit_columns[0].at] if limit_columns else self._table.table_marks,
            doubts=tuple(found.doubts),
            notes=(*found.notes, *self._table.map_notes[column.at]),
        )

    def _value(self, row: Row, column: Column, found: _Gathered) -> str | None:
        value, shown, note = value_in(row.cells.get(column.at, ""))
        if shown:
            found.notes.append(message("table.stored", shown=shown, stored=value))
        if note:
            found.doubt("cell_note", "note", note=note)
        serving = self._table.companions[column.at]
        # A column called "LD" may hold the limit in some rows, and only a sign in others.
        bounds = self._filled(row, [*serving[Role.DETECTION], *serving[Role.QUANTIFICATION]])
        for text in (
            *self._filled(row, serving[Role.SIGN]),
            *(text for text in bounds if text in ("<", ">")),
        ):
            sign = sign_in(text)
            if is_blank(value):
                value = "" if sign == "" else text
                if value and not is_figure(value):
                    found.doubt("cells_not_understood", "sign_unread", sign=text)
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
        for source in self._table.companions[column.at][role] or [column]:
            own = "" if source is column else row.cells.get(source.at, "")
            if not is_blank(own):
                texts.append(own)
            elif (above := self._above.get((role, source.at))) and not own:
                texts.append(above[0])
                found.lenders.append(above[1].line)
                if source is not column and not self._table.is_merged(source, row):
                    found.doubt("taken_from_above", "from_above", title=source.label, text=above[0])
        return texts

    def _parameter(self, row: Row, column: Column, found: _Gathered) -> Title:
        if self._table.by_parameter:
            texts = self._of_sample(row, column, Role.PARAMETER, found)
            title = parse_title(" ".join(sorted(texts, key=lambda text: is_a("fraction", text))))
        else:
            title = column.title if column.title.name else self._table.grid.parameter_in_caption
        if not title.name:
            found.doubt("cells_not_understood", "no_parameter")
            return title._replace(name=column.label)
        return title

    def _beside(self, row: Row, column: Column, role: Role, found: _Gathered) -> list[str]:
        """The figures of this role for a result, from its row or its column, with their titles' units."""
        texts = []
        for source in self._table.companions[column.at][role]:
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
        serving = self._table.companions[column.at]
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
        if names and not self._table.companions[column.at][Role.POINT]:
            # A row further down has named the column's point anew.
            return names[0]
        if column.point and (not names or len(self._table.results) > 1):
            names.append(column.point)
        elif not self._table.by_parameter:
            names += [column.group] * (not names and column.title.name in self._table.repeated_names)
        elif len(self._table.results) > 1 and not is_a("period", column.title.name):
            names += [column.title.name] * bool(column.title.name)
        if not any(names) and self._heading:
            found.lenders.append(self._heading[1].line)
            return self._heading[0]
        return " ".join(names) or self._table.point_on_tab

    def _date(self, row: Row, column: Column, found: _Gathered) -> tuple[str, datetime.date | None]:
        texts = self._of_sample(row, column, Role.DATE, found)
        is_period = self._table.by_parameter and is_a("period", column.title.name)
        sources = self._table.companions[column.at][Role.DATE]
        over_it = column.date if sources or not texts else ""
        text = over_it or self._one_date(texts) or (column.title.name if is_period else "")
        if not text:
            return "", None
        if len(texts) == 3 and not column.date:
            day, is_certain = DateColumn([text], may_be_american=False).read(text)
        else:
            day, is_certain = self._table.dates[sources[0].at if sources and not column.date else -1].read(
                text
            )
        if not is_certain:
            found.doubt("date_in_doubt", "date_order" if day else "date_unread", text=text)
        return text, day

    def _one_date(self, texts: Sequence[str]) -> str:
        if len(texts) != 3:
            return next(iter(texts), "")
        # The day, the month and the year have a column each, in an order that their titles give.
        order = ["dma".find(c.label[0].lower()) % 3 for c in having(self._table.columns, Role.DATE)]
        return "/".join(text for _, text in sorted(zip(order, texts, strict=False)))

    def _doubt_the_row(self, row: Row, column: Column, found: _Gathered) -> None:
        found.doubts += self._table.map_doubts[column.at]
        for unknown in self._table.qualifying:
            if not is_blank(text := row.cells.get(unknown.at, "")):
                found.doubt("cells_not_understood", "cell_unread", text=text, title=unknown.label)
        for at in (column.at - 1, column.at + 1):
            if row.cells.get(at) in ("<", ">") and self._table.role_at(at) is Role.CONTEXT:
                title = self._table.columns[at].label
                found.doubt("cells_not_understood", "cell_unread", text=row.cells[at], title=title)
        last = max(row.cells)
        if last >= self._table.grid.width and not self._table.has_untitled_column(last):
            found.doubt("cells_not_understood", "cell_beyond", text=row.cells[last])
        # Only a sheet is sure to keep each cell in its column when some are missing.
        if not row.number and len(row.line.cells) < self._table.needed_width:
            found.doubt("cells_not_understood", "row_short")

    def _unread_columns(self) -> Iterator[TableItem]:
        """One item for the table: it gave nothing, or has figures in columns that no role accounts for."""
        dismissed = (
            c for c in self._table.columns if c.role is Role.CONTEXT and c.has_figures and not c.settled
        )
        unread = [column.label or f"#{column.at + 1}" for column in (*self._table.unplaced, *dismissed)]
        unread += [f"#{at + 1}" for at in self._table.beyond_head if self._table.has_untitled_column(at)]
        subject = self._table.grid.head[-1].line.text[:200]
        if not any(column.cells for column in self._table.results) and not self._table.kept.reviewer:
            yield self._unread(subject, self._table.heads, message("table.nothing"), "table_unread")
        elif unread:
            yield self._unread(
                subject, self._table.heads, message("table.columns_unread", titles="; ".join(unread))
            )

    def _unread(
        self, subject: str, lines: Sequence[SourceLine], why: Message, flag: str = "cells_not_understood"
    ) -> TableItem:
        rows = tuple(dict.fromkeys((*lines, *self._table.heads)))
        fields = dict.fromkeys(FIELDS, "") | {"subject": subject}
        places = tuple(line.place for line in rows)
        unread = message("table.partly_read")
        return TableItem(
            self._table.doc, self._table.site, fields, places, unread=unread, rows=rows, doubts=((flag, why),)
        )


def _by_label(rows: Sequence[tuple[Row, Role | None]]) -> dict[Role, list[Row]]:
    found = defaultdict(list)
    for row, label in rows:
        if label in ROW_LABELS:
            found[label].append(row)
    return dict(found)


def scaled(figure: str, scale: str) -> str:
    return re.sub(r"\d+(?:[.,]\d+)*", rf"\g<0> {scale}", figure) if scale else figure


def _with_unit(figure: str, unit: str) -> str:
    return f"{figure} {unit}" if unit and re.search(r"[\d¹²³⁴-⁹]\*?$", figure) else figure

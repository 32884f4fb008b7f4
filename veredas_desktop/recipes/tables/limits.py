"""Reads the firm's table of limits from a sheet. Whatever would go unused refuses the whole file."""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from veredas_desktop.corpus.parsers import parse_file
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.pages import Page, column_letters
from veredas_desktop.domain.stages import LimitRow
from veredas_desktop.recipes.tables.cells import DateColumn, is_blank, is_figure, value_in
from veredas_desktop.recipes.tables.grids import Row, rows_of
from veredas_desktop.recipes.tables.names import is_english, named, parse_title
from veredas_desktop.recipes.tables.reading import scaled
from veredas_desktop.rules.measurements import Range, Unreadable, parse_limit
from veredas_desktop.rules.numbers import marks_shown, plain
from veredas_desktop.text.folding import fold

_BOUNDS = ("minimum", "limit", "maximum")
_MAYBE_THOUSANDS = re.compile(r"(?<![\d.,])[1-9]\d{0,2}([.,])\d{3}(?![\d.,eE])")
_PERIOD = re.compile(
    r"(?:(?:desde|a partir de|de|from|since) )?(?P<first>.*?)(?:(?:^| )(?:ate|a|to|until|[-–]) (?P<last>.+))?"
)


def read_limit_table(file: Path) -> list[LimitRow]:
    """Every row or, if one is wrong, an error that names it. A row with no source takes the file's name."""
    try:
        extraction = parse_file(file.read_bytes())
    except OSError as error:
        raise VeredasError("error.cannot_read", path=str(file), detail=error.strerror or "") from error
    if extraction.reason:
        raise VeredasError("error.cannot_read", path=str(file), detail=extraction.reason)
    limits, unused = list[LimitRow](), list[str]()
    for page in extraction.pages:
        tables = list(_tables(page))
        if not tables and any(is_figure(text) for row in _sheet_rows(page) for text in row.cells.values()):
            unused.append(page.name)
        for head, rows in tables:
            limits += _Table(head, rows, f"{page.name}!" * (len(extraction.pages) > 1), file.name).limits()
    if not limits:
        raise VeredasError("error.limits_columns", path=str(file))
    if unused:
        raise VeredasError("error.limits_sheet_unused", name=unused[0])
    return limits


def _sheet_rows(page: Page) -> Iterator[Row]:
    return (row for row in rows_of("", page) if row.number)


def _role(title: str) -> str | None:
    if fold(title) == "de":
        return "valid_from"
    found = named("limits", title)
    return found.role if found else None


def _tables(page: Page) -> Iterator[tuple[Row, list[Row]]]:
    head, rows = None, list[Row]()
    for row in _sheet_rows(page):
        roles = set(map(_role, row.cells.values()))
        if "parameter" in roles and roles.intersection(_BOUNDS):
            if head:
                yield head, rows
            head, rows = row, []
        elif head and not _is_note(row):
            rows.append(row)
    if head:
        yield head, rows


def _is_note(row: Row) -> bool:
    """A lone word or two may be a parameter whose limit was forgotten, and "Zinco: 5" is a limit."""
    text, *others = row.cells.values()
    if fold(text) == "total":
        return True
    if others or is_figure(text.rpartition(":")[2].strip()) or re.search(r"[;,\t]\S*\d.*[;,\t]", text):
        return False
    return len(text.split()) > 4 or ":" in text or text.startswith(("*", "#"))


class _Table:
    def __init__(self, head: Row, rows: Sequence[Row], sheet: str, source: str) -> None:
        self._head, self._sheet, self._source = head, sheet, source
        self._roles = {at: role for at, title in head.cells.items() if (role := _role(title))}
        self._titles = {role: parse_title(head.cells[at]) for at, role in self._roles.items()}
        roles = ["limit" if role == "maximum" else role for role in self._roles.values()]
        if twice := [
            head.cells[at] for at, role in zip(self._roles, roles, strict=True) if roles.count(role) > 1
        ]:
            raise VeredasError("error.limits_column_twice", row=head.number, titles=", ".join(twice))
        self._rows = [(row.number, self._by_role(row)) for row in rows]
        self._is_english = any(map(is_english, head.cells.values()))
        self._marks = marks_shown(cells.get(role, "") for _, cells in self._rows for role in _BOUNDS)
        dates = [text for _, cells in self._rows for text in _validity(cells) if text]
        self._dates = DateColumn(dates, may_be_american=self._is_english)

    def _by_role(self, row: Row) -> dict[str, str]:
        filled = {at: text for at, text in row.cells.items() if not is_blank(text)}
        for at, text in filled.items():
            if at > max(self._head.cells):
                raise VeredasError("error.limits_stray_cell", row=row.number, text=text)
            if at not in self._roles:
                title = self._head.cells.get(at, column_letters(at + 1))
                raise VeredasError("error.limits_column_unused", title=title, row=row.number, text=text)
        return {self._roles[at]: text for at, text in filled.items()}

    def limits(self) -> Iterator[LimitRow]:
        for number, cells in filter(lambda row: row[1], self._rows):
            try:
                yield self._limit(cells)
            except VeredasError as error:
                row = f"{self._sheet}{number}"
                raise VeredasError("error.limits_row", row=row, cause=error.message) from error

    def _limit(self, cells: Mapping[str, str]) -> LimitRow:
        low, high = (
            self._bound(cells, "minimum"),
            self._bound(cells, "limit") or self._bound(cells, "maximum"),
        )
        if "parameter" not in cells or not (low or high):
            raise VeredasError("error.limits_empty_cell")
        parameter = parse_title(cells["parameter"])
        if low:
            limit = f"{low} a {high}" if high else f"≥ {low}"
        else:
            limit = f"≤ {high}" if "maximum" in cells and is_figure(high) and high[0].isdigit() else high
        stated = [cells.get("unit"), parameter.unit, *(self._titles[r].unit for r in _BOUNDS if r in cells)]
        units = list({plain(unit): unit for unit in stated if unit}.values())
        if len(units) > 1:
            raise VeredasError("error.limits_two_units", units=", ".join(units))
        if isinstance(parsed := parse_limit(limit), Range) and not parsed.unit.text and units:
            limit = f"{limit} {units[0]}"
        if isinstance(parse_limit(limit), Unreadable):
            raise VeredasError("error.limits_bad_limit", text=limit)
        first, last = map(self._date, _validity(cells))
        if first and last and last < first:
            raise VeredasError("error.limits_dates_reversed")
        return LimitRow(
            parameter=parameter.name if parameter.unit else cells["parameter"],
            limit=limit,
            source=cells.get("source", self._source),
            valid_from=first,
            valid_to=last,
            site=cells.get("site", ""),
            point=cells.get("point", ""),
        )

    def _bound(self, cells: Mapping[str, str], role: str) -> str:
        """A stored limit is read in Brazilian notation, so a figure that may be in another is refused."""
        if role not in cells:
            return ""
        text, _, note = value_in(cells[role])
        if note:
            raise VeredasError("error.limits_bad_limit", text=cells[role])
        if found := _MAYBE_THOUSANDS.search(text):
            if "." in self._marks:
                raise VeredasError("error.limits_mixed_marks", text=text)
            is_round = found[1] == "." and found[0].endswith("00") and not self._is_english
            if not (self._marks or is_round):
                raise VeredasError("error.limits_unsettled_mark", text=text)
        return scaled(text, self._titles[role].scale)

    def _date(self, text: str | None) -> datetime.date | None:
        if not text:
            return None
        day, is_certain = self._dates.read(text)
        if not is_certain:
            raise VeredasError("error.limits_date_order" if day else "error.bad_date", text=text)
        return day


def _validity(cells: Mapping[str, str]) -> tuple[str | None, str | None]:
    """The first and the last day as written, from a column for each or from one such as "até 31/12/2019"."""
    if "validity" not in cells:
        return cells.get("valid_from"), cells.get("valid_to")
    text = fold(cells["validity"])
    found = _PERIOD.fullmatch(text)
    # A date alone could be either end.
    if not found or found["first"] == text or "valid_from" in cells or "valid_to" in cells:
        return f"“{cells['validity']}”", None
    return found["first"], found["last"]

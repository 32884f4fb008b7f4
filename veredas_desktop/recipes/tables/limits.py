"""Reads the firm's table of limits from a sheet."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from veredas_desktop.corpus.parsers import parse_file
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.pages import Page
from veredas_desktop.domain.stages import LimitRow
from veredas_desktop.recipes.vocabulary import column_role
from veredas_desktop.rules.measurements import Range, Unreadable, parse_limit
from veredas_desktop.text.dates import dates_in
from veredas_desktop.text.folding import one_line

_DECIMAL_POINT = re.compile(r"\b0\.\d|\d\.\d\d?(?!\d)")
_MAYBE_THOUSANDS = re.compile(r"\b[1-9]\d{0,2}[.,]\d{3}(?![\d.,])")


def read_limit_table(file: Path) -> list[LimitRow]:
    """Every row or, if one is wrong, an error that names it. A row with no source takes the file's name."""
    try:
        extraction = parse_file(file.read_bytes())
    except OSError as error:
        raise VeredasError("error.cannot_read", path=str(file), detail=error.strerror or "") from error
    if extraction.reason:
        raise VeredasError("error.cannot_read", path=str(file), detail=extraction.reason)
    limits = []
    for page in extraction.pages:
        rows = list(_rows(page))
        has_points = any(_DECIMAL_POINT.search(cells.get("limit", "")) for _, cells in rows)
        for number, cells in rows:
            try:
                if has_points and _MAYBE_THOUSANDS.search(cells.get("limit", "")):
                    raise VeredasError("error.limits_mixed_marks", text=cells["limit"])
                limits.append(_limit(cells, file.name))
            except VeredasError as error:
                row = f"{page.name}!{number}" if len(extraction.pages) > 1 else str(number)
                raise VeredasError("error.limits_row", row=row, cause=error.message) from error
    if not limits:
        raise VeredasError("error.limits_columns", path=str(file))
    return limits


def _rows(page: Page) -> Iterator[tuple[int, dict[str, str]]]:
    grid: dict[int, dict[int, str]] = defaultdict(dict)
    for cell in page.cells():
        if text := one_line(page.text[cell.start : cell.end]):
            grid[cell.row][cell.column] = text
    titles: dict[int, str] = {}
    for number, cells in grid.items():
        roles = [role for text in cells.values() if (role := column_role("limits", text))]
        if {"parameter", "limit"} <= set(roles):
            if twice := [
                text for text in cells.values() if roles.count(column_role("limits", text) or "") > 1
            ]:
                raise VeredasError("error.limits_column_twice", row=number, titles=", ".join(twice))
            titles = cells
        elif titles and not _is_note(cells):
            if stray := [text for column, text in cells.items() if column > max(titles)]:
                raise VeredasError("error.limits_stray_cell", row=number, text=stray[0])
            yield number, _named(titles, cells)


def _is_note(cells: Mapping[int, str]) -> bool:
    """A lone word or two may be a parameter whose limit was forgotten."""
    text, *others = cells.values()
    if text.casefold() == "total":
        return True
    return not others and (len(text.split()) > 4 or ":" in text or text.startswith(("*", "#")))


def _named(titles: Mapping[int, str], cells: Mapping[int, str]) -> dict[str, str]:
    row: dict[str, str] = {}
    for column, title in titles.items():
        role, text = column_role("limits", title), cells.get(column, "")
        if role and text.strip("-–— "):
            row[role] = text
        if role == "limit" and (unit := re.search(r"\((.*/.*)\)", title)):
            row.setdefault("unit", unit[1])
    return row


def _limit(cells: Mapping[str, str], file_name: str) -> LimitRow:
    if "parameter" not in cells or "limit" not in cells:
        raise VeredasError("error.limits_empty_cell")
    limit = cells["limit"]
    if isinstance(parsed := parse_limit(limit), Range) and not parsed.unit.text:
        limit = f"{limit} {cells.get('unit', '')}".strip()
    if isinstance(parse_limit(limit), Unreadable):
        raise VeredasError("error.limits_bad_limit", text=limit)
    first, last = _date(cells.get("valid_from")), _date(cells.get("valid_to"))
    if first and last and last < first:
        raise VeredasError("error.limits_dates_reversed")
    return LimitRow(
        parameter=cells["parameter"],
        limit=limit,
        source=cells.get("source", file_name),
        valid_from=first,
        valid_to=last,
        site=cells.get("site", ""),
        point=cells.get("point", ""),
    )


def _date(text: str | None) -> datetime.date | None:
    if text is None:
        return None
    if len(found := dates_in(re.sub(r"(?<=\d)T(?=\d)", " ", text))) != 1:
        raise VeredasError("error.bad_date", text=text)
    return found[0].date

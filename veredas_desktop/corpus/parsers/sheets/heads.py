"""Finds the tables of a sheet, and the row that names each one's columns."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from veredas_desktop.domain.pages import Table

_Row = Mapping[int, str]

# A year may name a column, so it does not count as a measurement.
_MEASUREMENT = re.compile(r"(?!(?:19|20)\d\d$)(?:[<>≤≥]|R\$)? ?[-+]?[\d.,]*\d(?:[eE][-+]?\d+)?[.%]?(?: .*)?")
_ROWS_SEARCHED = 40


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

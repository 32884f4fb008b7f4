"""Follows tables from page to page: gives each its head, and completes a row that a page break cut."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from veredas_desktop.corpus.layout.drafts import Draft
from veredas_desktop.corpus.layout.shapes import Columns, PlacedLine, Token, is_value
from veredas_desktop.domain.pages import WordFlag

# In fractions of the page's height.
_FOOT, _TOP = 0.7, 0.35
_LONGEST_TITLE = 14


@dataclass
class _Part:
    """The rows that one table has on one page."""

    draft: Draft
    columns: Columns
    rows: list[PlacedLine]
    top: float
    bottom: float


def follow_tables(drafts: Iterable[Draft]) -> Iterator[Draft]:
    """Holds a page back only until its last row is known to be whole."""
    held: list[Draft] = []
    previous: _Part | None = None
    cut_row: tuple[PlacedLine, Draft] | None = None
    for draft in drafts:
        last, last_row = None, None
        for part in _parts(draft):
            part.columns.head = _own_head(part.rows)
            rest = None
            if previous and not last and _same_columns(previous.columns, part.columns):
                rest = _go_on(previous, part, cut_row)
            # A lone row with no head is a letterhead or a footer, which a table passes over.
            elif len(part.rows) == 1:
                continue
            last, last_row = part, cut_row if rest is part.rows[-1] else (part.rows[-1], draft)
        previous, cut_row = last, last_row
        held.append(draft)
        while held and not (cut_row and held[0] is cut_row[1]):
            yield held.pop(0)
    yield from held


def _parts(draft: Draft) -> Iterator[_Part]:
    for lines, to_page in draft.passages:
        for columns, group in groupby(lines, lambda line: line.table):
            if columns:
                rows = list(group)
                top, bottom = draft.place(rows[0], to_page)[1], draft.place(rows[-1], to_page)[3]
                yield _Part(draft, columns, rows, top, bottom)


def _go_on(previous: _Part, part: _Part, cut_row: tuple[PlacedLine, Draft] | None) -> PlacedLine | None:
    """Carries the head over, and gives the row that turned out to be the rest of `cut_row`, if any."""
    head = previous.columns.head
    flows = previous.bottom > _FOOT and part.top < _TOP
    if not part.columns.head or (flows and head):
        part.columns.head = head
    body = [row for row in part.rows[:3] if not (head and _repeats(row, head))]
    if not (flows and cut_row and body and _is_rest_of(previous.rows, body[0])):
        return None
    row, draft = cut_row
    anchor = row.tokens()[-1]
    for cell, rest in zip(row.cells, body[0].cells, strict=False):
        box = (cell[-1] if cell else anchor)[1:5]
        cell.extend(
            Token(token.text, *box, token.confidence, token.flags | WordFlag.CARRIED) for token in rest
        )
    draft.warnings.append("row_continues")
    part.draft.warnings.append("row_continued")
    return body[0]


def _own_head(rows: list[PlacedLine]) -> PlacedLine | None:
    if len(rows) < 2 or not _names_columns(rows[0]):
        return None
    # In a head of two tiers, some cells span both, and the lower tier names every column.
    return rows[1] if set(rows[0].tokens()) & set(rows[1].tokens()) and _names_columns(rows[1]) else rows[0]


def _names_columns(row: PlacedLine) -> bool:
    filled = [cell for cell in row.cells if cell]
    numbers = [cell[0].text for cell in filled if is_value(cell)]
    return (
        len(filled) > 1
        and all(len(cell) <= _LONGEST_TITLE for cell in filled)
        and not (row.cells[0] and row.cells[0][0].text[0].isdigit())
        and all(len(number) == 4 and number.isdigit() for number in numbers)
    )


def _repeats(row: PlacedLine, head: PlacedLine) -> bool:
    words, titles = ({token.text for token in line.tokens()} for line in (row, head))
    return len(words & titles) > 0.6 * len(words)


def _is_rest_of(earlier: list[PlacedLine], row: PlacedLine) -> bool:
    """Errs towards no: two rows made one would give a value to the wrong item."""
    last = earlier[-1]
    if len(last.cells) != len(row.cells):
        return False
    pairs = [(before, after) for before, after in zip(last.cells, row.cells, strict=True) if before and after]
    if any(is_value(before) and is_value(after) for before, after in pairs):
        return False
    runs_on = [after[0].text[0].islower() and not before[0].text[0].islower() for before, after in pairs]
    if last.cells[0] and row.cells[0]:
        return all(runs_on) and len(last.cells[0]) > 2
    under_merged_label = len(earlier) > 1 and bool(last.cells[0]) and earlier[-2].cells[0] == last.cells[0]
    is_prose = any(len(before) > 3 for before, _ in pairs)
    return any(runs_on) or (len(pairs) <= 1 and (is_prose or not pairs) and not under_merged_label)


def _same_columns(one: Columns, other: Columns) -> bool:
    return len(one.edges) == len(other.edges) and all(
        abs(a - b) < 0.025 for a, b in zip(_shares(one), _shares(other), strict=True)
    )


def _shares(columns: Columns) -> list[float]:
    return [(b - a) / (columns.edges[-1] - columns.edges[0]) for a, b in pairwise(columns.edges)]

"""Turns drafts into pages, following each table across page breaks to give it its head and whole rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import cast

from veredas_desktop.corpus.layout.shapes import (
    Affine,
    Columns,
    Passage,
    PlacedLine,
    Rect,
    Token,
    bounds,
    enclosing,
    is_value,
)
from veredas_desktop.domain.pages import CELL_SEPARATOR, Origin, Page, Table, Word, WordFlag, pack_words

# From fractions of the page as displayed to fractions of the page turned upright.
_UPRIGHT = {
    0: Affine(),
    90: Affine(0, 1, -1, 0, 1, 0),
    180: Affine(-1, 0, 0, -1, 1, 1),
    270: Affine(0, -1, 1, 0, 0, 1),
}

# In fractions of the page's height.
_FOOT, _TOP = 0.7, 0.35
_LONGEST_TITLE = 14


@dataclass
class Draft:
    """A page while it is being read: its lines, size and warnings."""

    number: int
    width: float = 0
    height: float = 0
    passages: list[Passage] = field(default_factory=list)
    origin: Origin = Origin.TEXT
    unread: bool = False
    warnings: list[str] = field(default_factory=list)
    turn: int = 0

    def place(self, line: PlacedLine, to_page: Affine) -> Rect:
        """Where a line stands, in fractions of the upright page."""
        return to_page.then(_UPRIGHT[self.turn]).rect(*bounds(line.tokens()))

    def insert(self, new: Passage) -> None:
        """Puts a picture's lines after the line nearest above it, but never inside a table."""
        left, top, right, _ = enclosing(self.place(line, new.to_page) for line in new.lines)
        above = []
        for index, (lines, to_page) in enumerate(self.passages):
            for after, line in enumerate(lines, 1):
                x0, y0, x1, y1 = self.place(line, to_page)
                inside_table = line.table and after < len(lines) and lines[after].table is line.table
                if (y0 + y1) / 2 < top and not inside_table:
                    in_same_column = x0 < right and x1 > left
                    above.append((y1 + 0.05 * in_same_column, index, after))
        if not above:
            self.passages.insert(0, new)
            return
        _, index, after = max(above)
        lines, to_page = self.passages[index]
        self.passages[index : index + 1] = (
            Passage(lines[:after], to_page),
            new,
            Passage(lines[after:], to_page),
        )


def build_pages(drafts: Iterable[Draft]) -> Iterator[Page]:
    for draft in follow_tables(drafts):
        lines = [line for passage in draft.passages for line in passage.lines]
        yield Page(
            draft.number,
            "\n".join(map(_text, lines)),
            draft.origin,
            draft.unread,
            tuple(dict.fromkeys(draft.warnings)),
            tuple(_tables(lines)),
            draft.width,
            draft.height,
            draft.turn,
            packed_words=pack_words(_words(draft.passages)),
        )


def _text(line: PlacedLine) -> str:
    """An empty cell keeps its place, unless it ends the row."""
    cells = [" ".join([token.text for token in cell]) for cell in line.cells]
    while not cells[-1]:
        cells.pop()
    return CELL_SEPARATOR.join(cells).lstrip()


def _words(passages: list[Passage]) -> list[Word]:
    """This runs for every word of a corpus, so it inlines `Affine.rect` and makes bare tuples."""
    words = []
    line_start = end = 0
    for lines, to_page in passages:
        a, b, c, d, e, f = to_page
        is_plain = a > 0 < d and b == c == 0
        for line in lines:
            # A row that opens with an empty cell has lost the separator's leading space.
            start = line_start - (not line.cells[0])
            for cell in line.cells:
                for text, x0, y0, x1, y1, confidence, flags in cell:
                    end = start + len(text)
                    box = (
                        (a * x0 + e, d * y0 + f, a * x1 + e, d * y1 + f)
                        if is_plain
                        else to_page.rect(x0, y0, x1, y1)
                    )
                    words.append((start, end, box, confidence, flags))
                    start = end + 1
                start += len(CELL_SEPARATOR) - bool(cell)
            line_start = end + 1
    return cast(list[Word], words)


def _tables(lines: list[PlacedLine]) -> Iterator[Table]:
    for columns, group in groupby(range(len(lines)), lambda index: lines[index].table):
        if columns:
            rows = list(group)
            yield Table(rows[0], rows[-1], _text(columns.head) if columns.head else "")


@dataclass
class _Part:
    """The rows that one table has on one page."""

    draft: Draft
    columns: Columns
    rows: list[PlacedLine]
    top: float
    bottom: float


def follow_tables(drafts: Iterable[Draft]) -> Iterator[Draft]:
    """Gives continued tables their heads and completes cut rows. A page waits until its last row is whole."""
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
    """Whether `row` continues the last of `earlier`. In doubt, no: a wrong join misplaces a value."""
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

"""Turns drafts into pages: the text, each word's span and box, and the tables with their heads."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from veredas_desktop.corpus.layout.shapes import Affine, Columns, Line, Passage
from veredas_desktop.domain.pages import CELL_SEPARATOR, Box, Origin, Page, Table, Word, pack_words


@dataclass
class Draft:
    """A page's lines, with all that a `Page` says about them."""

    number: int
    width: float = 0
    height: float = 0
    passages: list[Passage] = field(default_factory=list)
    origin: Origin = Origin.TEXT
    unread: bool = False
    warnings: list[str] = field(default_factory=list)
    turn: int = 0


@dataclass(frozen=True)
class _OpenTable:
    """A table that may go on overleaf."""

    columns: Columns
    head: str


def build_pages(drafts: Iterable[Draft]) -> Iterator[Page]:
    carried: _OpenTable | None = None
    for draft in drafts:
        lines = [(line, passage.to_page) for passage in draft.passages for line in passage.lines]
        texts, words = _write(lines)
        tables, carried = _tables([line for line, _ in lines], texts, carried)
        yield Page(
            draft.number,
            "\n".join(texts),
            draft.origin,
            draft.unread,
            tuple(dict.fromkeys(draft.warnings)),
            tables,
            draft.width,
            draft.height,
            draft.turn,
            packed_words=pack_words(words),
        )


def _write(lines: list[tuple[Line, Affine]]) -> tuple[list[str], list[Word]]:
    texts, words, offset = [], [], 0
    for line, to_page in lines:
        cells = line.cells
        while not cells[-1]:
            cells = cells[:-1]
        text = CELL_SEPARATOR.join([" ".join([token.text for token in cell]) for cell in cells])
        start = offset - (len(text) - len(text := text.lstrip()))
        for cell in cells:
            for word, x0, y0, x1, y1, confidence, flags in cell:
                end = start + len(word)
                words.append(Word(start, end, Box(*to_page.rect(x0, y0, x1, y1)), confidence, flags))
                start = end + 1
            start += len(CELL_SEPARATOR) - bool(cell)
        texts.append(text)
        offset += len(text) + 1
    return texts, words


def _tables(
    lines: list[Line], texts: list[str], carried: _OpenTable | None
) -> tuple[tuple[Table, ...], _OpenTable | None]:
    tables, still_open = [], None
    for columns, group in groupby(range(len(lines)), lambda index: lines[index].table):
        if columns is None:
            continue
        rows = list(group)
        head = texts[rows[0]] if len(rows) > 1 and _names_columns(lines[rows[0]]) else ""
        if carried and not head and _same_columns(carried.columns, columns):
            head = carried.head
        tables.append(Table(rows[0], rows[-1], head))
        # A lone row with no head is a letterhead or a footer, which a table passes over.
        if head or len(rows) > 1:
            still_open, carried = _OpenTable(columns, head), None
    return tuple(tables), still_open


def _names_columns(row: Line) -> bool:
    filled = [cell for cell in row.cells if cell]
    return len(filled) > 1 and all(len(cell) <= 12 for cell in filled) and not filled[0][0].text[0].isdigit()


def _same_columns(one: Columns, other: Columns) -> bool:
    return len(one.edges) == len(other.edges) and all(
        abs(a - b) < 0.025 for a, b in zip(_shares(one), _shares(other), strict=True)
    )


def _shares(columns: Columns) -> list[float]:
    return [(b - a) / (columns.edges[-1] - columns.edges[0]) for a, b in pairwise(columns.edges)]

"""Turns drafts into pages: the text, each word's span and box, and the tables with their heads."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from veredas_desktop.corpus.layout.continuation import follow_tables
from veredas_desktop.corpus.layout.drafts import Draft
from veredas_desktop.corpus.layout.shapes import Line, Passage
from veredas_desktop.domain.pages import CELL_SEPARATOR, Box, Page, Table, Word, pack_words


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


def _text(line: Line) -> str:
    """An empty cell keeps its place, unless it ends the row."""
    cells = [" ".join([token.text for token in cell]) for cell in line.cells]
    while not cells[-1]:
        cells.pop()
    return CELL_SEPARATOR.join(cells).lstrip()


def _words(passages: list[Passage]) -> Iterator[Word]:
    line_start = end = 0
    for lines, to_page in passages:
        for line in lines:
            # A row that opens with an empty cell has lost the separator's leading space.
            start = line_start - (not line.cells[0])
            for cell in line.cells:
                for text, x0, y0, x1, y1, confidence, flags in cell:
                    end = start + len(text)
                    yield Word(start, end, Box(*to_page.rect(x0, y0, x1, y1)), confidence, flags)
                    start = end + 1
                start += len(CELL_SEPARATOR) - bool(cell)
            line_start = end + 1


def _tables(lines: list[Line]) -> Iterator[Table]:
    for columns, group in groupby(range(len(lines)), lambda index: lines[index].table):
        if columns:
            rows = list(group)
            yield Table(rows[0], rows[-1], _text(columns.head) if columns.head else "")

"""Turns drafts into pages: the text, each word's span and box, and the tables with their heads."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import cast

from veredas_desktop.corpus.layout.continuation import follow_tables
from veredas_desktop.corpus.layout.drafts import Draft
from veredas_desktop.corpus.layout.shapes import Passage, PlacedLine
from veredas_desktop.domain.pages import CELL_SEPARATOR, Page, Table, Word, pack_words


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

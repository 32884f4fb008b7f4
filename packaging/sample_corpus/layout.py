"""Lays text and ruled tables down a letterhead, page after page."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import pymupdf
from pymupdf import Point, Rect

from sample_corpus import artwork
from sample_corpus.artwork import Colour
from sample_corpus.model import FICTION_MARK

A4 = (595, 842)
HALF_A4 = (595, 421)
MARGIN = 56
LEADING = 1.35
PADDING = 6
BLACK = (0.0, 0.0, 0.0)
GREY = (0.3, 0.3, 0.3)


class Letterhead(NamedTuple):
    name: str
    detail: str
    colour: Colour
    emblem: artwork.Emblem


class Style(NamedTuple):
    """`align` is the share of a line's spare width that goes before it."""

    font: str = "helv"
    size: float = 10
    align: float = 0
    colour: Colour = BLACK


class Column(NamedTuple):
    head: str
    share: float
    align: float = 0.5


BODY = Style(size=11)
BOLD = Style("hebo", 11)


class Layout:
    def __init__(self, letterhead: Letterhead, size: tuple[int, int] = A4) -> None:
        self._document = pymupdf.open()
        self._letterhead = letterhead
        self._size = size
        self._width = size[0] - 2 * MARGIN
        self._bottom = size[1] - 56
        self._y = 0.0
        self._new_page()

    def title(self, text: str) -> None:
        self.paragraph(text, Style("hebo", 14, 0.5, self._letterhead.colour), after=12)

    def paragraph(self, text: str, style: Style = BODY, after: float = 10) -> None:
        lines = _wrap(text, style, self._width)
        height = len(lines) * style.size * LEADING
        self._make_room(height)
        self._write(lines, style, MARGIN, self._width, self._y)
        self._y += height + after

    def space(self, height: float) -> None:
        self._y += height

    def fields(self, *rows: dict[str, str]) -> None:
        """A ruled block of labelled values; each row shares the width among its own."""
        label_style, height = Style("hebo"), 22
        for row in rows:
            self._make_room(height)
            width = self._width / len(row)
            for index, (label, value) in enumerate(row.items()):
                left = MARGIN + index * width
                self._rule(Rect(left, self._y, left + width, self._y + height))
                indent = PADDING + _length(f"{label}: ", label_style)
                self._write([f"{label}: "], label_style, left + PADDING, width, self._y + 4)
                self._write([value], Style(), left + indent, width, self._y + 4)
            self._y += height
        self._y += 14

    def table(self, columns: Sequence[Column], rows: Sequence[Sequence[str]]) -> tuple[int, ...]:
        """Returns each row's page. As in many real annexes, the head is not repeated after a break."""
        self._row(columns, [column.head for column in columns], head=True)
        pages = tuple(self._row(columns, row) for row in rows)
        self._y += 6
        return pages

    def sign(self, *roles: str, stamp: Sequence[str] = ()) -> None:
        self._make_room(80)
        width = self._width / (len(roles) + bool(stamp))
        for index, role in enumerate(roles):
            left = MARGIN + index * width
            middle = Point(left + width / 2, self._y + 54)
            artwork.signature(self._page, middle, role)
            self._page.draw_line(middle - (85, 0), middle + Point(85, 0), width=0.5)
            self._write([role], Style(align=0.5), left, width, middle.y + 3)
        if stamp:
            artwork.stamp(self._page, Point(MARGIN + self._width - width / 2, self._y + 44), stamp)
        self._y += 80

    def finish(self, title: str) -> bytes:
        count = len(self._document)
        for number in range(1, count + 1):
            self._page = self._document[number - 1]
            y = self._bottom + 14
            self._page.draw_line((MARGIN, y), (MARGIN + self._width, y), color=GREY, width=0.4)
            self._write([FICTION_MARK], Style(size=9, colour=GREY), MARGIN, self._width, y + 4)
            if count > 1:
                style = Style(size=9, align=1, colour=GREY)
                self._write([f"Página {number} de {count}"], style, MARGIN, self._width, y + 4)
        return pdf_bytes(self._document, title)

    def _row(self, columns: Sequence[Column], cells: Sequence[str], *, head: bool = False) -> int:
        styles = [Style("hebo", align=0.5) if head else Style(align=column.align) for column in columns]
        widths = [self._width * column.share for column in columns]
        wrapped = [
            _wrap(cell, style, width - 2 * PADDING)
            for cell, style, width in zip(cells, styles, widths, strict=True)
        ]
        line_height = Style().size * LEADING
        height = max(map(len, wrapped)) * line_height + 2 * PADDING
        self._make_room(height)
        left: float = MARGIN
        for lines, style, width in zip(wrapped, styles, widths, strict=True):
            self._rule(Rect(left, self._y, left + width, self._y + height), shaded=head)
            top = self._y + (height - len(lines) * line_height) / 2
            self._write(lines, style, left + PADDING, width - 2 * PADDING, top)
            left += width
        self._y += height
        return len(self._document)

    def _rule(self, cell: Rect, *, shaded: bool = False) -> None:
        self._page.draw_rect(cell, color=GREY, fill=(0.92, 0.93, 0.93) if shaded else None, width=0.6)

    def _make_room(self, height: float) -> None:
        if self._y + height > self._bottom:
            self._new_page()

    def _new_page(self) -> None:
        self._page = self._document.new_page(width=self._size[0], height=self._size[1])
        name, detail, colour, emblem = self._letterhead
        emblem(self._page, Point(MARGIN + 20, 54), colour)
        self._write([name], Style("hebo", 13, colour=colour), MARGIN + 54, self._width, 37)
        self._write([detail], Style(size=9.5, colour=GREY), MARGIN + 54, self._width, 56)
        self._page.draw_line((MARGIN, 84), (MARGIN + self._width, 84), color=colour, width=1.4)
        self._y = 102

    def _write(self, lines: Sequence[str], style: Style, left: float, width: float, top: float) -> None:
        for index, line in enumerate(lines):
            # The built-in fonts would draw a dot in place of anything outside Latin-1.
            line.encode("latin-1")
            x = left + style.align * (width - _length(line, style))
            y = top + style.size * (1 + index * LEADING)
            self._page.insert_text((x, y), line, fontname=style.font, fontsize=style.size, color=style.colour)


def pdf_bytes(document: pymupdf.Document, title: str) -> bytes:
    """With no clock time and no random id, so that an unchanged document keeps its bytes."""
    document.set_metadata({"title": title, "subject": FICTION_MARK})
    return bytes(document.tobytes(garbage=4, clean=True, deflate=True, no_new_id=True))


def _wrap(text: str, style: Style, width: float) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and _length(f"{lines[-1]} {word}", style) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def _length(text: str, style: Style) -> float:
    return float(_font(style.font).text_length(text, style.size))


@cache
def _font(name: str) -> pymupdf.Font:
    return pymupdf.Font(name)

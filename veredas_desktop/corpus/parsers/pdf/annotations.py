"""What forms, comments and attachments add to a page. Their drawn text comes with the page's own."""

from collections.abc import Iterator
from typing import NamedTuple

import pymupdf
from pymupdf import mupdf

from veredas_desktop.corpus.layout.shapes import Affine, Fragment, Rect, Token, clean, holds
from veredas_desktop.corpus.parsers.pdf.content import Content
from veredas_desktop.corpus.parsers.pdf.words import Run
from veredas_desktop.domain.pages import WordFlag

_TICKS = (mupdf.PDF_WIDGET_TYPE_CHECKBOX, mupdf.PDF_WIDGET_TYPE_RADIOBUTTON)
_VALUES = (mupdf.PDF_WIDGET_TYPE_TEXT, mupdf.PDF_WIDGET_TYPE_COMBOBOX, mupdf.PDF_WIDGET_TYPE_LISTBOX)
_NOT_SHOWN = mupdf.PDF_ANNOT_IS_HIDDEN | mupdf.PDF_ANNOT_IS_NO_VIEW


class Markup(NamedTuple):
    # Each field's lines, to be set beside its label.
    fields: list[list[Fragment]]
    comments: list[Fragment]
    # Where a stamp shows something that is not text.
    stamps: list[Rect]
    strikes: bool


def take_markup(content: Content, runs: list[Run]) -> Markup:
    """Takes the fields' values out of `runs`, where they come last, far from their labels."""
    page = content.page
    upright = Affine(*(page.rotation_matrix * content.matrix))
    fields = [
        _field(page, widget, upright.rect(*widget.rect), runs)
        for widget in page.widgets()
        if _is_filled(widget)
    ]
    comments: list[Fragment] = []
    stamps, strikes = [], False
    for annotation in page.annots():
        kind, rect = annotation.type[0], upright.rect(*annotation.rect)
        drawn = "".join(token.text for run in runs for token in run.tokens if holds(rect, token))
        note = annotation.info["content"]
        if note.strip() and clean(note).casefold() not in drawn.casefold():
            comments.extend(_unseen_lines(note, rect))
        if not annotation.flags & _NOT_SHOWN:
            strikes |= kind == mupdf.PDF_ANNOT_STRIKE_OUT
            if kind == mupdf.PDF_ANNOT_STAMP and not drawn:
                stamps.append(rect)
    return Markup([lines for lines in fields if lines], comments, stamps, strikes)


def _is_filled(widget: pymupdf.Widget) -> bool:
    return widget.field_type in _TICKS or (widget.field_type in _VALUES and bool(widget.field_value))


def _field(page: pymupdf.Page, widget: pymupdf.Widget, rect: Rect, runs: list[Run]) -> list[Fragment]:
    inside = [run for run in runs if holds(rect, run.tokens[0]) and holds(rect, run.tokens[-1])]
    runs[:] = [run for run in runs if not any(run is other for other in inside)]
    if widget.field_type in _TICKS:
        state = page.parent.xref_get_key(widget.xref, "AS")[1]
        ticked = state != "/Off" if state != "null" else widget.field_value not in ("Off", "", None, False)
        return [[Token("☒" if ticked else "☐", *rect)]] if widget.field_display in (0, 2) else []
    lines = [run.tokens for run in inside]
    drawn = "".join(token.text for line in lines for token in line)
    # A long value scrolls out of its box, and a hidden field is not drawn at all.
    if len(clean(value := str(widget.field_value))) > len(drawn) and widget.field_type == _VALUES[0]:
        lines.extend(_unseen_lines(value, rect))
    return lines


def _unseen_lines(text: str, rect: Rect) -> Iterator[Fragment]:
    for line in text.splitlines():
        if tokens := [Token(word, *rect, flags=WordFlag.HIDDEN) for word in map(clean, line.split()) if word]:
            yield tokens

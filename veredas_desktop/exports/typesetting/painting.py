"""Paints marks with MuPDF, into a PDF.

MuPDF's devices keep the order of the text, and are many times faster than editing a page mark by mark.
The lock is given up between pages, so that the window can go on showing documents.
"""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import pymupdf
from pymupdf import mupdf

from veredas_desktop.corpus.page_images import PYMUPDF_LOCK
from veredas_desktop.exports.typesetting.blocks import (
    ALERT,
    PAGE_HEIGHT,
    PAGE_WIDTH,
    Colour,
    FillMark,
    HighlightMark,
    ImageMark,
    LinkMark,
    Mark,
    Rect,
    TextMark,
    Watermark,
    outline,
)
from veredas_desktop.exports.typesetting.layout import Layout
from veredas_desktop.exports.typesetting.lines import font

# A writer keeps its pictures unpacked, and packs them in one call that nothing can stop.
_PAGES_AT_ONCE = 100
_WATERMARK_WIDTH = 440
_MARKER: Colour = (1, 0.85, 0)
# The edge still shows on a black and white copy.
_MARKER_EDGE: Colour = (0.8, 0.5, 0)


def pdf_of(
    layout: Layout, metadata: Mapping[str, str], language: str, on_page: Callable[[int], None]
) -> bytes:
    """`on_page` is called before each page is painted, and may raise to stop the work."""
    with PYMUPDF_LOCK:
        document = pymupdf.open()
    try:
        for first in range(0, len(layout.pages), _PAGES_AT_ONCE):
            painted = _painted(layout, first, on_page)
            with PYMUPDF_LOCK, pymupdf.open("pdf", painted) as part:
                part.subset_fonts()
                document.insert_pdf(part, links=False, annots=False, widgets=False)
        with PYMUPDF_LOCK:
            _add_navigation(document, layout)
            document.set_metadata(dict(metadata))
            document.set_language(language)
            return bytes(document.tobytes(garbage=1, deflate=True, use_objstms=True))
    finally:
        with PYMUPDF_LOCK:
            document.close()


def _painted(layout: Layout, first: int, on_page: Callable[[int], None]) -> bytes:
    buffer = io.BytesIO()
    with PYMUPDF_LOCK:
        writer = pymupdf.DocumentWriter(buffer, "compress")
    try:
        for number, marks in enumerate(layout.pages[first : first + _PAGES_AT_ONCE], first):
            on_page(number)
            with PYMUPDF_LOCK:
                _paint(writer.begin_page((0, 0, PAGE_WIDTH, PAGE_HEIGHT)).this, marks, layout)
                writer.end_page()
    finally:
        with PYMUPDF_LOCK:
            writer.close()
            del writer
    return buffer.getvalue()


def _paint(device: Any, marks: Iterable[Mark], layout: Layout) -> None:
    plain, rgb, params = mupdf.FzMatrix(), mupdf.fz_device_rgb(), mupdf.FzColorParams()
    for mark in marks:
        match mark:
            case TextMark(x, y, words):
                name, size, colour = words.style
                said = words.text
                if words.page_of:
                    said = str(layout.anchors[words.page_of][0] + 1)
                    x -= font(name).text_length(said[1:], size)
                place = mupdf.FzMatrix(size, 0, 0, -size, x, y)
                text = mupdf.FzText()
                mupdf.fz_show_string(text, font(name).this, place, said, 0, 0, mupdf.FZ_BIDI_LTR, 0)
                mupdf.fz_fill_text(device, text, plain, rgb, colour, 1, params)
            case Watermark(said):
                for path in _letters(said):
                    mupdf.fz_fill_path(device, path, 0, plain, rgb, _floats(ALERT), 0.06, params)
            case FillMark(rects, colour, opacity):
                path = mupdf.FzPath()
                for rect in rects:
                    mupdf.fz_rectto(path, *rect)
                mupdf.fz_fill_path(device, path, 0, plain, rgb, _floats(colour), opacity, params)
            case HighlightMark(rect):
                _paint(device, [FillMark((rect,), _MARKER, 0.22), outline(rect, _MARKER_EDGE, 0.4)], layout)
            case ImageMark(Rect(x0, y0, x1, y1), data):
                image = mupdf.fz_new_image_from_buffer(mupdf.fz_new_buffer_from_copied_data(data))
                mupdf.fz_fill_image(device, image, mupdf.FzMatrix(x1 - x0, 0, 0, y1 - y0, x0, y0), 1, params)


def _letters(text: str) -> Iterator[Any]:
    bold = font("hebo")
    width = bold.text_length(text, 1)
    size = _WATERMARK_WIDTH / width
    centred = mupdf.fz_pre_rotate(mupdf.FzMatrix(size, 0, 0, -size, PAGE_WIDTH / 2, PAGE_HEIGHT / 2), 45)
    for at, letter in enumerate(text):
        offset = mupdf.fz_translate(bold.text_length(text[:at], 1) - width / 2, -0.36)
        if letter != " ":
            yield mupdf.fz_outline_glyph(
                bold.this, bold.has_glyph(ord(letter)), mupdf.fz_concat(offset, centred)
            )


@cache
def _floats(values: Sequence[float]) -> Any:
    array = mupdf.new_floats(len(values))
    for index, value in enumerate(values):
        mupdf.floats_setitem(array, index, value)
    return array


def _add_navigation(document: pymupdf.Document, layout: Layout) -> None:
    xrefs = [document.page_xref(number) for number in range(len(layout.pages))]
    for xref, marks in zip(xrefs, layout.pages, strict=True):
        links = []
        for (x0, y0, x1, y1), anchor in (mark for mark in marks if isinstance(mark, LinkMark)):
            page, y = layout.anchors[anchor]
            area = f"{x0:.0f} {PAGE_HEIGHT - y1:.0f} {x1:.0f} {PAGE_HEIGHT - y0:.0f}"
            target = f"{xrefs[page]} 0 R/XYZ 0 {PAGE_HEIGHT - y + 12:.0f} 0"
            link = document.get_new_xref()
            document.update_object(link, f"<</Subtype/Link/Rect[{area}]/Border[0 0 0]/Dest[{target}]>>")
            links.append(f"{link} 0 R")
        if links:
            document.xref_set_key(xref, "Annots", f"[{' '.join(links)}]")
    document.set_toc([[level, title, page + 1, y - 12] for level, title, page, y in layout.bookmarks])

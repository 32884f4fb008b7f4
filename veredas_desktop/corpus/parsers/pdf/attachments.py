"""The files embedded in a PDF, each of which becomes a document of its own."""

import re
from collections.abc import Iterator
from typing import Any

import pymupdf
from pymupdf import mupdf

from veredas_desktop.corpus.parsers.pdf.opening import MUPDF_ERRORS
from veredas_desktop.domain.documents import DocumentStatus, Extraction, Member
from veredas_desktop.domain.messages import message

MAX_EMBEDDED_BYTES = 1_000_000_000
_CHUNK = 1 << 20


def embedded_files(document: pymupdf.Document) -> Iterator[Member]:
    """Those listed for the whole document, then those pinned to its pages."""
    room = MAX_EMBEDDED_BYTES
    seen: set[int] = set()
    names: set[str] = set()
    for specification in _specifications(mupdf.pdf_specifics(document.this)):
        files = mupdf.pdf_dict_gets(specification, "EF")
        stream = next(
            filter(mupdf.pdf_is_dict, (mupdf.pdf_dict_gets(files, key) for key in ("UF", "F"))), None
        )
        if stream is None or mupdf.pdf_to_num(stream) in seen:
            continue
        seen.add(mupdf.pdf_to_num(stream))
        name = _unique(_name(specification), names)
        try:
            data = _read(stream, room)
        except MUPDF_ERRORS:
            yield Member(
                name,
                failure=Extraction(
                    "", DocumentStatus.DAMAGED, reason=message("reason.pdf_attachment_damaged")
                ),
            )
            continue
        if data is None:
            reason = message("reason.pdf_attachments_too_large", limit=MAX_EMBEDDED_BYTES // 10**6)
            yield Member(name, failure=Extraction("", DocumentStatus.TOO_LARGE, reason=reason))
        else:
            room -= len(data)
            yield Member(name, data)


def _specifications(pdf: Any) -> Iterator[Any]:
    # PyMuPDF's own list misses a name tree with branches, which a portfolio has.
    tree = mupdf.pdf_load_name_tree(pdf, mupdf.pdf_new_name("EmbeddedFiles"))
    yield from (mupdf.pdf_dict_get_val(tree, index) for index in range(mupdf.pdf_dict_len(tree)))
    for number in range(mupdf.pdf_count_pages(pdf)):
        try:
            annotations = mupdf.pdf_dict_gets(mupdf.pdf_lookup_page_obj(pdf, number), "Annots")
        except MUPDF_ERRORS:
            # The page itself is reported as damaged.
            continue
        for index in range(mupdf.pdf_array_len(annotations)):
            yield mupdf.pdf_dict_gets(mupdf.pdf_array_get(annotations, index), "FS")


def _name(specification: Any) -> str:
    names = (mupdf.pdf_to_text_string(mupdf.pdf_dict_gets(specification, key)) for key in ("UF", "F"))
    return re.split(r"[/\\]", next(filter(None, names), ""))[-1] or "attachment"


def _unique(name: str, taken: set[str]) -> str:
    stem, dot, suffix = name.partition(".")
    copy = 1
    while name in taken:
        copy += 1
        name = f"{stem} ({copy}){dot}{suffix}"
    taken.add(name)
    return name


def _read(stream: Any, limit: int) -> bytes | None:
    """None if it holds more than `limit` bytes, which is found out without keeping them."""
    source, size = mupdf.pdf_open_stream(stream), 0
    while skipped := mupdf.fz_skip(source, _CHUNK):
        size += skipped
        if size > limit:
            return None
    return bytes(mupdf.fz_buffer_extract_copy(mupdf.pdf_load_stream(stream)))

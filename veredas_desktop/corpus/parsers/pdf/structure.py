"""What pypdf reads of a PDF: its attachments, its outline, and a second try at what MuPDF could not read.

pypdf is slow to load, so MuPDF is asked first whether there is anything to find. On a broken file it raises
nearly anything, which is why every `Exception` is caught here.
"""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import pymupdf
from pymupdf import mupdf

from veredas_desktop.corpus.parsers.base import damaged
from veredas_desktop.corpus.parsers.members import Members
from veredas_desktop.domain.documents import DocumentStatus, Extraction, Member
from veredas_desktop.domain.messages import message

if TYPE_CHECKING:
    from pypdf import PdfReader
    from pypdf.generic import EmbeddedFile

MAX_EMBEDDED_BYTES = 1_000_000_000
_DAMAGED = damaged("reason.pdf_attachment_damaged").extraction("")


class Bookmark(NamedTuple):
    """An entry of the outline. `level` and `page` count from 1."""

    level: int
    title: str
    page: int


def rebuilt(data: bytes) -> bytes | None:
    """The file written anew with a sound catalogue and page tree, if pypdf finds all of its pages."""
    from pypdf import PdfReader, PdfWriter

    with suppress(Exception):
        source, writer, copy = PdfReader(io.BytesIO(data)), PdfWriter(), io.BytesIO()
        tree: Any = source.root_object["/Pages"]
        if len(source.pages) >= tree.get("/Count", 0):
            writer.append(source)
            for file in source.attachment_list:
                writer.add_attachment(file.alternative_name or file.name, file.content)
            writer.write(copy)
            return copy.getvalue()
    return None


class Structure:
    """pypdf's view of a document that MuPDF has opened."""

    def __init__(self, document: pymupdf.Document) -> None:
        self._document = document

    @cached_property
    def _pdf(self) -> "PdfReader":
        from pypdf import PdfReader

        # MuPDF's copy is decrypted and repaired, and has the same pages.
        document = self._document
        is_plain = not (document.is_repaired or (document.metadata or {}).get("encryption"))
        return PdfReader(io.BytesIO(document.stream if is_plain else document.tobytes()))

    def outline(self) -> list[Bookmark]:
        """In the order shown. An entry that leads to no page is left out, and a broken outline is empty."""
        with suppress(Exception):
            if self._document.xref_get_key(self._document.pdf_catalog(), "Outlines/First")[0] != "null":
                return list(self._bookmarks(self._pdf.outline, 1))
        return []

    def _bookmarks(self, entries: list[Any], level: int) -> Iterator[Bookmark]:
        for entry in entries:
            if isinstance(entry, list):
                yield from self._bookmarks(entry, level + 1)
            elif (index := self._pdf.get_destination_page_number(entry)) is not None:
                yield Bookmark(level, " ".join(str(entry.title).replace("\0", "").split()), index + 1)

    def page_text(self, index: int) -> str:
        try:
            return self._pdf.pages[index].extract_text()
        except Exception:
            return ""

    def attachments(self) -> list[Member]:
        """Those listed for the whole document, then those pinned to its pages."""
        pdf = mupdf.pdf_specifics(self._document.this)
        listed = mupdf.pdf_dict_len(mupdf.pdf_load_name_tree(pdf, mupdf.pdf_new_name("EmbeddedFiles")))
        pinned = list(self._pinned())
        if not (listed or pinned):
            return []
        from pypdf import apply_configuration

        members, room, found = Members(), MAX_EMBEDDED_BYTES, 0
        seen: set[tuple[str, bytes]] = set()
        limits: dict[str, Any] = {
            "maximum_declared_stream_length": room,
            "embedded_files_maximum_count": listed + 1,
        }
        with apply_configuration(**limits), suppress(Exception):
            for file in self._files(pinned):
                member = _member(file, room)
                found += 1
                if member.failure or (member.name, member.data) not in seen:
                    seen.add((member.name, member.data))
                    members.add(member.name, member.data, member.failure)
                    room -= len(member.data)
        if found < listed + len(pinned):
            members.add("attachment", failure=_DAMAGED)
        return members.found

    def _pinned(self) -> Iterator[int]:
        """The object numbers of the annotations that hold a file."""
        for index in range(self._document.page_count):
            # A page that cannot be loaded is reported as damaged by itself.
            with suppress(Exception):
                annotations = self._document.page_annot_xrefs(index)
                yield from (xref for xref, kind, _ in annotations if kind == mupdf.PDF_ANNOT_FILE_ATTACHMENT)

    def _files(self, pinned: list[int]) -> Iterator["EmbeddedFile"]:
        from pypdf.generic import EmbeddedFile

        yield from self._pdf.attachment_list
        for number in pinned:
            annotation: Any = self._pdf.get_object(number)
            yield EmbeddedFile("attachment", annotation["/FS"])


def _member(file: "EmbeddedFile", room: int) -> Member:
    from pypdf import apply_configuration
    from pypdf.errors import LimitReachedError

    name = re.split(r"[/\\]", str(file.alternative_name or file.name))[-1] or "attachment"
    try:
        with apply_configuration(
            zlib_maximum_output_length=room + 1, stream_decoding_work_maximum_length=2 * room + 2
        ):
            data = file.content
        # pypdf keeps what it could unpack of a broken stream.
        if not data or len(data) < (file.size or 0):
            return Member(name, failure=_DAMAGED)
        if len(data) <= room:
            return Member(name, data)
    except LimitReachedError:
        pass
    except Exception:
        return Member(name, failure=_DAMAGED)
    reason = message("reason.pdf_attachments_too_large", limit=MAX_EMBEDDED_BYTES // 10**6)
    return Member(name, failure=Extraction("", DocumentStatus.TOO_LARGE, reason=reason))

"""An extraction as lines of JSON. Their SHA-256 is its id, and a dossier carries exactly these bytes."""

import hashlib
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from pydantic import TypeAdapter

from veredas_desktop.domain.documents import DocumentStatus, Extraction
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.pages import Origin, Page, Table
from veredas_desktop.store.blobs import canonical_json


class StoredMember(NamedTuple):
    """`failure` is the id of the extraction that says why its bytes could not be had."""

    name: str
    sha256: str
    size: int
    failure: str | None


_Summary = tuple[str, int, str, DocumentStatus, Message | None, bool, tuple[StoredMember, ...]]
_Text = tuple[int, str, Origin, bool, tuple[str, ...], tuple[Table, ...], float, float, int, str]


class PageFile(NamedTuple):
    sha256: str
    reader: int
    extraction: Extraction
    members: Sequence[StoredMember]

    @property
    def id(self) -> str:
        """Covers the content too: two machines' OCR of one file must never share an id."""
        digest = hashlib.sha256()
        for line in self.lines():
            digest.update(line)
        return digest.hexdigest()

    def lines(self) -> Iterator[bytes]:
        made = self.extraction
        reason = made.reason.model_dump(mode="json") if made.reason else None
        summary = (self.sha256, self.reader, made.format, made.status, reason, made.provisional, self.members)
        yield canonical_json(summary).encode() + b"\n"
        for page in made.pages:
            text = (
                *(page.number, page.text, page.origin, bool(page.unread), page.warnings, page.tables),
                *(float(page.width), float(page.height), int(page.turn), page.name),
            )
            packed = b64encode(page.packed_words), b64encode(page.packed_cells)
            yield b'[%b,"%b","%b"]\n' % (canonical_json(text).encode(), *packed)


def parse_page_file(data: bytes) -> PageFile:
    """Raises `ValueError` unless the bytes are just what `lines` would give."""
    summary_line, page_line = _parsers()
    first, *rest = data.removesuffix(b"\n").split(b"\n")
    sha256, reader, file_format, status, reason, provisional, members = summary_line.validate_json(first)
    pages = tuple(
        Page(*text, b64decode(words), b64decode(cells))
        for text, words, cells in map(page_line.validate_json, rest)
    )
    parsed = PageFile(
        sha256, reader, Extraction(file_format, status, pages, reason, (), provisional), members
    )
    numbered = [page.number for page in pages] == list(range(1, len(pages) + 1))
    if not numbered or b"".join(parsed.lines()) != data:
        raise ValueError("not an extraction in its stored form")
    return parsed


@cache
def _parsers() -> tuple[TypeAdapter[_Summary], TypeAdapter[tuple[_Text, str, str]]]:
    return TypeAdapter(_Summary), TypeAdapter(tuple[_Text, str, str])

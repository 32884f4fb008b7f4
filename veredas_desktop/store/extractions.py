"""Extractions and their pages, in SQLite and as the JSON lines that are hashed. They never change."""

import hashlib
import json
from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from veredas_desktop.domain.documents import DocumentStatus, Extraction
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.pages import BundleMark, Origin, Page, Table
from veredas_desktop.domain.sizes import PageSize, packed_sizes, unpacked_sizes
from veredas_desktop.store.blobs import canonical_json
from veredas_desktop.store.connections import Connections
from veredas_desktop.store.index import IndexedWords


class StoredMember(NamedTuple):
    """`failure` is the id of the extraction that says why its bytes could not be had."""

    name: str
    sha256: str
    size: int
    failure: str | None


_Summary = tuple[str, int, str, DocumentStatus, Message | None, bool, tuple[StoredMember, ...]]
_Text = tuple[int, str, Origin, bool, tuple[str, ...], tuple[Table, ...], float, float, int, str]
_PageLine = tuple[_Text, str, str] | tuple[_Text, str, str, BundleMark]


class PageFile(NamedTuple):
    """An extraction as lines of JSON. Their SHA-256 is its id, and a dossier carries exactly these bytes."""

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
            # Left out where there is none, so that other pages keep the form, and the id, that they had.
            mark = f",{canonical_json(page.in_bundle)}".encode() if page.in_bundle else b""
            yield b'[%b,"%b","%b"%b]\n' % (canonical_json(text).encode(), *packed, mark)


def parse_page_file(data: bytes) -> PageFile:
    """Raises `ValueError` unless the bytes are just what `lines` would give."""
    summary_line, page_line = _parsers()
    first, *rest = data.removesuffix(b"\n").split(b"\n")
    sha256, reader, file_format, status, reason, provisional, members = summary_line.validate_json(first)
    pages = tuple(
        Page(*text, b64decode(words), b64decode(cells), *mark)
        for text, words, cells, *mark in map(page_line.validate_json, rest)
    )
    parsed = PageFile(
        sha256, reader, Extraction(file_format, status, pages, reason, (), provisional), members
    )
    numbered = [page.number for page in pages] == list(range(1, len(pages) + 1))
    if not numbered or b"".join(parsed.lines()) != data:
        raise ValueError("not an extraction in its stored form")
    return parsed


@cache
def _parsers() -> tuple[TypeAdapter[_Summary], TypeAdapter[_PageLine]]:
    return TypeAdapter(_Summary), TypeAdapter(_PageLine)


_PAGE_TEXT = "number, text, origin, unread, warnings, tables, width, height, turn, name"
_MARK = "(SELECT mark FROM bundle_marks WHERE page = pages.id)"


class ExtractionInfo(NamedTuple):
    id: str
    sha256: str
    reader: int
    provisional: bool
    format: str
    status: DocumentStatus
    pages: int


class PageText(NamedTuple):
    number: int
    text: str
    unread: int
    has_hidden_text: int


class Transcription(NamedTuple):
    page: int
    author: str
    at: str
    text: str


class Extractions:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def add(
        self,
        sha256: str,
        reader: int,
        extraction: Extraction,
        words: Sequence[IndexedWords] = (),
        members: Sequence[StoredMember] = (),
    ) -> str:
        """`words` are what the index should hold for each page."""
        made = PageFile(sha256, reader, extraction, members)
        identity = made.id
        summary = _summary(identity, made)
        with self._connections.writing(durable=False) as db:
            if db.execute(
                "INSERT OR IGNORE INTO extractions VALUES (?,?,?,?,?,?,?,?,?,?,?,?)", summary
            ).rowcount:
                for page, indexed in zip(extraction.pages, words, strict=True):
                    row = db.execute(
                        f"INSERT INTO pages (extraction, {_PAGE_TEXT}, words, cells)"
                        " VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?)",
                        (identity, *_page_values(page), page.packed_words, page.packed_cells),
                    )
                    db.execute(
                        "INSERT INTO page_index (rowid, body, unhyphenated, seam) VALUES (?,?,?,?)",
                        (row.lastrowid, *indexed),
                    )
                    if mark := page.in_bundle:
                        db.execute(
                            "INSERT INTO bundle_marks VALUES (?, ?)", (row.lastrowid, json.dumps(mark))
                        )
                db.conn.executemany(
                    "INSERT INTO members VALUES (?,?,?,?,?)", [(identity, *m) for m in members]
                )
        return identity

    def use(self, sha256: str, extraction: str) -> None:
        with self._connections.writing(durable=False) as db:
            db.execute(
                "INSERT INTO files (sha256, extraction) VALUES (?, ?)"
                " ON CONFLICT (sha256) DO UPDATE SET extraction = excluded.extraction",
                (sha256, extraction),
            )

    def in_use(self, sha256: str) -> ExtractionInfo | None:
        return self._info("id = (SELECT extraction FROM files WHERE sha256 = ?)", sha256)

    def info(self, extraction: str) -> ExtractionInfo:
        found = self._info("id = ?", extraction)
        if found is None:
            raise VeredasError("error.pages_not_here")
        return found

    def intact(self, extraction: str) -> PageFile | None:
        """The whole extraction, or None if it is missing or no longer matches its id."""
        with self._connections.reading() as db:
            row = db.execute("SELECT * FROM extractions WHERE id = ?", (extraction,)).fetchone()
        if row is None:
            return None
        _, sha256, reader, provisional, file_format, status, why, *_ = row
        try:
            reason = Message.model_validate_json(why) if why else None
            pages = tuple(self.pages(extraction, geometry=True))
            read = Extraction(file_format, DocumentStatus(status), pages, reason, (), bool(provisional))
            made = PageFile(sha256, reader, read, self.members(extraction))
            return made if _summary(made.id, made) == row else None
        except (ValueError, TypeError):
            return None

    def members(self, extraction: str) -> list[StoredMember]:
        query = "SELECT name, sha256, size, failure FROM members WHERE extraction = ? ORDER BY rowid"
        with self._connections.reading() as db:
            return [StoredMember._make(row) for row in db.execute(query, (extraction,))]

    def pages(self, extraction: str, *, geometry: bool = False) -> list[Page]:
        """Without `geometry` the pages have no words or cells, and load several times faster."""
        columns = f"{_PAGE_TEXT}, words, cells" if geometry else _PAGE_TEXT
        query = f"SELECT {_MARK}, {columns} FROM pages WHERE extraction = ? ORDER BY number"
        with self._connections.reading() as db:
            return [_page(row) for row in db.execute(query, (extraction,))]

    def page(self, extraction: str, number: int, *, geometry: bool = True) -> Page | None:
        columns = f"{_PAGE_TEXT}, words, cells" if geometry else _PAGE_TEXT
        query = f"SELECT {_MARK}, {columns} FROM pages WHERE extraction = ? AND number = ?"
        with self._connections.reading() as db:
            row = db.execute(query, (extraction, number)).fetchone()
        return _page(row) if row else None

    def reason(self, extraction: str) -> Message | None:
        with self._connections.reading() as db:
            (why,) = db.execute("SELECT reason FROM extractions WHERE id = ?", (extraction,)).fetchone()
        return Message.model_validate_json(why) if why else None

    def bundle_marks(self, extraction: str, number: int | None = None) -> list[BundleMark]:
        """Of all its pages in order, or of one. There are none outside a bundle."""
        query = """SELECT mark FROM pages JOIN bundle_marks ON page = id
            WHERE extraction = ?1 AND (?2 IS NULL OR number = ?2) ORDER BY number"""
        with self._connections.reading() as db:
            return [BundleMark(*json.loads(mark)) for (mark,) in db.execute(query, (extraction, number))]

    def splits(self, sha256: str) -> list[int] | None:
        """The first page of each document in a file, if a person has set them."""
        with self._connections.reading() as db:
            row = db.execute("SELECT first_pages FROM bundle_splits WHERE sha256 = ?", (sha256,)).fetchone()
        return json.loads(row[0]) if row else None

    def set_splits(self, sha256: str, first_pages: Sequence[int] | None) -> None:
        with self._connections.writing() as db:
            db.execute("DELETE FROM bundle_splits WHERE sha256 = ?", (sha256,))
            if first_pages:
                db.execute("INSERT INTO bundle_splits VALUES (?, ?)", (sha256, json.dumps(first_pages)))

    def page_sizes(self, extraction: str) -> list[PageSize]:
        with self._connections.reading() as db:
            (packed,) = db.execute(
                "SELECT page_sizes FROM extractions WHERE id = ?", (extraction,)
            ).fetchone()
        return unpacked_sizes(packed)

    def page_texts(self, extraction: str) -> list[PageText]:
        """Quicker still than `pages`, for going through a whole corpus."""
        query = """SELECT number, text, unread, instr(warnings, '"hidden_text"') FROM pages
            WHERE extraction = ? ORDER BY number"""
        with self._connections.reading() as db:
            return list(map(PageText._make, db.execute(query, (extraction,))))

    def page_bytes(self, extraction: str) -> list[tuple[int, bytes]]:
        """Each page's number and UTF-8 text, for a scan that needs no decoding."""
        query = "SELECT number, CAST(text AS BLOB) FROM pages WHERE extraction = ? ORDER BY number"
        with self._connections.reading() as db:
            return db.execute(query, (extraction,)).fetchall()

    def all_bytes(self, extraction: str) -> bytes:
        """Its pages' UTF-8 text with a line end between them, in no set order."""
        query = "SELECT CAST(group_concat(text, char(10)) AS BLOB) FROM pages WHERE extraction = ?"
        with self._connections.reading() as db:
            return bytes(db.conn.execute(query, (extraction,)).fetchone()[0] or b"")

    def set_display_copy(self, sha256: str, copy: str) -> None:
        with self._connections.writing() as db:
            db.execute("UPDATE files SET display_copy = ? WHERE sha256 = ?", (copy, sha256))

    def set_imported_copy(self, sha256: str, copy: str) -> None:
        with self._connections.writing() as db:
            db.execute("INSERT OR IGNORE INTO imported_copies VALUES (?, ?)", (sha256, copy))

    def display_copy(self, sha256: str) -> str:
        """The hash of the bytes to draw: the file's own, unless they need a password."""
        return next(iter(self.display_copies(sha256)), sha256)

    def display_copies(self, sha256: str) -> list[str]:
        """One that was made here comes before one that arrived in a dossier."""
        query = """SELECT (SELECT display_copy FROM files WHERE sha256 = ?1),
            (SELECT display_copy FROM imported_copies WHERE sha256 = ?1)"""
        with self._connections.reading() as db:
            return [str(copy) for copy in db.execute(query, (sha256,)).fetchone() if copy]

    def add_transcription(self, sha256: str, transcription: Transcription) -> None:
        with self._connections.writing() as db:
            db.execute("INSERT INTO transcriptions VALUES (?,?,?,?,?)", (sha256, *transcription))

    def transcriptions(self, sha256: str) -> list[Transcription]:
        """Oldest first, so that a later one of the same page wins."""
        query = "SELECT page, author, at, text FROM transcriptions WHERE sha256 = ? ORDER BY rowid"
        with self._connections.reading() as db:
            return [Transcription._make(row) for row in db.execute(query, (sha256,))]

    def _info(self, condition: str, value: str) -> ExtractionInfo | None:
        query = f"SELECT {', '.join(ExtractionInfo._fields)} FROM extractions WHERE {condition}"
        with self._connections.reading() as db:
            row = db.execute(query, (value,)).fetchone()
        if row is None:
            return None
        return ExtractionInfo(row[0], row[1], row[2], bool(row[3]), row[4], DocumentStatus(row[5]), row[6])


def _summary(identity: str, made: PageFile) -> tuple[object, ...]:
    extraction = made.extraction
    origins = {page.origin for page in extraction.pages if page.text}
    return (
        *(identity, made.sha256, made.reader, extraction.provisional, extraction.format, extraction.status),
        extraction.reason.model_dump_json() if extraction.reason else None,
        Origin.MIXED if len(origins) > 1 else next(iter(origins), None),
        len(extraction.pages),
        json.dumps([page.number for page in extraction.pages if page.unread]),
        sum(len(page.text) for page in extraction.pages),
        packed_sizes(extraction.pages),
    )


def _page_values(page: Page) -> tuple[object, ...]:
    described = (page.origin, page.unread, json.dumps(page.warnings), json.dumps(page.tables))
    return (page.number, page.text, *described, float(page.width), float(page.height), page.turn, page.name)


def _page(row: Sequence[Any]) -> Page:
    mark, number, text, origin, unread, warnings, tables, *rest = row
    ranges = () if tables == "[]" else tuple(map(Table._make, json.loads(tables)))
    codes = () if warnings == "[]" else tuple(json.loads(warnings))
    page = Page(number, text, Origin(origin), bool(unread), codes, ranges, *rest)
    return replace(page, in_bundle=BundleMark(*json.loads(mark))) if mark else page

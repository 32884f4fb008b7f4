"""The paths of the loaded folder, and the reviewer's corrections to their metadata."""

import datetime
import hashlib
import json
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from sys import intern
from typing import Any, NamedTuple

from veredas_desktop.domain.documents import Document, DocumentStatus, Metadata
from veredas_desktop.domain.messages import Message
from veredas_desktop.store.connections import Connections
from veredas_desktop.store.side_tables import Facts

_COMMON_SITES = "common_sites"


def _corrected(field: str) -> str:
    match = f"FROM corrections c WHERE c.path = d.path AND c.field = '{field}'"
    return f"CASE WHEN EXISTS (SELECT 1 {match}) THEN (SELECT value {match}) ELSE d.{field} END"


_SELECT = """
    SELECT d.id, d.path, d.sha256, d.extraction, {},
        e.format, e.origin, e.status, e.reason, e.pages, e.unread_pages, e.chars
    FROM documents d JOIN extractions e ON e.id = d.extraction {}"""


class Listing(NamedTuple):
    """A path to record: a file of the folder, or a member of one."""

    path: str
    sha256: str
    extraction: str
    metadata: Metadata


class Loaded(NamedTuple):
    """What a reload needs to know of a path. `source` is the path of the file on disk that holds it."""

    path: str
    source: str
    stamp: str
    sha256: str
    extraction: str
    reader: int
    provisional: bool
    format: str


class Holding(NamedTuple):
    """A file that a path holds or once held, here or in an imported run."""

    doc: str
    sha256: str
    path: str
    site: str | None


class Documents:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections
        self._remembered: tuple[int, list[Document]] | None = None

    def all(self) -> list[Document]:
        """Remembered until anything is written to the store, since each edit of a question asks again."""
        # Taken before the rows, so that a commit between the two can only cause another reading.
        version = self._connections.version()
        if (remembered := self._remembered) and remembered[0] == version:
            return list(remembered[1])
        # A plan or a table may still hold the earlier list, so what is unchanged is shared with it.
        earlier = {document.id: document for document in remembered[1]} if remembered else {}
        documents = [
            known if (known := earlier.get(document.id, document)) == document else document
            for document in self._each("ORDER BY d.path")
        ]
        if version is not None:
            self._remembered = version, list(documents)
        return documents

    def find(self, id_or_path: str) -> Document | None:
        """A path may be typed as Windows or macOS writes it."""
        name = unicodedata.normalize("NFC", id_or_path)
        found = (
            self._select("WHERE d.id = ?1 OR d.path = ?1", [spelt])
            for spelt in (name, name.replace("\\", "/"))
        )
        return next(chain.from_iterable(found), None)

    def with_ids(self, ids: Iterable[str]) -> list[Document]:
        return self._select(
            "WHERE d.id IN (SELECT value FROM json_each(?)) ORDER BY d.path", [json.dumps([*ids])]
        )

    def holding(self, extraction: str) -> list[Document]:
        return self._select("WHERE d.extraction = ? ORDER BY d.path", [extraction])

    def loaded(self) -> list[Loaded]:
        query = (
            "SELECT path, source, stamp, d.sha256, extraction, reader, provisional, e.format"
            " FROM documents d JOIN extractions e ON e.id = d.extraction"
        )
        with self._connections.reading() as db:
            return list(map(Loaded._make, db.execute(query)))

    def replace_source(self, source: str, stamp: str, listings: Iterable[Listing]) -> None:
        """Makes `listings` the documents that the file at `source` holds."""
        rows = [
            (document_id(path), path, source, stamp, sha256, extraction, *_metadata_values(metadata))
            for path, sha256, extraction, metadata in listings
        ]
        with self._connections.writing(durable=False) as db:
            db.execute("DELETE FROM documents WHERE source = ?", (source,))
            db.conn.executemany("INSERT OR REPLACE INTO documents VALUES (?,?,?,?,?,?,?,?,?)", rows)
            self.remember(Holding(row[0], row[4], row[1], row[6]) for row in rows)

    def remember(self, holdings: Iterable[Holding]) -> None:
        with self._connections.writing(durable=False) as db:
            db.conn.executemany("INSERT OR IGNORE INTO holdings VALUES (?,?,?,?)", holdings)

    def holdings(self) -> list[Holding]:
        with self._connections.reading() as db:
            query = f"SELECT doc, sha256, path, {_corrected('site')} FROM holdings d ORDER BY path"
            return list(map(Holding._make, db.execute(query)))

    def forget_stamps(self) -> None:
        """The next load looks at every file again."""
        with self._connections.writing() as db:
            db.execute("UPDATE documents SET stamp = ''")

    def remove_sources(self, sources: Iterable[str]) -> None:
        with self._connections.writing(durable=False) as db:
            db.conn.executemany("DELETE FROM documents WHERE source = ?", [(source,) for source in sources])

    def correct(self, corrections: Mapping[str, Mapping[str, str | None]]) -> None:
        """Takes, by path, new values for `site`, `type` or `date`. They outlive the document's row."""
        rows = [(path, *item) for path, fields in corrections.items() for item in fields.items()]
        # A bundle's site is also that of its parts: the documents inside it that have its very file.
        of_parts = """INSERT OR REPLACE INTO corrections SELECT part.path, ?2, ?3
            FROM documents bundle JOIN documents part USING (source, sha256)
            WHERE bundle.path = ?1 AND sha256 != '' AND instr(part.path, ?1 || '/') = 1"""
        with self._connections.writing() as db:
            db.conn.executemany(of_parts, [row for row in rows if row[1] == "site"])
            db.conn.executemany("INSERT OR REPLACE INTO corrections VALUES (?, ?, ?)", rows)

    def common_sites(self) -> list[str]:
        """The sites, such as a folder of regulations, whose documents belong to every site."""
        return list(Facts(self._connections).get(_COMMON_SITES, []))

    def set_common_sites(self, sites: Iterable[str]) -> None:
        with self._connections.writing():
            Facts(self._connections).set(_COMMON_SITES, sorted(set(sites)))

    def inherit_site(self, bundle: str, parts: Iterable[str]) -> None:
        """Gives the site that a bundle was corrected to, if any, to its parts that have none."""
        query = """INSERT OR IGNORE INTO corrections
            SELECT ?, field, value FROM corrections WHERE path = ? AND field = 'site'"""
        with self._connections.writing(durable=False) as db:
            db.conn.executemany(query, [(part, bundle) for part in parts])

    def _select(self, tail: str, parameters: Sequence[str] = ()) -> list[Document]:
        return list(self._each(tail, parameters))

    def _each(self, tail: str, parameters: Sequence[str] = ()) -> Iterator[Document]:
        with self._connections.reading() as db:
            is_corrected = db.execute("SELECT 1 FROM corrections LIMIT 1").fetchone()
            fields = (_corrected(name) if is_corrected else f"d.{name}" for name in ("site", "type", "date"))
            yield from map(_document, db.execute(_SELECT.format(", ".join(fields), tail), parameters))


def document_id(path: str) -> str:
    """The same path has the same id on every machine. The letter keeps spreadsheets from seeing a number."""
    return "d" + hashlib.sha256(path.encode()).hexdigest()[:12]


def _metadata_values(metadata: Metadata) -> tuple[str | None, str, str | None]:
    return metadata.site, metadata.type, metadata.date.isoformat() if metadata.date else None


_STATUSES = {status.value: status for status in DocumentStatus}
_day = lru_cache(maxsize=20_000)(datetime.date.fromisoformat)


def _document(row: Sequence[Any]) -> Document:
    """Tens of thousands may be held at once, so what they have in common is shared."""
    (
        doc,
        path,
        sha256,
        extraction,
        site,
        kind,
        date,
        file_format,
        origin,
        status,
        why,
        pages,
        unread,
        chars,
    ) = row
    return Document(
        doc,
        path,
        sha256,
        extraction,
        site and intern(site),
        kind and intern(kind),
        _day(date) if date else None,
        intern(file_format),
        origin and intern(origin),
        _STATUSES[status],
        Message.model_validate_json(why) if why else None,
        pages,
        () if unread == "[]" else tuple(json.loads(unread)),
        chars,
    )

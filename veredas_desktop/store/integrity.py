"""Checks the store's rows against their hashes, and erases content for good. Custody decides what goes."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.store.backups import Backups
from veredas_desktop.store.blobs import inflated
from veredas_desktop.store.connections import Connections
from veredas_desktop.store.documents import document_id
from veredas_desktop.store.files import Originals
from veredas_desktop.store.index import IndexedWords
from veredas_desktop.store.side_tables import Facts


class Audit:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def require_undamaged(self) -> None:
        """Raises if SQLite's integrity check fails."""
        with self._connections.reading() as db:
            (verdict,) = db.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            detail = str(verdict).splitlines()[-1]
            raise VeredasError("error.store_damaged", path=str(self._connections.path), detail=detail)

    def altered_blobs(self) -> Iterator[str]:
        with self._connections.reading() as db:
            rows = db.execute("SELECT hash, deflated FROM blobs")
            yield from (str(digest) for digest, deflated in rows if inflated(deflated, digest) is None)

    def remnants(self) -> dict[str, str]:
        with self._connections.reading() as db:
            return dict(db.execute("SELECT hash, text FROM remnants").fetchall())

    def extractions(self) -> list[str]:
        with self._connections.reading() as db:
            return [extraction for (extraction,) in db.execute("SELECT id FROM extractions")]

    def misdirected_paths(self) -> list[str]:
        """The paths that lead to another file's pages, or that do not match their id."""
        listed = """
            SELECT d.id, d.path, e.sha256 IS d.sha256 FROM documents d
                LEFT JOIN extractions e ON e.id = d.extraction
            UNION SELECT doc, path, 1 FROM holdings"""
        with self._connections.reading() as db:
            rows = db.execute(listed).fetchall()
        return [str(path) for doc, path, agrees in rows if not agrees or doc != document_id(str(path))]


_AMONG = "IN (SELECT value FROM json_each(?))"
_UNSWEPT = "unswept"


class Erasing:
    def __init__(self, connections: Connections, originals: Originals, backups: Backups) -> None:
        self._connections = connections
        self._originals = originals
        self._backups = backups
        self._facts = Facts(connections)

    def linked_blobs(self, sources: Collection[str]) -> set[str]:
        return self._column(f"SELECT blob FROM blob_sources WHERE document {_AMONG}", sources)

    def readings_of_others(self, documents: Collection[str]) -> set[str]:
        """The blobs of other documents' readings, which may be identical to an erased document's."""
        query = (
            f"SELECT records FROM readings JOIN blob_sources ON blob = records WHERE document NOT {_AMONG}"
        )
        return self._column(query, documents)

    def files_within(self, files: Collection[str]) -> set[str]:
        """The members and display copies of these files."""
        of_files = f"SELECT id FROM extractions WHERE sha256 {_AMONG}"
        queries = (
            f"SELECT sha256 FROM members WHERE extraction IN ({of_files})",
            f"SELECT display_copy FROM files WHERE display_copy NOT NULL AND sha256 {_AMONG}",
            f"SELECT display_copy FROM imported_copies WHERE sha256 {_AMONG}",
        )
        return set().union(*(self._column(query, files) for query in queries))

    def leave_remnants(self, remnants: Mapping[str, str]) -> None:
        with self._connections.writing() as db:
            db.conn.executemany("INSERT OR REPLACE INTO remnants VALUES (?, ?)", remnants.items())

    def delete_blobs(self, hashes: Collection[str]) -> None:
        self._delete(hashes, "readings WHERE records", "blob_sources WHERE blob", "blobs WHERE hash")

    def delete_documents(self, ids: Collection[str], paths: Collection[str]) -> None:
        self._delete(ids, "documents WHERE id", "holdings WHERE doc", "blob_sources WHERE document")
        self._delete(paths, "corrections WHERE path")

    def forget_site(self, site: str | None) -> None:
        """Drops the classes of water of the site's points, which name them."""
        kept = [each for each in self._facts.get("water_classes", ()) if each["site"] != site]
        self._facts.set("water_classes", kept)

    def keep_only_files(self, files: Collection[str]) -> None:
        """Deletes every other file's rows, including what a cancelled load left behind."""
        # A failure to get at a file's bytes has no hash, and no text.
        kept = [*files, ""]
        others = (
            "extraction IN (SELECT id FROM extractions WHERE sha256 NOT IN (SELECT value FROM json_each(?)))"
        )
        with self._connections.writing() as db:
            for table in ("pages", "members"):
                db.execute(f"DELETE FROM {table} WHERE {others}", [json.dumps(kept)])
            tables = (
                "files",
                "transcriptions",
                "bundle_splits",
                "imported_copies",
                "holdings",
                "extractions",
            )
            self._delete(kept, *(f"{table} WHERE sha256 NOT" for table in tables))
            self._delete(kept, "file_signatures WHERE sha256 NOT", "file_signatures WHERE envelope NOT")

    def reindex(
        self, words_of: Callable[[str], Sequence[IndexedWords]], each: Callable[[int, int], None]
    ) -> None:
        """The index keeps no text, so it can only forget a page's words by being made again."""
        with self._connections.writing() as db:
            db.execute("INSERT INTO page_index (page_index) VALUES ('delete-all')")
            extractions = db.execute("SELECT id FROM extractions WHERE pages > 0").fetchall()
            for done, (extraction,) in enumerate(extractions):
                each(done, len(extractions))
                rows = db.execute("SELECT id FROM pages WHERE extraction = ? ORDER BY number", [extraction])
                db.conn.executemany(
                    "INSERT INTO page_index (rowid, body, unhyphenated, seam) VALUES (?,?,?,?)",
                    [(row, *words) for (row,), words in zip(rows, words_of(extraction), strict=True)],
                )

    def owe_sweep(self, files: Iterable[str]) -> None:
        """Notes that these files are still to be deleted, so that a crash cannot leave them behind."""
        self._facts.set(_UNSWEPT, sorted({*files, *self._facts.get(_UNSWEPT, ())}))

    @property
    def owes_sweep(self) -> bool:
        return self._facts.get(_UNSWEPT) is not None

    def sweep(self) -> None:
        """Removes what no transaction reaches: the files, the backups, the free pages and the log."""
        with self._backups.lock, self._connections.reading() as db:
            had_backups = bool(self._backups.own())
            try:
                # After a crash, a load may have come to hold one of the files again.
                owed = self._facts.get(_UNSWEPT, ())
                self._originals.delete(
                    set(owed) - self._column(f"SELECT sha256 FROM extractions WHERE sha256 {_AMONG}", owed)
                )
                self._backups.delete_own()
            except OSError as error:
                raise VeredasError("erasing.unfinished", detail=str(error)) from error
            db.execute("VACUUM")
            self._empty_the_log()
            self._facts.forget(_UNSWEPT)
            if had_backups:
                self._backups.make("after-erasure")

    def _empty_the_log(self) -> None:
        with self._connections.reading() as db:
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise VeredasError("erasing.unfinished", detail="database is locked")

    def _column(self, query: str, values: Collection[str]) -> set[str]:
        with self._connections.reading() as db:
            return {value for (value,) in db.execute(query, [json.dumps(list(values))])}

    def _delete(self, values: Collection[str], *targets: str) -> None:
        listed = json.dumps(list(values))
        with self._connections.writing() as db:
            for target in targets:
                db.execute(f"DELETE FROM {target} {_AMONG}", [listed])

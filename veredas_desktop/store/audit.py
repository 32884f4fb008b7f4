"""Holds the store's rows against their hashes, and against each other."""

from collections.abc import Iterator

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.store.blobs import inflated
from veredas_desktop.store.connections import Connections
from veredas_desktop.store.documents import document_id


class Audit:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def require_undamaged(self) -> None:
        """SQLite's own word on the file."""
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
        """Those that lead to another file's pages, or that are not the path their id was made from."""
        listed = """
            SELECT d.id, d.path, e.sha256 IS d.sha256 FROM documents d
                LEFT JOIN extractions e ON e.id = d.extraction
            UNION SELECT doc, path, 1 FROM holdings"""
        with self._connections.reading() as db:
            rows = db.execute(listed).fetchall()
        return [str(path) for doc, path, agrees in rows if not agrees or doc != document_id(str(path))]

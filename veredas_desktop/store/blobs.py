"""Content kept by its hash, and linked to the documents that it quotes so that it can be erased."""

import hashlib
import json
import zlib
from collections.abc import Iterable

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.store.connections import Connections


def canonical_json(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class Blobs:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def put(self, text: str, documents: Iterable[str] = ()) -> str:
        digest = text_hash(text)
        deflated = zlib.compress(text.encode())
        with self._connections.writing() as db:
            db.execute("INSERT OR IGNORE INTO blobs VALUES (?, ?)", (digest, deflated))
            links = [(digest, document) for document in documents]
            db.conn.executemany("INSERT OR IGNORE INTO blob_sources VALUES (?, ?)", links)
        return digest

    def get(self, digest: str) -> str:
        """Checks the content against its hash, so that nothing altered is ever shown as recorded."""
        with self._connections.reading() as db:
            row = db.execute("SELECT deflated FROM blobs WHERE hash = ?", (digest,)).fetchone()
        try:
            text = zlib.decompress(row[0]).decode() if row else None
        except (zlib.error, UnicodeDecodeError, TypeError):
            text = None
        if text is None or text_hash(text) != digest:
            raise VeredasError("error.record_altered", hash=digest[:12])
        return text

"""Content kept by its hash, and linked to the documents that it quotes so that it can be erased."""

import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.store.connections import Connections

_BATCH = 500


def canonical_json(value: object) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False)


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def inflated(deflated: bytes, digest: str) -> str | None:
    """None unless it is the text that the hash stands for."""
    try:
        data = zlib.decompress(deflated)
        return data.decode() if hashlib.sha256(data).hexdigest() == digest else None
    except (zlib.error, UnicodeDecodeError, TypeError):
        return None


class Blobs:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def put(self, text: str, documents: Iterable[str] = ()) -> str:
        digest = text_hash(text)
        deflated = zlib.compress(text.encode())
        with self._connections.writing() as db:
            db.execute("INSERT OR IGNORE INTO blobs VALUES (?, ?)", (digest, deflated))
            links = [(digest, document) for document in documents]
            db.conn.executemany("INSERT OR IGNORE INTO blob_sources (blob, document) VALUES (?, ?)", links)
        return digest

    def get(self, digest: str) -> str:
        """The content, or its remnant if it was erased. Nothing altered is ever shown as recorded."""
        text = self.intact(digest)
        if text is None and (text := self.remnant(digest)) is None:
            raise VeredasError("error.record_altered", hash=digest[:12])
        return text

    def intact(self, digest: str) -> str | None:
        with self._connections.reading() as db:
            row = db.execute("SELECT deflated FROM blobs WHERE hash = ?", (digest,)).fetchone()
        return inflated(row[0], digest) if row else None

    def each(self, digests: Sequence[str]) -> Iterator[str]:
        """As `get` for each one, with one query for many."""
        query = "SELECT hash, deflated FROM blobs WHERE hash IN (SELECT value FROM json_each(?))"
        for start in range(0, len(digests), _BATCH):
            batch = digests[start : start + _BATCH]
            with self._connections.reading() as db:
                found = dict(db.execute(query, (json.dumps(batch),)).fetchall())
            for digest in batch:
                yield inflated(found.get(digest, b""), digest) or self.get(digest)

    def remnant(self, digest: str) -> str | None:
        with self._connections.reading() as db:
            row = db.execute("SELECT text FROM remnants WHERE hash = ?", (digest,)).fetchone()
        return str(row[0]) if row else None

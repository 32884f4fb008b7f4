"""What was found of each file's certificate signatures, and the roots that the firm trusts."""

import json
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from veredas_desktop.domain.certificates import FileSignature
from veredas_desktop.store.connections import Connections


class StoredRoot(NamedTuple):
    fingerprint: str
    der: bytes
    added_by: str
    at: str


class Certificates:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def unchecked_files(self) -> list[tuple[str, bool]]:
        """The hash of each, and whether it is a PDF."""
        query = """SELECT sha256, max(format = 'pdf') FROM extractions WHERE sha256 != ''
            AND sha256 NOT IN (SELECT sha256 FROM file_signatures WHERE envelope = '') GROUP BY sha256"""
        with self._connections.reading() as db:
            return [(sha256, bool(is_pdf)) for sha256, is_pdf in db.execute(query)]

    def signed(self) -> dict[str, tuple[FileSignature, ...]]:
        """By hash, for the files that have any."""
        signed: dict[str, tuple[FileSignature, ...]] = {}
        with self._connections.reading() as db:
            for sha256, found in db.execute("SELECT sha256, found FROM file_signatures WHERE found != '[]'"):
                signed[sha256] = (
                    *signed.get(sha256, ()),
                    *map(FileSignature.model_validate, json.loads(found)),
                )
        return signed

    def record(self, results: Iterable[tuple[str, str, Sequence[FileSignature]]]) -> None:
        """Each is a file's hash, its separate envelope's or "", and the signatures. Skips erased files."""
        rows = [(*key, json.dumps([s.model_dump(mode="json") for s in found])) for *key, found in results]
        query = """INSERT OR REPLACE INTO file_signatures
            SELECT ?1, ?2, ?3 WHERE EXISTS (SELECT 1 FROM extractions WHERE sha256 = ?1)"""
        with self._connections.writing(durable=False) as db:
            db.conn.executemany(query, rows)

    def pairs(self) -> set[tuple[str, str]]:
        """Each file that was checked against a separate envelope, with that envelope."""
        with self._connections.reading() as db:
            return set(db.execute("SELECT sha256, envelope FROM file_signatures WHERE envelope != ''"))

    def forget_pairs(self, pairs: Iterable[tuple[str, str]]) -> None:
        with self._connections.writing(durable=False) as db:
            db.conn.executemany("DELETE FROM file_signatures WHERE sha256 = ? AND envelope = ?", pairs)

    def roots(self) -> list[StoredRoot]:
        with self._connections.reading() as db:
            return list(map(StoredRoot._make, db.execute("SELECT * FROM trusted_roots ORDER BY rowid")))

    def add_root(self, fingerprint: str, der: bytes, by: str) -> None:
        with self._connections.writing() as db:
            row = (fingerprint, der, by, datetime.now(UTC).isoformat())
            db.execute("INSERT OR IGNORE INTO trusted_roots VALUES (?,?,?,?)", row)

    def remove_root(self, fingerprint: str) -> None:
        with self._connections.writing() as db:
            db.execute("DELETE FROM trusted_roots WHERE fingerprint = ?", (fingerprint,))

    def forget_signed(self) -> None:
        """So that those files are checked again."""
        with self._connections.writing() as db:
            db.execute("DELETE FROM file_signatures WHERE found != '[]'")

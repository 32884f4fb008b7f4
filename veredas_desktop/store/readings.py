"""What a model made of a stretch of a page, kept so that it is not paid for twice."""

from collections.abc import Iterable
from typing import NamedTuple

from veredas_desktop.store.connections import Connections


class KeptReading(NamedTuple):
    """`records` is the hash of a blob. One that does not `cover` only adds records to another's stretch."""

    page: int
    start: int
    end: int
    covers: bool
    run: str
    step: int
    records: str


class Readings:
    """A key stands for a document's text and header, a prompt and a model."""

    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def keep(self, readings: Iterable[tuple[str, KeptReading]]) -> None:
        with self._connections.writing() as db:
            rows = ((key, *reading) for key, reading in readings)
            db.conn.executemany("INSERT INTO readings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def any_of(self, form: str) -> bool:
        """Keys begin with their form, so a new question need not hash any document to find nothing."""
        with self._connections.reading() as db:
            query = "SELECT 1 FROM readings WHERE key > ? AND key < ? LIMIT 1"
            return db.execute(query, (form, form + "~")).fetchone() is not None

    def under(self, key: str) -> list[KeptReading]:
        """Newest first."""
        query = (
            "SELECT page, start, stop, covers, run, step, records FROM readings"
            " WHERE key = ? ORDER BY id DESC"
        )
        with self._connections.reading() as db:
            return list(map(KeptReading._make, db.execute(query, (key,))))

"""The embeddings of passages, in blocks. They are derived from the pages, and can always be made again."""

import json
from collections.abc import Collection, Iterator
from typing import NamedTuple

from veredas_desktop.store.connections import Connections


class VectorBlock(NamedTuple):
    """`passages` of an extraction's `total`, counted from `first`. `search/meaning.py` packs the bytes."""

    first: int
    passages: int
    total: int
    places: bytes
    vectors: bytes


class Embedded(NamedTuple):
    """How many of an extraction's passages have their vectors."""

    passages: int
    total: int


class Vectors:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def add(self, model: str, extraction: str, block: VectorBlock) -> None:
        """Adds nothing for an extraction that was erased while the block was being made."""
        query = (
            "INSERT OR REPLACE INTO passage_vectors SELECT id, ?, ?, ?, ?, ?, ? FROM extractions WHERE id = ?"
        )
        with self._connections.writing(durable=False) as db:
            db.execute(query, (model, *block, extraction))

    def embedded(self, model: str) -> dict[str, Embedded]:
        """By extraction."""
        query = (
            "SELECT extraction, sum(passages), total FROM passage_vectors WHERE model = ? GROUP BY extraction"
        )
        with self._connections.reading() as db:
            return {row[0]: Embedded(*row[1:]) for row in db.execute(query, (model,))}

    def firsts(self, model: str, extraction: str) -> list[int]:
        """Where each of an extraction's stored blocks begins."""
        query = "SELECT first FROM passage_vectors WHERE extraction = ? AND model = ?"
        with self._connections.reading() as db:
            return [first for (first,) in db.execute(query, (extraction, model))]

    def blocks(self, model: str, extraction: str) -> Iterator[VectorBlock]:
        query = (
            f"SELECT {', '.join(VectorBlock._fields)} FROM passage_vectors WHERE extraction = ? AND model = ?"
        )
        with self._connections.reading() as db:
            yield from map(VectorBlock._make, db.conn.execute(query, (extraction, model)))

    def keep_only(self, model: str, extractions: Collection[str]) -> None:
        query = """DELETE FROM passage_vectors
            WHERE model != ? OR extraction NOT IN (SELECT value FROM json_each(?))"""
        with self._connections.writing(durable=False) as db:
            db.execute(query, (model, json.dumps(list(extractions))))

    def forget(self, extractions: Collection[str]) -> None:
        query = "DELETE FROM passage_vectors WHERE extraction IN (SELECT value FROM json_each(?))"
        with self._connections.writing(durable=False) as db:
            db.execute(query, (json.dumps(list(extractions)),))

"""The records that runs keep of each document, and the tables that the register derives from them."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from veredas_desktop.store.connections import Connections

_AMONG = "IN (SELECT value FROM json_each(?))"


class KeptRecords(NamedTuple):
    """A run's records of one document, as JSON."""

    run: str
    recipe: str
    doc: str
    extraction: str
    # All of the document was read, with the recipe's own stages.
    whole: bool
    # The model was one that can judge.
    judges: bool
    # A record may hold the words of another document in the same call.
    mixed: bool
    records: str


class Records:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def keep(self, rows: Iterable[KeptRecords]) -> None:
        with self._connections.writing() as db:
            db.conn.executemany("INSERT OR REPLACE INTO records VALUES (NULL,?,?,?,?,?,?,?,?)", rows)

    def latest(self, recipe: str) -> dict[str, int]:
        """The number of each extraction's newest whole records."""
        query = "SELECT extraction, max(id) FROM records WHERE recipe = ? AND whole GROUP BY extraction"
        with self._connections.reading() as db:
            return dict(db.execute(query, (recipe,)).fetchall())

    def numbered(self, numbers: Collection[int]) -> list[KeptRecords]:
        return self._select(f"id {_AMONG}", json.dumps(list(numbers)))

    def of_run(self, run: str) -> list[KeptRecords]:
        return self._select("run = ?", run)

    def erase(self, documents: Collection[str], runs: Collection[str]) -> None:
        with self._connections.writing() as db:
            values = json.dumps(list(documents)), json.dumps(list(runs))
            db.execute(f"DELETE FROM records WHERE doc {_AMONG} OR (mixed AND run {_AMONG})", values)

    def _select(self, condition: str, value: str) -> list[KeptRecords]:
        query = f"SELECT {', '.join(KeptRecords._fields)} FROM records WHERE {condition}"
        with self._connections.reading() as db:
            return list(map(KeptRecords._make, db.execute(query, (value,))))


class StoredResult(NamedTuple):
    """An absent site or date is "". `flags` are joined by spaces, and `details` is JSON."""

    id: str
    site: str
    point: str
    parameter: str
    sampled: str
    result: str
    unit: str
    limit: str
    state: str
    flags: str
    doc: str
    page: int
    cell: str | None
    point_key: str
    parameter_key: str
    details: str


class Derived:
    """All of it can be worked out again, so none of it is part of the stored format."""

    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def get(self, name: str, stamp: str) -> bytes | None:
        """None unless it was stored with this very stamp."""
        with self._connections.reading() as db:
            query = "SELECT data FROM register_cache WHERE name = ? AND stamp = ?"
            return next((bytes(data) for (data,) in db.execute(query, (name, stamp))), None)

    def put(self, name: str, stamp: str, data: bytes) -> None:
        with self._connections.writing(durable=False) as db:
            db.execute("INSERT OR REPLACE INTO register_cache VALUES (?, ?, ?)", (name, stamp, data))

    def replace_results(
        self, site: str, documents: Collection[str] | None, rows: Iterable[StoredResult]
    ) -> None:
        """Replaces the results of these documents at the site, or with None those of all."""
        with self._connections.writing(durable=False) as db:
            if documents is None:
                db.execute("DELETE FROM register_results WHERE site = ?", (site,))
            else:
                query = f"DELETE FROM register_results WHERE +site = ? AND doc {_AMONG}"
                db.execute(query, (site, json.dumps(list(documents))))
            marks = ",".join("?" * len(StoredResult._fields))
            db.conn.executemany(f"INSERT INTO register_results VALUES ({marks})", rows)

    def results(self, until: str, **among: Collection[str] | None) -> list[StoredResult]:
        """Those sampled by a day or undated, with one of the values given for each column named."""
        given = {name: values for name, values in among.items() if values is not None}
        assert set(given) <= set(StoredResult._fields)
        conditions = " AND ".join([*(f"{name} {_AMONG}" for name in given), "sampled <= ?"])
        values = [*(json.dumps(list(each)) for each in given.values()), until]
        with self._connections.reading() as db:
            rows = db.execute(f"SELECT * FROM register_results WHERE {conditions}", values)
            return list(map(StoredResult._make, rows))

    def series(self, sites: Sequence[str], until: str) -> list[tuple[Any, ...]]:
        """For each point and parameter: site, both keys, both names as last printed, last date and count."""
        query = f"""
            SELECT site, point_key, parameter_key, point, parameter, max(sampled), count(*)
            FROM register_results WHERE site {_AMONG} AND sampled <= ? AND parameter_key != ''
            GROUP BY site, point_key, parameter_key"""
        with self._connections.reading() as db:
            return db.execute(query, (json.dumps(sites), until)).fetchall()

    def counts(self, sites: Sequence[str], since: str, until: str) -> list[tuple[str, str, int, int]]:
        """Site, state, whether they are undated or sampled from `since` on, and how many such results."""
        query = f"""
            SELECT site, state, sampled = '' OR sampled >= ? AS recent, count(*) FROM register_results
            WHERE site {_AMONG} AND sampled <= ? GROUP BY site, state, recent"""
        with self._connections.reading() as db:
            return db.execute(query, (since, json.dumps(sites), until)).fetchall()

    def clear(self) -> None:
        with self._connections.writing() as db:
            db.execute("DELETE FROM register_cache")
            db.execute("DELETE FROM register_results")

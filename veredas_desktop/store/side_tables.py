"""The small tables outside the journal, whose rows may change: facts, readings, notes and evaluations."""

import json
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from veredas_desktop.domain.notes import Note, Proposal
from veredas_desktop.store.connections import Connections
from veredas_desktop.store.files import Locks


class Facts:
    """Named values, such as the loaded folder."""

    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def get(self, name: str, default: Any = None) -> Any:
        with self._connections.reading() as db:
            row = db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def starting(self, prefix: str) -> dict[str, str]:
        """The values, as JSON, by the rest of their names."""
        with self._connections.reading() as db:
            rows = db.execute("SELECT name, value FROM facts WHERE name > ?1 AND name < ?1 || '~'", (prefix,))
            return {name.removeprefix(prefix): value for name, value in rows}

    def set(self, name: str, value: object) -> None:
        with self._connections.writing(durable=False) as db:
            db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def forget(self, name: str) -> None:
        with self._connections.writing() as db:
            db.execute("DELETE FROM facts WHERE name = ?", (name,))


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
    """A model's records for a span of a page. A key hashes text, prompt and model."""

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

    def of_run(self, run: str) -> list[tuple[str, KeptReading]]:
        query = "SELECT key, page, start, stop, covers, run, step, records FROM readings WHERE run = ?"
        with self._connections.reading() as db:
            return [(key, KeptReading._make(row)) for key, *row in db.execute(query, (run,))]

    def under(self, key: str) -> list[KeptReading]:
        """Newest first."""
        query = (
            "SELECT page, start, stop, covers, run, step, records FROM readings"
            " WHERE key = ? ORDER BY id DESC"
        )
        with self._connections.reading() as db:
            return list(map(KeptReading._make, db.execute(query, (key,))))


_OF_SITE_OR_DOCUMENT = "site = :site OR doc IN (SELECT value FROM json_each(:documents))"
_ERASABLE = (
    f"notes WHERE {_OF_SITE_OR_DOCUMENT}",
    f"note_proposals WHERE {_OF_SITE_OR_DOCUMENT} OR run IN (SELECT value FROM json_each(:runs))",
)


class Notes:
    """The saved notes and the pending proposals."""

    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def all(self) -> list[Note]:
        """In the order in which they were first saved."""
        return list(map(Note.model_validate, self._rows("notes")))

    def proposals(self) -> list[Proposal]:
        return list(map(Proposal.model_validate, self._rows("note_proposals")))

    def put(self, item: Note | Proposal) -> None:
        """Adds it, or replaces the one with its id."""
        values = item.model_dump(mode="json")
        table = "notes" if isinstance(item, Note) else "note_proposals"
        with self._connections.writing() as db:
            db.execute(
                f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join(f':{n}' for n in values)})"
                f" ON CONFLICT (id) DO UPDATE SET {', '.join(f'{n} = :{n}' for n in values)}",
                values,
            )

    def delete(self, item_id: str) -> bool:
        """Says whether there was a note or a proposal with this id."""
        with self._connections.writing() as db:
            queries = (f"DELETE FROM {table} WHERE id = ?" for table in ("notes", "note_proposals"))
            return any(db.execute(query, (item_id,)).rowcount for query in queries)

    def erase(self, site: str | None, documents: Iterable[str], runs: Iterable[str]) -> int:
        """Deletes what is of the site or comes from the documents, and what the runs left proposed."""
        values = _erased(site, documents, runs)
        with self._connections.writing() as db:
            return sum(db.execute(f"DELETE FROM {rows}", values).rowcount for rows in _ERASABLE)

    def count_erasable(self, site: str | None, documents: Iterable[str], runs: Iterable[str]) -> int:
        values = _erased(site, documents, runs)
        with self._connections.reading() as db:
            return sum(db.execute(f"SELECT count(*) FROM {rows}", values).fetchone()[0] for rows in _ERASABLE)

    def _rows(self, table: str) -> list[dict[str, object]]:
        with self._connections.reading() as db:
            return list(db.query(f"SELECT * FROM {table} ORDER BY rowid"))


def _erased(site: str | None, documents: Iterable[str], runs: Iterable[str]) -> dict[str, str | None]:
    return {"site": site, "documents": json.dumps(list(documents)), "runs": json.dumps(list(runs))}


Kind = Literal["evaluation", "calibration"]


def lock_of(measurement: str) -> str:
    return f"measurement {measurement}"


class Evaluations:
    """Evaluations and calibrations, as JSON. They hold only ids, hashes and figures, so need no erasing."""

    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def begin(self, kind: Kind, measurement: str, protocol: str) -> None:
        with self._connections.writing() as db:
            db.execute("INSERT OR IGNORE INTO measurements VALUES (?, ?, ?)", (measurement, kind, protocol))

    def add_result(self, measurement: str, result: str) -> None:
        with self._connections.writing() as db:
            db.execute("INSERT INTO measurement_results VALUES (NULL, ?, ?)", (measurement, result))

    def protocols(self, kind: Kind) -> dict[str, str]:
        """By id, newest first."""
        query = "SELECT id, protocol FROM measurements WHERE kind = ? ORDER BY rowid DESC"
        with self._connections.reading() as db:
            return dict(db.execute(query, (kind,)).fetchall())

    def results(self, measurement: str) -> list[str]:
        """Oldest first."""
        query = "SELECT result FROM measurement_results WHERE measurement = ? ORDER BY id"
        with self._connections.reading() as db:
            return [result for (result,) in db.execute(query, (measurement,))]

    def any_under_way(self, locks: Locks) -> bool:
        with self._connections.reading() as db:
            ids = db.execute("SELECT id FROM measurements").fetchall()
        return any(locks.is_held(lock_of(measurement)) for (measurement,) in ids)

"""Evaluations and calibrations, as JSON. Rows hold only ids, hashes and figures, so none needs erasing."""

from typing import Literal

from veredas_desktop.store.connections import Connections
from veredas_desktop.store.locks import Locks

Kind = Literal["evaluation", "calibration"]


def lock_of(measurement: str) -> str:
    return f"measurement {measurement}"


class Evaluations:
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

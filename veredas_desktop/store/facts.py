"""Small things that the workspace remembers, such as the loaded folder."""

import json
from typing import Any

from veredas_desktop.store.connections import Connections


class Facts:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def get(self, name: str, default: Any = None) -> Any:
        with self._connections.reading() as db:
            row = db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def set(self, name: str, value: object) -> None:
        with self._connections.writing(durable=False) as db:
            db.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def forget(self, name: str) -> None:
        with self._connections.writing() as db:
            db.execute("DELETE FROM facts WHERE name = ?", (name,))

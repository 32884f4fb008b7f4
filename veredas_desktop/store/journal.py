"""The append-only journal: a hash chain per run, and one for the workspace that records their heads."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import EVENT_TYPES, Event, HeadRecorded, RunStarted
from veredas_desktop.store.blobs import Blobs, canonical_json, text_hash
from veredas_desktop.store.connections import Connections

WORKSPACE_CHAIN = "workspace"
_COLUMNS = "chain, position, kind, at, payload, previous, hash"


class Entry(NamedTuple):
    """`payload` is the hash of the event's JSON. A chain holds no content, so content can be erased."""

    chain: str
    position: int
    kind: str
    at: str
    payload: str
    previous: str
    hash: str

    @property
    def time(self) -> datetime:
        return datetime.fromisoformat(self.at)

    def computed_hash(self) -> str:
        return text_hash(canonical_json(self[:-1]))


class Journal:
    def __init__(self, connections: Connections, blobs: Blobs) -> None:
        self._connections = connections
        self._blobs = blobs

    def append(self, chain: str, event: Event, documents: Iterable[str] = ()) -> Entry:
        """`documents` are the ids of those whose text or name the event holds."""
        content = canonical_json(event.model_dump(mode="json"))
        with self._connections.writing() as db:
            payload = self._blobs.put(content, documents)
            head = self.head(chain)
            position, previous = (head.position + 1, head.hash) if head else (1, "")
            entry = Entry(chain, position, event.KIND, datetime.now(UTC).isoformat(), payload, previous, "")
            entry = entry._replace(hash=entry.computed_hash())
            db.execute(f"INSERT INTO journal ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)", entry)
        return entry

    def append_and_anchor(self, run: str, event: Event, documents: Iterable[str] = ()) -> None:
        """Also records the run's new head, so that cutting its chain short would show."""
        with self._connections.writing():
            entry = self.append(run, event, documents)
            self.append(WORKSPACE_CHAIN, HeadRecorded(run=run, length=entry.position, head=entry.hash))

    def head(self, chain: str) -> Entry | None:
        return next(iter(self._select("chain = ? ORDER BY position DESC LIMIT 1", [chain])), None)

    def entries(self, chain: str, after: int = 0) -> list[Entry]:
        return self._select("chain = ? AND position > ? ORDER BY position", [chain, after])

    def entries_of_kind(self, event_type: type[Event]) -> list[Entry]:
        return self._select("kind = ? ORDER BY id", [event_type.KIND])

    def run_ids(self) -> list[str]:
        """Newest first."""
        return [entry.chain for entry in reversed(self.entries_of_kind(RunStarted))]

    def chains(self) -> list[str]:
        with self._connections.reading() as db:
            return [chain for (chain,) in db.execute("SELECT DISTINCT chain FROM journal")]

    def event(self, entry: Entry) -> Event:
        if entry.kind not in EVENT_TYPES:
            raise VeredasError("error.record_unknown", kind=entry.kind)
        return EVENT_TYPES[entry.kind].model_validate_json(self._blobs.get(entry.payload))

    def _select(self, condition: str, parameters: Sequence[object]) -> list[Entry]:
        with self._connections.reading() as db:
            rows = db.execute(f"SELECT {_COLUMNS} FROM journal WHERE {condition}", parameters)
            return [Entry._make(row) for row in rows]

"""The append-only journal: a hash chain per run, and one for the workspace that records their heads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from typing import NamedTuple, TypeVar

from veredas_desktop.domain.coverage import Coverage, Covered, Outcome
from veredas_desktop.domain.custody import GAP
from veredas_desktop.domain.custody_events import Imported
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import Event, HeadRecorded, Planned, RunStarted, Signed
from veredas_desktop.store.blobs import Blobs, canonical_json, text_hash
from veredas_desktop.store.connections import Connections
from veredas_desktop.store.side_tables import Facts

_SITES = "SELECT site FROM holdings UNION SELECT value FROM corrections WHERE field = 'site'"


def _without_other_names(planned: Planned) -> Planned:
    """Stores the documents outside a plan's scope by id alone, so that a dossier names no other site."""
    return _with(
        planned,
        [
            entry._replace(path=GAP, site=entry.site and _token(entry.site))
            if entry.outcome is Outcome.OUT_OF_SCOPE
            else entry
            for entry in planned.coverage.documents
        ],
    )


def _with_names(planned: Planned, connections: Connections) -> Planned:
    """Restores the names that were left out or erased, for the documents that this workspace knows."""
    if all(entry.path != GAP for entry in planned.coverage.documents):
        return planned
    with connections.reading() as db:
        paths = dict(db.execute("SELECT doc, path FROM holdings").fetchall())
        sites = {_token(site): site for (site,) in db.execute(_SITES) if site}

    def named(entry: Covered) -> Covered:
        is_hidden = entry.site and entry.outcome is Outcome.OUT_OF_SCOPE
        site = sites.get(entry.site or "", GAP) if is_hidden else entry.site
        return Covered(entry.doc, paths.get(entry.doc, GAP), site, *entry[3:])

    return _with(planned, [named(e) if e.path == GAP else e for e in planned.coverage.documents])


def _token(site: str) -> str:
    return text_hash(site)[:12]


def _with(planned: Planned, entries: list[Covered]) -> Planned:
    return planned.model_copy(update={"coverage": Coverage.model_construct(documents=tuple(entries))})


WORKSPACE_CHAIN = "workspace"
_COLUMNS = "chain, position, kind, at, payload, previous, hash"
_LAST_RECORD = "journal_head"
E = TypeVar("E", bound=Event)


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


def parse_event(kind: str, text: str) -> Event:
    return _event_type(kind).model_validate_json(text)


@cache
def _event_type(kind: str) -> type[Event]:
    for event_type in Event.__subclasses__():
        if kind == event_type.KIND:
            return event_type
    raise VeredasError("error.record_unknown", kind=kind)


class Journal:
    def __init__(self, connections: Connections, blobs: Blobs) -> None:
        self._connections = connections
        self._blobs = blobs
        self._facts = Facts(connections)
        # A plan lists the whole corpus, and parsing the one just written would make a second copy of it.
        self._last_plan: tuple[str, Event] | None = None

    def append(self, chain: str, event: Event, documents: Iterable[str] = ()) -> Entry:
        """`documents` are the ids of those whose text or name the event holds."""
        stored = _without_other_names(event) if isinstance(event, Planned) else event
        content = canonical_json(stored.model_dump(mode="json"))
        with self._connections.writing():
            payload = self._blobs.put(content, documents)
            head = self.head(chain)
            position, previous = (head.position + 1, head.hash) if head else (1, "")
            entry = Entry(chain, position, event.KIND, datetime.now(UTC).isoformat(), payload, previous, "")
            entry = entry._replace(hash=entry.computed_hash())
            self.extend([entry])
        if isinstance(event, Planned):
            self._last_plan = payload, stored
        return entry

    def extend(self, entries: Sequence[Entry]) -> None:
        with self._connections.writing() as db:
            db.conn.executemany(f"INSERT INTO journal ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)", entries)
            self._facts.set(_LAST_RECORD, entries[-1].hash)

    def append_and_anchor(self, run: str, event: Event, documents: Iterable[str] = ()) -> None:
        """Also records the run's new head, so that cutting its chain short would show."""
        with self._connections.writing():
            self.anchor(self.append(run, event, documents))

    def anchor(self, head: Entry) -> None:
        self.append(WORKSPACE_CHAIN, HeadRecorded(run=head.chain, length=head.position, head=head.hash))

    def is_whole(self) -> bool:
        """No chain vouches for the last records, so the rows' numbers and a note beside them do."""
        with self._connections.reading() as db:
            count, last = db.execute("SELECT count(*), coalesce(max(id), 0) FROM journal").fetchone()
        newest = next((entry.hash for entry in self._select("id = ?", [last])), None)
        return bool(count == last and self._facts.get(_LAST_RECORD) == newest)

    def head(self, chain: str) -> Entry | None:
        return next(iter(self._select("chain = ? ORDER BY position DESC LIMIT 1", [chain])), None)

    def entries(self, chain: str, after: int = 0) -> list[Entry]:
        return self._select("chain = ? AND position > ? ORDER BY position", [chain, after])

    def entries_of_kind(self, event_type: type[Event]) -> list[Entry]:
        return self._select("kind = ? ORDER BY id", [event_type.KIND])

    def chains_with(self, *event_types: type[Event]) -> list[str]:
        query = f"SELECT DISTINCT chain FROM journal WHERE kind IN ({','.join('?' * len(event_types))})"
        with self._connections.reading() as db:
            return [chain for (chain,) in db.execute(query, [each.KIND for each in event_types])]

    def run_ids(self) -> list[str]:
        """Newest first."""
        return [entry.chain for entry in reversed(self.entries_of_kind(RunStarted))]

    def chains(self) -> list[str]:
        with self._connections.reading() as db:
            return [chain for (chain,) in db.execute("SELECT DISTINCT chain FROM journal")]

    def event(self, entry: Entry) -> Event:
        last = self._last_plan
        if last and last[0] == entry.payload and self._blobs.intact(entry.payload):
            event = last[1]
        else:
            event = parse_event(entry.kind, self._blobs.get(entry.payload))
        return _with_names(event, self._connections) if isinstance(event, Planned) else event

    def events(self, entries: Sequence[Entry]) -> Iterator[Event]:
        """As `event` for each one, but several times faster."""
        texts = self._blobs.each([entry.payload for entry in entries if entry.kind != Planned.KIND])
        for entry in entries:
            yield self.event(entry) if entry.kind == Planned.KIND else parse_event(entry.kind, next(texts))

    def of_workspace(self, event_type: type[E]) -> list[E]:
        """The workspace's own records of one kind, oldest first."""
        entries = (entry for entry in self.entries_of_kind(event_type) if entry.chain == WORKSPACE_CHAIN)
        return [event_type.model_validate_json(self._blobs.get(entry.payload)) for entry in entries]

    def arrival(self, run: str) -> Imported | None:
        """The latest import of a run that was made in another workspace."""
        imports = [event for event in self.of_workspace(Imported) if event.run == run]
        return imports[-1] if imports and imports[0].had == 0 else None

    def unsigned_imports(self) -> dict[str, set[int]]:
        """By run, the positions of the records that came in a dossier and that no signature follows."""
        signed = {entry.chain: entry.position for entry in self.entries_of_kind(Signed)}
        found = defaultdict[str, set[int]](set)
        for event in self.of_workspace(Imported):
            found[event.run].update(range(max(event.had, signed.get(event.run, 0)) + 1, event.length + 1))
        return {run: positions for run, positions in found.items() if positions}

    def _select(self, condition: str, parameters: Sequence[object]) -> list[Entry]:
        with self._connections.reading() as db:
            rows = db.execute(f"SELECT {_COLUMNS} FROM journal WHERE {condition}", parameters)
            return [Entry._make(row) for row in rows]

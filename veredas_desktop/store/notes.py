"""The saved notes and the pending proposals. Unlike the journal, they can be changed and deleted."""

import json
from collections.abc import Iterable

from veredas_desktop.domain.notes import Note, Proposal
from veredas_desktop.store.connections import Connections

_OF_SITE_OR_DOCUMENT = "site = :site OR doc IN (SELECT value FROM json_each(:documents))"
_ERASABLE = (
    f"notes WHERE {_OF_SITE_OR_DOCUMENT}",
    f"note_proposals WHERE {_OF_SITE_OR_DOCUMENT} OR run IN (SELECT value FROM json_each(:runs))",
)


class Notes:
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

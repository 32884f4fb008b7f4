"""Queries on the full-text index."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from veredas_desktop.store.connections import Connections

Phrase = Sequence[str]
PageKey = tuple[str, int]


class IndexedWords(NamedTuple):
    """A page's folded words; again with line-end hyphens closed up; and those around its break."""

    body: str
    unhyphenated: str
    seam: str


class PageIndex:
    def __init__(self, connections: Connections) -> None:
        self._connections = connections

    def has_word(self, word: str) -> bool:
        with self._connections.reading() as db:
            query = "SELECT 1 FROM page_index WHERE page_index MATCH ? LIMIT 1"
            return db.execute(query, (_any_of([[word]]),)).fetchone() is not None

    def pages_with(self, phrases: Sequence[Phrase]) -> list[PageKey]:
        """The extraction and number of each page that holds any of the phrases."""
        return self._match(f"{{body unhyphenated}}: {_any_of(phrases)}") if phrases else []

    def breaks_with(self, phrases: Sequence[Phrase]) -> list[PageKey]:
        """Each page that has any of the phrases near or across the break after it."""
        return self._match(f"seam: {_any_of(phrases)}") if phrases else []

    def best_pages(self, groups: Sequence[Sequence[Phrase]], limit: int | None) -> list[PageKey]:
        """Pages of current documents that hold a phrase of every group, best first."""
        if not groups or not all(groups):
            return []
        expression = "{body unhyphenated}: (" + " AND ".join(map(_any_of, groups)) + ")"
        current = "AND EXISTS (SELECT 1 FROM documents WHERE documents.extraction = pages.extraction)"
        return self._match(
            expression, f"{current} ORDER BY rank LIMIT {-1 if limit is None else min(limit, 2**62):d}"
        )

    def _match(self, expression: str, tail: str = "") -> list[PageKey]:
        query = (
            "SELECT extraction, number FROM page_index CROSS JOIN pages ON pages.id = page_index.rowid"
            f" WHERE page_index MATCH ? {tail}"
        )
        with self._connections.reading() as db:
            return db.execute(query, (expression,)).fetchall()


def _any_of(phrases: Iterable[Phrase]) -> str:
    """Quotes every phrase, so that nothing a person types is read as FTS5 syntax."""
    return "(" + " OR ".join('"' + " ".join(phrase).replace('"', '""') + '"' for phrase in phrases) + ")"

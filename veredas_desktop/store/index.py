"""Queries on the full-text index."""

import json
from collections.abc import Collection, Iterable, Sequence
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

    def likeliest_pages(
        self, phrases: Sequence[Phrase], extractions: Collection[str], limit: int
    ) -> list[PageKey]:
        """The pages of these extractions that hold any of the phrases, best first by BM25."""
        if not phrases:
            return []
        among = "AND extraction IN (SELECT value FROM json_each(?))"
        tail = f"{among} ORDER BY bm25(page_index) LIMIT {min(limit, 2**62):d}"
        return self._match(f"{{body unhyphenated}}: {_any_of(phrases)}", tail, json.dumps(list(extractions)))

    def count_pages(self, phrases: Sequence[Phrase] | None = None) -> int:
        """How many stored pages hold any of the phrases, or how many there are."""
        with self._connections.reading() as db:
            if phrases is None:
                return int(db.execute("SELECT count(*) FROM pages").fetchone()[0])
            query = "SELECT count(*) FROM page_index WHERE page_index MATCH ?"
            return int(db.execute(query, (_any_of(phrases),)).fetchone()[0])

    def words_starting(self, prefix: str) -> list[str]:
        """The indexed words that begin with these letters."""
        with self._connections.reading() as db:
            db.execute(
                "CREATE VIRTUAL TABLE IF NOT EXISTS temp.words USING fts5vocab (main, page_index, row)"
            )
            query = "SELECT term FROM temp.words WHERE term >= ? AND term < ?"
            return [word for (word,) in db.execute(query, (prefix, prefix + "\U0010ffff"))]

    def _match(self, expression: str, tail: str = "", *values: str) -> list[PageKey]:
        query = (
            "SELECT extraction, number FROM page_index CROSS JOIN pages ON pages.id = page_index.rowid"
            f" WHERE page_index MATCH ? {tail}"
        )
        with self._connections.reading() as db:
            return db.execute(query, (expression, *values)).fetchall()


def _any_of(phrases: Iterable[Phrase]) -> str:
    """Quotes every phrase, so that nothing a person types is read as FTS5 syntax."""
    return "(" + " OR ".join('"' + " ".join(phrase).replace('"', '""') + '"' for phrase in phrases) + ")"

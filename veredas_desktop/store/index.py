"""The full-text index of pages: what it holds for each, and the queries on it."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from veredas_desktop.domain.pages import Page
from veredas_desktop.store.connections import Connections
from veredas_desktop.text.folding import folded_words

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

    def pages_with(self, phrases: Sequence[Phrase], among: Collection[str] = ()) -> list[PageKey]:
        """Each page that holds any of the phrases, in all extractions or `among` a few."""
        return self._match(f"{{body unhyphenated}}: {_any_of(phrases)}", *_within(among)) if phrases else []

    def breaks_with(self, phrases: Sequence[Phrase], among: Collection[str] = ()) -> list[PageKey]:
        """Each page that has any of the phrases near or across the break after it."""
        return self._match(f"seam: {_any_of(phrases)}", *_within(among)) if phrases else []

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


def _within(extractions: Collection[str]) -> tuple[str, ...]:
    """A condition and its value. The plus sign stops FTS5 from running the search anew for each page."""
    pages = "SELECT id FROM pages WHERE extraction IN (SELECT value FROM json_each(?))"
    return (f"AND +page_index.rowid IN ({pages})", json.dumps(list(extractions))) if extractions else ()


def _any_of(phrases: Iterable[Phrase]) -> str:
    """Quotes every phrase, so that nothing a person types is read as FTS5 syntax."""
    return "(" + " OR ".join('"' + " ".join(phrase).replace('"', '""') + '"' for phrase in phrases) + ")"


# Inside a table cell, a wrapped line has already become a space.
_BROKEN_WORD = re.compile(r"-(?<=[^\W\d_]-)[ \n]+(?=[^\W\d_])")
_SEAM_WORDS = 8


@lru_cache(maxsize=200_000)
def _folded(piece: str) -> str:
    return " ".join(folded_words(piece))


def _words(text: str) -> list[str]:
    """As `folded_words`, but several times faster on a corpus, whose words repeat."""
    return " ".join(map(_folded, text.split())).split()


def words_to_index(pages: Sequence[Page]) -> list[IndexedWords]:
    """A word broken at a line's end is indexed both ways, since its hyphen may be a real one."""
    bodies = [_words(page.text) for page in pages]
    indexed = []
    for position, (page, body) in enumerate(zip(pages, bodies, strict=True)):
        closed_up, breaks = _BROKEN_WORD.subn("", page.text)
        following = bodies[position + 1][:_SEAM_WORDS] if position + 1 < len(pages) else []
        seam = body[-_SEAM_WORDS:] + following if body and following else []
        if seam and page.text.endswith("-"):
            seam += [*body[-_SEAM_WORDS:-1], body[-1] + following[0], *following[1:]]
        unhyphenated = _words(closed_up) if breaks else []
        indexed.append(IndexedWords(" ".join(body), " ".join(unhyphenated), " ".join(seam)))
    return indexed

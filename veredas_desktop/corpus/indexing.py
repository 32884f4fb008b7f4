"""What the full-text index holds for a page."""

import re
from collections.abc import Sequence
from functools import lru_cache

from veredas_desktop.domain.pages import Page
from veredas_desktop.store.index import IndexedWords
from veredas_desktop.text.folding import folded_words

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

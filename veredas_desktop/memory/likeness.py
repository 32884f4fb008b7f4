"""How near notes are to a question or to each other, by their words alone."""

import math
import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from functools import cache, lru_cache

from veredas_desktop.domain.notes import Note
from veredas_desktop.shipped import resource
from veredas_desktop.text.folding import fold, folded_words
from veredas_desktop.text.stems import stem

# "PM-01", "PM 1" and "pm01" are one name.
_NAME = re.compile(r"\b([^\W\d_]{1,12})[ -]?0*(\d{1,6})\b")
_SIMILAR_SHARE = 0.5


@cache
def _common_words() -> frozenset[str]:
    lists = tomllib.loads(resource("vocabulary", "questions.toml").read_text("utf-8"))["common"]
    return frozenset(folded_words(" ".join(lists.values())))


def _names(text: str) -> set[str]:
    return {f"{word} {number}" for word, number in _NAME.findall(fold(text)) if word not in _common_words()}


@lru_cache(maxsize=20_000)
def _terms(text: str) -> frozenset[str]:
    words = (word for word in folded_words(text) if word not in _common_words())
    return frozenset(map(stem, words)) | _names(text)


def relevance(notes: Sequence[Note], words: str) -> dict[str, float]:
    """By id. A shared term counts for more the fewer notes have it; 0 means that none is shared."""
    wanted = _terms(words)
    shared = {note.id: _terms(note.text) & wanted for note in notes}
    holders = Counter(term for terms in shared.values() for term in terms)
    return {
        key: math.fsum(math.log(1 + len(notes) / holders[term]) for term in terms)
        for key, terms in shared.items()
    }


def ranked(notes: Sequence[Note], words: str) -> list[Note]:
    """The most relevant first and, among equals, the newest."""
    scores = relevance(notes, words)
    return sorted(notes, key=lambda note: (scores[note.id], note.date))[::-1]


def are_similar(one: str, other: str) -> bool:
    """They name the same thing, such as a well, or share half the terms of the shorter."""
    ours, theirs = _terms(one), _terms(other)
    shared = len(ours & theirs)
    enough = shared > 0 and shared >= _SIMILAR_SHARE * min(len(ours), len(theirs))
    return enough or bool(_names(one) & _names(other)) or fold(one) == fold(other)

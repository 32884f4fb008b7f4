"""Tells whether a text speaks of any site but one. Where it is in doubt, it says yes."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from functools import cache
from pathlib import PurePosixPath

from veredas_desktop.text.folding import fold, folded_words

_LINKING_WORDS = frozenset("das dos the and del".split())
_WORD = re.compile(r"[^\W_]+")
_LINE_END_HYPHEN = re.compile(r"-\s*\n\s*")

Phrase = tuple[str, ...]


class Screen:
    """`paths` and `ids` are other sites'. `is_own_word` tells whether the site's documents use a word."""

    def __init__(
        self,
        site: str,
        own_paths: Iterable[str],
        others: Collection[str],
        paths: Iterable[str],
        ids: Iterable[str],
        is_own_word: Callable[[str], bool],
    ) -> None:
        self._own = _phrase(site)
        self._is_own_word = cache(is_own_word)
        names = set(map(_phrase, others))
        # A site called "A" would be found in every sentence, unless its capital counts.
        self._initials = {name for name in others if len(name) < 3} - {site}
        self._parts = (
            {word for name in names for word in name if len(word) > 2} - _LINKING_WORDS - {*self._own}
        )
        names = {name for name in names if len("".join(name)) > 2}
        files, stems = _file_names(paths)
        own_files, own_stems = _file_names(own_paths)
        named = names | {("".join(name),) for name in names} | (files - own_files) | set(map(_phrase, ids))
        self._named, self._hinted = _by_length(named), _by_length(named | (stems - own_stems))
        self._first_words = {word for phrase in (*named, *stems, self._own) for word in phrase[:1]}

    def names_another(self, text: str) -> bool:
        """For what the site's own documents say: another site's whole name, or one of its files."""
        return self._finds(self._named, text)

    def hints_at_another(self, text: str) -> bool:
        """For what was written with every site in view, where "Buriti" means "Vale do Buriti"."""
        words = _WORD.findall(unicodedata.normalize("NFC", text))
        parts = (word for word in words if fold(word) in self._parts)
        return self._finds(self._hinted, text) or any(
            not word.islower() or not self._is_own_word(word) for word in parts
        )

    def names_only_this(self, text: str) -> bool:
        named = f" {' '.join(self._own)} " in f" {' '.join(folded_words(text))} "
        return named and not self.hints_at_another(text)

    def _finds(self, phrases: dict[int, set[Phrase]], text: str) -> bool:
        if self._initials and not self._initials.isdisjoint(_WORD.findall(text)):
            return True
        return any(
            self._scan(phrases, _phrase(reading)) for reading in {text, _LINE_END_HYPHEN.sub("", text)}
        )

    def _scan(self, phrases: dict[int, set[Phrase]], words: Phrase) -> bool:
        """Where one name is part of another, as "Serra" is of "Serra Azul", the longer one is meant."""
        own_end = 0
        for at in (at for at, word in enumerate(words) if word in self._first_words):
            if words[at : at + len(self._own)] == self._own:
                own_end = at + len(self._own)
            if any(at + size > own_end and words[at : at + size] in known for size, known in phrases.items()):
                return True
        return False


def _phrase(text: str) -> Phrase:
    return tuple(folded_words(text))


def _file_names(paths: Iterable[str]) -> tuple[set[Phrase], set[Phrase]]:
    """With their suffixes and, where that still tells a file from ordinary words, without."""
    files, stems = set(), set()
    for path in map(PurePosixPath, paths):
        files |= {phrase for phrase in map(_phrase, (str(path), path.name)) if len(phrase) > 1}
        if len(stem := _phrase(path.stem)) > 1 and any(map(str.isdigit, path.stem)):
            stems.add(stem)
    return files, stems


def _by_length(phrases: Iterable[Phrase]) -> dict[int, set[Phrase]]:
    grouped: dict[int, set[Phrase]] = {}
    for phrase in filter(None, phrases):
        grouped.setdefault(len(phrase), set()).add(phrase)
    return grouped

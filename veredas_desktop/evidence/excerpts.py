"""Turns what a person points at on a page, or looks for in it, into ranges of its text."""

from collections.abc import Iterator
from itertools import groupby

from veredas_desktop.domain.pages import Box, Page, Word, WordFlag
from veredas_desktop.text.folding import fold

Range = tuple[int, int]


def spans_in(page: Page, box: Box) -> tuple[Range, ...]:
    """The words whose centres lie in the box, with neighbours in the text joined."""

    def is_inside(word: Word) -> bool:
        x, y = (word.box.x0 + word.box.x1) / 2, (word.box.y0 + word.box.y1) / 2
        return box.x0 <= x <= box.x1 and box.y0 <= y <= box.y1 and not word.flags & WordFlag.CARRIED

    runs = (list(words) for inside, words in groupby(sorted(page.words()), is_inside) if inside)
    return tuple((words[0].start, words[-1].end) for words in runs)


def occurrences(text: str, wanted: str) -> Iterator[Range]:
    """Even inside a word, and whatever the case, the accents and the spacing."""
    needle = "".join(fold(wanted).split())
    if not needle or needle not in "".join(fold(text).split()):
        return
    kept = [(at, letter) for at, typed in enumerate(text) for letter in fold(typed) if not letter.isspace()]
    haystack = "".join(letter for _, letter in kept)
    at = haystack.find(needle)
    while at >= 0:
        yield kept[at][0], kept[at + len(needle) - 1][0] + 1
        at = haystack.find(needle, at + len(needle))

"""Narrows a document down to the stretches where a quote could be, so that only those are tokenised."""

import re
import string
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate, chain, groupby
from typing import NamedTuple

from rapidfuzz import fuzz

from veredas_desktop.domain.pages import Page
from veredas_desktop.evidence.tokens import Token, tokenize

_PIECE_CHARS = 300
_MOST_PIECES = 300
_FUZZY_SLICE = 200_000
_FUZZY_TRIES = 12
# Lower than what a match needs, since the skeleton lacks the signs that would count towards it.
_LEAST_SIMILARITY = 72
_BETWEEN_TOKENS = re.compile(r"""[\s|;:"/()<>]|(?<!\d)[.,]""")
_NOT_KEPT = bytes(set(range(128)) - set((string.ascii_lowercase + string.digits).encode()))


class Window(NamedTuple):
    """Tokens in which to look for a quote that starts from `start` up to `end`, each a page and an offset.

    The tokens go on beyond both, so that such a quote is whole and has its neighbours.
    """

    tokens: Iterator[Token]
    start: tuple[int, int]
    end: tuple[int, int]


def _normalised(text: str) -> bytes:
    plain = unicodedata.normalize("NFKD", text.casefold())
    return plain.encode("ascii", "ignore").lower().translate(None, _NOT_KEPT)


_LATIN = [_normalised(chr(code)) for code in range(256)]
_TABLE = b"".join(kept[:1] or b" " for kept in _LATIN)
_DROPPED = bytes(code for code, kept in enumerate(_LATIN) if not kept)
# "ß" and the fractions become two characters. Dashes, quotation marks and bullets become none.
_BEYOND_THE_TABLE = re.compile("[^\x00-\xbb\xbf-\xde\xe0-\xff\u2010-\u2023]")


def skeleton_of(text: str) -> bytes:
    """Its unaccented letters and digits. Texts whose tokens match have the same skeleton."""
    # Normalising is ten times slower than a table, and few texts need it.
    if _BEYOND_THE_TABLE.search(text):
        return _normalised(text)
    return text.encode("latin-1", "ignore").translate(_TABLE, _DROPPED)


class Haystack:
    """A document's skeleton, and the short pieces of its pages that it was made from."""

    def __init__(
        self,
        pages: Mapping[int, Page],
        bodies: Mapping[int, tuple[int, int]],
        on_step: Callable[[float], None],
    ) -> None:
        """`bodies` gives the range to take of a page, if not all. `on_step` gets the share done."""
        self._pages, self._on_step = pages, on_step
        self._pieces = [
            (number, start, end)
            for number, page in pages.items()
            for start, end in _cut(page.text, *bodies.get(number, (0, len(page.text))))
        ]
        skeletons = []
        for done, (number, start, end) in enumerate(self._pieces):
            if done % 1000 == 0:
                on_step(done / len(self._pieces))
            skeletons.append(skeleton_of(pages[number].text[start:end]))
        self._offsets = [0, *accumulate(map(len, skeletons))]
        self._skeleton = b"".join(skeletons)

    def windows(self, quote: str, *, fuzzy: bool) -> Iterator[Window]:
        wanted = skeleton_of(quote)
        # A quote may open with signs, and a fuzzy match is a little off, so the pieces beside count too.
        starts = self._like(wanted) if fuzzy else self._holding(wanted)
        near = {
            beside for at in starts for beside in (at - 1, at, at + fuzzy) if 0 <= beside < len(self._pieces)
        }
        for first, last in _runs(sorted(near if wanted else range(len(self._pieces)))):
            self._on_step(first / len(self._pieces))
            reach = self._piece_at(self._offsets[last + 1] + 2 * len(wanted)) + 2 + len(quote) // _PIECE_CHARS
            around = self._pieces[max(first - 1, 0) : reach]
            tokens = chain.from_iterable(
                tokenize(self._pages[n].text, n, start, end) for n, start, end in around
            )
            yield Window(tokens, self._pieces[first][:2], self._pieces[last][::2])

    def _holding(self, wanted: bytes) -> Iterator[int]:
        offset = self._skeleton.find(wanted) if wanted else -1
        while offset >= 0:
            yield (piece := self._piece_at(offset))
            offset = self._skeleton.find(wanted, self._offsets[piece + 1])

    def _like(self, wanted: bytes) -> Iterator[int]:
        for start in range(0, len(self._skeleton) if wanted else 0, _FUZZY_SLICE):
            self._on_step(start / len(self._skeleton))
            text = self._skeleton[start : start + _FUZZY_SLICE + 2 * len(wanted)]
            for _ in range(_FUZZY_TRIES):
                found = fuzz.partial_ratio_alignment(wanted, text, score_cutoff=_LEAST_SIMILARITY)
                if found is None:
                    break
                yield self._piece_at(start + found.dest_start)
                text = (
                    text[: found.dest_start]
                    + bytes(found.dest_end - found.dest_start)
                    + text[found.dest_end :]
                )

    def _piece_at(self, offset: int) -> int:
        return bisect_right(self._offsets, offset) - 1


def _cut(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Never cuts inside a token."""
    while start < end:
        gap = _BETWEEN_TOKENS.search(text, start + _PIECE_CHARS, end)
        yield start, (start := gap.start() if gap else end)


def _runs(numbers: Iterable[int]) -> Iterator[tuple[int, int]]:
    """The first and last of each run of consecutive numbers. A long run is given in several."""
    for _, run in groupby(enumerate(numbers), lambda pair: (pair[1] - pair[0], pair[1] // _MOST_PIECES)):
        members = [number for _, number in run]
        yield members[0], members[-1]

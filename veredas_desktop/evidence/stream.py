"""Tokens joined into one string without spacing, so that a quote is found however its lines were broken."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise

from veredas_desktop.evidence.meaning import NEGATING_PREFIXES
from veredas_desktop.evidence.tokens import Kind, Token, without_accents

# The positions of the first token and of the one after the last.
Range = tuple[int, int]


class Stream:
    """A number is fenced in, so that it only ever matches whole. A hyphen between letters is left out."""

    def __init__(self, tokens: Iterable[Token], *, accents: bool = True) -> None:
        self.tokens = _without_word_hyphens(list(tokens))
        keys = [token.key if accents else without_accents(token.key) for token in self.tokens]
        self._offsets = [0]
        for position, token in enumerate(self.tokens):
            if token.kind is Kind.NUMBER:
                keys[position] = f"\x02{token.key}\x03"
            self._offsets.append(self._offsets[-1] + len(keys[position]))
        self.text = "".join(keys)

    def find(self, quote: "Stream") -> Iterator[Range]:
        """Every place where the quote stands, beginning and ending between tokens."""
        offset = self.text.find(quote.text) if quote.text else -1
        while offset >= 0:
            end = offset + len(quote.text)
            first, last = self.covering(offset, end)
            whole = (self._offsets[first], self._offsets[last]) == (offset, end)
            if whole and self._same_negations(quote, first, last):
                yield first, last
            offset = self.text.find(quote.text, offset + 1)

    def covering(self, start: int, end: int) -> Range:
        """The tokens that hold the characters `text[start:end]`."""
        return bisect_right(self._offsets, start) - 1, bisect_left(self._offsets, end)

    def _same_negations(self, quote: "Stream", first: int, last: int) -> bool:
        """Spacing is free, except where it makes "a normal" out of "anormal"."""
        return _loose_negators(self.tokens[first:last]) == _loose_negators(quote.tokens)


def _loose_negators(tokens: list[Token]) -> set[int]:
    """The offsets at which an "a" stands alone before a word that it would negate."""
    offsets, offset = set(), 0
    for token, following in pairwise(tokens):
        if token.key == "a" and without_accents(following.key).startswith(("norma", "tipic", "typic")):
            offsets.add(offset)
        offset += len(without_accents(token.key))
    return offsets


def _without_word_hyphens(tokens: list[Token]) -> list[Token]:
    kept: list[Token] = []
    glue = False
    for position, token in enumerate(tokens):
        before = kept[-1] if kept else None
        after = tokens[position + 1] if position + 1 < len(tokens) else None
        if glue and before:
            # "in-" at the end of a line belongs to its word, which must not be found without it.
            kept[-1] = before._replace(key=before.key + token.key, end=token.end)
            glue = False
        elif token.key == "-" and before and after and _breaks_a_word(before, token, after):
            glue = without_accents(before.key) in NEGATING_PREFIXES and after.page == before.page
        else:
            kept.append(token)
    return kept


def _breaks_a_word(before: Token, hyphen: Token, after: Token) -> bool:
    return before.kind is after.kind is Kind.WORD and before.touches(hyphen)

"""Splits text into the tokens by which quotes are compared, and lists the words that must match exactly."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from veredas_desktop.text.folding import fold
from veredas_desktop.text.numbers import NUMBER_WORDS, ORDINAL_WORDS

# These lists are written without accents.
NEGATIONS = frozenset("nao nem nunca jamais sem nenhum nenhuma exceto no not nor never none without".split())
NEGATING_PREFIXES = frozenset("a an anti contra de des dis i il im in ir nao non un".split())
COMPARISON_SIGNS = frozenset("<>≤≥≠=≈~±")
# What may differ between a quote and the page, apart from letters.
PUNCTUATION = frozenset(".,;:'\"()[]-_*•·…!")

_PROTECTED = re.compile(
    # Quantities in words.
    rf"{'|'.join(NUMBER_WORDS)}|({'|'.join(ORDINAL_WORDS)})s?|(m|b|tr)ilh(ao|oes)|\w+illion|[ivxlc]+"
    # Time.
    r"|janeiro|fevereiro|marco|abril|maio|junho|julho|agosto|setembro|outubro|novembro|dezembro|june|july"
    r"|(minuto|hora|dia|semana|ano|hour|day|week|month|year)s?|mes(es)?|ut(il|eis)|corridos"
    r"|(bi|tri|quadri|quinque)?(mensa|mestra|anua|ena|semana)(l|is|lmente)|semestra(l|is|lmente)"
    # Units.
    r"|\w*(grama|gram|litro|litre|liter|metro|metre|meter)s?|(tonelada|hectare)s?"
    r"|[muμnk]?[glm]|pp[mb]|ntu|nmp|ufc"
    # Comparisons.
    r"|(maior|menor|superior|inferior|anterior|posterior)(es)?|(maxim|minim)[oa]s?|mais|menos|acima|abaixo"
    r"|antes|apos|ate|more|less|above|below"
    # Legal terms that are one letter from another: to ratify and to rectify, to grant and to defer.
    r"|(r[ae]tific|d[ei]ferid|d[ei]ferim|infli[gj]|infrin[gj]|c[uo]mprim)\w+|manda[dt]os?"
)
# Nitrato is one letter from nitrito, and sulfato from sulfeto.
_CHEMICAL_ENDING = re.compile(r"(.{3,})(?:[aie]t[oe]|[aei]n[oe]|ide|ol|al|il)s?")


def is_protected(word: str) -> bool:
    """Whether one changed letter could change what the word means, so that it is never taken for a typo."""
    return word in NEGATIONS or not word.isalpha() or _PROTECTED.fullmatch(word) is not None


def are_kindred_substances(first: str, second: str) -> bool:
    one, other = _CHEMICAL_ENDING.fullmatch(first), _CHEMICAL_ENDING.fullmatch(second)
    return bool(one and other and one[1] == other[1] and first.rstrip("s") != second.rstrip("s"))


_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻"
_INVISIBLE = "\u00ad\u200b-\u200d\u2060\ufeff"
_TOKEN = re.compile(
    rf"(?P<number>\d+(?:[.,]\d+)*[{_RAISED}]*)"
    rf"|(?P<word>[^\W\d_](?:[^\W\d_]|[{_RAISED}{_INVISIBLE}\u0300-\u036f])*)"
    # The bar between two cells and the double tilde around struck text are only spacing.
    rf"|(?P<sign>[^\s|~{_INVISIBLE}]|(?<!~)~(?!~))"
)
_SAME_SIGN = str.maketrans("‐‑‒–—−‘’´`“”„⩽⩾∕⁄", "------''''\"\"\"≤≥//")
# In these, case is the difference between a thousandth and a million.
_MILLI = ("mW", "mWh", "mPa", "mJ", "mΩ")
_DROP_INVISIBLE = re.compile(f"[{_INVISIBLE}]")


class Kind(Enum):
    NUMBER = "number"
    WORD = "word"
    SIGN = "sign"


# Calling `Kind` is ten times slower.
_KINDS: dict[str | None, Kind] = {kind.value: kind for kind in Kind}


class Token(NamedTuple):
    """`key` has lost case, ligatures and Unicode form, but keeps accents and raised digits."""

    key: str
    kind: Kind
    page: int
    start: int
    end: int

    def touches(self, following: "Token") -> bool:
        return self.page == following.page and self.end == following.start


def tokenize(text: str, page: int = 0, start: int = 0, end: int | None = None) -> Iterator[Token]:
    for match in _TOKEN.finditer(text, start, len(text) if end is None else end):
        yield Token(_key(match[0]), _KINDS[match.lastgroup], page, *match.span())


@lru_cache(maxsize=50_000)
def _key(text: str) -> str:
    if text in _MILLI:
        return "milli" + text[1:].casefold()
    return unicodedata.normalize("NFC", _DROP_INVISIBLE.sub("", text).casefold()).translate(_SAME_SIGN)


@lru_cache(maxsize=50_000)
def without_accents(key: str) -> str:
    """Leaves raised and lowered digits as they are: m³ is not m3."""
    return "".join(fold(character) if character.isalpha() else character for character in key)


# The positions of the first token and of the one after the last.
Range = tuple[int, int]


class Stream:
    """Tokens joined without spacing or word hyphens, so that a quote is found however its lines broke.

    Each number stands between two marks, so that it only matches whole.
    """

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
        """Spacing may differ, except where it turns "anormal" into "a normal"."""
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

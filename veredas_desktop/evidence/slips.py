"""Finds a quote that differs from the page only by the slips in letters that OCR and typing make."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from veredas_desktop.evidence.meaning import PUNCTUATION, are_kindred_substances, is_protected
from veredas_desktop.evidence.stream import Range, Stream
from veredas_desktop.evidence.tokens import Kind, Token, without_accents

_LEAST_SIMILARITY = 80
_PLACES_TRIED = 12
_LETTERS_PER_SLIP = 8
_LOOKALIKES = (("rn", "m"), ("cl", "d"), ("l", "i"), ("c", "e"))


def near_matches(document: Stream, quote: Stream) -> Iterator[Range]:
    """Both streams are without accents. A likeness only proposes a place; `_only_slips` decides."""
    text = document.text
    if len(quote.text) < _LETTERS_PER_SLIP or not text:
        return
    for _ in range(_PLACES_TRIED):
        found = fuzz.partial_ratio_alignment(quote.text, text, score_cutoff=_LEAST_SIMILARITY)
        if found is None:
            return
        first, last = document.covering(found.dest_start, found.dest_end)
        # The likeness has the quote's length, so each of its ends may be a token or two off.
        edges = [(first + a, last + b) for a in (0, 1, -1, 2) for b in (0, -1, 1, -2)]
        for start, end in edges:
            if 0 <= start < end <= len(document.tokens) and _only_slips(
                quote.tokens, document.tokens[start:end]
            ):
                yield start, end
                break
        text = text[: found.dest_start] + "\0" * (found.dest_end - found.dest_start) + text[found.dest_end :]


def _only_slips(quote: Sequence[Token], page: Sequence[Token]) -> bool:
    keys = [[without_accents(token.key) for token in side] for side in (quote, page)]
    slips = 0
    for change, i1, i2, j1, j2 in SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_opcodes():
        if change == "equal":
            continue
        ours, theirs = _plain_words(quote, i1, i2), _plain_words(page, j1, j2)
        if ours is None or theirs is None:
            return False
        if "".join(ours) == "".join(theirs):
            if any(len(word) == 1 for word in ours + theirs):
                return False
            continue
        if len(ours) != len(theirs) or not all(map(_is_slip, ours, theirs)):
            return False
        slips += len(ours)
    return slips <= max(1, sum(map(len, keys[0])) // _LETTERS_PER_SLIP)


def _plain_words(tokens: Sequence[Token], start: int, end: int) -> list[str] | None:
    """The words among tokens that differ, or None if any of the tokens carries a value."""
    words = []
    for position in range(start, end):
        token = tokens[position]
        before = tokens[position - 1] if position else None
        after = tokens[position + 1] if position + 1 < len(tokens) else None
        if token.kind is Kind.WORD:
            measures = before is not None and (before.kind is Kind.NUMBER or before.key == "/")
            if measures and len(token.key) <= 4:
                return None
            words.append(without_accents(token.key))
        elif token.key not in PUNCTUATION or (
            token.key in "-.,:" and _is_part_of_a_value(before, token, after)
        ):
            return None
    return words


def _is_part_of_a_value(before: Token | None, sign: Token, after: Token | None) -> bool:
    """A minus sign, or a mark between two numbers."""
    if after is None or after.kind is not Kind.NUMBER:
        return False
    return sign.touches(after) or (before is not None and before.kind is Kind.NUMBER)


def _is_slip(one: str, other: str) -> bool:
    if one == other:
        return True
    if is_protected(one) or is_protected(other) or are_kindred_substances(one, other):
        return False
    shortest = min(len(one), len(other))
    # Two letters are an acronym or an element as often as a word: LO and LI, Cd and Cu.
    if shortest >= 3 and _shape(one) == _shape(other):
        return True
    # A word that grows at its start has gained a prefix: legal and ilegal, etanol and metanol.
    if shortest < 4 or one.endswith(other) or other.endswith(one):
        return False
    distance = OSA.distance(one, other)
    if one[0] != other[0]:
        return distance == 1 and shortest >= 7 and one[0] not in "aeiou"
    return distance == 1 or (distance == 2 and shortest >= 9 and one[:4] == other[:4])


def _shape(word: str) -> str:
    for seen, meant in _LOOKALIKES:
        word = word.replace(seen, meant)
    return word

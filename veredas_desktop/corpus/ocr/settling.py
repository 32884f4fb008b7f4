"""Makes one line of two engines' readings of it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from veredas_desktop.corpus.layout.shapes import Fragment, Token, bounds
from veredas_desktop.corpus.ocr.spelling import is_word, respelled
from veredas_desktop.corpus.ocr.trust import mean_confidence

_SIGNS = re.compile("[µ≤≥±⁰¹²³⁴⁵⁶⁷⁸⁹⁻]")
# RapidOCR's confidences run higher than Tesseract's for the same chance of being right.
_HANDICAP_ON_CODES, _HANDICAP_ON_WORDS = 5, 18
_DISPUTED = 55


def settled(first: Fragment, second: Fragment) -> Fragment:
    """`first` is Tesseract's reading, and `second` is RapidOCR's."""
    result: Fragment = []
    pairs = list(_rivals(first, second))
    paired = [token for ours, theirs in pairs if ours and theirs for token in ours + theirs]
    for ours, theirs in pairs:
        if ours and theirs:
            result += _settle(ours, theirs)
        else:
            result += (token for token in ours or theirs if _stands_alone(token, paired))
    return result


def _rivals(first: Fragment, second: Fragment) -> Iterator[tuple[Fragment, Fragment]]:
    """The two readings of each stretch of the line, cut where their texts line up on a space."""
    one, other = (" ".join(token.text for token in line) for line in (first, second))
    cuts = [
        (one.count(" ", 0, block.a + offset) + 1, other.count(" ", 0, block.b + offset) + 1)
        for block in Levenshtein.opcodes(one, other).as_matching_blocks()
        for offset in range(block.size)
        if one[block.a + offset] == " "
    ]
    for (a, b), (c, d) in pairwise([(0, 0), *cuts, (len(first), len(second))]):
        # Words at either end that the other engine did not reach have no rival.
        left = max(first[a].x0, second[b].x0)
        right = min(first[c - 1].x1, second[d - 1].x1)
        if left >= right:
            yield first[a:c], second[b:d]
            continue
        ours, theirs = _thirds(first[a:c], left, right), _thirds(second[b:d], left, right)
        yield from zip(ours, theirs, strict=True)


def _thirds(tokens: Fragment, left: float, right: float) -> tuple[Fragment, Fragment, Fragment]:
    before = [token for token in tokens[:-1] if token.x1 <= left]
    after = [token for token in tokens[1:] if token.x0 >= right]
    return before, [token for token in tokens if token not in before + after], after


def _settle(first: Fragment, second: Fragment) -> Fragment:
    one, other = ("".join(token.text for token in tokens) for tokens in (first, second))
    sureness, rival = mean_confidence(first), mean_confidence(second)
    if one == other:
        return [token._replace(confidence=max(token.confidence, round(rival))) for token in first]
    second = _fitted(second, first)
    if _SIGNS.search(other) and rival >= _DISPUTED and Levenshtein.distance(one, other) <= 3:
        return second
    digits = [re.sub(r"\D", "", text) for text in (one, other)]
    # A sure reading of half the letters is not a sure reading.
    length = max(len(one) - 1, len(other) - 1, 1)
    sureness, rival = sureness * min(len(one) / length, 1), rival * min(len(other) / length, 1)
    handicap = _HANDICAP_ON_CODES if digits[1] or (other.isupper() and len(other) < 6) else _HANDICAP_ON_WORDS
    winner, loser = (second, first) if rival - handicap > sureness else (first, second)
    if (
        any(digits)
        and not all(digits)
        and len(loser) == 1
        and len(loser[0].text) > 5
        and is_word(loser[0].text)
    ):
        # A blot on a long word, and not a number.
        return _disputed(loser)
    if not any(digits):
        return _better_spelled(winner, loser)
    return _disputed(winner) if digits[0] != digits[1] and min(sureness, rival) >= _DISPUTED else winner


def _better_spelled(winner: Fragment, loser: Fragment) -> Fragment:
    if len(winner) > 1 or len(loser) > 1:
        known = [all(is_word(t.text) or len(t.text) < 3 for t in tokens) for tokens in (winner, loser)]
        return _disputed(loser) if known == [False, True] and any(len(t.text) > 2 for t in loser) else winner
    best, other = winner[0].text, loser[0].text
    if other.isalpha() and other == best.strip("!.,:;'‘’“”\""):
        # A speck beside the word.
        return [winner[0]._replace(text=other)]
    if is_word(other) and not is_word(best) and not best.isupper():
        return _disputed(loser)
    if word := respelled(best, other):
        return _disputed([winner[0]._replace(text=word)])
    return winner


def _disputed(tokens: Fragment) -> Fragment:
    return [token._replace(confidence=min(token.confidence, _DISPUTED)) for token in tokens]


def _stands_alone(token: Token, paired: Fragment) -> bool:
    """Whether to keep what only one engine saw. A word or a number stays, or the sense could change."""
    middle = (token.x0 + token.x1) / 2
    if any(other.text == token.text and other.x0 < middle < other.x1 for other in paired):
        return False
    is_substantial = sum(map(str.isalpha, token.text)) >= 3 or re.search(r"[\d<>≤≥]", token.text)
    return token.confidence >= (30 if is_substantial else 60 if token.text.isalpha() else 85)


def _fitted(winner: Fragment, loser: Fragment) -> list[Token]:
    """Tesseract's boxes hug the ink, and RapidOCR's are estimates."""
    if len(winner) == 1 and len(winner[0].text) <= sum(len(token.text) for token in loser):
        return [Token(winner[0].text, *bounds(loser), *winner[0][5:])]
    return winner

"""Has RapidOCR read what Tesseract doubted or missed, and chooses between their two readings.

A word list may settle a disputed word. Digits are never corrected.
"""

import re
import threading
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import accumulate, pairwise

from rapidfuzz.distance import Levenshtein

from veredas_desktop.corpus.layout.lines import insert_in_order
from veredas_desktop.corpus.layout.shapes import Fragment, Rect, Token, area, bounds, intersection
from veredas_desktop.corpus.ocr import rapid
from veredas_desktop.corpus.ocr.ink import Gray
from veredas_desktop.corpus.ocr.trust import SURE, mean_confidence

# Tesseract's Portuguese has no µ, ≤, ≥, ± or raised digits, and writes a look-alike with confidence.
_LOOK_ALIKES = re.compile(
    r"""(?<![^\W\d]) [^\W\dmkKn]{1,2}[gS] \ ?/         # ug/L, pg/L
    | [<>=£+] \ ?\d                                  # ≤, ≥, ±
    | [\d/] \ ?[kcdN]?m [23?º°*"”'’%]                # m², m³
    | \( \ ?[kcdN]?m [23?º°*"”'’%]""",
    re.VERBOSE,
)
_SHAKY_NUMBER = 60
# On a poor page Tesseract is wrong even where it is fairly sure.
_SURE_ON_A_POOR_PAGE = 90

_SEPARATORS = re.compile(r"(?<=\d)[.,](?=\d)")
_DECIMAL = re.compile(r"(?<!\d)0,\d|\d,\d\d?(?!\d)")
_ORDINAL = re.compile(r"º(?=\W*$)")
_SIGNS = re.compile("[µ≤≥±⁰¹²³⁴⁵⁶⁷⁸⁹⁻]")
# RapidOCR's confidences run higher than Tesseract's for the same chance of being right.
_HANDICAP_ON_CODES, _HANDICAP_ON_WORDS = 5, 18
_DISPUTED = 55
_WORD = re.compile(r"(\W*)([^\W\d_]{3,})(\W*)")
# Shapes that worn print makes alike.
_ALIKE = ("ltif", "iíl", "eoc", "aoe", "an", "uv", "bh", "aáãâà", "eéê", "oóôõ", "éó", "êô", "uú", "cç")
_SWAPS = {(a, b) for group in _ALIKE for a in group for b in group if a != b}
# A word with a rival this nearly as common is left as it was read.
_CLEAR_LEAD = 3
_loading = threading.Lock()


def suspect_stretches(line: Fragment, *, coarse: bool = False) -> list[Fragment]:
    """The runs of words around each shaky number and each look-alike of a sign.

    In a `coarse` scan every number is suspect, since Tesseract drops a small comma and stays confident.
    """
    starts = list(accumulate((len(token.text) + 1 for token in line), initial=0))
    suspects = {
        i
        for i, t in enumerate(line)
        if (coarse or t.confidence < _SHAKY_NUMBER)
        and (any(map(str.isdigit, t.text)) or (coarse and len(t.text) > 1 and is_doubtful([t])))
    }
    for match in _LOOK_ALIKES.finditer(" ".join(token.text for token in line)):
        suspects.update(range(bisect_right(starts, match.start()) - 1, bisect_left(starts, match.end())))
    stretches: list[Fragment] = []
    # RapidOCR runs words together across a wide gap, so each column is a stretch of its own.
    columns = [0, *accumulate(b.x0 - a.x1 > 2 * (b.y1 - b.y0) for a, b in pairwise(line))]
    wanted = {
        near
        for at in suspects
        for near in (at - 1, at, at + 1)
        if 0 <= near < len(line) and columns[near] == columns[at]
    }
    for at in sorted(wanted):
        if at - 1 not in wanted or columns[at - 1] != columns[at]:
            stretches.append([])
        stretches[-1].append(line[at])
    return stretches


def is_doubtful(line: Fragment, sure: int = SURE) -> bool:
    return any(token.confidence < sure and any(map(str.isalnum, token.text)) for token in line)


def reread_page(
    gray: Gray, lines: list[Fragment], letter_height: float, *, coarse: bool = False
) -> list[Fragment]:
    """Finds the page's lines afresh, and reads those that hold no word or a doubtful one."""
    lines, unsettled = [line.copy() for line in lines], {token for line in lines for token in line}
    for strip in rapid.find_lines(gray, letter_height):
        known = [token for line in lines for token in line if strip.holds(token)]
        covered = sum(token.x1 - token.x0 for token in known) > 0.7 * (strip.x1 - strip.x0)
        if not covered or is_doubtful(known, _SURE_ON_A_POOR_PAGE) or suspect_stretches(known, coarse=coarse):
            _merge(lines, rapid.read_line(gray, strip), strip, unsettled)
    return [line for line in lines if line]


def reread_boxes(gray: Gray, lines: list[Fragment], rects: list[Rect]) -> list[Fragment]:
    """Reads again each of a few single lines."""
    lines, unsettled = [line.copy() for line in lines], {token for line in lines for token in line}
    for strip in map(rapid.Strip.over, rects):
        _merge(lines, rapid.read_line(gray, strip), strip, unsettled)
    return [line for line in lines if line]


def _merge(lines: list[Fragment], second: Fragment, strip: rapid.Strip, unsettled: set[Token]) -> None:
    """Merges RapidOCR's reading of a strip into `lines`.

    Each word is compared only once, since its box may reach into the next line's strip and lose there.
    """
    if not second:
        return
    inside = [[token for token in line if token in unsettled and strip.holds(token)] for line in lines]
    first = [token for tokens in sorted(filter(None, inside), key=bounds) for token in tokens]
    if not first:
        lines[:] = filter(None, lines)
        # Its detector may find the same words twice, or words whose box Tesseract drew too large.
        box = bounds(second)
        if sum(area(intersection(box, token[1:5])) for line in lines for token in line) < 0.6 * area(box):
            insert_in_order(lines, [second])
        return
    unsettled.difference_update(first)
    # Width breaks a tie, so that a stray mark does not pull a word out of its line.
    chosen = max(
        range(len(lines)), key=lambda index: (len(inside[index]), sum(t.x1 - t.x0 for t in inside[index]))
    )
    place = lines[chosen].index(inside[chosen][0])
    for line, tokens in zip(lines, inside, strict=True):
        if tokens:
            line[:] = [token for token in line if token not in tokens]
    lines[chosen][place:place] = settled(first, second)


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
    if digits[0] and digits[0] == digits[1] and (same := _same_number(first, second)):
        return same
    # Confidence is scaled down for a reading that has fewer letters than its rival.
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


def _same_number(first: Fragment, second: Fragment) -> Fragment | None:
    """Chooses between two readings with the same digits, or leaves it to their confidences."""
    one, other = ("".join(token.text for token in tokens) for tokens in (first, second))
    ours, theirs = _SEPARATORS.findall(one), _SEPARATORS.findall(other)
    if ours == theirs:
        # RapidOCR runs words together, and takes the º of "3º" for a degree sign.
        is_worse = len(second) < len(first) or _ORDINAL.sub("°", one) == other
        return first if is_worse and mean_confidence(first) >= SURE else None
    # A coarse scan loses a comma, or its tail, more often than it gains one.
    has_decimal_comma = len(theirs) == len(ours) and _DECIMAL.search(other)
    return _disputed(second if len(theirs) > len(ours) or has_decimal_comma else first)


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
    """Gives RapidOCR's word Tesseract's box, which hugs the ink. RapidOCR's own is an estimate."""
    if len(winner) == 1 and len(winner[0].text) <= sum(len(token.text) for token in loser):
        return [Token(winner[0].text, *bounds(loser), *winner[0][5:])]
    return winner


_SWAPS |= {("rn", "m"), ("m", "rn"), ("ki", "id"), ("ld", "id"), ("k", "ic"), ("g", "q")}


@cache
def _load(language: str) -> Mapping[str, int]:
    from spellchecker import SpellChecker

    return SpellChecker(language=language).word_frequency.dictionary


def _frequency(word: str, language: str = "pt") -> int:
    with _loading:
        return _load(language).get(word, 0)


def is_word(text: str) -> bool:
    # The trema left the spelling in 2009, and older documents have it.
    match = _WORD.fullmatch(text.lower().replace("ü", "u"))
    return bool(match and (_frequency(match[2]) or _frequency(match[2], "en")))


def respelled(best: str, other: str) -> str | None:
    """The Portuguese word that either reading is a slip or two away from, if one stands out.

    Words in capitals are left alone, since most are acronyms and names.
    """
    match, rival = _WORD.fullmatch(best), _WORD.fullmatch(other)
    if not match or match[2].isupper() or is_word(best):
        return None
    forms = {found[2].lower() for found in (match, rival) if found}
    for _ in range(1 if len(match[2]) < 7 else 2):
        forms = set(_slips(forms))
        ranked = sorted((count, form) for form in forms if (count := _frequency(form)))
        if ranked:
            if len(ranked) > 1 and ranked[-1][0] < _CLEAR_LEAD * ranked[-2][0]:
                return None
            word = ranked[-1][1]
            return match[1] + (word.capitalize() if match[2][0].isupper() else word) + match[3]
    return None


def _slips(forms: Iterable[str]) -> Iterator[str]:
    for form in forms:
        for seen, meant in _SWAPS:
            for found in re.finditer(seen, form):
                yield form[: found.start()] + meant + form[found.end() :]

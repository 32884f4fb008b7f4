"""Has RapidOCR read what Tesseract doubted or missed, and settles each word between the two."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, groupby

from rapidfuzz.distance import Levenshtein

from veredas_desktop.corpus.layout.lines import insert_in_order
from veredas_desktop.corpus.layout.shapes import Fragment, Rect, Token, area, bounds, intersection
from veredas_desktop.corpus.ocr import rapid
from veredas_desktop.corpus.ocr.paper import Gray
from veredas_desktop.corpus.ocr.trust import SURE, mean_confidence

# Tesseract's Portuguese has none of these, and writes a look-alike with confidence.
_SIGNS = re.compile("[µ≤≥±⁰¹²³⁴⁵⁶⁷⁸⁹⁻]")
_LOOK_ALIKES = re.compile(
    r"""(?<![^\W\d]) [^\W\dmkKn]{1,2}[gS] \ ?/         # ug/L, pg/L
    | [<>=£+] \ ?\d                                  # ≤, ≥, ±
    | [\d/] \ ?[kcdN]?m [23?º°*"”'’%]                # m², m³
    | \( \ ?[kcdN]?m [23?º°*"”'’%]""",
    re.VERBOSE,
)
_SHAKY_NUMBER = 60
# RapidOCR's confidences run higher than Tesseract's for the same chance of being right.
_HANDICAP = 12
_DISPUTED = 55


def suspect_stretches(line: Fragment) -> list[Fragment]:
    """The runs of words around each shaky number and each look-alike of a sign."""
    starts = list(accumulate((len(token.text) + 1 for token in line), initial=0))
    suspects = {
        i for i, t in enumerate(line) if t.confidence < _SHAKY_NUMBER and any(map(str.isdigit, t.text))
    }
    for match in _LOOK_ALIKES.finditer(" ".join(token.text for token in line)):
        suspects.update(range(bisect_right(starts, match.start()) - 1, bisect_left(starts, match.end())))
    runs = groupby(enumerate(line), lambda item: not suspects.isdisjoint(range(item[0] - 1, item[0] + 2)))
    return [[token for _, token in run] for is_suspect, run in runs if is_suspect]


def is_doubtful(line: Fragment) -> bool:
    return any(token.confidence < SURE and any(map(str.isalnum, token.text)) for token in line)


def reread_page(gray: Gray, lines: list[Fragment], letter_height: float) -> list[Fragment]:
    """Finds the page's lines afresh, and reads those that hold no word or a doubtful one."""
    lines = [line.copy() for line in lines]
    for strip in rapid.find_lines(gray, letter_height):
        known = [token for line in lines for token in line if strip.holds(token)]
        covered = sum(token.x1 - token.x0 for token in known) > 0.7 * (strip.x1 - strip.x0)
        if not covered or is_doubtful(known) or suspect_stretches(known):
            _merge(lines, rapid.read_line(gray, strip), strip)
    return [line for line in lines if line]


def reread_boxes(gray: Gray, lines: list[Fragment], rects: list[Rect]) -> list[Fragment]:
    """Reads again each of a few single lines."""
    lines = [line.copy() for line in lines]
    for strip in map(rapid.Strip.over, rects):
        _merge(lines, rapid.read_line(gray, strip), strip)
    return [line for line in lines if line]


def _merge(lines: list[Fragment], second: Fragment, strip: rapid.Strip) -> None:
    if not second:
        return
    inside = [[token for token in line if strip.holds(token)] for line in lines]
    first = sorted((token for tokens in inside for token in tokens), key=lambda token: token.x0)
    if not first:
        lines[:] = filter(None, lines)
        # Its detector may find the same words twice, or words whose box Tesseract drew too large.
        box = bounds(second)
        if sum(area(intersection(box, token[1:5])) for line in lines for token in line) < 0.6 * area(box):
            insert_in_order(lines, [second])
        return
    home = lines[max(range(len(lines)), key=lambda index: len(inside[index]))]
    for line, tokens in zip(lines, inside, strict=True):
        if tokens:
            line[:] = [token for token in line if token not in tokens]
    home.extend(token for rivals in _rivals(first, second) for token in _settle(*rivals))
    home.sort(key=lambda token: token.x0)


def _rivals(first: Fragment, second: Fragment) -> Iterator[tuple[Fragment, Fragment]]:
    """The two readings of each stretch of the line, cut where both have a space."""
    pair: tuple[Fragment, Fragment] = ([], [])
    for token, side in sorted(
        ((t, s) for s, line in enumerate((first, second)) for t in line), key=lambda x: x[0].x0
    ):
        others = pair[1 - side] or pair[side]
        if others:
            shared = min(others[-1].x1, token.x1) - token.x0
            if shared < 0.4 * min(token.x1 - token.x0, others[-1].x1 - others[-1].x0):
                yield pair
                pair = ([], [])
        pair[side].append(token)
    yield pair


def _settle(first: Fragment, second: Fragment) -> Fragment:
    if not first or not second:
        return [token for token in first or second if _stands_alone(token)]
    one, other = ("".join(token.text for token in tokens) for tokens in (first, second))
    sureness, rival = mean_confidence(first), mean_confidence(second)
    if one == other:
        return [token._replace(confidence=max(token.confidence, round(rival))) for token in first]
    if _SIGNS.search(other) and rival >= _DISPUTED and Levenshtein.distance(one, other) <= 3:
        return _fitted(second, first)
    winner = _fitted(second, first) if rival - _HANDICAP > sureness else first
    if re.sub(r"\D", "", one) != re.sub(r"\D", "", other) and min(sureness, rival) >= _DISPUTED:
        return [token._replace(confidence=min(token.confidence, _DISPUTED)) for token in winner]
    return winner


def _stands_alone(token: Token) -> bool:
    """Whether to keep what only one engine saw. A word or a number stays, or the sense could change."""
    is_substantial = sum(map(str.isalpha, token.text)) >= 3 or re.search(r"[\d<>≤≥]", token.text)
    return token.confidence >= (30 if is_substantial else 85)


def _fitted(winner: Fragment, loser: Fragment) -> list[Token]:
    """Tesseract's boxes hug the ink, and RapidOCR's are estimates."""
    if len(winner) == 1 and len(winner[0].text) <= sum(len(token.text) for token in loser):
        return [Token(winner[0].text, *bounds(loser), *winner[0][5:])]
    return winner

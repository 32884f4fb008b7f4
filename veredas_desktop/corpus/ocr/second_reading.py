"""Has RapidOCR read what Tesseract doubted or missed."""

import re
from bisect import bisect_left, bisect_right
from itertools import accumulate, groupby

from veredas_desktop.corpus.layout.lines import insert_in_order
from veredas_desktop.corpus.layout.shapes import Fragment, Rect, Token, area, bounds, intersection
from veredas_desktop.corpus.ocr import rapid
from veredas_desktop.corpus.ocr.paper import Gray
from veredas_desktop.corpus.ocr.settling import settled
from veredas_desktop.corpus.ocr.trust import SURE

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
_SHAKY_NUMBER = 60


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


def is_doubtful(line: Fragment, sure: int = SURE) -> bool:
    return any(token.confidence < sure and any(map(str.isalnum, token.text)) for token in line)


def reread_page(gray: Gray, lines: list[Fragment], letter_height: float) -> list[Fragment]:
    """Finds the page's lines afresh, and reads those that hold no word or a doubtful one."""
    lines, unsettled = [line.copy() for line in lines], {token for line in lines for token in line}
    for strip in rapid.find_lines(gray, letter_height):
        known = [token for line in lines for token in line if strip.holds(token)]
        covered = sum(token.x1 - token.x0 for token in known) > 0.7 * (strip.x1 - strip.x0)
        if not covered or is_doubtful(known, _SURE_ON_A_POOR_PAGE) or suspect_stretches(known):
            _merge(lines, rapid.read_line(gray, strip), strip, unsettled)
    return [line for line in lines if line]


def reread_boxes(gray: Gray, lines: list[Fragment], rects: list[Rect]) -> list[Fragment]:
    """Reads again each of a few single lines."""
    lines, unsettled = [line.copy() for line in lines], {token for line in lines for token in line}
    for strip in map(rapid.Strip.over, rects):
        _merge(lines, rapid.read_line(gray, strip), strip, unsettled)
    return [line for line in lines if line]


def _merge(lines: list[Fragment], second: Fragment, strip: rapid.Strip, unsettled: set[Token]) -> None:
    """A word is settled once: its box may reach into the next line's strip, where it would be voted out."""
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
    chosen = max(range(len(lines)), key=lambda index: len(inside[index]))
    place = lines[chosen].index(inside[chosen][0])
    for line, tokens in zip(lines, inside, strict=True):
        if tokens:
            line[:] = [token for token in line if token not in tokens]
    lines[chosen][place:place] = settled(first, second)

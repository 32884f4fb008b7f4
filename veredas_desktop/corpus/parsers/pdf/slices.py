"""Mends a text layer that a printer driver cut into tiles, each holding its own piece of every line."""

from collections import defaultdict
from itertools import pairwise

from veredas_desktop.corpus.layout.shapes import Fragment, Token
from veredas_desktop.corpus.parsers.pdf.words import Run

_FEWEST_CUTS = 3
# In points: about a letter.
_CUT_WIDTH = 12


def is_sliced(runs: list[Run]) -> bool:
    """The sign is a word cut in two, on several lines at the same place. Both pieces may draw one letter."""
    cuts = []
    for row in _by_baseline(runs):
        for left, right in pairwise(sorted(row, key=lambda run: run.tokens[0].x0)) if len(row) > 1 else ():
            last, first = left.tokens[-1], right.tokens[0]
            is_cut = _overlap(last, first) > -0.05 and first.x1 > last.x1 and left.order != right.order
            if is_cut and (last.text[-1] + first.text[0]).isalpha():
                cuts.append(first.x0)
    cuts.sort()
    return any(last - first < _CUT_WIDTH for first, last in zip(cuts, cuts[_FEWEST_CUTS - 1 :], strict=False))


def mended(runs: list[Run]) -> list[Run] | None:
    """Whole lines from the top down, or None for a page in columns, whose order the tiles have lost."""
    whole = [
        row[-1]._replace(
            tokens=_joined(sorted((token for run in row for token in run.tokens), key=_place)),
            spans=[span for run in row for span in run.spans],
        )
        for row in _by_baseline(runs)
    ]
    if sum(_has_gutter(run.tokens) for run in whole) > len(whole) / 4:
        return None
    return sorted(whole, key=lambda run: run.tokens[0].y1) + [run for run in runs if not run.upright]


def _by_baseline(runs: list[Run]) -> list[list[Run]]:
    rows = defaultdict(list)
    for run in runs:
        if run.upright:
            rows[round(run.spans[0]["origin"][1])].append(run)
    return list(rows.values())


def _place(token: Token) -> tuple[float, float]:
    return token.x0, -token.x1


def _overlap(left: Token, right: Token) -> float:
    """In line heights, and negative for a gap."""
    return (left.x1 - right.x0) / max(left.y1 - left.y0, 1)


def _joined(tokens: list[Token]) -> Fragment:
    words = tokens[:1]
    for token in tokens[1:]:
        last = words[-1]
        overlap = _overlap(last, token)
        if overlap < -0.08:
            words.append(token)
        elif token.x1 > last.x1 + 0.5 or token.text not in last.text:
            shared = _shared_letters(last, token) if overlap > 0.1 else 0
            words[-1] = last._replace(text=last.text + token.text[shared:], x1=token.x1)
    return words


def _shared_letters(left: Token, right: Token) -> int:
    """How many letters both hold. In "100" and "00", only the width tells one from two."""
    expected = (left.x1 - right.x0) * len(right.text) / max(right.x1 - right.x0, 0.1)
    counts = [count for count in range(1, len(right.text) + 1) if left.text.endswith(right.text[:count])]
    return min(counts, key=lambda count: abs(count - expected), default=0)


def _has_gutter(line: Fragment) -> bool:
    return any(_overlap(*pair) < -1.2 for pair in pairwise(line[3:-3]))

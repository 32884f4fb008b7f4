"""Flags the words that a person cannot see, and those of an OCR layer that lies over its own scan.

The page's structure names the suspects, and only then is that part of the page drawn to settle it.
"""

import math
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple, cast

from veredas_desktop.corpus.layout.shapes import Rect, Token, area, enclosing, holds, intersection
from veredas_desktop.corpus.parsers.pdf.content import PAINTED, Content, draw
from veredas_desktop.corpus.parsers.pdf.words import Run, Span
from veredas_desktop.domain.pages import WordFlag

# The layer records no confidence of its own. This one is low enough to ask for a look at the page.
LAYER_CONFIDENCE = 70

# On a scale of 255.
_LEAST_CONTRAST, _FAINTEST_ALPHA = 20, 12
# In points.
_SMALLEST_PRINT, _BAND = 2.0, 8
_DPI, _MAX_PIXELS = 110, 8_000_000


class _Doubt(Enum):
    UNPAINTED = auto()
    TINY = auto()
    # Its colour may be the background's, or something may lie over it.
    BLENDED = auto()
    UNDER_PICTURE = auto()


class _Fill(NamedTuple):
    order: float
    rect: Rect
    # None for a picture.
    shade: int | None


def flag_unseen(content: Content, runs: list[Run]) -> None:
    """Replaces, in the runs, the tokens that need a flag."""
    suspects = list(_suspects(content, runs))
    if not suspects:
        return

    rect = enclosing(run.tokens[index][1:5] for run, index, _ in suspects)
    drawing = draw(content, rect, min(_DPI, 72 * math.sqrt(_MAX_PIXELS / max(area(rect), 1))))
    doubted = {id(run.tokens[index]) for run, index, _ in suspects}
    others = [run for run in runs if not run.slanted]
    for run, index, doubt in suspects:
        token = run.tokens[index]
        darkest, lightest = cast(tuple[int, int], drawing.image.crop(drawing.box(_core(token))).getextrema())
        inked = lightest - darkest > _LEAST_CONTRAST and not _is_overtyped(token, run, others, doubted)
        if doubt is _Doubt.BLENDED and inked:
            continue
        on_scan = doubt is not _Doubt.TINY and any(holds(picture.rect, token) for picture in content.pictures)
        flags = WordFlag.OCR if inked and on_scan else WordFlag.HIDDEN
        run.tokens[index] = token._replace(
            confidence=LAYER_CONFIDENCE if flags == WordFlag.OCR else 100, flags=flags
        )
    for run in runs:
        # An OCR layer never fits its scan exactly, and a word here and there misses the ink.
        if sum(token.flags == WordFlag.OCR for token in run.tokens) > len(run.tokens) / 2:
            run.tokens[:] = [
                t._replace(confidence=LAYER_CONFIDENCE, flags=WordFlag.OCR) if t.flags else t
                for t in run.tokens
            ]


def _is_overtyped(token: Token, own: Run, runs: list[Run], doubted: set[int]) -> bool:
    """Whether the ink in its box is another word's, as when a value is whited out and retyped."""
    return any(
        id(other) not in doubted
        and not other.flags
        and area(intersection(other[1:5], _core(token))) > 0.3 * area(_core(token))
        for run in runs
        if run is not own and run.tokens[0].y0 < token.y1 and token.y0 < run.tokens[0].y1
        for other in run.tokens
    )


def _core(token: Token) -> Rect:
    """The word less its edges, where other ink may reach. A comma needs its whole box."""
    _, x0, y0, x1, y1, *_ = token
    if not any(map(str.isalnum, token.text)):
        return x0, y0, x1, y1
    across, down = min(x1 - x0, y1 - y0) * 0.15, (y1 - y0) * 0.25
    return x0 + across, y0 + down, x1 - across, y1 - down


def _suspects(content: Content, runs: list[Run]) -> Iterator[tuple[Run, int, _Doubt]]:
    fills = _fills(content)
    for run in runs:
        for span in run.spans:
            if not (doubts := _doubts(span, run.order, fills)):
                continue
            for index, token in enumerate(run.tokens):
                if len(run.spans) == 1 or holds(span["bbox"], token):
                    doubt = next((doubt for rect, doubt in doubts if not rect or holds(rect, token)), None)
                    if doubt:
                        yield run, index, doubt


def _fills(content: Content) -> dict[int, list[_Fill]]:
    """What is painted solid, in order, for each horizontal band of the page."""
    # A coarse picture shows no writing of its own, so it counts as a plain tint.
    fills = [_Fill(p.order, p.rect, None if p.is_detailed else 255) for p in content.pictures if p.opaque]
    for vector in content.vectors:
        x0, y0, x1, y1 = rect = vector["bbox"]
        if y1 - y0 > 4 < x1 - x0 and not vector["stroked"] and vector["alpha"] > 230:
            fills.append(_Fill(vector["number"], rect, _shade(vector["color"])))
    bands: dict[int, list[_Fill]] = {}
    for fill in sorted(fills, key=lambda fill: fill.order):
        for band in range(
            int(max(fill.rect[1], 0) // _BAND), int(min(fill.rect[3], content.rect[3]) // _BAND) + 1
        ):
            bands.setdefault(band, []).append(fill)
    return bands


def _doubts(span: Span, order: int, fills: dict[int, list[_Fill]]) -> list[tuple[Rect | None, _Doubt]]:
    """Each reason to doubt the span, with the area where it applies if that is not everywhere."""
    x0, y0, x1, y1 = span["bbox"]
    # A Type 3 font's letters are drawings, which MuPDF may report as unpainted.
    if (span["alpha"] < _FAINTEST_ALPHA or not span["char_flags"] & PAINTED) and "Type3" not in span["font"]:
        return [(None, _Doubt.UNPAINTED)]
    if span["size"] < _SMALLEST_PRINT and y1 - y0 < 1.5 * _SMALLEST_PRINT:
        return [(None, _Doubt.TINY)]
    doubts: list[tuple[Rect | None, _Doubt]] = []
    shade, middle, background = _shade(span["color"]), (y0 + y1) / 2, 255
    for painted, rect, fill_shade in fills.get(middle // _BAND, ()):
        if not (rect[0] < x1 and x0 < rect[2] and rect[1] < middle < rect[3]):
            continue
        if painted > order:
            doubts.append((rect, _Doubt.UNDER_PICTURE if fill_shade is None else _Doubt.BLENDED))
        elif fill_shade is not None and abs(fill_shade - shade) <= 2 * _LEAST_CONTRAST:
            doubts.append((rect, _Doubt.BLENDED))
        elif fill_shade is not None and rect[0] <= x0 + 3 and x1 - 3 <= rect[2]:
            background = fill_shade
    if abs(background - shade) * span["alpha"] / 255 <= 2 * _LEAST_CONTRAST:
        doubts.append((None, _Doubt.BLENDED))
    return doubts


@lru_cache(maxsize=256)
def _shade(colour: int) -> int:
    return (30 * (colour >> 16 & 255) + 59 * (colour >> 8 & 255) + 11 * (colour & 255)) // 100

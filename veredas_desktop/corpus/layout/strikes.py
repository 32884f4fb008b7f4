"""Marks the words that a drawn line strikes out, and reads an underlined <, > or + as the sign it shows."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from veredas_desktop.corpus.layout.shapes import UNDERLINED_SIGNS, Fragment, PlacedLine, Token
from veredas_desktop.corpus.layout.tables import Rule

# The x of the middle of each of a word's characters.
Middles = Callable[[Token], list[float]]

# In fractions of a word's box, from its top.
THROUGH, _UNDER = (0.28, 0.7), (0.74, 1.15)
SIGN = re.compile("[<>+]")
# The line under the raised letter of "1º", or under a raised note's number, passes at the same height.
_ORDINARY = re.compile(r"[^\W_ºª⁰¹²³⁴⁵⁶⁷⁸⁹]")


def evenly_spaced(token: Token) -> list[float]:
    step = (token.x1 - token.x0) / len(token.text)
    return [token.x0 + (index + 0.5) * step for index in range(len(token.text))]


def mark_struck(lines: Iterable[PlacedLine], strokes: list[Rule], middles: Middles = evenly_spaced) -> bool:
    """Puts ~~ around struck text, as for an office file, and says whether there was any."""
    strokes, found = sorted(strokes), False
    for cell in (cell for line in lines for cell in line.cells) if strokes else ():
        struck = [_crossed(token, strokes, middles) for token in cell]
        if any(map(any, struck)):
            found |= _mark(cell, struck)
    return found


def read_underlined_signs(fragments: Iterable[Fragment], strokes: list[Rule], middles: Middles) -> None:
    """`strokes` are in order of height."""
    for fragment in fragments:
        for index, token in enumerate(fragment):
            if SIGN.search(token.text):
                for place in _underlined_alone(token, _in_band(token, strokes, _UNDER), middles):
                    text = fragment[index].text
                    sign = text[place].translate(UNDERLINED_SIGNS)
                    fragment[index] = token._replace(text=text[:place] + sign + text[place + 1 :])


def _underlined_alone(token: Token, strokes: list[Rule], middles: Middles) -> Iterator[int]:
    for at, start, end in strokes:
        if end - start < token.y1 - token.y0 and start < token.x1 and end > token.x0:
            # A table's border, or a longer underline, may come in short pieces laid end to end.
            is_piece = any(
                abs(other.at - at) < 0.2 and min(abs(other.start - end), abs(other.end - start)) < 1
                for other in strokes
            )
            under = [] if is_piece else [place for place, x in enumerate(middles(token)) if start <= x <= end]
            if len(under) == 1:
                yield under[0]


def _in_band(token: Token, strokes: list[Rule], band: tuple[float, float]) -> list[Rule]:
    top, bottom = (token.y0 + share * (token.y1 - token.y0) for share in band)
    return strokes[bisect_left(strokes, (top,)) : bisect_left(strokes, (bottom,))]


def _crossed(token: Token, strokes: list[Rule], middles: Middles) -> list[bool]:
    """For each character, whether a stroke passes through it. Empty if none touches the word."""
    near = [
        each for each in _in_band(token, strokes, THROUGH) if each.start < token.x1 and each.end > token.x0
    ]
    return [any(stroke.start <= x <= stroke.end for stroke in near) for x in middles(token)] if near else []


def _mark(cell: list[Token], struck: list[list[bool]]) -> bool:
    characters = [
        (index, character, bool(own) and own[position])
        for index, (token, own) in enumerate(zip(cell, struck, strict=True))
        for position, character in enumerate(token.text)
    ]
    texts, found = [""] * len(cell), False
    for is_struck, group in groupby(characters, lambda character: character[2]):
        stretch = list(group)
        text = "".join(character for _, character, _ in stretch)
        marks = "~~" if is_struck and _ORDINARY.search(text) and text not in ("o", "a", "os", "as") else ""
        texts[stretch[0][0]] += marks
        for index, character, _ in stretch:
            texts[index] += character
        texts[stretch[-1][0]] += marks
        found |= bool(marks)
    cell[:] = [token._replace(text=text) for token, text in zip(cell, texts, strict=True)]
    return found

"""Measures text and breaks it into lines.

MuPDF's own HTML layout would do this, but it joins "ff" into one glyph, which spoils a copied hash.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import pymupdf

from veredas_desktop.corpus.page_images import PYMUPDF_LOCK
from veredas_desktop.exports.typesetting.blocks import Style, Words

_LEADING = 1.32
# A count stays on the line of what it counts.
_PIECES = re.compile(r"\n|(?:\d+ )?[^ \n]+ *| +")
_BREAKS = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")
_PLAIN = re.compile("[ -~\xa1-\xac\xae-\xff]+")
_UNUSUAL = re.compile("[^\n -~\xa1-\xac\xae-\xff]")


class SetLine(NamedTuple):
    words: tuple[Words, ...]
    size: float

    @property
    def height(self) -> float:
        return self.size * _LEADING


@cache
def font(name: str) -> pymupdf.Font:
    """The caller holds the lock. A character that this font lacks is taken from one of MuPDF's others."""
    return pymupdf.Font(name)


class _Advances(dict[str, float]):
    def __init__(self, name: str) -> None:
        self._name = name

    def __missing__(self, character: str) -> float:
        with PYMUPDF_LOCK:
            self[character] = float(font(self._name).text_length(character, 1))
        return self[character]


_advances = cache(_Advances)


@lru_cache(maxsize=20_000)
def _width(text: str, font_name: str) -> float:
    return sum(map(_advances(font_name).__getitem__, text))


def width_of(text: str, style: Style) -> float:
    return _width(text, style.font) * style.size


def printable(text: str) -> str:
    """A character that cannot be drawn is shown by its number, and so is never lost."""
    text = unicodedata.normalize("NFC", _BREAKS.sub("\n", text))
    return _UNUSUAL.sub(lambda match: _shown(match[0]), text)


@cache
def _shown(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Zs" or character == "\t":
        return " "
    if category == "Cf" or "\ufe00" <= character <= "\ufe0f":
        return ""
    with PYMUPDF_LOCK:
        drawn = not category.startswith("C") and font("helv").has_glyph(ord(character), fallback=True)
    return character if drawn else f"[U+{ord(character):04X}]"


def break_lines(text: Sequence[Words], width: float) -> list[SetLine]:
    # Most cells are a few plain words that fit.
    if len(text) == 1 and _PLAIN.fullmatch((only := text[0]).text) and width_of(*only[:2]) <= width:
        return [SetLine((only,), only.style.size)]
    lines: list[SetLine] = []
    line: list[Words] = []
    used = 0.0

    def end(size: float) -> None:
        nonlocal used
        lines.append(SetLine(tuple(line), max((words.style.size for words in line), default=size)))
        line.clear()
        used = 0

    for words in text:
        style = words.style
        for piece in _pieces(printable(words.text), style, width):
            if piece == "\n":
                end(style.size)
                continue
            wide = width_of(piece, style)
            if line and used + wide > width and used + width_of(piece.rstrip(" "), style) > width:
                end(style.size)
            used += wide
            if line and line[-1][1:] == words[1:]:
                piece = line.pop().text + piece
            line.append(Words(piece, *words[1:]))
    if line:
        end(0)
    return lines


def _pieces(text: str, style: Style, width: float) -> Iterator[str]:
    """Words with their spaces. One that is wider than a line is cut, after a slash if it has one."""
    for piece in _PIECES.findall(text):
        if piece == "\n" or width_of(piece, style) <= width:
            yield piece
            continue
        for part in re.split(r"(?<=/)", piece):
            if width_of(part.rstrip(" "), style) <= width:
                yield part
            else:
                yield from part


def shortened(text: str, style: Style, width: float) -> str:
    """As much as fits on one line."""
    text = " ".join(printable(text[:1000]).split())
    if width_of(text, style) <= width:
        return text
    room = width - width_of("…", style)
    for length, character in enumerate(text):
        if (room := room - width_of(character, style)) < 0:
            return text[:length].rstrip() + "…"
    return text

"""Cleans the text of office files and web pages, marks raised, struck and hidden runs, and numbers lists."""

import codecs
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from veredas_desktop.corpus.layout.shapes import SUPERSCRIPTS, UNDERLINED_SIGNS
from veredas_desktop.domain.pages import Box, Word, WordFlag
from veredas_desktop.text.decoding import WINDOWS

# Unicode keeps these two for a program's own use. They travel with the text through tables and notes.
_HIDE, _SHOW = "\ufdd0", "\ufdd1"
_MARKS = re.compile(f"([{_HIDE}{_SHOW}])")
_COLOUR_CODE = r"\x1b\[[0-9;]*m"
_UNPRINTABLE = re.compile(
    _COLOUR_CODE + "|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ufeff\ufffe\uffff]"
)
_SURROGATES = re.compile("[\ud800-\udfff]")
_ORDINALS = {"o": "º", "a": "ª", "os": "ºs", "as": "ªs"}
# The Symbol font draws Greek and signs at the codes of Latin letters: its "mg" is "µg".
_SYMBOL_FONT = dict(
    zip(
        "abcdefghijklmnopqrstuvwxyzDFGLPQSWY£³¹»´¸·®¬¥Ö@¢²¾",
        "αβχδεφγηιϕκλµνοπθρστυϖωξψζΔΦΓΛΠΘΣΩΨ≤≥≠≈×÷•→←∞√≅′″—",
        strict=True,
    )
)
_TICKS = {"ü": "✓", "û": "✗", "þ": "☑", "ý": "☒", "x": "☒", "¨": "☐", "o": "☐", "q": "☐"}
_TICKS_2 = {"P": "✓", "O": "✗", "R": "☑", "S": "☒", "T": "☒", "Q": "☒", "£": "☐", "*": "☐"}
_NOWHERE = Box(0, 0, 0, 0)

_ROMAN = (
    (1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"),
    (50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I"),
)  # fmt: skip
BULLET = "•"


class Look(NamedTuple):
    """The formatting that changes what a run of text means."""

    is_raised: bool = False
    is_struck: bool = False
    is_hidden: bool = False
    is_underlined: bool = False


def styled(runs: Iterable[tuple[Look, str]]) -> str:
    """Joins the runs. Editors cut them anywhere, so those that look alike are marked as one."""
    pieces = []
    for look, alike in groupby(_with_signs(runs), key=lambda run: run[0]):
        text = "".join(text for _, text in alike)
        text = raised(text) if look.is_raised else text
        text = struck(text) if look.is_struck else text
        pieces.append(hidden(text) if look.is_hidden else text)
    return "".join(pieces)


def _with_signs(runs: Iterable[tuple[Look, str]]) -> Iterator[tuple[Look, str]]:
    """People type ≤, ≥ and ± by underlining <, > and + alone. Any other underline means nothing."""
    for is_underlined, group in groupby(
        (run for run in runs if run[1]), key=lambda run: run[0].is_underlined
    ):
        if not is_underlined:
            yield from group
            continue
        underlined = list(group)
        is_sign = "".join(text for _, text in underlined).strip() in ("<", ">", "+")
        for look, text in underlined:
            yield look._replace(is_underlined=False), text.translate(UNDERLINED_SIGNS) if is_sign else text


def clean(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    return unicodedata.normalize("NFC", _SURROGATES.sub("\ufffd", _UNPRINTABLE.sub("", text)))


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def hidden(text: str) -> str:
    """Marks text that a person would not see. No mark spans a line break."""
    return "\n".join(_hidden_line(line) for line in text.split("\n"))


def _hidden_line(line: str) -> str:
    plain = unmarked(line)
    core = plain.strip()
    return plain.replace(core, _HIDE + core + _SHOW, 1) if core else plain


def unmarked(text: str) -> str:
    return text.replace(_HIDE, "").replace(_SHOW, "")


def raised(text: str) -> str:
    """Writes raised text as superscripts, so that "10³" is not read as 103."""
    core = text.strip()
    if core in _ORDINALS:
        return text.replace(core, _ORDINALS[core])
    if re.fullmatch(r"[-−–+]?\d+[.,]\d+|[-−–+]?[nxtk]", core):
        return text.replace(core, "^" + core)
    return text.translate(SUPERSCRIPTS)


def struck(text: str) -> str:
    """Writes struck-out text as ~~text~~, so that a revoked clause does not pass for one in force."""
    core = text.strip()
    # Brazilian laws strike the "º" of "Art. 1º" to draw its underline.
    return text if core in ("", "º", "ª", "°", "ºs") else text.replace(core, f"~~{core}~~", 1)


def in_font(text: str, font: str) -> str:
    """What a symbol font draws for `text`, whose codes Office may have moved to the private area."""
    font = font.strip("'\" ").lower()
    if font != "symbol" and not font.startswith("wingdings"):
        return text
    codes = (chr(ord(c) - 0xF000) if "\uf020" <= c <= "\uf0ff" else c for c in text)
    if font == "symbol":
        return "".join(_SYMBOL_FONT.get(code, code) for code in codes)
    ticks = {"wingdings": _TICKS, "wingdings 2": _TICKS_2}.get(font, {})
    return "".join(code if code.isspace() else ticks.get(code, "•") for code in codes)


def resolve(text: str, offset: int) -> tuple[str, list[Word]]:
    """The text without its marks, and its hidden words on a page where it starts at `offset`."""
    if _HIDE not in text and _SHOW not in text:
        return text, []
    return unmarked(text), list(_hidden_words(text, offset))


def _hidden_words(text: str, offset: int) -> Iterator[Word]:
    is_hidden = False
    for piece in _MARKS.split(text):
        if piece in (_HIDE, _SHOW):
            is_hidden = piece == _HIDE
            continue
        if is_hidden:
            for word in re.finditer(r"\S{1,60000}", piece):
                yield Word(offset + word.start(), offset + word.end(), _NOWHERE, flags=WordFlag.HIDDEN)
        offset += len(piece)


def numeral(number: int, style: str) -> str:
    """`style` is how the first item looks: "1", "01", "1º", "a", "A", "i", "I", or empty for none."""
    if style in ("i", "I") and 0 < number < 4000:
        text = ""
        for value, letters in _ROMAN:
            times, number = divmod(number, value)
            text += letters * times
        return text if style == "I" else text.lower()
    if style in ("a", "A") and 0 < number < 1000:
        rounds, letter = divmod(number - 1, 26)
        return chr(ord(style) + letter) * (rounds + 1)
    return {"": "", "01": f"{number:02}", "1º": f"{number}º"}.get(style, str(number))


def code_page(number: int) -> str | None:
    """Python's name for a Windows code page."""
    return "mac_roman" if number == 10000 else _codec(f"cp{number}")


def declared_encoding(name: str | None) -> str:
    """The legacy encoding that a page or message declares. As in browsers, Latin-1 means Windows-1252."""
    codec = _codec(name)
    return codec if codec and codec not in ("ascii", "iso8859-1") and not codec.startswith("utf") else WINDOWS


def _codec(name: str | None) -> str | None:
    try:
        return codecs.lookup(name).name if name else None
    except (LookupError, ValueError):
        return None

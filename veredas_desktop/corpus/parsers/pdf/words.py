"""The words of a page's text layer, with exponents and symbols given their meaning."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, groupby
from operator import itemgetter
from typing import Any, NamedTuple

from veredas_desktop.corpus.layout.shapes import SUPERSCRIPTS, UNUSUAL, Fragment, Token, clean
from veredas_desktop.corpus.parsers.pdf.content import Content
from veredas_desktop.corpus.parsers.pdf.typesetting import TypedLine, repaired

Span = dict[str, Any]

# The dots that lead to a page number, in a font that does not say what they are.
UNKNOWN_LEADER = re.compile("\ufffd{8,}")
# What PyMuPDF splits words on.
_DELIMITERS = re.compile(r"[\x00-\x20\xa0\u202a-\u202e]")
_EXPONENT = re.compile(r"\s*\(?[-+−–]?\d*\)?\s*")
_ORDINALS = {"o": "º", "a": "ª"}
# Fonts often declare absurd heights, so a word's box comes from its baseline and size.
_ASCENT, _DESCENT = 0.85, 0.22


_PRIVATE = 0xF000
_SYMBOL = dict(
    zip(
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ@£³´¸¹»·¥®¬Öå¢²",
        "αβχδεφγηιϕκλµνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≅≤≥×÷≠≈•∞→←√∑′″",
        strict=True,
    )
)
# A private-use code below 0xC0 with no meaning of its own here is the Latin-1 sign: "<", "°", "±", a digit.
_SYMBOL_TABLE = {
    **{_PRIVATE + code: chr(code) for code in (*range(0x21, 0x7F), 0xB0, 0xB1)},
    **{_PRIVATE + ord(code): meaning for code, meaning in _SYMBOL.items()},
    **{ord(code): meaning for code, meaning in _SYMBOL.items()},
}
_WINGDINGS = dict(zip("ûüýþ¨oxl§Ø", "✗✓☒☑☐☐☒•▪➢", strict=True))
_WINGDINGS_TABLE = {base + ord(code): sign for code, sign in _WINGDINGS.items() for base in (0, _PRIVATE)}
# Fonts lose their names when embedded, and these codes still mean the same in nearly every such file.
_UNNAMED_TABLE = {_PRIVATE + ord(code): _SYMBOL[code] for code in "m£³·"} | {
    0xF020: "",
    0xF0B0: "°",
    0xF0B1: "±",
}
_SYMBOL_FONT = re.compile(r"(\w{6}\+)?(Symbol(MT|PS|Std)?|StandardSym\w*)([-,]\w+)?", re.IGNORECASE)


class Run(NamedTuple):
    """One of MuPDF's lines. `order` is its block's place in the order of painting."""

    order: int
    tokens: Fragment
    spans: list[Span]
    upright: bool
    slanted: bool


def text_runs(content: Content) -> list[Run]:
    runs: list[Run] = []
    for order, line, words in repaired(content, list(_lines(content))):
        spans = line["spans"]
        if len(spans) > 1:
            spans = [span for span in spans if not span["text"].isspace()] or spans
        across, down = line["dir"]
        upright = across > 0.999
        if tokens := _tokens(words, spans, upright, runs[-1] if runs else None):
            runs.append(tuple.__new__(Run, (order, tokens, spans, upright, abs(across) > 0.2 < abs(down))))
    return runs


def _lines(content: Content) -> Iterator[TypedLine]:
    """Pairs each line's styles with its words. PyMuPDF lists both in one order, with unrelated numbers."""
    lines = ((block["number"], line) for block in content.text_blocks for line in block["lines"])
    for _, group in groupby(content.words, itemgetter(5, 6)):
        words = list(group)
        for order, line in lines:
            initial, spans = words[0][4][0], line["spans"]
            if initial in spans[0]["text"] or any(initial in span["text"] for span in spans):
                yield tuple.__new__(TypedLine, (order, line, words))
                break
        else:
            raise ValueError("a word belongs to no line")


def _tokens(words: list[Any], spans: list[Span], upright: bool, previous: Run | None) -> Fragment:
    body = spans[0] if len(spans) == 1 else max(spans, key=lambda span: (span["size"], len(span["text"])))
    before = previous.spans[-1] if previous and previous.upright else None
    meanings, changed = [], False
    for span in spans:
        meanings.append(_meaning(span, before if upright else None))
        changed |= meanings[-1] is not span["text"]
        before = span
    line = "".join(meanings)
    if changed:
        words = _respelled(words, _DELIMITERS.sub("", line))
    if UNUSUAL.search(line):
        words = _cleaned(words, body["size"])
    if not upright or not words:
        return [Token(word[4], *word[:4]) for word in words]
    baseline, size = body["origin"][1], body["size"]
    top, bottom = baseline - _ASCENT * size, baseline + _DESCENT * size
    if not (top < words[0][3] and words[0][1] < bottom) or size < 2:
        # Type 3 fonts have a scale of their own.
        top, bottom = words[0][1], words[0][3]
    # This runs for every word of a corpus, and a named tuple's constructor takes twice as long.
    new = tuple.__new__
    return [new(Token, (word[4], word[0], top, word[2], bottom, 100, 0)) for word in words]


def _cleaned(words: list[Any], size: float) -> list[Any]:
    result: list[Any] = []
    after_ligature = False
    for index, (x0, y0, x1, y1, raw, *_) in enumerate(words, 1):
        text = clean(raw.translate(_UNNAMED_TABLE), ends_line=index == len(words))
        if x1 - x0 < 0.36 * size * len(raw):
            text = UNKNOWN_LEADER.sub("...", text)
        if after_ligature and abs(x0 - result[-1][2]) < 0.05 * size:
            # Some typesetters follow a ligature with a space that takes no room.
            x0, *_, start = result.pop()
            text = start + text
        if text:
            result.append((x0, y0, x1, y1, text))
        after_ligature = "\ufb00" <= raw[-1] <= "\ufb06"
    return result


def _meaning(span: Span, before: Span | None) -> str:
    """The span's text with symbols and exponents translated one for one, or the same object if unchanged."""
    text: str = span["text"]
    if table := _translation(span["font"]):
        text = text.translate(table)
    if before and len(text) < 8 and _is_raised(span, before):
        if _EXPONENT.fullmatch(text):
            span["raised_over"] = before.get("raised_over", before)
            return text.translate(SUPERSCRIPTS)
        if (letter := text.strip()) in _ORDINALS:
            return text.replace(letter, _ORDINALS[letter])
    return text


def _is_raised(span: Span, before: Span) -> bool:
    # An exponent's sign and digits may be in different fonts, and so in different spans.
    base = before.get("raised_over", before)
    size: float = base["size"]
    rise: float = base["origin"][1] - span["origin"][1]
    gap: float = span["bbox"][0] - before["bbox"][2]
    lowest = 0.15 if span["size"] < 0.9 * size else 0.28
    return lowest * size < rise < 0.8 * size and -0.5 * size < gap < 0.5 * size and span["size"] < 1.05 * size


def _respelled(words: list[Any], letters: str) -> list[Any]:
    ends = list(accumulate(len(word[4]) for word in words))
    if ends[-1] != len(letters):
        return words
    return [(*word[:4], letters[end - len(word[4]) : end]) for word, end in zip(words, ends, strict=True)]


@lru_cache(maxsize=256)
def _translation(font: str) -> dict[int, str] | None:
    """The table for `str.translate`, if this is a symbol font."""
    if _SYMBOL_FONT.fullmatch(font):
        return _SYMBOL_TABLE
    return _WINGDINGS_TABLE if re.search(r"wingdings(?![ -]?[23])", font, re.IGNORECASE) else None

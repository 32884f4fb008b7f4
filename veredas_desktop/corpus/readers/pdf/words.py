"""The words of a page's text layer, with exponents and symbols given their meaning."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from veredas_desktop.corpus.layout.characters import SUPERSCRIPTS, UNUSUAL, clean
from veredas_desktop.corpus.layout.shapes import Fragment, Token
from veredas_desktop.corpus.readers.pdf import symbols
from veredas_desktop.corpus.readers.pdf.content import Content

Span = dict[str, Any]

# What PyMuPDF splits words on.
_DELIMITERS = re.compile(r"[\x00-\x20\xa0\u202a-\u202e]")
_EXPONENT = re.compile(r"\s*\(?[-+−–]?\d*\)?\s*")
_ORDINALS = {"o": "º", "a": "ª"}
# Fonts often declare absurd heights, so a word's box comes from its baseline and size.
_ASCENT, _DESCENT = 0.85, 0.22

_translation = lru_cache(maxsize=256)(symbols.translation)


class Run(NamedTuple):
    """One of MuPDF's lines. `order` is its block's place in the order of painting."""

    order: int
    tokens: Fragment
    spans: list[Span]
    upright: bool
    slanted: bool


def text_runs(content: Content) -> list[Run]:
    lines = {block["number"]: block["lines"] for block in content.text_blocks}
    runs: list[Run] = []
    for (order, _), group in groupby(content.words, itemgetter(5, 6)):
        words = list(group)
        line = _line_of(words, lines.get(order, []))
        spans = [span for span in line["spans"] if not span["text"].isspace()] if line else []
        if not line or not spans:
            tokens = [Token(text, *word[:4]) for word in words if (text := clean(word[4]))]
            upright = False
        else:
            upright = line["dir"][0] > 0.999
            tokens = _tokens(words, spans, upright, runs[-1] if runs else None)
        if tokens:
            runs.append(
                Run(order, tokens, spans, upright, line is not None and min(map(abs, line["dir"])) > 0.2)
            )
    return runs


def _line_of(words: list[Any], lines: list[dict[str, Any]]) -> dict[str, Any] | None:
    """The words' line. Its index is lower than they say when lines before it lie off the page."""
    x0, y0, x1, y1, _, _, index, _ = words[0]
    x, y = (x0 + x1) / 2, (y0 + y1) / 2
    for line in lines[index::-1]:
        left, top, right, bottom = line["bbox"]
        if left <= x <= right and top <= y <= bottom:
            return line
    return None


def _tokens(words: list[Any], spans: list[Span], upright: bool, previous: Run | None) -> Fragment:
    body = spans[0] if len(spans) == 1 else max(spans, key=lambda span: (span["size"], len(span["text"])))
    before = previous.spans[-1] if previous and previous.upright else None
    meanings = [
        _meaning(span, neighbour if upright else None)
        for span, neighbour in zip(spans, [before, *spans], strict=False)
    ]
    texts = [word[4] for word in words]
    if any(meaning is not span["text"] for meaning, span in zip(meanings, spans, strict=True)):
        texts = _respelled(texts, _DELIMITERS.sub("", "".join(meanings)))
    if UNUSUAL.search("".join(texts)):
        last = len(texts) - 1
        texts = [clean(symbols.without_private_codes(t), ends_line=i == last) for i, t in enumerate(texts)]
    if not upright:
        return [Token(text, *word[:4]) for text, word in zip(texts, words, strict=True) if text]
    baseline, size = body["origin"][1], body["size"]
    top, bottom = baseline - _ASCENT * size, baseline + _DESCENT * size
    if not (top < words[0][3] and words[0][1] < bottom) or size < 2:
        # Type 3 fonts have a scale of their own.
        top, bottom = words[0][1], words[0][3]
    return [
        Token(text, word[0], top, word[2], bottom) for text, word in zip(texts, words, strict=True) if text
    ]


def _meaning(span: Span, before: Span | None) -> str:
    """The span's text, letter for letter. It is the same object if nothing changes."""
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


def _respelled(words: list[str], letters: str) -> list[str]:
    return list(_cut(letters, words)) if len(letters) == sum(map(len, words)) else words


def _cut(letters: str, like: list[str]) -> Iterator[str]:
    start = 0
    for word in like:
        yield letters[start : start + len(word)]
        start += len(word)

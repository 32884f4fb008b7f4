"""Finds a text layer that does not say what the page shows: wrongly mapped fonts, or lines cut into tiles.

Tiles are joined again where possible. The rest goes to OCR, so a false alarm costs only time.
"""

import re
from collections import defaultdict
from itertools import pairwise

from veredas_desktop.corpus.layout.shapes import Fragment, Token
from veredas_desktop.corpus.parsers.pdf.words import UNKNOWN_LEADER, Run

_UNMAPPED = re.compile(r"[\ufffd\x01-\x08\x0b\x0e-\x1f\x80-\x9f\ue000-\uefff\uf100-\uf8ff]")
_LETTER = re.compile(r"[^\W\d_]")
_STRANGE = re.compile(r"[^\w\s.,;:/()%$*<>=+°§•–—…-]")
_WORD = re.compile(r"[A-Za-zÀ-ÿ][a-zà-ÿ]{3,}|[A-ZÀ-Þ]{4,}")
_VOWEL = re.compile(r"[aeiouyà-æè-ïò-öù-ü]")
# What Portuguese, Spanish and English all but never have: these inside a word, and these pairs of letters.
_INTRUDER = re.compile(r"[a-z](?:[À-Þ]|[!\"#$%&]+[a-z])")
_ODD_PAIR = re.compile(r"q[a-tv-z]|j[b-df-hj-np-tv-z]|[fgpqvwxz]j|[bcfghjkmpqvwz]x|[fv][bcdghkmnpqvwz]")
_MISDECODED = re.compile(r"Ã[§£¡©³ªµº]")
_DINGBATS = re.compile("symbol|dings|dingbats|awesome|barcode|code ?(39|128)", re.IGNORECASE)
_SAMPLE = 600

_FEWEST_CUTS = 3
# In points: about a letter.
_CUT_WIDTH = 12


def garbled_runs(runs: list[Run]) -> list[Run]:
    """The runs that read as nonsense. Each font is judged apart, since a bad map belongs to one font."""
    if _is_spelled_out(runs):
        return runs
    by_font = defaultdict(list)
    for run in runs:
        for span in run.spans:
            # Unknown glyphs that are gone from the words were found to be a row of dots.
            if "\ufffd" not in span["text"] or any("\ufffd" in token.text for token in run.tokens):
                by_font[span["font"]].append(span["text"])
    alone = len(by_font) == 1
    bad = {
        font
        for font, texts in by_font.items()
        if is_nonsense(" ".join(texts), alone) and not _DINGBATS.search(font)
    }
    return [run for run in runs if any(span["font"] in bad for span in run.spans)] if bad else []


def is_nonsense(text: str, alone: bool) -> bool:
    if _UNMAPPED.search(text):
        if len(_LETTER.findall(text)) > 10:
            text = UNKNOWN_LEADER.sub(" ", text)
        # A lone unknown glyph is a bullet. One inside a word stands for a letter or a digit.
        lost = sum(len(_UNMAPPED.findall(word)) for word in text.split() if len(word) > 1)
        if lost > max(2, 0.02 * len(text)) or (alone and not _LETTER.search(text)):
            return True
    text = text[:_SAMPLE]
    if alone and not _LETTER.search(text) and len(set(re.sub(r"[\d\s]", "", text))) > 3:
        return True
    strange = _STRANGE.findall(text)
    if (len(strange) > 0.2 * len(text) and len(set(strange)) > 3) or len(_MISDECODED.findall(text)) > 1:
        return True
    # Each word counts once, or a column of one acronym would outweigh the rest.
    words = " ".join(set(_WORD.findall(text))).lower()
    if (letters := len(words) - words.count(" ")) < 25:
        return False
    oddities = (len(_ODD_PAIR.findall(words)) + len(_INTRUDER.findall(text))) / letters
    vowels = len(_VOWEL.findall(words)) / letters
    return vowels < 0.2 or oddities > 0.1 or (vowels < 0.33 and oddities > 0.03)


def _is_spelled_out(runs: list[Run]) -> bool:
    """Whether the words come a letter or two at a time, as when each letter was placed on its own."""
    words = [token.text for run in runs[:80] for token in run.tokens[:8] if token.text.isalpha()]
    short = [word for word in words if len(word) <= 2]
    return len(short) > max(24, 0.85 * len(words)) and len(set(short)) > 12


def is_sliced(runs: list[Run]) -> bool:
    """Whether a printer driver cut the page into tiles: words break at one place on several lines."""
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

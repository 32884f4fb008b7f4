"""Tells where a text layer does not say what the page shows. A false alarm costs only an OCR."""

import re
from collections import defaultdict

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


def garbled_runs(runs: list[Run]) -> list[Run]:
    """Judges each font apart, since a bad map belongs to one font, and a sound footer may stand beside it."""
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
        if _is_nonsense(" ".join(texts), alone) and not _DINGBATS.search(font)
    }
    return [run for run in runs if any(span["font"] in bad for span in run.spans)] if bad else []


def _is_nonsense(text: str, alone: bool) -> bool:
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

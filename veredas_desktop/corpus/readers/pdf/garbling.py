"""Tells when a text layer does not say what the page shows. A false alarm costs only an OCR."""

import re
from collections import defaultdict

from veredas_desktop.corpus.readers.pdf.words import Run

_UNMAPPED = re.compile(r"[\ufffd\x01-\x08\x0b\x0e-\x1f\x80-\x9f\ue000-\uf8ff]")
_LETTERS = re.compile(r"[^\W\d_]")
_PLAIN = re.compile(r"[^\W_]|[\s.,;:/()%$*_<>=+°§•–—…-]")
_WORD = re.compile(r"[A-Za-zÀ-ÿ]?[a-zà-ÿ]{3,}|[A-ZÀ-Þ]{4,}")
_VOWEL = re.compile(r"[aeiouyà-æè-ïò-öù-ü]", re.IGNORECASE)
# Letter pairs and changes of case that Portuguese, Spanish and English all but never have.
_UNPRONOUNCEABLE = re.compile(
    r"[a-z][À-Þ]|[a-z][!\"#$%&]+[a-z]|Ã[\x80-\xbf]"
    r"|(?i:q[a-tv-z]|j[b-df-hj-np-tv-z]|[fgpqvwxz]j|[bcfghjkmpqvwz]x|f[bcdghkmnpvwz]|v[bcdfghkmnpqtwz])"
)
_SAMPLE = 1200


def is_garbled(runs: list[Run]) -> bool:
    """Judges each font apart, since a bad map belongs to one font, and a sound footer may stand beside it."""
    by_font = defaultdict(list)
    for run in runs:
        for span in run.spans:
            by_font[span["font"]].append(span["text"])
    only_font = len(by_font) == 1
    return any(
        _is_nonsense(" ".join(texts), only_font) for font, texts in by_font.items() if not _is_dingbats(font)
    )


def _is_dingbats(font: str) -> bool:
    return bool(re.search("symbol|dings|dingbats|awesome|barcode|code ?(39|128)", font, re.IGNORECASE))


def _is_nonsense(text: str, alone: bool) -> bool:
    # A lone unknown glyph is a bullet. One inside a word stands for a letter or a digit.
    if _UNMAPPED.search(text):
        words = text.split()
        lost = sum(len(_UNMAPPED.findall(word)) for word in words if len(word) > 1)
        if lost > max(2, 0.02 * len(text)) or (alone and not _LETTERS.search(text)):
            return True
    if alone and not _LETTERS.search(text) and len(set(re.sub(r"[\d\s]", "", text))) > 3:
        return True
    text = text[:_SAMPLE]
    strange = len(_PLAIN.sub("", text))
    if strange > 0.25 * len(text) and (alone or len(set(text)) > 10):
        return True
    letters = "".join(_WORD.findall(text))
    if len(letters) < 30:
        return False
    oddities = len(_UNPRONOUNCEABLE.findall(text)) / len(letters)
    vowels = len(_VOWEL.findall(letters)) / len(letters)
    return vowels < 0.2 or oddities > 0.12 or (vowels < 0.33 and oddities > 0.03) or text.count("Ã§") > 1


def is_sliced(runs: list[Run]) -> bool:
    """Whether the words come a letter or two at a time, as from a poor OCR layer or letters placed singly."""
    words = [token.text for run in runs for token in run.tokens[:6] if token.text.isalpha()]
    return (
        len(words) >= 25
        and sum(len(word) <= 2 for word in words) > 0.75 * len(words)
        and len(set(words)) > 10
    )

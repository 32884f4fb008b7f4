"""Gives a word's text its final form."""

import re
import unicodedata

_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_UNSEEN = re.compile(
    r"[\s\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060\ufeff\ud800-\udfff\ufffe\uffff]"
)
# Anything outside this set may need `clean`. Most lines have none, and skip it.
UNUSUAL = re.compile(r"[^ -~\xa0-\xac\xae-\xff\u2010-\u2027]")

SUPERSCRIPTS = str.maketrans("0123456789+-−–()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁽⁾")


def clean(word: str, *, ends_line: bool = False) -> str:
    """Composes accents, expands ligatures and drops what has no shape. The result may be empty."""
    if ends_line and word.endswith("\xad"):
        word = word[:-1] + "-"
    return unicodedata.normalize("NFC", _UNSEEN.sub("", word).translate(_LIGATURES))

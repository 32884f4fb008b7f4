"""Small rules about text that several packages must agree on."""

import re
import unicodedata

_MARKS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff]")
_WORD = re.compile(r"[^\W_]+")
_SURROGATE = re.compile("[\ud800-\udfff]")


def fold(text: str) -> str:
    """Drops case, accents, ligatures and invisible characters."""
    return text.lower() if text.isascii() else _MARKS.sub("", unicodedata.normalize("NFKD", text)).casefold()


def folded_words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def storable(text: str) -> str:
    """Replaces lone surrogates, which JSON and command lines can carry but UTF-8 cannot."""
    return _SURROGATE.sub("\ufffd", text)


def one_line(text: str) -> str:
    return " ".join(storable(text).split())

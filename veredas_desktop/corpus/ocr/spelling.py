"""Uses word lists to settle a word that the two engines read differently. It never touches a digit."""

import re
import threading
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

_WORD = re.compile(r"(\W*)([^\W\d_]{3,})(\W*)")
# Shapes that worn print makes alike.
_ALIKE = ("ltif", "iíl", "eoc", "aoe", "an", "uv", "bh", "aáãâà", "eéê", "oóôõ", "éó", "êô", "uú", "cç")
_SWAPS = {(a, b) for group in _ALIKE for a in group for b in group if a != b}
_SWAPS |= {("rn", "m"), ("m", "rn"), ("ki", "id"), ("ld", "id"), ("k", "ic"), ("g", "q")}
# A word with a rival this nearly as common is left as it was read.
_CLEAR_LEAD = 3

_loading = threading.Lock()


@cache
def _load(language: str) -> Mapping[str, int]:
    from spellchecker import SpellChecker

    return SpellChecker(language=language).word_frequency.dictionary


def _frequency(word: str, language: str = "pt") -> int:
    with _loading:
        return _load(language).get(word, 0)


def is_word(text: str) -> bool:
    # The trema left the spelling in 2009, and older documents have it.
    match = _WORD.fullmatch(text.lower().replace("ü", "u"))
    return bool(match and (_frequency(match[2]) or _frequency(match[2], "en")))


def respelled(best: str, other: str) -> str | None:
    """The Portuguese word that either reading is a slip or two away from, if one stands out.

    Words in capitals are left alone, since most are acronyms and names.
    """
    match, rival = _WORD.fullmatch(best), _WORD.fullmatch(other)
    if not match or match[2].isupper() or is_word(best):
        return None
    forms = {found[2].lower() for found in (match, rival) if found}
    for _ in range(1 if len(match[2]) < 7 else 2):
        forms = set(_slips(forms))
        ranked = sorted((count, form) for form in forms if (count := _frequency(form)))
        if ranked:
            if len(ranked) > 1 and ranked[-1][0] < _CLEAR_LEAD * ranked[-2][0]:
                return None
            word = ranked[-1][1]
            return match[1] + (word.capitalize() if match[2][0].isupper() else word) + match[3]
    return None


def _slips(forms: Iterable[str]) -> Iterator[str]:
    for form in forms:
        for seen, meant in _SWAPS:
            for found in re.finditer(seen, form):
                yield form[: found.start()] + meant + form[found.end() :]

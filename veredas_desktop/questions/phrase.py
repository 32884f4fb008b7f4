"""A question's text, from which each rule takes the words that it understood."""

import re
import tomllib
import unicodedata
from functools import cache
from typing import Any

from veredas_desktop.shipped import resource
from veredas_desktop.text.folding import fold, folded_words
from veredas_desktop.text.stems import spellings

_TAKEN = "|"


@cache
def vocabulary() -> dict[str, Any]:
    return tomllib.loads(resource("vocabulary", "questions.toml").read_text("utf-8"))


@cache
def common_words() -> frozenset[str]:
    return frozenset(
        folded_words(" ".join(vocabulary()["common"][name] for name in ("portuguese", "english")))
    )


@cache
def whole_words(pattern: str) -> re.Pattern[str]:
    """Compiles a vocabulary's pattern, which may be broken over lines, to match whole words."""
    joined = re.sub(r"\s*\n\s*", "", pattern) or "(?!)"
    return re.compile(rf"(?<!\w)(?:{joined})(?!\w)")


def translations(words: str) -> list[str]:
    """The words themselves, then what the vocabulary relates to any of them."""
    forms = (form for word in words.split() for form in spellings(fold(word)))
    return [words, *(name for form in forms for name in vocabulary()["related"].get(form, ()))]


class Phrase:
    """`folded` has one character for each of `text`, so a match in it gives back the words as typed.

    `left` is the same, less what has been taken.
    """

    def __init__(self, text: str) -> None:
        self.text = unicodedata.normalize("NFC", text)
        folded = "".join((fold(char) or " ")[0] for char in self.text)
        # "Gostaria de saber quais…" is understood as "quais…".
        preamble = re.match(vocabulary()["patterns"]["preamble"], folded)
        self.folded = self.left = folded[preamble.end() if preamble else 0 :].rjust(len(folded))

    def has(self, pattern: str) -> re.Match[str] | None:
        return whole_words(pattern).search(self.folded)

    def take(self, pattern: str) -> list[re.Match[str]]:
        """Finds the pattern in what is left, and removes it from there."""
        matches = list(whole_words(pattern).finditer(self.left))
        for match in matches:
            self.remove(*match.span())
        return matches

    def remove(self, start: int, end: int) -> None:
        self.left = self.left[:start] + _TAKEN * (end - start) + self.left[end:]

    def typed(self, match: re.Match[str]) -> str:
        return self.text[match.start() : match.end()].strip()

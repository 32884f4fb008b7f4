"""Takes phrases out of a clause one by one, so that what no pattern understood is left over."""

import re
import unicodedata
from collections.abc import Iterator

from veredas_desktop.text.folding import fold, one_line

# Stands where a phrase was taken. `tidy` leaves none in the clause itself.
TAKEN = "\0"

# The calls to footnotes would otherwise pass for digits.
_NOISE = re.compile("[\0*¹²³⁰⁴-⁹⁽⁾]")


def tidy(text: str) -> str:
    text = unicodedata.normalize("NFKC", _NOISE.sub("", one_line(text)))
    return one_line("".join(character for character in text if fold(character)))


class Scanner:
    """Patterns run on `rest`, which is folded and keeps the positions of `text`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.folded = self.rest = "".join(fold(character)[0] for character in text)

    def find(self, pattern: str) -> re.Match[str] | None:
        return re.search(_whole_words(pattern), self.rest)

    def matches(self, pattern: str) -> Iterator[re.Match[str]]:
        return re.finditer(_whole_words(pattern), self.rest)

    def take(self, pattern: str) -> list[re.Match[str]]:
        found = list(self.matches(pattern))
        for match in found:
            self.remove(*match.span())
        return found

    def remove(self, start: int, end: int) -> None:
        self.rest = self.rest[:start] + TAKEN * (end - start) + self.rest[end:]

    def quote(self, match: re.Match[str]) -> str:
        return self.text[match.start() : match.end()].strip(" ,.;:")

    def around(self, match: re.Match[str]) -> str:
        """The match with a few words either side, for a person to find it by."""
        before = self.text[: match.start()].split(" ")[-4:]
        after = self.text[match.end() :].split(" ")[:3]
        return (" ".join(before) + self.text[match.start() : match.end()] + " ".join(after)).strip(" ,.;:")

    def follows(self, pattern: str, position: int) -> re.Match[str] | None:
        """Whether the words just before `position`, taken or not, are `pattern`."""
        return re.search(rf"(?:{pattern}) ?$", self.folded[:position])


def _whole_words(pattern: str) -> str:
    return rf"(?<!\w)(?:{pattern})(?!\w)"

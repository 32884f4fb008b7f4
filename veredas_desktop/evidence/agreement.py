"""Pairs the findings of two answers by the lines that they cite, and says how they differ."""

import datetime
import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple

from veredas_desktop.domain.findings import Finding
from veredas_desktop.evidence.tokens import NEGATIONS
from veredas_desktop.evidence.values import typed_value
from veredas_desktop.shipped import resource
from veredas_desktop.text.dates import dates_in
from veredas_desktop.text.folding import fold, folded_words
from veredas_desktop.text.numbers import COUNT_WORDS
from veredas_desktop.text.stems import stem

# "no" is left out where it stands alone: in Portuguese it only means "in the".
_NEGATIONS = NEGATIONS - {"no"}
_NEGATION_REACH = 3
_OPPOSITE = {"good": "bad", "bad": "good"}
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_WORD_INSIDE_A_SENTENCE = re.compile(r"(?<=[\w,] )[^\W\d_]{2,}")
_SHORTEST_TERM = 4


class Difference(StrEnum):
    """How two statements differ, gravest first. The last two are a lack of support, not a contradiction."""

    VERDICT = "verdict"
    DATE = "date"
    NUMBER = "number"
    NAME = "name"
    NEGATION = "negation"
    ONE_VERDICT = "one_verdict"
    WORDING = "wording"

    @property
    def contradicts(self) -> bool:
        return self not in (Difference.ONE_VERDICT, Difference.WORDING)


@dataclass(frozen=True)
class Gist:
    """The words, names, dates, numbers and verdicts in a statement."""

    words: frozenset[str]
    names: frozenset[str]
    dates: frozenset[datetime.date]
    numbers: frozenset[str]
    stances: frozenset[str]

    @classmethod
    def of(cls, text: str, state: str = "") -> "Gist":
        """A recipe's `state` is its verdict, whatever words it copied from the page."""
        dates = dates_in(text)
        for found in reversed(dates):
            text = f"{text[: found.start]} {text[found.end :]}"
        words = folded_words(text)
        return cls(
            frozenset(words),
            frozenset(fold(word) for word in _WORD_INSIDE_A_SENTENCE.findall(text) if word[0].isupper()),
            frozenset(found.date for found in dates),
            frozenset([*map(_plain, _NUMBER.findall(text)), *_spelled_numbers(words)]),
            frozenset(_vocabulary()["states"].get(state) or _stances(words)),
        )

    @property
    def terms(self) -> frozenset[object]:
        stems = (stem(word) for word in self.words if len(word) >= _SHORTEST_TERM)
        return frozenset([*stems, *self.dates, *self.numbers, *self.stances])

    def likeness(self, other: "Gist") -> float:
        ours, theirs = self.terms | self.words, other.terms | other.words
        return len(ours & theirs) / (len(ours | theirs) or 1)

    def difference(self, other: "Gist") -> Difference | None:
        """The gravest difference, if any. Saying more than the other statement is not a difference."""
        judged = bool(self.stances), bool(other.stances)
        negated = bool(self.words & _NEGATIONS), bool(other.words & _NEGATIONS)
        found = {
            Difference.VERDICT: all(judged) and self.stances != other.stances,
            Difference.DATE: self.dates - other.dates and other.dates - self.dates,
            Difference.NUMBER: self.numbers - other.numbers and other.numbers - self.numbers,
            Difference.NAME: self.names - other.words and other.names - self.words,
            Difference.NEGATION: not any(judged) and negated[0] != negated[1],
            Difference.ONE_VERDICT: judged[0] != judged[1],
            Difference.WORDING: self != other and not self.terms & other.terms,
        }
        return next((difference for difference, holds in found.items() if holds), None)


@cache
def _vocabulary() -> dict[str, Any]:
    return tomllib.loads(resource("vocabulary", "stances.toml").read_text("utf-8"))


def _plain(number: str) -> str:
    _, value = typed_value(number)
    return f"{Decimal(value).normalize():f}" if value else number


def _spelled_numbers(words: list[str]) -> Iterator[str]:
    """The words "um" and "one" are also articles, so they count only as the first word."""
    for position, word in enumerate(words):
        if (number := COUNT_WORDS.get(word)) is not None and (number > 1 or position == 0):
            yield str(number)


def _stances(words: list[str]) -> Iterator[str]:
    for position, word in enumerate(words):
        for stance, pattern in _vocabulary()["words"].items():
            if re.fullmatch(pattern, word):
                negated = _NEGATIONS.intersection(words[max(position - _NEGATION_REACH, 0) : position])
                yield _OPPOSITE.get(stance, stance) if negated else stance


class Pair(NamedTuple):
    """Positions in the two lists. With no `difference`, the two findings agree."""

    left: int
    right: int
    difference: Difference | None


class _Place(NamedTuple):
    sheet: tuple[object, ...]
    start: int
    end: int


def paired(left: Sequence[Finding], right: Sequence[Finding]) -> list[Pair]:
    """One to one, those that agree first. A finding that shares no cited text with any is in no pair."""
    ours, theirs = list(map(_gist, left)), list(map(_gist, right))

    def fit(pair: Pair) -> tuple[bool, bool, bool, float]:
        one, other = left[pair.left], right[pair.right]
        likeness = ours[pair.left].likeness(theirs[pair.right])
        return one.id == other.id, pair.difference is None, one.site == other.site, likeness

    candidates = [Pair(a, b, ours[a].difference(theirs[b])) for a, b in sorted(set(_meeting(left, right)))]
    by_left: dict[int, Pair] = {}
    taken: set[int] = set()
    for pair in sorted(candidates, key=fit, reverse=True):
        if pair.left not in by_left and pair.right not in taken:
            by_left[pair.left] = pair
            taken.add(pair.right)
    return sorted(by_left.values())


def _gist(finding: Finding) -> Gist:
    values = (field.value for field in finding.fields if field.value)
    return Gist.of(" ; ".join([finding.statement, *values]), finding.state)


def _meeting(left: Sequence[Finding], right: Sequence[Finding]) -> Iterator[tuple[int, int]]:
    on_sheet = defaultdict(list)
    for position, finding in enumerate(right):
        for place in _places(finding):
            on_sheet[place.sheet].append((position, place))
    for position, finding in enumerate(left):
        for place in _places(finding):
            for other, theirs in on_sheet[place.sheet]:
                if place.start < theirs.end and theirs.start < place.end:
                    yield position, other


def _places(finding: Finding) -> list[_Place]:
    """The spans that a finding cites. Without any, it can only be paired by having the same words."""
    return [
        _Place((citation.extraction, span.page), span.start, span.end)
        for citation in finding.citations
        for span in citation.spans
    ] or [_Place(tuple(folded_words(finding.statement)), 0, 1)]

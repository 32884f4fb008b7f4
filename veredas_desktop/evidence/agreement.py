"""Pairs the findings of two independent answers to one question, by the lines that they cite."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from veredas_desktop.domain.findings import Finding
from veredas_desktop.evidence.gist import Difference, Gist
from veredas_desktop.text.folding import folded_words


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
    """One with no located citation meets only another such, in the very same words."""
    return [
        _Place((citation.extraction, span.page), span.start, span.end)
        for citation in finding.citations
        for span in citation.spans
    ] or [_Place(tuple(folded_words(finding.statement)), 0, 1)]

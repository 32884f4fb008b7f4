"""A random sample of the documents that gave no finding, and what checking it proves."""

import hashlib
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from math import comb

from veredas_desktop.domain.coverage import Coverage, Covered, Outcome
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.frozen import Frozen

# The smallest clean sample that rules out a miss rate of 5%, at 95% confidence.
DEFAULT_SIZE = 59
DEFAULT_CONFIDENCE = 95


class Check(Frozen):
    """`missed` says that the document holds something that the run should have found."""

    doc: str
    missed: bool
    by: str
    note: str | None = None
    at: datetime


@dataclass(frozen=True)
class Sampled:
    doc: str
    # None once the document has been erased.
    entry: Covered | None
    check: Check | None
    # A finding that stands was added on it, which makes it a miss whatever its check says.
    has_finding: bool

    @property
    def path(self) -> str:
        return self.entry.path if self.entry else self.doc

    @property
    def missed(self) -> bool | None:
        """None until someone has looked."""
        return self.has_finding or (self.check.missed if self.check else None)


@dataclass(frozen=True)
class Sample:
    """`number` counts a run's samples from 1. `confidence` is in percent."""

    number: int
    seed: str
    population: int
    confidence: int
    by: str
    at: datetime
    items: tuple[Sampled, ...]
    # Documents with no finding that a resumed run has read since. The bound says nothing of them.
    not_covered: int = 0

    @property
    def checked(self) -> int:
        return sum(item.missed is not None for item in self.items)

    @property
    def missed(self) -> int:
        return sum(item.missed is True for item in self.items)

    @property
    def bound(self) -> int | None:
        """The most documents of the population that may hold a miss. None until all are checked."""
        if self.checked < len(self.items):
            return None
        return upper_bound(self.population, len(self.items), self.missed, self.confidence)


def population_of(coverage: Coverage, findings: Iterable[Finding]) -> list[Covered]:
    """What was filtered out, or read with no finding. What nobody read is a known gap, not a risk."""
    cited = {citation.doc for finding in findings for citation in finding.citations if citation.located}
    entries = coverage.having(Outcome.FILTERED_OUT, Outcome.READ, Outcome.PARTLY_READ)
    return [entry for entry in entries if entry.doc not in cited]


def draw(documents: Iterable[str], size: int, seed: str) -> tuple[str, ...]:
    """The ids with the lowest SHA-256 of "seed:id". Unlike `random`, that is the same everywhere for ever."""
    return tuple(sorted(documents, key=lambda doc: hashlib.sha256(f"{seed}:{doc}".encode()).digest())[:size])


@lru_cache(maxsize=64)
def upper_bound(population: int, size: int, missed: int, confidence: int = DEFAULT_CONFIDENCE) -> int:
    """The most misses under which a sample this good is likelier than 1 - confidence, in whole numbers."""
    samples = comb(population, size)

    def is_ruled_out(misses: int) -> bool:
        as_good = sum(comb(misses, k) * comb(population - misses, size - k) for k in range(missed + 1))
        return 100 * as_good <= (100 - confidence) * samples

    return bisect_left(range(population + 1), True, lo=missed, key=is_ruled_out) - 1

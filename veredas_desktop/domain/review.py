"""What reviewing a run produces: acts, comparisons with other runs, and samples of what gave no finding."""

import hashlib
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from math import comb
from typing import Literal, get_args

from veredas_desktop.domain.coverage import Coverage, Covered, Outcome
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.facts import SuppliedFact
from veredas_desktop.domain.findings import Citation, Finding
from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.text.folding import fold, one_line

SecondReviewKind = Literal["tick", "untick", "raise", "clear", "return"]
ActKind = (
    Literal["confirm", "reject", "correct", "note", "add", "draw", "clean", "missed", "conclude", "undo"]
    | Literal["draw_rest", "accept_rest", "fact"]
    | SecondReviewKind
)
_SECOND_REVIEW_KINDS = frozenset(get_args(SecondReviewKind))
# What a run needs next. All but the first and the last wait for a person.
NextStep = Literal[
    "running", "retry", "decide", "sign", "clear_points", "sign_again", "review", "sign_addenda", "done"
]


@dataclass(frozen=True)
class Act:
    """`number` is its position in the run's chain, and `signatures` counts those that came before it."""

    number: int
    kind: ActKind
    by: str
    at: datetime
    signatures: int
    # The finding on either side of the act. One is None where the act adds it or takes it back.
    before: Finding | None = None
    after: Finding | None = None
    # The reason, the note, the conclusion, or a sample's seed.
    text: str | None = None
    sample: int | None = None
    # The id and path of a sampled document.
    doc: str | None = None
    path: str | None = None
    undoes: "Act | None" = None
    undone: bool = False
    # How many findings it drew, accepted or computed again.
    count: int = 0
    fact: SuppliedFact | None = None

    @property
    def finding(self) -> Finding | None:
        return self.after or self.before

    @property
    def can_be_undone(self) -> bool:
        """A sample stays, so that nobody can draw until one comes out clean."""
        return not self.undone and self.kind not in ("draw", "draw_rest", "undo")

    @property
    def is_second_review(self) -> bool:
        """It checks or queries the work without changing it, and so is never an addendum."""
        return (self.undoes or self).kind in _SECOND_REVIEW_KINDS


def name_key(name: str) -> str:
    """The same for two spellings of a person's name that differ only in case, accents or spacing."""
    return fold(one_line(name))


@dataclass(frozen=True)
class Conclusion:
    """What a reviewer concludes from a run. It is `overtaken` if the findings changed afterwards."""

    text: str
    by: str
    at: datetime
    overtaken: bool = False


@dataclass(frozen=True)
class ReviewPoint:
    """A second reviewer's note that the preparer must clear. With no `finding`, it is about the whole run."""

    number: int
    finding: str | None
    text: str
    by: str
    at: datetime
    # The act that cleared it, whose text is the answer.
    cleared: Act | None = None


@dataclass(frozen=True)
class SecondReview:
    # The ids of the findings that each person has checked as they now stand, by `name_key`.
    ticks: Mapping[str, frozenset[str]] = field(default_factory=dict)
    points: tuple[ReviewPoint, ...] = ()
    # The act that returned the run, while its preparer has not signed it again.
    returned: Act | None = None

    def checked_by(self, name: str) -> frozenset[str]:
        return self.ticks.get(name_key(name), frozenset())

    @property
    def open_points(self) -> tuple[ReviewPoint, ...]:
        return tuple(point for point in self.points if point.cleared is None)


class ReviewProgress(Frozen):
    """Where a run's review stands, for a queue. `waits_for` is None if anyone may take the next step."""

    run: str
    sites: tuple[str, ...]
    # Of the findings that need a decision: all, those decided, and those that the second reviewer checked.
    findings: int
    decided: int
    checked: int
    open_points: int
    next_step: NextStep
    waits_for: str | None
    preparer: str | None
    reviewer: str | None
    stale: bool = False


@dataclass(frozen=True)
class CorpusChange:
    """A document that makes a run stale. One that is `reassigned` has another site or type."""

    kind: Literal["arrived", "changed", "gone", "reassigned"]
    doc: str
    path: str
    site: str | None
    cited: bool


@dataclass(frozen=True)
class Difference:
    """A finding of two runs. `now` is None if it is gone, and `earlier` if it is new."""

    kind: Literal["new", "changed", "gone", "same"]
    now: Finding | None
    earlier: Finding | None
    # Both cite the same words of the same files.
    same_evidence: bool = False

    @property
    def finding(self) -> Finding:
        finding = self.now or self.earlier
        assert finding is not None
        return finding

    @property
    def evidence(self) -> tuple[Citation | None, Citation | None]:
        """The earlier and the present citation to set side by side: those that differ, if any do.

        A side that has nothing of its own, as when a receipt has arrived, gives its first citation.
        """
        earlier, now = (
            [citation for citation in side.citations if citation.spans] if side else []
            for side in (self.earlier, self.now)
        )
        return _first_apart(earlier, now), _first_apart(now, earlier)

    @property
    def offered(self) -> bool:
        """The earlier decision may be taken over. A finding that a person added may be added again."""
        if self.earlier is None or self.earlier.decision is None or not self.same_evidence:
            return False
        if self.earlier.decision.by_sample:
            return False
        return self.now.decision is None if self.now else self.earlier.stands


def _first_apart(citations: list[Citation], others: list[Citation]) -> Citation | None:
    shared = {(other.path, other.page, other.quote) for other in others}
    own = (c for c in citations if (c.path, c.page, c.quote) not in shared)
    return next(own, citations[0] if citations else None)


@dataclass(frozen=True)
class Comparison:
    """`earlier` is the id of the other run, or the run's own where it is compared with its past."""

    run: str
    earlier: str
    differences: tuple[Difference, ...]

    def count(self, kind: str) -> int:
        return sum(difference.kind == kind for difference in self.differences)

    @property
    def offers(self) -> tuple[Difference, ...]:
        return tuple(difference for difference in self.differences if difference.offered)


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


@dataclass(frozen=True)
class RestSample:
    """A sample of the findings that raise no doubt. `population` and `drawn` are their ids."""

    number: int
    seed: str
    confidence: int
    by: str
    at: datetime
    population: tuple[str, ...]
    drawn: tuple[str, ...]
    # Of those drawn: confirmed as they were; rejected or corrected; withdrawn or erased while undecided.
    confirmed: int
    faulty: int
    gone: int
    # The act that accepted the rest, while it stands.
    accepted: Act | None

    @property
    def state(self) -> Literal["open", "clean", "accepted", "failed", "void"]:
        if self.accepted:
            return "accepted"
        if self.faulty or self.gone:
            return "failed" if self.faulty else "void"
        return "clean" if self.confirmed == len(self.drawn) else "open"

    @property
    def bound(self) -> int | None:
        """The most findings of the population that may be wrong, once the sample has come out clean."""
        is_clean = self.state in ("clean", "accepted")
        return upper_bound(len(self.population), len(self.drawn), 0, self.confidence) if is_clean else None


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


@dataclass(frozen=True)
class PageFate:
    """`fate` is an outcome, or `not_sent` for a page that the plan kept from the model."""

    number: int
    fate: str
    findings: int


def person(name: str) -> str:
    if not (name := one_line(name)):
        raise VeredasError("error.no_name")
    return name

"""What has changed since a run: in the corpus, or in the findings of a later run."""

from dataclasses import dataclass
from typing import Literal

from veredas_desktop.domain.findings import Finding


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
    def offered(self) -> bool:
        """The earlier decision may be taken over. A finding that a person added may be added again."""
        if self.earlier is None or self.earlier.decision is None or not self.same_evidence:
            return False
        return self.now.decision is None if self.now else self.earlier.stands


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

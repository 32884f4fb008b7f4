"""What became of every document in a run."""

from collections import Counter
from enum import StrEnum
from typing import NamedTuple

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message

LEFT_BY_RANK = Message(code="covered.left_by_rank")
UNASKED = Message(code="covered.unasked")


class Outcome(StrEnum):
    OUT_OF_SCOPE = "out_of_scope"
    FILTERED_OUT = "filtered_out"
    DUPLICATE = "duplicate"
    READ = "read"
    PARTLY_READ = "partly_read"
    NOT_READ = "not_read"
    UNREADABLE = "unreadable"


class Covered(NamedTuple):
    """One document as it stood when the run was planned, and why it was not wholly read."""

    doc: str
    path: str
    site: str | None
    sha256: str
    extraction: str
    outcome: Outcome
    reason: Message | None = None
    unread_pages: tuple[int, ...] = ()

    @property
    def by_rank(self) -> bool:
        """It was ranked, and none of its passages was among those read."""
        return self.reason is not None and self.reason.code == LEFT_BY_RANK.code

    @property
    def is_unasked(self) -> bool:
        """The question names other documents, or other types."""
        return self.reason is not None and self.reason.code == UNASKED.code


class Coverage(Frozen):
    """One entry per document of the corpus, so the counts cannot fail to sum to it."""

    documents: tuple[Covered, ...] = ()

    @property
    def counts(self) -> dict[Outcome, int]:
        counted = Counter(entry.outcome for entry in self.documents)
        return {outcome: counted[outcome] for outcome in Outcome}

    def having(self, *outcomes: Outcome) -> tuple[Covered, ...]:
        return tuple(entry for entry in self.documents if entry.outcome in outcomes)

    @property
    def in_scope(self) -> int:
        return len(self.documents) - len(self.having(Outcome.OUT_OF_SCOPE))

    @property
    def without_a_site(self) -> tuple[Covered, ...]:
        """Outside the chosen sites, though they may belong to one. One with a `reason` cannot be read."""
        return tuple(
            e
            for e in self.documents
            if e.site is None and e.outcome is Outcome.OUT_OF_SCOPE and not e.is_unasked
        )

    @property
    def selected(self) -> tuple[Covered, ...]:
        return self.having(Outcome.READ, Outcome.PARTLY_READ, Outcome.NOT_READ)

    @property
    def unreadable(self) -> tuple[Covered, ...]:
        """The documents in scope that hold anything nobody could read, be it a single page."""
        return tuple(
            entry
            for entry in self.documents
            if entry.outcome is Outcome.UNREADABLE or (entry.unread_pages and entry.outcome in _SELECTED)
        )


_SELECTED = (Outcome.READ, Outcome.PARTLY_READ, Outcome.NOT_READ)

"""Each thing that a person did to a run. What was done after a signature is an addendum."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from veredas_desktop.domain.findings import Finding

ActKind = Literal["confirm", "reject", "correct", "note", "add", "draw", "clean", "missed", "undo"]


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
    # The reason, the note, or a sample's seed.
    text: str | None = None
    sample: int | None = None
    # The id and path of a sampled document.
    doc: str | None = None
    path: str | None = None
    undoes: "Act | None" = None
    undone: bool = False

    @property
    def finding(self) -> Finding | None:
        return self.after or self.before

    @property
    def can_be_undone(self) -> bool:
        """A sample stays, so that nobody can draw until one comes out clean."""
        return not self.undone and self.kind not in ("draw", "undo")

"""Signatures and their signers, the results of verifying, and erasures."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message, message

if TYPE_CHECKING:
    from veredas_desktop.domain.runs import Run, RunSummary

Role = Literal["preparer", "reviewer", "addendum"]


class Signer(Frozen):
    """`key` is an Ed25519 public key in hex. The name and the registration are the person's own word."""

    by: str
    registration: str | None = None
    key: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]

    @property
    def fingerprint(self) -> str:
        """128 bits of the key's SHA-256, in groups that can be read out over the telephone."""
        digits = hashlib.sha256(bytes.fromhex(self.key)).hexdigest()[:32].upper()
        return " ".join(digits[start : start + 4] for start in range(0, 32, 4))


class Signature(Signer):
    """Covers the run's first `length` records, which end in the hash `head`.

    `manifest` is the hash of the text that was signed, and `value` is the signature over it, in hex.
    `outline` is the hash of what may remain of those records after an erasure.
    """

    role: Role
    at: datetime
    reservation: str | None = None
    length: int
    head: str
    outline: str
    manifest: str
    value: str
    # How many of the run's findings a second reviewer had checked. None for the preparer, and for
    # signatures made before ticks existed, which say nothing of it.
    checked: int | None = None
    findings: int | None = None


# Stands where erased text was, in either language.
GAP = "[…]"
ERASED_STATE = "erased"


class Erasure(Frozen):
    """`documents` are ids, since a path may itself name a person. `site` is set if a whole one went."""

    by: str
    at: datetime
    site: str | None = None
    documents: tuple[str, ...]

    @property
    def act(self) -> tuple[str, datetime]:
        """The same in every chain that records it, though each is told only of its own documents."""
        return self.by, self.at

    @property
    def summary(self) -> Message:
        facts: dict[str, int | str] = {"by": self.by, "date": f"{self.at.astimezone():%d/%m/%Y}"}
        if self.site is None and not self.documents:
            return message("erased.quoted", **facts)
        if self.site is None:
            return message("erased.documents", count=len(self.documents), **facts)
        return message("erased.site", site=self.site, count=len(self.documents), **facts)


@dataclass(frozen=True)
class Identity:
    name: str
    registration: str | None
    fingerprint: str
    known: bool


@dataclass(frozen=True)
class RunProof:
    """`unsigned` counts the records that no signature covers, and `erased` the texts that are gone."""

    id: str
    length: int
    head: str
    signed_by: tuple[str, ...]
    unsigned: int
    erased: int


@dataclass(frozen=True)
class Verification:
    """Only a signature that holds is among the `signers`. What was erased on purpose is no problem."""

    problems: tuple[Message, ...]
    signers: tuple[Identity, ...] = ()
    erasures: tuple[Erasure, ...] = ()
    runs: tuple[RunProof, ...] = ()
    # Of a dossier: its sender's word that the documents have moved on since the run.
    stale: bool = False
    # Of a sound dossier: the run that its records make up.
    run: "Run | None" = field(default=None, compare=False, repr=False)

    @property
    def ok(self) -> bool:
        return not self.problems


@dataclass(frozen=True)
class Arrival:
    """The run is `new` here, was brought `forward`, was the `same`, or is `ahead` of the dossier."""

    run: str
    outcome: Literal["new", "forward", "same", "ahead"]
    added: int
    verification: Verification
    # Facts or decisions came that no signature covers, and the register does not apply them.
    unsigned: bool = False


@dataclass(frozen=True)
class ErasurePlan:
    """What a person is shown first. One of `site` and `document` is set."""

    site: str | None
    document: str | None
    paths: tuple[str, ...]
    # Those of `paths` that were not named, but hold the same text.
    implied: tuple[str, ...]
    # The paths, in other sites, that keep an identical file.
    spared: tuple[str, ...]
    runs: "tuple[RunSummary, ...]"
    notes: int
    backups: int
    # Paths that have no site and stay, though they may belong to the one that is erased.
    unfiled: tuple[str, ...] = ()
    # Workspace copies in `backups/` that this one is not known to have written, and that stay.
    other_backups: int = 0

    @property
    def signed_runs(self) -> "tuple[RunSummary, ...]":
        return tuple(run for run in self.runs if run.signers)


@dataclass(frozen=True)
class PastErasure:
    number: int
    erasure: Erasure
    readmitted_by: str | None


SUFFIXES = (".pdf", ".xlsx", ".zip", ".jsonl")


# A dossier or a trajectory is a whole run: its plan and its prompts cannot be cut by site.
EXTRACT_SUFFIXES = (".pdf", ".xlsx")
REGISTER_SUFFIXES = (".docx", ".pdf", ".xlsx", ".ics")

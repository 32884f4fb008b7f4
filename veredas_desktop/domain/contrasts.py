"""One question in both modes: the two plans, and the two answers side by side."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import FixedPlan, FreePlan
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.domain.spending import Spend
from veredas_desktop.text.folding import folded_words


class Kind(StrEnum):
    """In the order in which they are listed."""

    CONFLICT = "conflict"
    ONLY_FREE = "only_free"
    ONLY_FIXED = "only_fixed"
    UNCONFIRMED = "unconfirmed"
    AGREE = "agree"


@dataclass(frozen=True)
class Row:
    """`reason` is what differs or, where one mode has no finding, what it did with the cited document."""

    kind: Kind
    fixed: Finding | None
    free: Finding | None
    reason: Message | None = None


@dataclass(frozen=True)
class Contrast:
    fixed: Run
    free: Run
    rows: tuple[Row, ...]

    @property
    def disagreements(self) -> int:
        return sum(row.kind is not Kind.AGREE for row in self.rows)

    @property
    def headline(self) -> Message:
        if not self.rows:
            return message("contrast.no_findings")
        return message(
            "contrast.headline", count=self.disagreements, agreed=len(self.rows) - self.disagreements
        )

    @property
    def warnings(self) -> Iterator[Message]:
        """Why a difference may say nothing about the modes, or an agreement be less than it seems."""
        runs = self.fixed, self.free
        for run in runs:
            mode = message(f"mode.{run.request.mode}")
            if run.status is not RunStatus.COMPLETE:
                yield message(
                    "contrast.incomplete", mode=mode, reason=run.reason or message("run_status.running")
                )
            if run.unsupported:
                yield message("answer.unsupported")
        if unreadable := {entry.doc for run in runs for entry in run.coverage.unreadable}:
            yield message("contrast.unreadable", count=len(unreadable))
        if len({frozenset((e.doc, e.extraction) for e in run.coverage.documents) for run in runs}) > 1:
            yield message("contrast.other_corpus")
        asked = {
            (*folded_words(r.request.question), r.request.as_of, frozenset(r.request.sites or ()))
            for r in runs
        }
        if len(asked) > 1:
            yield message("contrast.other_question")


@dataclass(frozen=True)
class BothPlans:
    fixed: FixedPlan
    free: FreePlan

    @property
    def limit(self) -> Spend:
        return self.fixed.ceiling.limit + self.free.ceiling.limit

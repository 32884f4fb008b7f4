"""Two answers to one question, side by side, with the disagreements first."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.evidence.agreement import Difference, paired
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import state_name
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


def contrast(one: Run, other: Run) -> Contrast:
    """Of the findings as they now stand: with people's corrections, and without the rejected."""
    fixed, free = (other, one) if one.free else (one, other)
    if fixed.free or not free.free:
        raise VeredasError("contrast.same_mode")
    rows: list[Row] = []
    left, only_free = list(fixed.standing), []
    # The chosen attempt goes first, or a losing one that agrees with the fixed run would hide its conflict.
    for outvoted in (False, True):
        right = [finding for finding in free.standing if ("not_chosen" in finding.flags) == outvoted]
        pairs = paired(left, right)
        rows += (_met(left[pair.left], right[pair.right], pair.difference) for pair in pairs)
        left = _without(left, {pair.left for pair in pairs})
        only_free += _without(right, {pair.right for pair in pairs})
    in_fixed, in_free = (
        {entry.doc: entry.outcome for entry in run.coverage.documents} for run in (fixed, free)
    )
    rows += (Row(Kind.ONLY_FIXED, finding, None, _fate(finding, in_free)) for finding in left)
    rows += (Row(Kind.ONLY_FREE, None, finding, _fate(finding, in_fixed)) for finding in only_free)
    return Contrast(fixed, free, tuple(sorted(rows, key=lambda row: list(Kind).index(row.kind))))


def side_text(finding: Finding | None, words: Language) -> str:
    return " — ".join(filter(None, (state_name(finding.state, words), finding.statement))) if finding else "—"


def _without(findings: list[Finding], positions: set[int]) -> list[Finding]:
    return [finding for position, finding in enumerate(findings) if position not in positions]


def _met(fixed: Finding, free: Finding, difference: Difference | None) -> Row:
    if difference:
        kind = Kind.CONFLICT if difference.contradicts else Kind.UNCONFIRMED
        return Row(kind, fixed, free, message(f"contrast.differ_{difference}"))
    if not free.located:
        return Row(Kind.UNCONFIRMED, fixed, free, message("contrast.not_located"))
    if "not_chosen" in free.flags:
        return Row(Kind.UNCONFIRMED, fixed, free, message("warning.not_chosen"))
    return Row(Kind.AGREE, fixed, free)


def _fate(finding: Finding, outcomes: Mapping[str, Outcome]) -> Message:
    doc = next((citation.doc for citation in finding.citations if citation.located), None)
    if "not_chosen" in finding.flags:
        return message("warning.not_chosen")
    if doc is None:
        return message("contrast.not_located")
    return message(f"contrast.other_{outcomes.get(doc, Outcome.OUT_OF_SCOPE)}")

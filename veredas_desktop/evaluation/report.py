"""Adds scores up by kind of question, and compares two sets of them question by question."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import mean
from typing import NamedTuple

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import KINDS, Evaluation, Mode, Score
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.evaluation.statistics import Paired, Share

ALL = "all"


@dataclass(frozen=True)
class Summary:
    right: Share
    precision: Share
    recall: Share
    located: Share
    incomplete: int
    mean_cost: Decimal
    worst_cost: Decimal
    mean_seconds: float
    worst_seconds: float
    # The slowest run's time over the fastest's.
    time_ratio: float | None


class Side(NamedTuple):
    evaluation: Evaluation
    mode: Mode


def summary_of(scores: Collection[Score]) -> Summary:
    found = sum(len(score.found) for score in scores)
    costs = [score.usd for score in scores] or [Decimal(0)]
    times = [score.seconds for score in scores] or [0.0]
    return Summary(
        right=Share(sum(score.right for score in scores), len(scores)),
        precision=Share(found, found + sum(len(score.extra) for score in scores)),
        recall=Share(found, found + sum(len(score.missed) for score in scores)),
        located=Share(sum(score.located for score in scores), sum(score.citations for score in scores)),
        incomplete=sum(score.status is not RunStatus.COMPLETE for score in scores),
        mean_cost=mean(costs),
        worst_cost=max(costs),
        mean_seconds=mean(times),
        worst_seconds=max(times),
        time_ratio=max(times) / min(times) if min(times) > 0 else None,
    )


def summaries(evaluation: Evaluation, mode: Mode) -> dict[str, Summary]:
    """Of all the questions that have a score, and then of each kind among them."""
    scores = evaluation.scores(mode)
    groups = _by_kind(evaluation, list(scores))
    return {kind: summary_of([scores[at] for at in positions]) for kind, positions in groups.items()}


def compare(first: Side, second: Side) -> dict[str, Paired]:
    """Pairs the questions that both answered, where the words and the key are the same."""
    ours, theirs = (side.evaluation.scores(side.mode) for side in (first, second))
    others = {second.evaluation.protocol.questions[at].blob: score for at, score in theirs.items()}
    listed = first.evaluation.protocol.questions
    pairs = {at: (ours[at].right, others[listed[at].blob].right) for at in ours if listed[at].blob in others}
    groups = _by_kind(first.evaluation, list(pairs))
    return {kind: Paired.of(pairs[at] for at in positions) for kind, positions in groups.items()}


def between_modes(evaluation: Evaluation) -> dict[str, Paired]:
    """The fixed mode is the first. Empty unless both were run."""
    if len(evaluation.protocol.modes) < 2:
        return {}
    return compare(Side(evaluation, "fixed"), Side(evaluation, "free"))


def between_evaluations(first: Evaluation, second: Evaluation) -> list[tuple[Side, Side, dict[str, Paired]]]:
    """Mode against the same mode or, where they share none, one's mode against the other's."""
    ours, theirs = first.protocol.modes, second.protocol.modes
    modes = [(mode, mode) for mode in ours if mode in theirs] or [(ours[0], theirs[0])]
    sides = [(Side(first, one), Side(second, other)) for one, other in modes]
    compared = [(one, other, compare(one, other)) for one, other in sides]
    if not any(sum(paired[ALL]) for _, _, paired in compared):
        raise VeredasError("error.nothing_to_pair")
    return compared


def _by_kind(evaluation: Evaluation, positions: Sequence[int]) -> dict[str, Sequence[int]]:
    listed = evaluation.protocol.questions
    kinds = {kind: [at for at in positions if listed[at].kind == kind] for kind in KINDS}
    return {ALL: positions, **{kind: group for kind, group in kinds.items() if group}}

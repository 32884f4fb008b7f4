"""An evaluation's scores added up, with their intervals, and compared question by question."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from statistics import NormalDist, mean
from typing import NamedTuple

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import KINDS, Evaluation, Mode, Score
from veredas_desktop.domain.runs import RunStatus

SIGNIFICANCE = 0.05
_Z = NormalDist().inv_cdf(1 - SIGNIFICANCE / 2)


class Share(NamedTuple):
    hits: int
    total: int

    @property
    def rate(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%, which stays honest with few trials and near 0 or 1."""
        hits, total = self
        if not total:
            return 0.0, 1.0
        centre = (hits + _Z**2 / 2) / (total + _Z**2)
        reach = _Z * math.sqrt(hits * (total - hits) / total + _Z**2 / 4) / (total + _Z**2)
        return (centre - reach if hits else 0.0), (centre + reach if hits < total else 1.0)


class Paired(NamedTuple):
    """How many questions each of two contenders got right."""

    both: int
    only_first: int
    only_second: int
    neither: int

    @classmethod
    def of(cls, pairs: Iterable[tuple[bool, bool]]) -> "Paired":
        listed = list(pairs)
        return cls(*map(listed.count, ((True, True), (True, False), (False, True), (False, False))))

    @property
    def p_value(self) -> float:
        """McNemar's exact test, two-sided: only the questions on which they differ say anything."""
        differing, fewer = self.only_first + self.only_second, min(self.only_first, self.only_second)
        tail = sum(math.comb(differing, count) for count in range(fewer + 1))
        return min(1.0, 2 * tail / (1 << differing))

    @property
    def winner(self) -> int | None:
        """0 for the first, 1 for the second, and None for a tie."""
        return int(self.only_second > self.only_first) if self.p_value < SIGNIFICANCE else None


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

"""Intervals for a share, and the exact test for paired answers."""

import math
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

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

"""Admission to a hard limit of money, calls and tokens."""

import threading
from decimal import ROUND_DOWN, Decimal

from veredas_desktop.domain.progress import POLL_SECONDS, CancelToken
from veredas_desktop.domain.spending import Spend


class CeilingReached(Exception):
    """The call does not fit in what is left, even with nothing else in flight."""


def even_share(limit: Spend, spent: Spend, parts: int) -> Spend:
    """Of what is left, rounded down."""
    return Spend(
        usd=((limit.usd - spent.usd) / parts).quantize(Decimal("1e-12"), ROUND_DOWN),
        calls=(limit.calls - spent.calls) // parts,
        input_tokens=(limit.tokens - spent.tokens) // parts,
    )


class Budget:
    """Invariant: what is settled, plus the worst case of all that is in flight, stays within the limit."""

    def __init__(self, limit: Spend) -> None:
        self._limit = limit
        self._settled = Spend()
        self._in_flight: list[Spend] = []
        self._changed = threading.Condition()

    @property
    def spent(self) -> Spend:
        return self._settled

    @property
    def left(self) -> Spend:
        """The money and the calls that are not yet spent."""
        with self._changed:
            return Spend(
                usd=self._limit.usd - self._settled.usd, calls=self._limit.calls - self._settled.calls
            )

    def admit(self, worst_case: Spend, cancel: CancelToken, leaving: Spend | None = None) -> None:
        """Waits while calls in flight may yet leave room. Every admission must be settled.

        `leaving` is room that this call may not use, kept for a later one.
        """
        needed = worst_case + leaving if leaving else worst_case
        with self._changed:
            while True:
                cancel.check()
                if not (self._settled + needed).within(self._limit):
                    raise CeilingReached
                if sum(self._in_flight, self._settled + needed).within(self._limit):
                    self._in_flight.append(worst_case)
                    return
                self._changed.wait(POLL_SECONDS)

    def settle(self, worst_case: Spend, charged: Spend) -> None:
        with self._changed:
            self._in_flight.remove(worst_case)
            self._settled += charged
            self._changed.notify_all()

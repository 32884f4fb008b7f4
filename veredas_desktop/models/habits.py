"""What the workspace has seen of a model server: what it reports and refuses, its window and its pace."""

import math

from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.spending import Spend
from veredas_desktop.store import Store

# Tokens a second, read and written, until a run has shown the real pace.
_EMBEDDED_PACE = (40.0, 12.0)
_SERVER_PACE = (3000.0, 50.0)
_EMBEDDED_START_SECONDS = 10
# A reply usually takes about this share of its cap.
_TYPICAL_REPLY = 0.25


class Habits:
    """`base_url` is None for the embedded model."""

    def __init__(self, store: Store, base_url: str | None, model: ModelLimits) -> None:
        self._facts = store.facts
        self._embedded = base_url is None
        self._model = model
        self._key = f"{base_url} {model.name}"

    @property
    def reports_usage(self) -> bool:
        return self._model.reports_usage and bool(self._facts.get(f"reports_usage {self._key}", True))

    def saw_usage(self, reported: bool) -> None:
        self._facts.set(f"reports_usage {self._key}", reported)

    @property
    def refused(self) -> list[str]:
        """The optional parameters that it does not take."""
        return list(self._facts.get(f"refused {self._key}", ()))

    def saw_refused(self, names: list[str]) -> None:
        self._facts.set(f"refused {self._key}", names)

    @property
    def window(self) -> int:
        """The setting, or less if the connection test found less while the setting had this value."""
        setting, found = self._facts.get(f"window {self._key}", (None, None))
        return (
            min(setting, found)
            if found and setting == self._model.context_tokens
            else self._model.context_tokens
        )

    def saw_window(self, found: int | None) -> None:
        self._facts.set(f"window {self._key}", (self._model.context_tokens, found))

    def expected_seconds(self, estimate: Spend) -> float:
        if not estimate.calls:
            return 0
        one_call = (
            self._nominal(estimate.input_tokens, estimate.output_tokens * _TYPICAL_REPLY) / estimate.calls
        )
        rounds = math.ceil(estimate.calls / self._model.concurrency)
        slowness = float(self._facts.get(f"slowness {self._key}", 1))
        return rounds * one_call * slowness + (_EMBEDDED_START_SECONDS if self._embedded else 0)

    def saw_pace(self, spend: Spend, seconds: float) -> None:
        """Takes the calls that were answered, and the sum of their times."""
        if nominal := self._nominal(spend.input_tokens, spend.output_tokens):
            self._facts.set(f"slowness {self._key}", seconds / nominal)

    def _nominal(self, input_tokens: float, output_tokens: float) -> float:
        reading, writing = _EMBEDDED_PACE if self._embedded else _SERVER_PACE
        return input_tokens / reading + output_tokens / writing

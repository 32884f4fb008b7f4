"""Counts a block's time in the app's own functions, which the sandbox's clock leaves out."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from veredas_desktop.freecode.sandbox.protocol import HostError
from veredas_desktop.models.prompting import feedback


class StepClock:
    """Without it, an endless loop of searches would cost the whole run and not one step."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.restart()

    def restart(self) -> None:
        self._ends = time.monotonic() + self._seconds

    def check(self) -> None:
        if time.monotonic() > self._ends:
            raise HostError(feedback("fault_timeout", seconds=f"{self._seconds:g}"))

    @contextmanager
    def waiting_on_a_model(self) -> Iterator[None]:
        began = time.monotonic()
        try:
            yield
        finally:
            self._ends += time.monotonic() - began

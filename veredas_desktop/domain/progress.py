"""How long work reports its progress and is told to stop."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from veredas_desktop.domain.errors import Cancelled
from veredas_desktop.domain.messages import Message


@dataclass(frozen=True)
class Progress:
    """`total` is 0 while it is unknown."""

    activity: Message
    done: float = 0
    total: float = 0
    run_id: str | None = None


OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """The listener for callers that show nothing."""


class CancelToken:
    """Set from any thread; the work notices within a fraction of a second."""

    def __init__(self) -> None:
        self._event = threading.Event()

    def cancel(self) -> None:
        self._event.set()

    @property
    def cancelled(self) -> bool:
        return self._event.is_set()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def sleep(self, seconds: float) -> None:
        """Waits, or raises `Cancelled` as soon as the token is set."""
        self._event.wait(seconds)
        self.check()

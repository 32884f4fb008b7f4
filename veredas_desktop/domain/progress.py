"""How long work reports its progress and is told to stop."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from veredas_desktop.domain.errors import Cancelled
from veredas_desktop.domain.messages import Message

POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Progress:
    """`total` is 0 while it is unknown."""

    activity: Message
    done: float = 0
    total: float = 0
    run_id: str | None = None
    # What was expected beforehand, for as long as there is no pace to go by.
    seconds_left: float = 0


OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """The listener for callers that show nothing."""


class CancelToken:
    """Set from any thread; the work notices within a fraction of a second.

    A token also counts as cancelled once its `parent` is, or its `seconds` have passed.
    """

    def __init__(self, parent: "CancelToken | None" = None, seconds: float | None = None) -> None:
        self._cancelled = False
        self._parent = parent
        self._deadline = math.inf if seconds is None else time.monotonic() + seconds

    def cancel(self) -> None:
        self._cancelled = True

    @property
    def expired(self) -> bool:
        return time.monotonic() >= self._deadline

    @property
    def cancelled(self) -> bool:
        return self._cancelled or self.expired or (self._parent is not None and self._parent.cancelled)

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def sleep(self, seconds: float) -> None:
        """Waits, or raises `Cancelled` as soon as the token is set."""
        end = time.monotonic() + seconds
        self.check()
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(left, POLL_SECONDS))
            self.check()

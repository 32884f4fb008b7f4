"""Keeps the embedded model in memory between questions, and frees it once it has been idle for a while."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, Protocol, TypeVar

from veredas_desktop.domain.progress import POLL_SECONDS, CancelToken

IDLE_SECONDS = 600.0


class Loaded(Protocol):
    def is_alive(self) -> bool: ...


L = TypeVar("L", bound=Loaded)


class _Slot:
    """One loaded model, and how many runs are using it."""

    def __init__(self, key: Hashable, load: AbstractContextManager[Any]) -> None:
        self.key, self.users, self.stack = key, 0, ExitStack()
        self.model = self.stack.enter_context(load)
        self.timer = threading.Timer(IDLE_SECONDS, unload)


_lock = threading.RLock()
_slot: _Slot | None = None


@contextmanager
def kept(key: Hashable, load: Callable[[], AbstractContextManager[L]], cancel: CancelToken) -> Iterator[L]:
    """Yields the model that `key` names, and calls `load` only if it is not in memory."""
    global _slot
    # Another thread may be loading it.
    while not _lock.acquire(timeout=POLL_SECONDS):
        cancel.check()
    try:
        if _slot and (_slot.key != key or not _slot.model.is_alive()):
            unload()
        slot = _slot = _slot or _Slot(key, load())
        slot.timer.cancel()
        slot.users += 1
    finally:
        _lock.release()
    try:
        yield slot.model
    finally:
        _leave(slot, cancel)


def unload() -> None:
    """Frees the model now or, if a run is using it, when that run ends."""
    global _slot
    with _lock:
        slot, _slot = _slot, None
        if slot and not slot.users:
            slot.timer.cancel()
            slot.stack.close()


def _leave(slot: _Slot, cancel: CancelToken) -> None:
    with _lock:
        slot.users -= 1
        if slot.users:
            return
        if slot is not _slot:
            slot.stack.close()
        elif cancel.cancelled:
            # llama.cpp would go on reading an abandoned prompt, with every core.
            unload()
        else:
            slot.timer = threading.Timer(IDLE_SECONDS, unload)
            slot.timer.daemon = True
            slot.timer.start()

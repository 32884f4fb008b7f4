"""OS locks, which end with the process that holds them and so tell live work from interrupted work."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from veredas_desktop.domain.errors import VeredasError


class Locks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def hold(self, name: str) -> Iterator[None]:
        lock = self._lock(name)
        try:
            # The short wait outlasts another process's `is_held`.
            lock.acquire(timeout=1)
        except Timeout as error:
            raise VeredasError("error.busy") from error
        except OSError as error:
            raise VeredasError("error.cannot_write", path=str(self._folder), detail=str(error)) from error
        try:
            yield
        finally:
            lock.release()

    def is_held(self, name: str) -> bool:
        try:
            # Two lookers must not mistake each other for the holder.
            with self._lock("looking"), self._lock(name).acquire(timeout=0):
                return False
        except Timeout:
            return True

    def _lock(self, name: str) -> FileLock:
        return FileLock(self._folder / hashlib.sha256(name.encode()).hexdigest()[:24], thread_local=False)

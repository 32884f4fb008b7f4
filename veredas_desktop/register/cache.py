"""Keeps what the register has worked out, in memory and in the store, for as long as its stamp holds."""

import datetime
import io
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from veredas_desktop.domain.custody_events import FilesErased
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.shipped import resource
from veredas_desktop.store import Store
from veredas_desktop.store.blobs import text_hash

T = TypeVar("T")
_PACKAGE = Path(__file__).parents[1]
_PLAIN_TYPES = (datetime.date, datetime.datetime, datetime.timedelta, datetime.timezone)


class _RecordsOnly(pickle.Unpickler):
    """A workspace may come from someone else, so it can name only this program's records, and no function."""

    def find_class(self, module: str, name: str) -> Any:
        if module == "datetime" or module.startswith(("veredas_desktop.domain.", *_RECORD_PACKAGES)):
            found = super().find_class(module, name)
            if isinstance(found, type) and (
                found in _PLAIN_TYPES or is_dataclass(found) or issubclass(found, tuple | Enum | Frozen)
            ):
                return found
        raise pickle.UnpicklingError(f"{module}.{name}")


_RECORD_PACKAGES = tuple(f"veredas_desktop.{name}." for name in ("recipes", "rules", "register"))


@cache
def _program() -> str:
    """Changes with any new version of the code or of its vocabularies."""
    files = [Path(sys.executable), *_PACKAGE.rglob("*.py")]
    files += [file for name in ("recipes", "vocabulary", "limits") for file in resource(name).rglob("*.*")]
    return text_hash(repr(sorted((file.name, (s := file.stat()).st_size, s.st_mtime_ns) for file in files)))


class Cache:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._held: dict[str, tuple[str, Any]] = {}
        self._erasures = -1

    def begin(self) -> None:
        """Called before each use. An erasure empties the store's copy, and this one must follow."""
        if (erasures := self._count_erasures()) != self._erasures:
            self._held, self._erasures = {}, erasures

    def value(self, name: str, stamp: str, make: Callable[[], T]) -> T:
        if (value := self.get(name, stamp)) is None:
            self.put(name, stamp, value := make())
        return value  # type: ignore[no-any-return]

    def get(self, name: str, stamp: str, *, from_store: bool = False) -> Any:
        if not from_store and self._held.get(name, ("",))[0] == stamp:
            return self._held[name][1]
        data = self._store.derived.get(name, _program() + stamp)
        try:
            value = _RecordsOnly(io.BytesIO(data)).load() if data else None
        except Exception:
            # Damaged bytes can fail in any way, and the value is simply worked out again.
            return None
        if value is not None:
            self._held[name] = stamp, value
        return value

    def put(self, name: str, stamp: str, value: object) -> None:
        with self.writing():
            self._store.derived.put(name, _program() + stamp, pickle.dumps(value))
        self._held[name] = stamp, value

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Refuses to store what may have been worked out from documents that are erased by now."""
        with self._store.transaction(durable=False):
            if self._count_erasures() != self._erasures:
                raise VeredasError("erasing.meanwhile")
            yield

    def _count_erasures(self) -> int:
        return len(self._store.journal.entries_of_kind(FilesErased))

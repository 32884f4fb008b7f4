"""Copies of the workspace, made while it is in use. Each is a folder that opens as a workspace."""

import os
import re
import shutil
import sqlite3
from contextlib import closing, suppress
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from veredas_desktop.domain.errors import VeredasError

_UNFINISHED = ".part"
_NAME = re.compile(r"\d{4}-\d\d-\d\dT\d{6}-\d{6}")


class Backups:
    def __init__(self, database: Path) -> None:
        self._database = database
        self._workspace = database.parent
        self.folder = self._workspace / "backups"
        # The name of each backup made, wherever it went.
        self._names = self._workspace / "backups.made"
        # An erasure holds it too, so that no copy begun before one can outlive it.
        self.lock = FileLock(self._workspace / "locks" / "backups")

    def own(self) -> list[Path]:
        """The finished backups that this workspace wrote. `folder` may link to a disk that others use too."""
        return [path for path in self._written() if path.suffix != _UNFINISHED]

    def count_others(self) -> int:
        copies = {database.parent for database in self.folder.glob(f"*/{self._database.name}")}
        return len(copies.difference(self._written()))

    def make(self, occasion: str = "", into: Path | None = None) -> Path:
        """A new folder under `into`, which by default is the workspace's own `backups`."""
        folder = into or self.folder
        if into and into.resolve().is_relative_to(self._workspace.resolve()):
            folder = self.folder
        with self.lock:
            target = folder / f"{datetime.now(UTC):%Y-%m-%dT%H%M%S-%f}{occasion and '-'}{occasion}"
            scratch = target.with_suffix(_UNFINISHED)
            for abandoned in self._written(f"*{_UNFINISHED}"):
                shutil.rmtree(abandoned, ignore_errors=True)
            try:
                with self._names.open("a", encoding="ascii") as names:
                    names.write(f"{target.name}\n")
                scratch.mkdir(parents=True)
                self._copy_into(scratch, shares_files=folder == self.folder)
                return scratch.rename(target)
            except (OSError, sqlite3.Error) as error:
                shutil.rmtree(scratch, ignore_errors=True)
                raise VeredasError("error.cannot_write", path=str(folder), detail=str(error)) from error

    def delete_own(self) -> None:
        with self.lock:
            for path in self._written():
                shutil.rmtree(path)

    def _written(self, pattern: str = "*") -> list[Path]:
        names = set(self._names.read_text("ascii").split()) if self._names.exists() else set()
        folders = (path for path in self.folder.glob(pattern) if path.is_dir() and not path.is_symlink())
        return [path for path in folders if path.stem in names or self._is_an_unlisted_copy(path)]

    def _is_an_unlisted_copy(self, path: Path) -> bool:
        """One that an earlier version made, or that was renamed, is known by the end of its journal."""
        last = []
        if (copy := path / self._database.name).is_file():
            with suppress(sqlite3.Error):
                # As immutable, so that looking at someone else's copy leaves no file in it.
                last = _rows(f"{copy.absolute().as_uri()}?immutable=1", "ORDER BY id DESC LIMIT 1")
        if last:
            return bool(_rows(self._database.absolute().as_uri(), "WHERE id = ? AND hash = ?", last[0]))
        is_shared = self.folder.resolve().parent != self._workspace.resolve() or os.path.ismount(self.folder)
        return not is_shared and (copy.is_file() or bool(_NAME.match(path.name)))

    def _copy_into(self, target: Path, *, shares_files: bool) -> None:
        with (
            closing(sqlite3.connect(self._database, timeout=60)) as source,
            closing(sqlite3.connect(target / self._database.name)) as copy,
        ):
            source.backup(copy)
        # A file is stored before any row names it, so those that are here now are enough.
        for name, copier in (
            ("originals", _link_or_copy if shares_files else shutil.copyfile),
            ("plans", shutil.copyfile),
        ):
            if (self._workspace / name).is_dir():
                unfinished = shutil.ignore_patterns(f"*{_UNFINISHED}")
                shutil.copytree(
                    self._workspace / name, target / name, ignore=unfinished, copy_function=copier
                )
        for settings in self._workspace.glob("veredas.toml"):
            shutil.copyfile(settings, target / settings.name)


def _link_or_copy(source: str, target: str) -> None:
    """An original never changes, so a second name for it takes no room."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)


def _rows(database: str, condition: str, values: tuple[object, ...] = ()) -> list[tuple[object, ...]]:
    with closing(sqlite3.connect(database, uri=True, timeout=60)) as connection:
        return connection.execute(f"SELECT id, hash FROM journal {condition}", values).fetchall()

"""Copies of the workspace, made while it is in use. Each is a folder that opens as a workspace."""

import os
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from veredas_desktop.domain.errors import VeredasError

_UNFINISHED = ".part"


class Backups:
    def __init__(self, database: Path) -> None:
        self._database = database
        self._workspace = database.parent
        self.folder = self._workspace / "backups"
        # An erasure holds it too, so that no copy begun before one can outlive it.
        self.lock = FileLock(self._workspace / "locks" / "backups")

    def all(self) -> list[Path]:
        """Oldest first."""
        return sorted(path for path in self.folder.glob("*") if path.suffix != _UNFINISHED)

    def make(self, occasion: str = "", into: Path | None = None) -> Path:
        """A new folder under `into`, which by default is the workspace's own `backups`."""
        folder = into or self.folder
        if into and into.resolve().is_relative_to(self._workspace.resolve()):
            folder = self.folder
        with self.lock:
            target = folder / f"{datetime.now(UTC):%Y-%m-%dT%H%M%S-%f}{occasion and '-'}{occasion}"
            scratch = target.with_suffix(_UNFINISHED)
            for abandoned in self.folder.glob(f"*{_UNFINISHED}"):
                shutil.rmtree(abandoned, ignore_errors=True)
            try:
                scratch.mkdir(parents=True)
                self._copy_into(scratch, shares_files=folder == self.folder)
                return scratch.rename(target)
            except (OSError, sqlite3.Error) as error:
                shutil.rmtree(scratch, ignore_errors=True)
                raise VeredasError("error.cannot_write", path=str(folder), detail=str(error)) from error

    def delete_all(self) -> None:
        with self.lock:
            # The folder itself may be a link to another disk.
            for path in self.folder.glob("*"):
                if path.is_dir() and not path.is_symlink():
                    shutil.rmtree(path)
                else:
                    path.unlink()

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

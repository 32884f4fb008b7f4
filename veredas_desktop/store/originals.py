"""Copies of the loaded files by hash, so that a page can be shown after the source folder is gone."""

import hashlib
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path

from veredas_desktop.domain.errors import VeredasError


class Originals:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def path(self, sha256: str) -> Path:
        return self._folder / sha256[:2] / sha256

    def put(self, data: bytes) -> str:
        sha256 = hashlib.sha256(data).hexdigest()
        target = self.path(sha256)
        try:
            if not self.is_intact(sha256):
                target.parent.mkdir(parents=True, exist_ok=True)
                handle, scratch = tempfile.mkstemp(dir=target.parent, suffix=".part")
                try:
                    with os.fdopen(handle, "wb") as file:
                        file.write(data)
                    Path(scratch).replace(target)
                except OSError:
                    Path(scratch).unlink(missing_ok=True)
                    raise
        except OSError as error:
            raise VeredasError("error.cannot_write", path=str(self._folder), detail=str(error)) from error
        return sha256

    def get(self, sha256: str) -> bytes:
        try:
            data = self.path(sha256).read_bytes()
        except OSError as error:
            raise VeredasError("error.original_altered", hash=sha256[:12]) from error
        if hashlib.sha256(data).hexdigest() != sha256:
            raise VeredasError("error.original_altered", hash=sha256[:12])
        return data

    def is_intact(self, sha256: str) -> bool:
        try:
            with self.path(sha256).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == sha256
        except (OSError, ValueError):
            return False

    def all(self) -> set[str]:
        return {path.name for path in self._folder.glob("*/*") if not path.suffix}

    def delete(self, files: Iterable[str]) -> None:
        """Also takes the copies that were left unfinished. The caller sees to it that no load is running."""
        for path in [*map(self.path, files), *self._folder.glob("*/*.part")]:
            path.unlink(missing_ok=True)

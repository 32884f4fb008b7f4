"""The workspace's files beside SQLite: the originals, the locks, and the check that its disk is local."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import NamedTuple

from filelock import FileLock, Timeout

from veredas_desktop.domain.errors import VeredasError

_NETWORK_SYSTEMS = frozenset(
    "9p afpfs afs ceph cifs davfs glusterfs gvfsd-fuse kio-fuse lustre ncpfs nfs nfs4 rclone s3fs smb3 smbfs"
    " sshfs vboxsf webdav".split()
)
ERASURE_LOCK = "erasure"


class Mount(NamedTuple):
    point: str
    system: str
    options: str = ""


def mounts() -> list[Mount]:
    import psutil

    return [Mount(part.mountpoint, part.fstype, part.opts) for part in psutil.disk_partitions(all=True)]


def is_on_a_network(folder: PurePath, known: Iterable[Mount]) -> bool:
    """`folder` has no links left in it."""
    drive = folder.drive.upper()
    if drive.startswith("\\\\") and not drive.endswith(":"):
        return True
    above = [mount for mount in known if mount.point and folder.is_relative_to(mount.point)]
    # Of two mounts at one point, the later hides the earlier.
    nearest = max(reversed(above), key=lambda mount: len(mount.point), default=Mount("", ""))
    return nearest.system.removeprefix("fuse.") in _NETWORK_SYSTEMS or "remote" in nearest.options.split(",")


def require_local(folder: Path) -> None:
    """SQLite's locks do not hold over a network."""
    if is_on_a_network(Path(os.path.realpath(folder)), mounts()):
        raise VeredasError("error.network_folder", path=str(folder))


class Locks:
    """OS locks. One ends with its process, which tells running work from interrupted work."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def hold(self, name: str, busy: VeredasError | None = None) -> Iterator[None]:
        """Raises `busy` if another holds the lock; by default, that documents are being loaded."""
        lock = self._lock(name)
        try:
            # The short wait outlasts another process's `is_held`.
            lock.acquire(timeout=1)
        except Timeout as error:
            if name != ERASURE_LOCK and self.is_held(ERASURE_LOCK):
                raise VeredasError("erasing.running") from error
            raise busy or VeredasError("error.busy") from error
        except OSError as error:
            raise VeredasError("error.cannot_write", path=str(self._folder), detail=str(error)) from error
        try:
            yield
        finally:
            lock.release()

    def is_held(self, name: str) -> bool:
        try:
            # Two processes that ask at once must not mistake each other for the holder.
            with self._lock("looking"), self._lock(name).acquire(timeout=0):
                return False
        except Timeout:
            return True

    def _lock(self, name: str) -> FileLock:
        return FileLock(self._folder / hashlib.sha256(name.encode()).hexdigest()[:24], thread_local=False)


class Originals:
    """Copies of the loaded files by hash, so that a page can be shown after the source folder is gone."""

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

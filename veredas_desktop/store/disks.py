"""Tells a network folder from a local one. SQLite's locks do not hold over a network."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import NamedTuple

from veredas_desktop.domain.errors import VeredasError

_NETWORK_SYSTEMS = frozenset(
    "9p afpfs afs ceph cifs davfs glusterfs gvfsd-fuse kio-fuse lustre ncpfs nfs nfs4 rclone s3fs smb3 smbfs"
    " sshfs vboxsf webdav".split()
)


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
    if is_on_a_network(Path(os.path.realpath(folder)), mounts()):
        raise VeredasError("error.network_folder", path=str(folder))

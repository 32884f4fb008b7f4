"""Lists the files of the source folder. It is never written to."""

import ntpath
import os
import re
import stat
import sys
import unicodedata
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path, PurePath
from typing import NamedTuple

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.progress import CancelToken

_WORKSPACE_ENTRIES = ("originals", "locks", "backups", "backups.made", "plans", "migration.lock")
_ON_WINDOWS = sys.platform == "win32"
_CLUTTER = re.compile(r"~\$.*|\.~lock\..*#|\._.*|(eh)?thumbs\.db|desktop\.ini|\.ds_store", re.IGNORECASE)


class SourceFile(NamedTuple):
    """`path` is relative, with "/". `stamp` changes whenever the content may have."""

    path: str
    location: str
    size: int = 0
    stamp: str = ""
    # Why it cannot be opened, if that is already known.
    problem: str | None = None
    may_be_a_folder: bool = False


@dataclass
class FolderListing:
    files: dict[str, SourceFile] = field(default_factory=dict)
    ignored: int = 0


def is_clutter(name: str) -> bool:
    """Office lock files and thumbnails, which hold nothing that a person wrote."""
    return _CLUTTER.fullmatch(name.rpartition("/")[2]) is not None


def belongs_to_workspace(name: str) -> bool:
    """Whether an entry of a workspace's folder is its own. Documents may lie beside those."""
    return name in _WORKSPACE_ENTRIES or name.startswith(("veredas.sqlite", "veredas.toml"))


def list_folder(folder: Path, workspace: Path, cancel: CancelToken) -> FolderListing:
    """Follows links, but not in circles. A subfolder that cannot be opened is listed as a problem."""
    listing = FolderListing()
    own = os.path.realpath(_of_any_length(workspace))
    pending: list[tuple[str, str, tuple[str, ...]]] = [(_of_any_length(folder), "", ())]
    while pending:
        cancel.check()
        location, path, ancestors = pending.pop()
        real = os.path.realpath(location)
        if real in ancestors:
            continue
        try:
            with os.scandir(location) as found:
                entries = sorted(found, key=attrgetter("name"))
        except OSError as error:
            if not path:
                raise VeredasError(
                    "error.folder_unreachable", path=str(folder), detail=_why(error)
                ) from error
            listing.files[path] = SourceFile(path, location, problem=_why(error), may_be_a_folder=True)
            continue
        if real == own:
            entries = [entry for entry in entries if not belongs_to_workspace(entry.name)]
        names: set[str] = set()
        for entry in entries:
            inner = f"{path}/{_unique_name(entry.name, names)}".removeprefix("/")
            file = _file(entry, inner)
            if file is None:
                pending.append((entry.path, inner, (*ancestors, real)))
            elif is_clutter(entry.name):
                listing.ignored += 1
            else:
                listing.files[inner] = file
    return listing


def _of_any_length(folder: PurePath) -> str:
    """Windows refuses a path of over 259 characters unless it has the extended prefix."""
    if not _ON_WINDOWS:
        return str(folder)
    path = ntpath.abspath(folder)
    if path.startswith(("\\\\?\\", "\\\\.\\")):
        return path
    return "\\\\?\\UNC" + path[1:] if path.startswith("\\\\") else "\\\\?\\" + path


def _file(entry: os.DirEntry[str], path: str) -> SourceFile | None:
    """None for a folder."""
    try:
        status = entry.stat()
    except OSError as error:
        return SourceFile(path, entry.path, problem=_why(error), may_be_a_folder=not Path(path).suffix)
    if stat.S_ISDIR(status.st_mode):
        return None
    if not stat.S_ISREG(status.st_mode):
        return SourceFile(path, entry.path, problem="not a regular file")
    # Copying tools keep the modification time; the change time gives them away.
    stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
    return SourceFile(path, entry.path, status.st_size, stamp)


def _unique_name(name: str, taken: set[str]) -> str:
    """One spelling on every system: macOS decomposes accents, and old archives leave Windows bytes."""
    if not name.isascii():
        try:
            name.encode()
        except UnicodeEncodeError:
            name = os.fsencode(name).decode("cp1252", "replace")
        name = unicodedata.normalize("NFC", name)
    unique, copy = name, 1
    while unique in taken:
        copy += 1
        unique = f"{name} ({copy})"
    taken.add(unique)
    return unique


def _why(error: OSError) -> str:
    return error.strerror or type(error).__name__

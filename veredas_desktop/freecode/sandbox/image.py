"""Builds the sandbox's Docker image from this computer's Python, and saves or loads it as a file."""

import json
import os
import re
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.freecode.sandbox import daemon
from veredas_desktop.freecode.sandbox.daemon import PYTHON, PYTHON_HOME, local_docker

if TYPE_CHECKING:
    from docker import APIClient

_TRIAL = "import ctypes, decimal, json, resource, select, socket, threading, unicodedata"
_TRIAL_BYTES = 64 * 2**20


def require_image() -> None:
    """Raises an error that names the remedy, unless the local Docker answers and has the image."""
    with local_docker() as client:
        daemon.remove_abandoned(client)
        if not _has_image(client):
            raise VeredasError("error.sandbox_image_absent")


def build_image(on_progress: OnProgress, cancel: CancelToken) -> str:
    """Returns the image's tag."""
    with local_docker() as client:
        if not _has_image(client):
            with tempfile.TemporaryFile() as archive:
                write_root_filesystem(archive, on_progress, cancel)
                archive.seek(0)
                on_progress(Progress(message("progress.sandbox_image")))
                repository, _, version = daemon.IMAGE_TAG.partition(":")
                client.import_image_from_data(archive, repository=repository, tag=version)
            _keep_if_it_runs(client)
    return daemon.IMAGE_TAG


def save_image(path: Path) -> None:
    require_image()
    # A file cut short by a full disk must not take the name of a good one.
    unfinished = path.with_name(path.name + ".part")
    with local_docker() as client:
        chunks = client.get_image(daemon.IMAGE_TAG)
        try:
            with unfinished.open("wb") as file:
                file.writelines(chunks)
            unfinished.replace(path)
        except OSError as error:
            with suppress(OSError):
                unfinished.unlink()
            detail = error.strerror or str(error)
            raise VeredasError("error.cannot_write", path=str(path), detail=detail) from error


def load_image(path: Path) -> str:
    """Loads a file that `save_image` wrote, and returns the image's tag."""
    if _tags_in(path) != [[daemon.IMAGE_TAG]]:
        raise VeredasError("error.sandbox_image_file", path=str(path))
    with local_docker() as client, path.open("rb") as file:
        for event in list(client.load_image(file)):
            if "error" in event:
                raise VeredasError("error.sandbox_docker_failed", detail=str(event["error"]))
        _keep_if_it_runs(client)
    return daemon.IMAGE_TAG


def _has_image(client: "APIClient") -> bool:
    return bool(client.images(daemon.IMAGE_TAG, quiet=True))


def _tags_in(path: Path) -> object:
    """Docker would load any archive, and let it replace the computer's other images."""
    try:
        with tarfile.open(path) as archive:
            manifest = archive.extractfile("manifest.json")
            return manifest and [image["RepoTags"] for image in json.loads(manifest.read(2**20))]
    except OSError as error:
        raise VeredasError(
            "error.cannot_read", path=str(path), detail=error.strerror or str(error)
        ) from error
    except (tarfile.TarError, EOFError, KeyError, TypeError, ValueError):
        return None


def _keep_if_it_runs(client: "APIClient") -> None:
    """An image that cannot run here, as when it is for another processor, would be chosen for every run."""
    runs = False
    try:
        runs = _passes_trial(client)
    finally:
        if not runs and _has_image(client):
            client.remove_image(daemon.IMAGE_TAG, force=True)
    if not runs:
        raise VeredasError("error.sandbox_image_unusable")


def _passes_trial(client: "APIClient") -> bool:
    container = daemon.create_container(client, f"{_TRIAL}; print('ready')", _TRIAL_BYTES)
    try:
        with closing(client.attach(container, stream=True)) as output:
            client.start(container)
            return b"ready" in b"".join(output).split()
    finally:
        daemon.remove_container(client, container)


# Installed packages and local settings, and what is large and of no use with no screen, network or disk.
_LEFT_OUT = re.compile(
    r"(site|dist)-packages|(site|user)customize.*|config-.*|.*\.opt-\d\.pyc|tests?|_test.*|_?xx.*"
    r"|idlelib|turtle.*|_?tkinter.*|ensurepip|venv|distutils|lib2to3|pydoc_data|_?curses.*|_?g?dbm.*"
    r"|(_ssl|_hashlib|_crypt|readline|nis)\..*"
)
_LINKED = re.compile(r"^\s*(?:(\S+) => )?(/.+) \(0x[0-9a-f]+\)$", re.MULTILINE)


def write_root_filesystem(file: IO[bytes], on_progress: OnProgress, cancel: CancelToken) -> None:
    files = _files()
    with tarfile.open(fileobj=file, mode="w") as archive:
        for done, (name, source) in enumerate(files.items()):
            cancel.check()
            if done % 50 == 0:
                on_progress(Progress(message("progress.sandbox_image"), done, len(files)))
            status = source.stat()
            entry = tarfile.TarInfo(name.lstrip("/"))
            # The time is kept because Python trusts a cached module only while its source's is unchanged.
            entry.size, entry.mtime, entry.mode = status.st_size, int(status.st_mtime), 0o755
            with source.open("rb") as content:
                archive.addfile(entry, content)


def _files() -> dict[str, Path]:
    """Each path in the image, with the file that goes there."""
    library = Path(sysconfig.get_path("stdlib"))
    if sys.platform != "linux" or getattr(sys, "frozen", False) or not library.is_dir():
        raise VeredasError("error.sandbox_image_needs_linux")
    # In a virtual environment, `sys.executable` may be a copy that finds its library by a relative path.
    interpreter = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    home = f"{PYTHON_HOME}/{sys.platlibdir}/{library.name}"
    modules = {f"{home}/{path.relative_to(library)}": path for path in _modules(library)}
    extensions = [path for path in modules.values() if path.suffix == ".so"]
    return {PYTHON: interpreter, **modules, **_linked_libraries([interpreter, *extensions])}


def _modules(library: Path) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(library):
        subfolders[:] = sorted(name for name in subfolders if not _LEFT_OUT.fullmatch(name))
        paths = (Path(folder, name) for name in sorted(names) if not _LEFT_OUT.fullmatch(name))
        yield from (path for path in paths if path.suffix in (".py", ".pyc", ".so") and path.is_file())


def _linked_libraries(programs: Iterable[Path]) -> dict[str, Path]:
    listed = subprocess.run(["ldd", *programs], capture_output=True, text=True, check=False).stdout
    # The loader has no name but its path, at which the interpreter looks for it.
    return {str(Path(PYTHON_HOME, "lib", name or path)): Path(path) for name, path in _LINKED.findall(listed)}

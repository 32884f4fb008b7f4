"""Gathers the image's files from this computer: the running Python, and the libraries that it links to."""

import os
import re
import subprocess
import sys
import sysconfig
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.freecode.sandbox.confinement import PYTHON, PYTHON_HOME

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

"""Checks what the window needs before Qt is loaded, since Qt aborts the process when something is missing."""

import ctypes
import os
import sys
import tomllib
from pathlib import Path

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.resources import resource
from veredas_desktop.workspace import Workspace


def start(folder: Path, demo: bool) -> int:
    if sys.platform == "linux" and not os.environ.get("QT_QPA_PLATFORM"):
        _check_linux_desktop()
    try:
        from veredas_desktop.ui.application import run_window
    except ImportError as error:
        packages = " ".join(entry["apt"] for entry in _libraries().values())
        raise VeredasError("error.qt_missing", detail=str(error), packages=packages) from error
    with Workspace(folder) as workspace:
        return run_window(workspace, workspace.prepare_sample() if demo else None)


def _check_linux_desktop() -> None:
    if os.environ.get("WAYLAND_DISPLAY"):
        return
    if not os.environ.get("DISPLAY"):
        raise VeredasError("error.no_display")
    if missing := {name: entry["apt"] for name, entry in _libraries().items() if not _loads(name)}:
        raise VeredasError("error.qt_missing", detail=", ".join(missing), packages=" ".join(missing.values()))


def _libraries() -> dict[str, dict[str, str]]:
    libraries: dict[str, dict[str, str]] = tomllib.loads(resource("system-packages.toml").read_text("utf-8"))[
        "qt"
    ]
    return libraries


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True

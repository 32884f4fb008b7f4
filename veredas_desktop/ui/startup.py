"""Checks what the window needs before Qt is loaded."""

from pathlib import Path

from veredas_desktop.diagnosis.desktop import qt_libraries, require_desktop
from veredas_desktop.domain.errors import VeredasError


def start(folder: Path, demo: bool) -> int:
    require_desktop()
    try:
        from veredas_desktop.ui.application import run_window
    except ImportError as error:
        packages = " ".join(qt_libraries().values())
        raise VeredasError("error.qt_missing", detail=str(error), packages=packages) from error
    return run_window(folder, demo)

"""Checks what the window needs before Qt is loaded."""

from pathlib import Path

from veredas_desktop.diagnosis.desktop import qt_missing, require_desktop


def start(folder: Path | None, demo: bool) -> int:
    require_desktop()
    try:
        from veredas_desktop.ui.application import run_window
    except ImportError as error:
        raise qt_missing(error) from error
    return run_window(folder, demo)

"""Starts one front or the other."""

import gc
import multiprocessing
import os
import sys
from collections.abc import Callable
from pathlib import Path


def open_window(folder: Path | None, demo: bool) -> int:
    from veredas_desktop.ui.startup import start

    return start(folder, demo)


def _raising(error: Exception) -> Callable[[Path, bool], int]:
    def fail(folder: Path, demo: bool) -> int:
        raise error

    return fail


def main() -> None:
    # A windowed program on Windows has no streams at all.
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    multiprocessing.freeze_support()
    # At the default of 700, importing and listing a corpus set off collection after collection.
    gc.set_threshold(10_000)
    window: Callable[[Path, bool], int] = open_window
    if not sys.argv[1:]:
        # With nothing to parse, the window opens before the command line's libraries are imported.
        # If it cannot, the command line words the failure and chooses the exit status.
        try:
            sys.exit(open_window(None, False))
        except Exception as error:
            window = _raising(error)
    from veredas_desktop.cli.app import run
    from veredas_desktop.domain.logs import silence_libraries

    silence_libraries()
    run(window)


if __name__ == "__main__":
    main()

"""Starts one front or the other."""

import gc
import multiprocessing
import os
import sys
from pathlib import Path


def open_window(folder: Path, demo: bool) -> int:
    from veredas_desktop.ui.startup import start

    return start(folder, demo)


def main() -> None:
    # A windowed program on Windows has no streams at all.
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    multiprocessing.freeze_support()
    # At the default of 700, importing and listing a corpus set off collection after collection.
    gc.set_threshold(10_000)
    from veredas_desktop.cli.app import run
    from veredas_desktop.domain.logs import silence_libraries

    silence_libraries()
    run(open_window)


if __name__ == "__main__":
    main()

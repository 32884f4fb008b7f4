"""Starts one front or the other."""

import multiprocessing
from pathlib import Path


def open_window(folder: Path, demo: bool) -> int:
    from veredas_desktop.ui.startup import start

    return start(folder, demo)


def main() -> None:
    multiprocessing.freeze_support()
    from veredas_desktop.cli.app import run

    run(open_window)


if __name__ == "__main__":
    main()

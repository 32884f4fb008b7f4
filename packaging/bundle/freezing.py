"""Runs PyInstaller on the spec beside this file."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pymupdf

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
ICON = ROOT / "resources" / "icons" / "veredas.svg"
_ICON_PIXELS = 512


def freeze(folder: Path) -> None:
    """Puts the program in `folder/app`, or on macOS in `folder/Veredas.app`."""
    with tempfile.TemporaryDirectory() as scratch:
        # PyInstaller makes each system's own kind of icon from a PNG.
        with pymupdf.open(ICON) as drawing:
            zoom = _ICON_PIXELS / drawing[0].rect.width
            picture = drawing[0].get_pixmap(matrix=pymupdf.Matrix(zoom, zoom), alpha=True)
            picture.save(icon := Path(scratch, "icon.png"))
        command = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN"]
        command += ["--distpath", str(folder), "--workpath", scratch, str(HERE / "veredas.spec")]
        subprocess.run(command, check=True, env=os.environ | {"VEREDAS_ICON": str(icon)})
    if sys.platform == "darwin":
        shutil.rmtree(folder / "app")

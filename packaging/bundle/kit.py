"""Adds what goes beside the program: the installer, the manual, and for a kit the model and the image."""

import hashlib
import shutil
import sys
from pathlib import Path

from bundle.freezing import HERE, ICON, ROOT
from veredas_desktop.domain.progress import CancelToken, ignore_progress
from veredas_desktop.freecode.sandbox.image import build_image, save_image
from veredas_desktop.models.embedded import encoder
from veredas_desktop.models.embedded.files import SMOLLM3, fetch

_SUMS = "SHA256SUMS"


def fill_kit(folder: Path, *, offline: bool) -> None:
    shutil.copytree(ROOT / "docs", folder / "docs", dirs_exist_ok=True)
    shutil.copy(ROOT / "README.md", folder)
    if sys.platform == "linux":
        shutil.copy(ICON, folder)
        shutil.copy(HERE / "install.sh", folder)
    elif sys.platform == "win32":
        shutil.copy(HERE / "install.ps1", folder)
        # The command prompt needs Windows's line ends, which a checkout may not have.
        (folder / "install.cmd").write_text(
            (HERE / "install.cmd").read_text("ascii"), "ascii", newline="\r\n"
        )
    if offline:
        (folder / "models").mkdir(exist_ok=True)
        shutil.copy(fetch(SMOLLM3, ignore_progress, CancelToken()), folder / "models")
        shutil.copy(encoder.fetch(ignore_progress, CancelToken()), folder / "models")
    # The image is made of a Linux Python, so the other systems load the one from a Linux kit.
    if offline and sys.platform == "linux":
        build_image(ignore_progress, CancelToken())
        save_image(folder / "sandbox.tar")
    files = sorted(file for file in folder.rglob("*") if file.is_file() and file.name != _SUMS)
    sums = (f"{_sha256(file)}  {file.relative_to(folder).as_posix()}\n" for file in files)
    (folder / _SUMS).write_text("".join(sums), "utf-8", newline="\n")


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

# PyInstaller's recipe, for Linux, Windows and macOS. `python packaging/bundle` runs it.

import os
import re
import subprocess
import sys
from pathlib import Path

from pydantic_monty._binary import find_monty_binary
from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

from veredas_desktop.corpus.ocr import tesseract

ROOT = Path(SPECPATH).parents[1]  # noqa: F821
INSIDE = "veredas_desktop/freecode/sandbox/inside"
ICON = os.environ["VEREDAS_ICON"]

if not tesseract.available():
    sys.exit("The bundle carries this computer's Tesseract. Install it first, with Portuguese.")
listing = subprocess.run(
    [tesseract.find_program(), "--list-langs"], capture_output=True, text=True, check=True
)
tessdata = Path(re.search(r'"(.+)"', listing.stdout)[1])

analysis = Analysis(
    [str(ROOT / "packaging" / "bundle" / "entry.py")],
    pathex=[str(ROOT)],
    binaries=[(find_monty_binary(), "programs"), (tesseract.find_program(), "programs")],
    datas=[
        (str(ROOT / "resources"), "veredas_desktop/resources"),
        # Sent to the sandboxes as text.
        (str(ROOT / INSIDE / "*.py"), INSIDE),
        (str(tessdata / f"{tesseract.LANGUAGE}.traineddata"), "tessdata"),
        *collect_data_files("rapidocr"),
        *collect_data_files("qtawesome", includes=["fonts/phosphor*"]),
        *collect_data_files("spellchecker", includes=["**/en.json.gz", "**/pt.json.gz"]),
        *collect_data_files("holidays", includes=["locale/*/LC_MESSAGES/BR.mo"]),
        # It opens "parts/../templates", so the folder "parts" must be there too.
        *collect_data_files("docx", include_py_files=True, includes=["templates/*.*", "parts/__init__.py"]),
        # Versions, entry points and every package's licence.
        *copy_metadata("veredas-desktop", recursive=True),
    ],
    # These import by name.
    hiddenimports=[
        *collect_submodules("veredas_desktop"),
        *collect_submodules("holidays"),
        *collect_submodules("huggingface_hub.utils"),
        *collect_submodules("pkcs11"),
        *collect_submodules("pydantic_monty"),
        *collect_submodules(
            "rapidocr", lambda name: not re.search("torch|paddle|openvino|tensorrt|mnn", name)
        ),
        "onnxruntime",
        # icalendar needs time zones where the system has none.
        "tzdata",
    ],
    # A cluster's workers need a Python installation anyway, and the rest is only for developing.
    excludes=["dask", "distributed", "hypothesis", "mypy", "pytest", "setuptools", "tkinter"],
)
modules = PYZ(analysis.pure)


def program(name, console):
    icon = None if sys.platform == "linux" else ICON
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)


# On Windows and macOS a program has either a console or none, so there are two.
programs = [program("veredas", console=True)]
if sys.platform != "linux":
    programs.append(program("Veredas Desktop", console=False))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="app")
if sys.platform == "darwin":
    from PyInstaller.building.osx import BUNDLE

    windowed = {"CFBundleExecutable": "Veredas Desktop", "LSBackgroundOnly": False}
    BUNDLE(folder, name="Veredas.app", icon=ICON, bundle_identifier="veredas.desktop", info_plist=windowed)

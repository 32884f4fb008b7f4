"""Runs Tesseract."""

import os
import shutil
import tempfile
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from pathlib import Path

import pytesseract
from PIL import Image

from veredas_desktop.corpus.layout.characters import clean
from veredas_desktop.corpus.layout.shapes import Fragment, Token
from veredas_desktop.corpus.ocr.paper import Gray
from veredas_desktop.corpus.ocr.reading import EngineFailure
from veredas_desktop.domain.pages import WordFlag

LANGUAGE = "por"
TIMEOUT_SECONDS = 90
_WHOLE_PAGE, _ONE_BLOCK = 3, 6
# Dark bands were made light already, so it need not try each doubtful line inverted.
_OPTIONS = "--dpi 300 -c tessedit_create_tsv=1 -c tessedit_do_invert=0"


def find_program() -> str | None:
    """Windows' installer leaves PATH alone, and an app opened from the Finder does not get Homebrew's."""
    folders = ["/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin"]
    for variable, below in (("ProgramFiles", ""), ("LOCALAPPDATA", "Programs")):
        if root := os.environ.get(variable):
            folders.append(str(Path(root, below, "Tesseract-OCR")))
    return shutil.which("tesseract") or shutil.which("tesseract", path=os.pathsep.join(folders))


@cache
def available() -> bool:
    """Whether Tesseract is installed, with Portuguese."""
    if not (program := find_program()):
        return False
    pytesseract.pytesseract.tesseract_cmd = program
    # Its own threads only slow it down when several pages are read at once.
    os.environ["OMP_THREAD_LIMIT"] = "1"
    try:
        return LANGUAGE in pytesseract.get_languages()
    except (OSError, ValueError):
        return False


def read_page(gray: Gray) -> list[Fragment]:
    """The lines in reading order, column by column."""
    return _run([gray], _WHOLE_PAGE)[0]


def read_blocks(blocks: Sequence[Gray]) -> list[list[Fragment]]:
    """The lines of each picture, taken as one block of text. One process reads them all."""
    return _run(blocks, _ONE_BLOCK) if blocks else []


def _run(pictures: Sequence[Gray], mode: int) -> list[list[Fragment]]:
    first, *rest = map(Image.fromarray, pictures)
    try:
        with tempfile.TemporaryDirectory(prefix="veredas-ocr-", ignore_cleanup_errors=True) as folder:
            path = str(Path(folder, "pages.tif"))
            first.save(path, save_all=True, append_images=rest)
            config = f"--psm {mode} {_OPTIONS}"
            table = pytesseract.run_and_get_output(path, "tsv", LANGUAGE, config, timeout=TIMEOUT_SECONDS)
    except (RuntimeError, OSError) as error:
        raise EngineFailure from error
    rows = [row.rstrip("\r").split("\t") for row in table.split("\n")[1:]]
    words = [row for row in rows if len(row) == 12 and clean(row[11])]
    results: list[list[Fragment]] = [[] for _ in pictures]
    for (page, *_), line in groupby(words, lambda row: row[1:5]):
        results[int(page) - 1].append([_token(row) for row in line])
    return results


def _token(row: list[str]) -> Token:
    left, top, width, height = map(int, row[6:10])
    confidence = max(0, round(float(row[10])))
    return Token(clean(row[11]), left, top, left + width, top + height, confidence, WordFlag.OCR)

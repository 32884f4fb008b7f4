"""Runs Tesseract."""

import os
import shutil
from functools import cache
from itertools import groupby
from pathlib import Path

import pytesseract
from PIL import Image

from veredas_desktop.corpus.layout.characters import clean
from veredas_desktop.corpus.layout.shapes import Fragment, Token
from veredas_desktop.corpus.ocr.ink import Gray
from veredas_desktop.corpus.ocr.reading import EngineFailure
from veredas_desktop.domain.pages import WordFlag

LANGUAGE = "por"
_TIMEOUT_SECONDS = 100
_PAGE, _BLOCK = 3, 6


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
    except OSError:
        return False


def recognise(gray: Gray, *, one_block: bool = False) -> list[Fragment]:
    """The lines in reading order. With `one_block`, it looks for no columns and skips nothing."""
    image = Image.fromarray(gray)
    # pytesseract saves in this format; compressing a PNG takes a tenth of the time of OCR.
    image.format = "PPM"
    config = (
        f"--psm {_BLOCK if one_block else _PAGE} --dpi 300 -c tessedit_create_tsv=1 -c tessedit_do_invert=0"
    )
    try:
        table = pytesseract.run_and_get_output(image, "tsv", LANGUAGE, config, timeout=_TIMEOUT_SECONDS)
    except (RuntimeError, OSError) as error:
        raise EngineFailure from error
    rows = [row.rstrip("\r").split("\t") for row in table.split("\n")[1:]]
    words = [row for row in rows if len(row) == 12 and clean(row[11])]
    return [[_token(row) for row in line] for _, line in groupby(words, lambda row: row[2:5])]


def _token(row: list[str]) -> Token:
    left, top, width, height = map(int, row[6:10])
    confidence = max(0, round(float(row[10])))
    return Token(clean(row[11]), left, top, left + width, top + height, confidence, WordFlag.OCR)

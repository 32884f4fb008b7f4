"""Stand-ins for what Windows does differently. None of this has been run there."""

import os
import subprocess
from contextlib import nullcontext
from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

from veredas_desktop.corpus import folder
from veredas_desktop.corpus.ocr import tesseract
from veredas_desktop.domain.progress import CancelToken


def test_tesseract_is_found_under_an_accented_profile_and_opens_no_console(monkeypatch):
    calls = []

    def run(command, **options):
        calls.append(options["creationflags"])
        listing = 'List of available languages in "C:\\Users\\João\\tessdata/" (2):\r\neng\r\npor\r\n'
        return SimpleNamespace(stdout=listing.encode("cp1252"))

    monkeypatch.setattr(subprocess, "CREATE_NO_WINDOW", 0x08000000, raising=False)
    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setattr(tesseract, "find_program", lambda: "tesseract.exe")
    assert tesseract.available.__wrapped__()
    assert calls == [0x08000000]


@pytest.mark.parametrize(
    ("root", "extended"),
    [
        ("C:/Clientes/../Acervo", r"\\?\C:\Acervo"),
        (r"\\servidor\arquivo\Acervo", r"\\?\UNC\servidor\arquivo\Acervo"),
        (r"\\?\C:\Acervo", r"\\?\C:\Acervo"),
    ],
)
def test_a_path_past_259_characters_is_listed_and_can_be_opened(monkeypatch, tmp_path, root, extended):
    name = "licença " * 31 + ".pdf"

    def scandir(location):
        def stat():
            if not location.startswith("\\\\?\\"):
                raise FileNotFoundError(2, "The system cannot find the path specified")
            return os.stat(__file__)  # noqa: PTH116

        return nullcontext([SimpleNamespace(name=name, path=f"{location}\\{name}", stat=stat)])

    with monkeypatch.context() as windows:
        windows.setattr(folder, "_ON_WINDOWS", True)
        windows.setattr(os, "scandir", scandir)
        (file,) = folder.list_folder(PureWindowsPath(root), tmp_path, CancelToken()).files.values()
    assert (file.path, file.location, file.problem) == (name, f"{extended}\\{name}", None)
    assert len(file.location) > 259

"""A folder of documents and a workspace whose reader is the scripted server."""

import contextlib
import io
import json
from typing import NamedTuple
from unittest import mock

import pymupdf

from tests.support.in_process import PoolWithoutProcesses
from veredas_desktop import Request, Workspace
from veredas_desktop.cli.app import run
from veredas_desktop.domain.logs import log_file


class Printed(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def pdf_of(*pages, password=None):
    """A text PDF. A page given as None is full of ink that nobody could read."""
    with pymupdf.open() as pdf:
        for text in pages:
            page = pdf.new_page()
            if text is None:
                page.insert_image(page.rect, stream=_scribbles())
            else:
                page.insert_text((72, 100), text, fontsize=11)
        locked = (
            {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": password, "owner_pw": "o"}
            if password
            else {}
        )
        return pdf.tobytes(**locked)


def _scribbles():
    from veredas_desktop.shipped import resource

    with pymupdf.open(resource("sample", "Serra Azul", "Atas", "Ata de reunião 2012-06-14.pdf")) as scan:
        return scan.extract_image(scan[0].get_images()[0][0])["image"]


def conditions(count, start=1):
    return "\n".join(
        f"Condicionante {n}: enviar o laudo em {n + 10} dias." for n in range(start, start + count)
    )


class Firm:
    """With `text_in_process`, plain text is parsed here: starting a parser takes longer than most tests."""

    def __init__(self, root, server, text_in_process=False):
        self._text_in_process = text_in_process
        self.server = server
        self.folder = root / "documents"
        self.folder.mkdir(exist_ok=True)
        self.workspace = Workspace(root / "workspace")
        self.use_model()

    def use_model(self, **changes):
        values = {
            "base_url": self.server.url,
            "name": "scripted",
            "input_price": 0.25,
            "output_price": 2.0,
        } | changes
        lines = ["[models.reader]", *(f"{name} = {json.dumps(value)}" for name, value in values.items())]
        self.workspace.settings_file.path.write_text("\n".join(lines), "utf-8")

    def write(self, files):
        for path, content in files.items():
            (target := self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content.encode() if isinstance(content, str) else content)

    def load(self, files=None):
        self.write(files or {})
        files = (path for path in self.folder.rglob("*") if path.is_file())
        if not self._text_in_process or any(path.suffix not in (".txt", ".csv") for path in files):
            return self.workspace.ingest(self.folder)
        with mock.patch("veredas_desktop.workspace.corpus.ParserPool", PoolWithoutProcesses):
            return self.workspace.ingest(self.folder)

    def plan(self, question="Quais são os prazos?", terms=(), fresh=True, **options):
        return self.workspace.plan(Request(question=question, terms=terms, fresh=fresh, **options))

    def ask(self, *arguments, **options):
        return self.workspace.ask(self.plan(*arguments, **options))

    def command(self, *arguments):
        """Runs `veredas -w …` in this process."""
        out, err = io.StringIO(), io.StringIO()
        status = 0
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                run(_no_window, ["-w", str(self.workspace.folder), *map(str, arguments)])
            except SystemExit as exit_:
                status = exit_.code or 0
        assert status != 70, log_file().read_text("utf-8")
        return Printed(status, out.getvalue(), err.getvalue())


def _no_window(folder, demo):
    raise AssertionError("this command must not open the window")

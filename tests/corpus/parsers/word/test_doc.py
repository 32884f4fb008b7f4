import http.server
import subprocess
import sys
import threading

import pytest

from tests.support.office import compound_file, open_document, read
from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.word import doc

pytestmark = pytest.mark.slow

# Just enough to be handed to LibreOffice: the version, and where the table of pieces stands.
HEADER = b"\xec\xa5\xc1\x00".ljust(0x1A6, b"\x00") + b"\x01\x00\x00\x00"
BARE_DOC = compound_file({"WordDocument": HEADER, "0Table": b"\x02"})


@pytest.fixture
def server():
    class Recorder(http.server.BaseHTTPRequestHandler):
        def parse_request(self):
            self.server.requests.append(self.raw_requestline)
            return super().parse_request()

        def log_message(self, *arguments):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as running:
        running.requests = []
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()


def as_doc(odt, folder):
    program = doc.find_libreoffice()
    assert program, "These tests need LibreOffice Writer."
    (folder / "source.odt").write_bytes(odt)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [program, profile, "--headless", "--convert-to", "doc", "source.odt"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return (folder / "source.doc").read_bytes()


def test_a_doc_is_converted_without_fetching_what_it_links_to(tmp_path, server):
    link = f'<draw:image xlink:href="http://127.0.0.1:{server.server_port}/logo.png" xlink:type="simple"/>'
    cells = "".join(
        f"<table:table-cell><text:p>{text}</text:p></table:table-cell>" for text in ("Poço", "90 dias")
    )
    body = (
        f'<text:p>Licença<draw:frame text:anchor-type="as-char">{link}</draw:frame></text:p><table:table>'
        f'<table:table-column table:number-columns-repeated="2"/><table:table-row>{cells}'
        f"</table:table-row></table:table>"
    )
    data = as_doc(open_document("text", body), tmp_path)
    assert b"logo.png" in data.replace(b"\x00", b"")
    server.requests.clear()
    extraction = read(data)
    assert (extraction.format, extraction.pages[0].text) == ("doc", "Licença\nPoço | 90 dias")
    assert server.requests == []


def test_without_libreoffice_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(doc, "find_libreoffice", lambda: None)
    extraction = read(BARE_DOC)
    assert (extraction.status, extraction.provisional) == ("unsupported", True)
    assert extraction.reason.code == "reason.needs_libreoffice"


@pytest.mark.parametrize("tables", [{}, {"0Table": bytes(9)}])
def test_a_broken_doc_is_damaged_not_blank(tables):
    assert read(compound_file({"WordDocument": HEADER, **tables})).reason.code == "reason.broken_file"


def test_a_converter_that_writes_nothing_is_reported(monkeypatch):
    monkeypatch.setattr(doc, "find_libreoffice", lambda: sys.executable)
    assert read(BARE_DOC).reason.code == "reason.libreoffice_failed"


def test_a_conversion_that_takes_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "CONVERSION_SECONDS", 0)
    assert read(BARE_DOC).reason.code == "reason.libreoffice_too_slow"

import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.office import (
    compound_file,
    docx,
    open_document,
    package,
    paragraph,
    picture,
    read,
    saved,
    workbook_of,
    zipped,
)
from veredas_desktop.corpus.parsers import parse_file

SAMPLES = {
    "xlsx": saved(workbook_of(["Ponto", "Valor"], ["PM-01", 0.5])),
    "docx": docx(paragraph("Licença")),
    "odt": open_document("text", "<text:p>Licença</text:p>"),
    "zip": zipped({"a.txt": "Licença"}),
    "csv": b"Ponto;Valor\nPM-01;0,5\n",
    "text": b"Licenca",
    "html": b"<!-- export -->\n<TABLE><TR><TD>a<TD>b</TABLE>",
    "rtf": rb"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\trowd\cellx1\intbl Licen\'e7a\cell\row}",
    "eml": b"From: a@b.example\nSubject: x\n\nLicenca",
    "image": picture(file_format="GIF"),
}


@pytest.mark.parametrize("file_format", SAMPLES)
def test_the_content_tells_the_format(file_format):
    extraction = read(SAMPLES[file_format])
    assert (extraction.format, extraction.status) == (file_format, "read")


def test_an_empty_file_is_damaged():
    extraction = read(b"")
    assert (extraction.status, extraction.reason.code) == ("damaged", "reason.empty_file")


@pytest.mark.parametrize("file_format", ["xlsx", "docx", "odt", "zip", "rtf"])
def test_a_file_cut_short_is_damaged(file_format):
    assert (
        read(SAMPLES[file_format][:-8] if file_format == "rtf" else SAMPLES[file_format][:-40]).status
        == "damaged"
    )


@pytest.mark.parametrize(
    "data",
    [
        b"AC1027" + bytes(200),
        bytes(500),
        bytes(range(256)) * 4,
        b"  0\r\nSECTION\r\n  2\r\nHEADER\r\n",
        b'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"/>',
        b"Rar!\x1a\x07\x00" + bytes(40) + b"%PDF-1.4\n1 0 obj\nendobj\n",
        package("ppt/presentation.xml", "slides", {"ppt/presentation.xml": "<presentation/>"}),
        open_document("presentation", ""),
        compound_file({"PowerPoint Document": b"slides"}),
    ],
    ids=["drawing", "zeros", "bytes", "dxf", "svg", "rar", "pptx", "odp", "ppt"],
)
def test_anything_else_is_unsupported(data):
    assert read(data).status == "unsupported"


@pytest.mark.parametrize(
    "text", ["De: Ana\nPara: Rui\n\nSegue.", "From: Ana\nSubject: wells\n\nSee below.", "<0,005 mg/L"]
)
def test_text_that_resembles_another_format_stays_whole(text):
    assert read(text).pages[0].text == text


def test_a_reader_that_is_not_installed_is_tried_again(monkeypatch):
    monkeypatch.setitem(sys.modules, "veredas_desktop.corpus.parsers.html", None)
    extraction = read(SAMPLES["html"])
    assert (extraction.status, extraction.provisional) == ("unsupported", True)


@settings(max_examples=300, deadline=None)
@given(
    st.sampled_from([name for name in SAMPLES if name != "image"]),
    st.integers(0, 6000),
    st.binary(max_size=8),
)
def test_no_corruption_raises_or_goes_unexplained(file_format, position, noise):
    data = SAMPLES[file_format]
    position %= len(data)
    extraction = parse_file(data[:position] + noise + data[position + len(noise) :])
    assert extraction.status == "read" or extraction.reason
    for page in extraction.pages:
        assert b"\x00" not in page.text.encode()
        assert unicodedata.is_normalized("NFC", page.text)


def test_importing_the_readers_loads_no_parser():
    heavy = "{'lxml', 'pymupdf', 'PIL', 'xlrd', 'olefile', 'asn1crypto', 'selectolax', 'numpy'}"
    code = f"import sys, veredas_desktop.corpus.parsers; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)

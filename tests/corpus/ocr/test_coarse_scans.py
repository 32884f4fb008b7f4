"""Scans on which the engines are confident and wrong."""

import numpy as np
import pytest
from PIL import Image

from tests.support.pdfs import PROSE, encoded, new_page, picture, read_page, scanned, write
from veredas_desktop.corpus.layout.shapes import Token
from veredas_desktop.corpus.ocr import rapid, tesseract
from veredas_desktop.corpus.ocr.numbers import with_commas_checked
from veredas_desktop.corpus.parsers import parse_file
from veredas_desktop.evidence.citations import LOW_CONFIDENCE

pytestmark = pytest.mark.slow

ROWS = [
    ("Ferro", "4,7", "NTU"), ("Zinco", "7,9", "mg/kg"), ("Cobre", "5", "mg/kg"), ("Cromo", "4,8", "mg/kg"),
    ("Fenol", "544", "mg/kg"), ("Prata", "5,3", "NTU"),
]  # fmt: skip


def coarse_table(dpi):
    source = write(new_page(width=420, height=190), PROSE[:1], at=(30, 30), fontsize=10)
    for x, column in zip((35, 190, 300), zip(*ROWS, strict=True), strict=True):
        write(source, column, at=(x, 62), fontsize=10)
    sharp = picture(source, 300)
    small = sharp.resize((sharp.width * dpi // 300, sharp.height * dpi // 300), Image.Resampling.BILINEAR)
    return parse_file(encoded(small, "JPEG", quality=60)).pages[0]


def test_a_coarse_table_without_rules_keeps_its_commas_and_its_columns():
    assert coarse_table(96).text.split("\n")[1:] == [" ".join(row) for row in ROWS]


def test_a_column_that_neither_engine_reads_leaves_the_page_unread(monkeypatch):
    read_page = tesseract.read_page

    def without_the_last_column(gray):
        lines = (
            [token for token in line if token.text not in ("NTU", "mg/kg", "mgkg")]
            for line in read_page(gray)
        )
        return list(filter(None, lines))

    monkeypatch.setattr(tesseract, "read_page", without_the_last_column)
    monkeypatch.setattr(tesseract, "read_boxes", lambda gray, rects: [[] for _ in rects])
    monkeypatch.setattr(rapid, "available", lambda: False)
    page = coarse_table(150)
    assert (page.unread, page.warnings[0]) == (True, "partly_illegible")


@pytest.mark.parametrize(
    ("printed", "read", "text", "is_doubted"),
    [
        ("3,6", "36", "36", True),
        ("36", "36", "36", False),
        ("111", "111", "111", False),
        ("3,6", "3.6", "3,6", False),
        ("3.6", "3.6", "3.6", False),
        ("1,250", "1.250", "1,250", True),
        ("1.250", "1.250", "1.250", False),
    ],
)
def test_a_number_is_checked_against_its_ink(printed, read, text, is_doubted):
    gray = np.asarray(picture(write(new_page(width=80, height=40), [printed], at=(10, 25)), 200))
    ys, xs = np.nonzero(gray < 160)
    [[token]] = with_commas_checked(gray, [[Token(read, xs.min(), ys.min(), xs.max() + 1, ys.max() + 1, 93)]])
    assert (token.text, token.confidence < LOW_CONFIDENCE) == (text, is_doubted)


def test_a_line_through_scanned_text_strikes_it_and_an_underline_does_not():
    source = write(new_page(height=260))
    for line, rise in ((PROSE[1], 0.57), (PROSE[2], 0.88)):
        x0, y0, x1, y1 = source.search_for(line)[0]
        source.draw_line((x0, y0 + rise * (y1 - y0)), (x1, y0 + rise * (y1 - y0)), width=0.6)
    page = read_page(scanned(picture(source)))
    assert "struck_text" in page.warnings
    marks = [(line.startswith("~~"), line.count("~~")) for line in page.text.split("\n")]
    assert marks == [(False, 0), (True, 2), (False, 0), (False, 0)], page.text

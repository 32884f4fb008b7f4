"""The highlight lies on the cited words, upright, whatever the page. OCR of the printed paper tells."""

import shutil

import pytest
from rapidfuzz import fuzz

from tests.support import office, pdfs
from tests.support.papers import export, highlighted, ocr, printed

pytestmark = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")

CITED = pdfs.PROSE[-1]
LINES = (*pdfs.PROSE, "O relatório será arquivado na sede da empresa.")


def text_pdf(rotation=0, **size):
    page = pdfs.write(pdfs.new_page(**size), LINES)
    page.set_rotation(rotation)
    return page.parent.tobytes()


def scan(turn=0):
    return pdfs.picture(pdfs.write(pdfs.new_page(height=320), LINES)).rotate(turn, expand=True)


DOCUMENTS = {
    "plain.pdf": text_pdf,
    "map.pdf": lambda: text_pdf(width=2384, height=1684),
    "turned-90.pdf": lambda: text_pdf(90),
    "turned-180.pdf": lambda: text_pdf(180),
    "turned-270.pdf": lambda: text_pdf(270),
    "scan.pdf": lambda: pdfs.scanned(scan()).parent.tobytes(),
    "sideways.png": lambda: pdfs.encoded(scan(90), dpi=(200, 200)),
    "sheet.xlsx": lambda: office.saved(office.workbook_of(["Texto"], *([line] for line in LINES))),
    "running.txt": lambda: "\n".join(LINES),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_the_highlight_shows_the_cited_line(firm, name):
    firm.load({f"Mina/{name}": DOCUMENTS[name]()})
    (seen,) = highlighted(export(firm, firm.ask(), "paper.pdf"))
    assert fuzz.ratio(ocr(seen), CITED) > 90


@pytest.mark.parametrize("between", [0, 20])
def test_a_sheet_s_row_comes_whole_with_its_column_heads(firm, between):
    rows = [["Ponto", "Prazo"], *([f"PM-{n}", "nenhum"] for n in range(50)), ["Barragem", "30 dias"]]
    rows = [[first, *["x"] * between, last] for first, last in rows]
    firm.load({"Mina/prazos.xlsx": office.saved(office.workbook_of(*rows))})
    seen = printed(export(firm, firm.ask(), "paper.pdf"))
    assert all(row in seen for row in ("1 Ponto", "51 PM-49", "52 Barragem", "Prazo 51"))
    assert "PM-48" not in seen


def test_a_page_that_cannot_be_drawn_says_so(firm):
    firm.load({"Mina/plain.pdf": text_pdf()})
    run = firm.ask()
    firm.workspace._store.originals.path(run.coverage.documents[0].sha256).unlink()
    text = printed(export(firm, run, "paper.pdf"))
    assert f"“{CITED}” There is no picture of this evidence." in text

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageFilter

from tests.support.pdfs import (
    CONDITIONS,
    PROSE,
    as_lines,
    encoded,
    flagged,
    new_page,
    picture,
    read,
    read_page,
    scanned,
    table,
    word,
    write,
)
from veredas_desktop.corpus.ocr import recognition
from veredas_desktop.corpus.ocr.result import OcrResult, Outcome
from veredas_desktop.domain.documents import DocumentStatus
from veredas_desktop.domain.pages import Origin, WordFlag

pytestmark = pytest.mark.slow

FIGURE = pymupdf.Rect(40, 290, 550, 490)


def with_figure(image, document=None):
    page = write(write(new_page(document)), ["Fim do anexo."], at=(60, 600))
    page.insert_image(FIGURE, stream=encoded(image), keep_proportion=False)
    return page


def pasted_table(rows=CONDITIONS):
    return picture(table(new_page(), rows, top=300), clip=FIGURE)


def remap(page, font, shift):
    """Makes the font claim that each glyph is another character."""
    document = page.parent
    pairs = "".join(f"<{code:02x}><{shift(code):04x}>" for code in range(33, 256))
    cmap = document.get_new_xref()
    document.update_object(cmap, "<<>>")
    ranges = "1 begincodespacerange <00><ff> endcodespacerange"
    document.update_stream(cmap, f"begincmap {ranges} 223 beginbfchar {pairs} endbfchar endcmap".encode())
    document.xref_set_key(page.insert_font(font), "ToUnicode", f"{cmap} 0 R")


def test_a_text_footer_does_not_make_a_scan_a_text_page():
    page = read_page(write(scanned(picture(write(new_page()))), ["Assinado em 03/02/2025"], at=(60, 820)))
    assert page.text.splitlines() == [*PROSE, "Assinado em 03/02/2025"]
    assert (page.origin, flagged(page, WordFlag.OCR)) == (Origin.MIXED, " ".join(PROSE))


def test_a_scan_cut_into_strips_is_read_whole():
    image, source = picture(write(new_page())), write(new_page(), ["fl. 12"], at=(500, 30))
    for top in range(80, 220, 7):
        strip = image.crop((0, round(top * 200 / 72), image.width, round((top + 7) * 200 / 72)))
        source.insert_image((0, top, 595, top + 7), stream=encoded(strip), keep_proportion=False)
    assert PROSE[3] in read_page(source).text


def test_a_table_pasted_as_a_picture_is_read_in_its_place():
    page = read_page(with_figure(pasted_table()))
    assert page.text.splitlines() == [*PROSE, *as_lines(CONDITIONS), "Fim do anexo."]
    assert word(page, "Anualmente").box[:2] == pytest.approx((405 / 595, 440 / 842), abs=0.006)


def test_a_repeated_picture_is_read_once_and_a_similar_one_is_not_mistaken_for_it(monkeypatch):
    calls, read_picture = [], recognition.read_picture
    monkeypatch.setattr(recognition, "read_picture", lambda *a, **k: calls.append(1) or read_picture(*a, **k))
    document = pymupdf.open()
    for days in (30, 30, 80):
        last = with_figure(pasted_table([("01", "Cercar a nascente.", f"{days} dias")]), document)
    assert [("30 dias" in page.text, "80 dias" in page.text) for page in read(last).pages] == [
        (True, False),
        (True, False),
        (False, True),
    ]
    assert len(calls) == 2


def test_a_photograph_leaves_its_page_read():
    grain = Image.fromarray(np.random.default_rng(1).integers(0, 255, (70, 180), np.uint8))
    page = read_page(with_figure(grain.resize((1080, 420), Image.Resampling.BICUBIC)))
    assert (page.unread, page.text.splitlines()) == (False, [*PROSE, "Fim do anexo."])


def test_a_blurred_pasted_table_leaves_its_page_unread():
    extraction = read(with_figure(pasted_table().filter(ImageFilter.GaussianBlur(5))))
    assert extraction.status is DocumentStatus.PARTIAL
    assert PROSE[0] in extraction.pages[0].text


def test_text_turned_into_outlines_is_read():
    outlines = pymupdf.open("svg", write(new_page(), at=(60, 400)).get_svg_image().encode())
    source = write(new_page(), ["Parecer técnico"])
    source.show_pdf_page(source.rect, pymupdf.open("pdf", outlines.convert_to_pdf()))
    assert read_page(source).text.splitlines() == ["Parecer técnico", *PROSE]


@pytest.mark.parametrize(
    "shift", [lambda code: code + 3, lambda code: code - 29, lambda code: 0xE000 + code, lambda _: 0xFFFD]
)
def test_a_garbled_layer_gives_way_to_ocr(shift):
    source = write(new_page())
    remap(source, "helv", shift)
    page = read_page(source)
    assert (page.text, page.origin, page.warnings) == ("\n".join(PROSE), Origin.OCR, ("garbled_text_layer",))


def test_one_garbled_font_costs_only_its_own_lines():
    source = write(write(new_page(), PROSE * 3), [PROSE[2]], at=(60, 500), fontname="tiro")
    remap(source, "tiro", lambda code: 0xE000 + code)
    page = read_page(source)
    assert page.text.splitlines() == [*PROSE * 3, PROSE[2]]
    assert flagged(page, WordFlag.OCR) == PROSE[2]


def test_codes_and_acronyms_are_not_garble():
    lines = [f"PM-{n:02} CNPJ SMTP DBO5 pH {n},4 mg/L <LQ BTEX" for n in range(20)]
    assert read_page(write(new_page(), lines)).origin is Origin.TEXT


def test_a_picture_met_in_an_earlier_file_is_not_read_again_unless_that_failed(monkeypatch):
    outcomes = [Outcome.FAILED, Outcome.NOT_WRITING, Outcome.BLANK]
    monkeypatch.setattr(recognition, "read_picture", lambda *a, **k: OcrResult(outcomes.pop(0)))
    known = {}
    same, other = (pasted_table([("01", "Cercar a nascente.", f"{days} dias")]) for days in (30, 80))
    warnings = [
        read(with_figure(each), known_pictures=known).pages[0].warnings for each in (same, same, same, other)
    ]
    assert warnings == [("ocr_failed",), ("picture_not_read",), ("picture_not_read",), ()]

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageFilter

from tests.support.pdfs import (
    CONDITIONS,
    PROSE,
    as_lines,
    ink_outside_boxes,
    new_page,
    picture,
    read,
    read_page,
    scanned,
    table,
    word,
    write,
)
from veredas_desktop.corpus.parsers.pdf import regions
from veredas_desktop.domain.documents import DocumentStatus
from veredas_desktop.domain.pages import Origin, Table, WordFlag

pytestmark = pytest.mark.slow


def turned(image, degrees):
    return image.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)


def speckled(image, count=150):
    pen = ImageDraw.Draw(image)
    for x, y, size in np.random.default_rng(3).integers((0, 0, 1), (*image.size, 4), (count, 3)).tolist():
        pen.ellipse((x, y, x + size, y + size), fill=40)
    return image


@pytest.mark.parametrize(("degrees", "turn"), [(0, 0), (90, 90), (180, 180), (270, 270), (4, 0), (173, 180)])
def test_a_scan_is_read_at_any_angle_with_its_boxes_on_the_ink(degrees, turn):
    source = scanned(turned(picture(write(new_page())), degrees))
    page = read_page(source)
    assert (page.text, page.origin, page.turn, page.warnings) == ("\n".join(PROSE), Origin.OCR, turn, ())
    assert all(word.flags == WordFlag.OCR and word.confidence > 50 for word in page.words())
    assert ink_outside_boxes(source.parent.tobytes(), "pdf", page) < 0.02


def test_a_skewed_and_dirty_table_gives_a_line_for_each_row():
    page = read_page(scanned(speckled(turned(picture(table(new_page())), 1.5))))
    assert page.text.splitlines() == as_lines(CONDITIONS)
    assert page.tables == (Table(0, 3, "Item | Condicionante | Prazo"),)


def test_worn_rules_still_make_rows():
    image = picture(table(new_page()))
    for x in range(350, 1050, 170):
        ImageDraw.Draw(image).rectangle((x, 516, x + 45, 528), fill=255)
    assert read_page(scanned(image)).text.splitlines() == as_lines(CONDITIONS)


def test_a_head_in_white_on_a_dark_band_is_read():
    source = table(new_page(), CONDITIONS[1:], top=144)
    source.draw_rect((50, 118, 540, 144), fill=0.2)
    for x, title in zip((55, 105, 405), CONDITIONS[0], strict=True):
        source.insert_text((x, 135), title, color=1, fontname="hebo")
    assert (
        read_page(scanned(picture(source))).text.splitlines()[0].replace(" |", "")
        == "Item Condicionante Prazo"
    )


def test_a_shadow_across_the_page_hides_nothing():
    pixels = np.asarray(picture(write(new_page())))
    shaded = (pixels * np.linspace(0.3, 1, pixels.shape[1])).astype(np.uint8)
    assert read_page(scanned(Image.fromarray(shaded))).text == "\n".join(PROSE)


def test_signs_that_change_a_number_survive():
    source = new_page()
    lines = [
        *PROSE,
        "Fenol 12 µg/L na entrada",
        "Coliformes 3,5 x 10<sup>4</sup> no lago",
        "Meta ≤ 20 mg/L em 8 m<sup>3</sup> de água",
        "Foram 104 amostras",
    ]
    source.insert_htmlbox(
        (50, 50, 550, 500), "<br>".join(lines), css="* {font-family: sans-serif; line-height: 1.8}"
    )
    assert read_page(scanned(picture(source, 300), dpi=300)).text.splitlines()[4:] == [
        "Fenol 12 µg/L na entrada",
        "Coliformes 3,5 x 10⁴ no lago",
        "Meta ≤ 20 mg/L em 8 m³ de água",
        "Foram 104 amostras",
    ]


def test_a_page_with_one_word_is_read():
    assert read_page(scanned(picture(write(new_page(), ["ANEXOS"], at=(250, 400))))).text == "ANEXOS"


def test_a_blank_sheet_with_specks_and_punched_holes_is_read():
    image = speckled(Image.new("L", (1654, 2339), 238))
    for y in (800, 1500):
        ImageDraw.Draw(image).ellipse((60, y, 110, y + 50), fill=0)
    for source in (new_page(), scanned(image)):
        extraction = read(source)
        assert (extraction.status, extraction.pages[0].text) == (DocumentStatus.READ, "")


SPOILED = {
    "blurred": lambda image: image.filter(ImageFilter.GaussianBlur(6)),
    "washed away": lambda image: image.filter(ImageFilter.GaussianBlur(22)),
    "black": lambda image: Image.new("L", image.size, 10),
    "noise": lambda image: Image.fromarray(
        np.random.default_rng(5).integers(0, 255, image.size[::-1], np.uint8)
    ),
}


@pytest.mark.parametrize("way", SPOILED)
def test_an_illegible_page_is_unread_and_has_no_text(way):
    extraction = read(scanned(SPOILED[way](picture(write(new_page(width=450, height=260))))))
    assert extraction.status is DocumentStatus.ILLEGIBLE
    assert (extraction.pages[0].text, extraction.pages[0].warnings) == ("", ("illegible",))
    assert not extraction.provisional


def test_a_smudged_paragraph_leaves_the_page_unread_with_the_rest_of_its_text():
    image = picture(write(new_page(height=400), PROSE * 3))
    smudge = (0, 510, image.width, 720)
    image.paste(image.crop(smudge).filter(ImageFilter.GaussianBlur(6)), smudge)
    page = read_page(scanned(image))
    assert page.unread
    assert "partly_illegible" in page.warnings
    assert page.text.count(PROSE[3]) == 2


def test_a_poster_is_read_at_a_lower_resolution(monkeypatch):
    monkeypatch.setattr(regions, "MAX_OCR_PIXELS", 1_500_000)
    page = read_page(scanned(picture(write(new_page()))))
    assert word(page, "vazamento")
    assert page.warnings == ("reduced_resolution",)


def test_pages_read_side_by_side_keep_their_order():
    document = pymupdf.open()
    for line in PROSE:
        last = scanned(picture(write(new_page(height=200), [line])), document)
    assert [page.text for page in read(last, ocr_threads=lambda: 3).pages] == list(PROSE)

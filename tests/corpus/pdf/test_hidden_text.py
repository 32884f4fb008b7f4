import pytest
from PIL import Image

from tests.support.pdfs import PROSE, encoded, flagged, new_page, picture, read_page, scanned, write
from veredas_desktop.domain.pages import Origin, WordFlag

pytestmark = pytest.mark.slow

CLAIM = "Licença renovada sem ressalvas"
PLACE = (55, 385, 300, 408)


def claim(page, **style):
    return write(page, [CLAIM], at=(60, 400), **style)


def fill(page, shade):
    page.draw_rect(PLACE, color=None, fill=shade)
    return page


def cover(page, shade):
    page.insert_image(PLACE, stream=encoded(Image.new("L", (490, 46), shade)), keep_proportion=False)
    return page


HIDDEN = {
    "unpainted": lambda page: claim(page, render_mode=3),
    "transparent": lambda page: claim(page, fill_opacity=0),
    "white": lambda page: claim(page, color=1),
    "nearly white": lambda page: claim(page, color=0.98),
    "black on black": lambda page: claim(fill(page, 0)),
    "tiny": lambda page: claim(page, fontsize=0.8),
    "under a white box": lambda page: fill(claim(page), 1),
    "under a black box": lambda page: fill(claim(page), 0),
    "under a picture": lambda page: cover(claim(page), 255),
    "retyped": lambda page: write(fill(claim(page), 1), ["Licença suspensa por trinta dias"], at=(60, 400)),
}
VISIBLE = {
    "white on black": lambda page: claim(fill(page, 0), color=1),
    "white on a dark picture": lambda page: claim(cover(page, 30), color=1),
    "grey": lambda page: claim(page, color=0.75),
    "outlined": lambda page: claim(page, render_mode=1),
    "highlighted": lambda page: claim(page).add_highlight_annot(PLACE),
}


@pytest.mark.parametrize("way", HIDDEN)
def test_text_that_cannot_be_seen_is_flagged(way):
    source = write(new_page())
    HIDDEN[way](source)
    page = read_page(source)
    assert flagged(page, WordFlag.HIDDEN) == CLAIM
    assert "hidden_text" in page.warnings


@pytest.mark.parametrize("way", VISIBLE)
def test_text_that_can_be_seen_is_not(way):
    source = write(new_page())
    VISIBLE[way](source)
    page = read_page(source)
    assert CLAIM in page.text
    assert (flagged(page, WordFlag.HIDDEN), page.warnings) == ("", ())


def test_text_outside_the_crop_box_is_left_out():
    source = claim(write(new_page()))
    source.set_cropbox((0, 0, 595, 300))
    assert read_page(source).text == "\n".join(PROSE)


def test_an_ocr_layer_over_its_own_scan_is_ocr_and_not_hidden():
    page = read_page(write(scanned(picture(write(new_page()))), render_mode=3))
    assert flagged(page, WordFlag.OCR) == " ".join(PROSE)
    assert (page.origin, page.warnings) == (Origin.OCR, ())


def test_a_layer_that_belies_its_scan_is_not_believed():
    source = scanned(picture(write(new_page())))
    page = read_page(
        claim(write(source, [line.replace("45", "90") for line in PROSE], render_mode=3), render_mode=3)
    )
    assert "45 dias" in page.text
    assert "90" not in page.text
    assert flagged(page, WordFlag.HIDDEN) == CLAIM

import numpy as np
import pytest
from PIL import ExifTags, Image

from tests.support.pdfs import PROSE, encoded, ink_outside_boxes, new_page, picture, write
from veredas_desktop.corpus.parsers import image as images
from veredas_desktop.corpus.parsers.base import ParseOptions, Unreadable
from veredas_desktop.domain.documents import DocumentStatus

pytestmark = pytest.mark.slow


def sheet(lines=PROSE):
    return picture(write(new_page(height=260), lines))


def read(data):
    return images.parse_image(data, ParseOptions())


def tiff():
    first, *rest = (sheet([line]) for line in PROSE[:3])
    return encoded(first, "TIFF", save_all=True, append_images=rest, dpi=(200, 200))


def photo():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return encoded(sheet().rotate(90, expand=True).convert("RGB"), "JPEG", exif=exif)


def transparent():
    image = Image.new("RGBA", sheet().size)
    image.putalpha(sheet().point(lambda shade: 255 - shade))
    return encoded(image)


def sixteen_bits():
    return encoded(Image.fromarray(np.asarray(sheet(), np.uint16) * 200 + 9000))


def fax():
    image = sheet()
    return encoded(image.resize((image.width, image.height // 2)), "TIFF", dpi=(200, 100))


@pytest.mark.parametrize("make", [photo, transparent, sixteen_bits, fax])
def test_an_image_is_read_as_it_is_displayed(make):
    data = make()
    [page] = read(data).pages
    assert (page.text, page.turn) == ("\n".join(PROSE), 0)
    assert page.width / page.height == pytest.approx(595 / 260, rel=0.01)
    assert ink_outside_boxes(data, "image", page) < 0.02


def test_each_frame_of_a_tiff_is_a_page():
    assert [page.text for page in read(tiff()).pages] == list(PROSE[:3])


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
@pytest.mark.parametrize("share", [0.5, 2 / 3, 0.9])
def test_a_tiff_cut_short_keeps_its_first_page_and_says_so(share):
    data = tiff()
    extraction = read(data[: int(len(data) * share)])
    assert (extraction.status, extraction.pages[0].text) == (DocumentStatus.PARTIAL, PROSE[0])


def test_an_image_cut_short_is_damaged():
    with pytest.raises(Unreadable) as caught:
        read(photo()[:3000])
    assert caught.value.status is DocumentStatus.DAMAGED


def test_too_many_pixels_are_refused_from_the_header():
    header = encoded(Image.new("1", (16_000, 16_000)))[:200]
    with pytest.raises(Unreadable) as caught:
        read(header)
    assert (caught.value.status, caught.value.reason.params["count"]) == (DocumentStatus.TOO_LARGE, 256)

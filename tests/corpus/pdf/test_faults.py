import pymupdf
import pytest

from tests.support.pdfs import PROSE, new_page, picture, read, scanned, write
from veredas_desktop.corpus.ocr import recognition
from veredas_desktop.corpus.ocr.result import OcrResult, Outcome
from veredas_desktop.corpus.page_images import render_page
from veredas_desktop.corpus.parsers import scanning
from veredas_desktop.corpus.parsers.base import ParseOptions, Unreadable
from veredas_desktop.corpus.parsers.pdf import parse_pdf
from veredas_desktop.domain.documents import DocumentStatus
from veredas_desktop.domain.errors import VeredasError


def locked(**passwords):
    return write(new_page()).parent.tobytes(
        encryption=pymupdf.PDF_ENCRYPT_AES_256, permissions=0, **passwords
    )


def refusal(data, password=None):
    with pytest.raises(Unreadable) as caught:
        parse_pdf(data, ParseOptions(password))
    return caught.value.status, caught.value.reason.code


def three_pages():
    document = pymupdf.open()
    for _ in range(3):
        write(new_page(document))
    return document


def test_a_password_is_asked_for_and_then_used():
    data = locked(user_pw="ipê", owner_pw="dono")
    assert refusal(data) == (DocumentStatus.ENCRYPTED, "reason.pdf_needs_password")
    assert refusal(data, "outra") == (DocumentStatus.ENCRYPTED, "reason.pdf_wrong_password")
    assert parse_pdf(data, ParseOptions("ipê")).pages[0].text == "\n".join(PROSE)
    assert render_page(data, "pdf", 1, 100, "ipê").width == 100


def test_restrictions_do_not_stop_reading():
    assert parse_pdf(locked(owner_pw="dono"), ParseOptions()).status is DocumentStatus.READ


def test_a_file_locked_to_a_certificate_is_encrypted_and_not_damaged():
    data = locked(user_pw="a").replace(b"/Standard", b"/Adobe.PS")
    assert refusal(data) == (DocumentStatus.ENCRYPTED, "reason.pdf_certificate")


@pytest.mark.parametrize("data", [b"", b"%PDF-1.7\n", b"%PDF-1.4\n" + bytes(range(256))])
def test_what_cannot_be_opened_is_damaged(data):
    assert refusal(data)[0] is DocumentStatus.DAMAGED


def break_stream(document, xref):
    document.update_stream(xref, b"x\x9c not deflated", compress=False)
    document.xref_set_key(xref, "Filter", "/FlateDecode")


def lose_stream(document, _):
    document.xref_set_key(document[1].xref, "Contents", "9999 0 R")


def lose_picture(document, xref):
    document.update_stream(xref, b"q 595 0 0 842 0 0 cm /Gone Do Q")


@pytest.mark.parametrize("damage", [break_stream, lose_stream, lose_picture])
def test_a_broken_page_is_unread_and_costs_only_itself(damage):
    document = three_pages()
    damage(document, document[1].get_contents()[0])
    extraction = read(document[0])
    assert extraction.status is DocumentStatus.PARTIAL
    assert [page.unread for page in extraction.pages] == [False, True, False]
    assert extraction.pages[1].warnings == ("damaged_page",)


def test_a_file_cut_short_never_passes_for_whole():
    data = three_pages().tobytes()
    for length in range(len(data) // 10, len(data), len(data) // 40):
        try:
            extraction = parse_pdf(data[:length], ParseOptions())
        except Unreadable:
            continue
        if extraction.status is DocumentStatus.READ:
            assert [page.text for page in extraction.pages] == ["\n".join(PROSE)] * 3


def test_a_form_that_only_its_own_viewer_can_show_is_not_read():
    source = write(new_page(), ["Please wait..."])
    source.parent.xref_set_key(source.parent.pdf_catalog(), "NeedsRendering", "true")
    assert refusal(source.parent.tobytes()) == (DocumentStatus.UNSUPPORTED, "reason.pdf_dynamic_form")


def test_too_many_pages_are_refused(monkeypatch):
    monkeypatch.setattr(scanning, "MAX_PAGES", 2)
    assert refusal(three_pages().tobytes()) == (DocumentStatus.TOO_LARGE, "reason.too_many_pages")


@pytest.mark.parametrize("width", [1, 333, 1280])
def test_a_page_is_drawn_at_the_width_asked_for(width):
    drawn = render_page(three_pages().tobytes(), "pdf", 2, width)
    assert (drawn.width, drawn.height) == (width, round(width * 842 / 595))
    assert len(drawn.rgb) == 3 * drawn.width * drawn.height


@pytest.mark.parametrize(
    ("file_format", "number", "width", "words"),
    [
        ("pdf", 0, 100, "no such page"),
        ("pdf", 4, 100, "no such page"),
        ("pdf", 1, 10**6, "another zoom"),
        ("image", 1, 100, "damaged"),
        ("xlsx", 1, 100, "Only PDFs and images"),
    ],
)
def test_a_page_that_cannot_be_drawn_says_why(file_format, number, width, words):
    with pytest.raises(VeredasError, match=words):
        render_page(three_pages().tobytes(), file_format, number, width)


def test_a_scan_whose_picture_is_cut_short_is_not_taken_for_blank():
    source = scanned(picture(write(new_page(height=300), at=(60, 200))))
    document, xref = source.parent, source.get_images()[0][0]
    document.update_stream(xref, document.xref_stream(xref)[:100_000])
    assert read(source).pages[0].warnings[0] == "damaged_page"


@pytest.mark.parametrize(
    ("sound", "broken"),
    [(b"/Count 3", b"/Count 0"), (b"/Count 3", b"/Count 1"), (b"/Root 1 0", b"/Root 3 0")],
)
def test_a_broken_page_tree_is_rebuilt_for_reading_and_drawing(sound, broken):
    document = three_pages()
    document.embfile_add("a.txt", b"anexo")
    assert sound in document.tobytes()
    data = document.tobytes().replace(sound, broken)
    extraction = parse_pdf(data, ParseOptions())
    assert [page.text for page in extraction.pages] == ["\n".join(PROSE)] * 3
    assert [member.data for member in extraction.members] == [b"anexo"]
    assert render_page(data, "pdf", 3, 100).width == 100


def test_a_garbled_page_that_ocr_cannot_read_gets_a_second_try_and_stays_unread(monkeypatch):
    monkeypatch.setattr(recognition, "read_picture", lambda *a, **k: OcrResult(Outcome.NO_ENGINE))
    source = write(new_page(), PROSE[:1])
    document, xref = source.parent, source.get_contents()[0]
    nonsense = b"/Span<</ActualText(Sfmbuqsjp qxjzk ghjkl wxzqj mnbvcx zxcvb qwrtp)>>BDC %b EMC"
    document.update_stream(xref, nonsense % document.xref_stream(xref))
    page = read(source).pages[0]
    assert (page.text, page.unread, page.warnings) == (PROSE[0], True, ("garbled_text_layer", "no_ocr"))
    assert max(word.confidence for word in page.words()) < 60

import zlib

import pymupdf
import pytest

from tests.support.pdfs import PROSE, flagged, new_page, read, read_page, write
from veredas_desktop.corpus.parsers import ParseOptions
from veredas_desktop.corpus.parsers.pdf import parse_pdf, structure
from veredas_desktop.corpus.parsers.pdf.opening import pdf_outline
from veredas_desktop.domain.documents import DocumentStatus
from veredas_desktop.domain.pages import WordFlag


def add_field(page, kind, rect, value):
    widget = pymupdf.Widget()
    widget.field_type, widget.rect, widget.field_value = kind, pymupdf.Rect(rect), value
    widget.field_name, widget.text_fontsize = f"field at {rect}", 11
    page.add_widget(widget)


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_form_value_stands_beside_its_label(rotation):
    source = write(new_page(), ["Vencimento:", "Responsável:"])
    add_field(source, pymupdf.PDF_WIDGET_TYPE_TEXT, (150, 107, 300, 125), "05/08/2029")
    source.set_rotation(rotation)
    assert read_page(source).text == "Vencimento: 05/08/2029\nResponsável:"


def test_a_tick_box_says_whether_it_is_ticked():
    source = write(new_page(), ["Deferido", "Indeferido"])
    add_field(source, pymupdf.PDF_WIDGET_TYPE_CHECKBOX, (44, 110, 56, 122), False)
    add_field(source, pymupdf.PDF_WIDGET_TYPE_CHECKBOX, (44, 129, 56, 141), True)
    assert read_page(source).text == "☐ Deferido\n☒ Indeferido"


def test_a_value_longer_than_its_box_is_kept_but_flagged():
    source = write(new_page(), ["Nota:"])
    add_field(source, pymupdf.PDF_WIDGET_TYPE_TEXT, (100, 107, 150, 125), PROSE[0])
    assert flagged(read_page(source), WordFlag.HIDDEN) == PROSE[0]


def test_a_drawn_annotation_is_plain_text():
    source = write(new_page())
    source.add_freetext_annot((60, 300, 300, 330), "SEM EFEITO")
    page = read_page(source)
    assert (page.text.splitlines(), page.warnings) == ([*PROSE, "SEM EFEITO"], ())


def test_a_closed_comment_is_kept_but_flagged():
    source = write(new_page())
    source.add_text_annot((500, 100), "Prazo prorrogado")
    page = read_page(source)
    assert (flagged(page, WordFlag.HIDDEN), page.warnings) == ("Prazo prorrogado", ("comments",))


def test_struck_text_gives_a_warning():
    source = write(new_page())
    source.add_strikeout_annot(source.search_for("45 dias"))
    assert read_page(source).warnings == ("struck_text",)


def test_embedded_files_become_members_with_names_of_their_own():
    source = write(new_page())
    source.parent.embfile_add("first", b"one", filename="laudo.txt")
    source.add_file_annot((500, 100), b"two", "C:\\anexos\\laudo.txt")
    members = read(source).members
    assert [(member.name, member.data) for member in members] == [
        ("laudo.txt", b"one"),
        ("laudo (2).txt", b"two"),
    ]


def test_an_attachment_past_the_limit_is_listed_as_too_large(monkeypatch):
    monkeypatch.setattr(structure, "MAX_EMBEDDED_BYTES", 1000)
    source = write(new_page())
    source.parent.embfile_add("large", bytes(5000))
    extraction = read(source)
    assert extraction.status is DocumentStatus.READ
    assert extraction.members[0].failure.status is DocumentStatus.TOO_LARGE


def test_attachments_of_an_encrypted_file_and_a_damaged_one():
    document = write(new_page()).parent
    document.embfile_add("a.txt", b"Prazo de 30 dias. " * 50)
    document.embfile_add("b.txt", bytes(range(256)) * 9)
    last = max(xref for xref in range(1, document.xref_length()) if document.xref_is_stream(xref))
    document.update_stream(last, zlib.compress(bytes(range(256)) * 9)[:100], compress=False)
    document.xref_set_key(last, "Filter", "/FlateDecode")
    document.xref_set_key(last, "Params/Size", "2304")
    data = document.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="ipê")
    whole, broken = parse_pdf(data, ParseOptions("ipê")).members
    assert (whole.data, broken.failure.status) == (b"Prazo de 30 dias. " * 50, "damaged")


def test_the_outline_gives_each_bookmark_its_page():
    document = pymupdf.open()
    for _ in range(3):
        new_page(document)
    assert pdf_outline(document.tobytes()) == pdf_outline(b"%PDF-") == []
    bookmarks = [(1, "Ofício 12 (1234567)", 1), (2, "Anexo", 2), (1, "Licença 3 (1234570)", 3)]
    document.set_toc(list(map(list, bookmarks)))
    assert pdf_outline(document.tobytes()) == bookmarks

import pymupdf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.pdfs import PROSE, ink_outside_boxes, new_page, read, read_page, table, write
from veredas_desktop.corpus.layout.shapes import clean
from veredas_desktop.domain.pages import Origin

pytestmark = pytest.mark.slow


def html_page(html):
    page = new_page()
    page.insert_htmlbox((50, 50, 550, 400), html)
    return read_page(page)


def test_a_text_page_gives_its_lines():
    page = read_page(write(new_page()))
    assert page.text == "\n".join(PROSE)
    assert (page.origin, page.unread, page.warnings, page.tables) == (Origin.TEXT, False, (), ())
    assert (page.width, page.height) == (595, 842)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_boxes_lie_on_the_ink_of_a_turned_and_cropped_page(rotation):
    source = write(new_page())
    source.set_cropbox((30, 70, 500, 600))
    source.set_rotation(rotation)
    page = read_page(source)
    assert page.text == "\n".join(PROSE)
    assert page.turn == -rotation % 360
    assert ink_outside_boxes(source.parent.tobytes(), "pdf", page) < 0.01


def test_the_pieces_of_a_justified_line_are_one_line():
    source = new_page()
    for x, text in ((60, "Apresentar"), (250, "relatório"), (450, "anual")):
        source.insert_text((x, 100), text)
    assert read_page(source).text == "Apresentar relatório anual"


def test_two_columns_of_prose_stay_apart():
    source = write(write(new_page(), at=(30, 100), fontsize=8), PROSE[::-1], at=(310, 100), fontsize=8)
    assert read_page(source).text.splitlines() == [*PROSE, *PROSE[::-1]]


@pytest.mark.parametrize(
    ("labels", "values"),
    [
        (["Processo:", "Empresa:"], ["12/2024", "Cerâmica Boa Vista"]),
        (["Ferro", "Zinco", "Cobre"], ["0,31", "< 0,02", "1,7"]),
    ],
)
def test_values_written_after_all_their_labels_join_them(labels, values):
    source = write(write(new_page(), labels), values, at=(250, 120))
    assert read_page(source).text.splitlines() == [f"{a} {b}" for a, b in zip(labels, values, strict=True)]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("4,1 x 10<sup>6</sup> UFC", "4,1 x 10⁶ UFC"),
        ("2 x 10<sup>-12</sup> m<sup>2</sup>", "2 x 10⁻¹² m²"),
        ("Lei n<sup>o</sup> 7", "Lei nº 7"),
        ("CO<sub>2</sub> e 10<small>5</small>", "CO2 e 105"),
        ("oﬁcina e eﬂuente", "oficina e efluente"),
    ],
)
def test_characters_keep_their_meaning(html, text):
    assert html_page(html).text == text


def test_an_exponent_is_seen_after_pictures_and_rules():
    source = table(new_page(), top=500)
    source.insert_image((10, 10, 30, 30), pixmap=pymupdf.Pixmap(pymupdf.csGRAY, (0, 0, 4, 4)))
    source.insert_htmlbox((50, 50, 550, 400), "10<sup>4</sup>")
    assert read_page(source).text.endswith("\n10⁴")


@pytest.mark.parametrize(("code", "sign"), [(b"m", "µ"), (b"\\243", "≤"), (b"\\263", "≥")])
def test_a_symbol_font_is_not_read_as_latin(code, sign):
    source = write(new_page(), ["x"])
    document = source.parent
    font = source.insert_font("symb")
    document.xref_set_key(font, "Encoding", "/WinAnsiEncoding")
    stream = b"BT /helv 12 Tf 60 700 Td (Tolueno 8 ) Tj /symb 12 Tf (%s) Tj /helv 12 Tf (g) Tj ET" % code
    document.update_stream(source.get_contents()[0], stream)
    assert read_page(source).text == f"Tolueno 8 {sign}g"


def test_a_soft_hyphen_shows_only_at_the_end_of_a_line():
    assert clean("reser\xadva\xad", ends_line=True) == "reserva-"
    assert clean("reser\xadva\xad") == "reserva"


@given(st.text(st.characters(), max_size=12))
def test_a_clean_word_can_be_stored(raw):
    text = clean(raw)
    assert text.encode().decode() == text
    assert "\0" not in text
    assert text.split() == ([text] if text else [])


@given(
    st.lists(
        st.lists(st.sampled_from(["", "a", "7,5 mg", "pH"]), min_size=3, max_size=3), min_size=1, max_size=4
    )
)
def test_every_word_has_its_span(rows):
    page = read_page(write(table(new_page(), rows), at=(60, 500)))
    assert [page.text[word.start : word.end] for word in page.words()] == page.text.replace("|", "").split()
    assert all(line == line.strip() != "" for line in page.text.split("\n"))


def test_a_layer_cut_into_tiles_is_mended():
    source = new_page()
    whole = write(new_page())
    for tile in ((0, 0, 200, 842), (200, 0, 352, 842), (352, 0, 595, 842)):
        source.show_pdf_page(pymupdf.Rect(tile), whole.parent, clip=pymupdf.Rect(tile))
    page = read_page(source)
    assert (page.text, page.origin, page.warnings) == ("\n".join(PROSE), Origin.TEXT, ())


def test_progress_is_reported_for_each_page():
    document, calls = pymupdf.open(), []
    for _ in range(3):
        page = write(new_page(document))
    read(page, on_page=lambda done, total: calls.append((done, total)))
    assert calls == [(1, 3), (2, 3), (3, 3)]

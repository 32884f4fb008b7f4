from itertools import pairwise
from types import SimpleNamespace

import pymupdf
import pytest

from tests.support.pdfs import (
    COLUMNS,
    CONDITIONS,
    PROSE,
    as_lines,
    flagged,
    new_page,
    read,
    read_page,
    table,
    write,
)
from veredas_desktop.domain.pages import Table, WordFlag
from veredas_desktop.evidence.locator import Locator

HEAD = "Item | Condicionante | Prazo"
HEIGHTS = range(100, 277, 44)


def locator(*pages):
    return Locator("d1", SimpleNamespace(path="a.pdf", extraction="e1"), pages)


def rule(page, *points):
    page.draw_polyline(points, width=0.6)


def thin_fills(page):
    for y in HEIGHTS:
        for left, right in pairwise(COLUMNS):
            page.draw_rect((left + 0.5, y, right, y + 0.5), color=None, fill=0)
    for x in COLUMNS:
        page.draw_rect((x, 100, x + 0.5, 276), color=None, fill=0)


def open_sides(page):
    for y in HEIGHTS:
        rule(page, (50, y), (540, y))
    for x in COLUMNS[1:-1]:
        rule(page, (x, 100), (x, 276))


def corners(page):
    for top, bottom in pairwise(HEIGHTS):
        for left, right in pairwise(COLUMNS):
            rule(page, (left, top), (right, top), (right, bottom))


def tints(page):
    for index, (top, bottom) in enumerate(pairwise(HEIGHTS)):
        for left, right in pairwise(COLUMNS):
            page.draw_rect((left, top, right, bottom), color=None, fill=0.8 + index % 2 / 10, overlay=False)


def two_pages(first, second, top=None):
    document = pymupdf.open()
    table(new_page(document), first, top=top or 790 - 44 * len(first))
    return read(table(new_page(document), second, top=60)).pages


def test_a_row_is_one_line_and_the_table_stays_in_place():
    page = read_page(write(table(write(new_page(), ["Anexo"], at=(60, 80))), ["Notas"], at=(60, 320)))
    assert page.text.splitlines() == ["Anexo", *as_lines(CONDITIONS), "Notas"]
    assert page.tables == (Table(1, 4, HEAD),)


@pytest.mark.parametrize("draw", [thin_fills, open_sides, corners, tints])
def test_rows_are_found_however_the_borders_are_drawn(draw):
    source = table(new_page(), borders=False)
    draw(source)
    assert read_page(source).text.splitlines() == as_lines(CONDITIONS)


def test_a_table_set_sideways_is_read_by_rows():
    source = new_page()
    source.show_pdf_page(source.rect, table(new_page()).parent, rotate=90)
    assert read_page(source).text.splitlines() == as_lines(CONDITIONS)


def test_an_empty_cell_keeps_its_place():
    page = read_page(table(new_page(), [("a", "", "c"), ("", "b", "c"), ("a", "b", "")]))
    assert page.text.splitlines() == ["a |  | c", "| b | c", "a | b"]


def test_a_box_or_a_frame_is_not_a_table():
    source = write(new_page())
    source.draw_rect((20, 20, 575, 820))
    source.draw_rect((50, 100, 500, 200))
    rule(source, (50, 145), (500, 145))
    page = read_page(source)
    assert (page.text, page.tables) == ("\n".join(PROSE), ())


def test_the_ruled_columns_of_a_gazette_are_not_a_table():
    source = write(
        write(new_page(), PROSE * 5, at=(30, 100), fontsize=8), PROSE * 5, at=(310, 100), fontsize=8
    )
    source.draw_rect((20, 80, 300, 400))
    source.draw_rect((300, 80, 580, 400))
    page = read_page(source)
    assert (page.text.splitlines(), page.tables) == (list(PROSE * 10), ())


def test_a_box_that_touches_the_table_is_not_its_head():
    source = table(write(new_page(), at=(60, 30)))
    source.draw_rect((50, 15, 540, 100))
    page = read_page(source)
    assert page.text.splitlines() == [*PROSE, *as_lines(CONDITIONS)]
    assert page.tables == (Table(4, 7, HEAD),)


def test_a_merged_label_is_given_on_each_of_its_rows():
    source = table(new_page(), [("Ferro", "0,3"), ("Zinco", "1,1")], columns=(150, 300, 400))
    table(source, [("Poço 2",)], columns=(50, 150), height=88)
    assert read_page(source).text.splitlines() == ["Poço 2 | Ferro | 0,3", "Poço 2 | Zinco | 1,1"]
    assert locator(read_page(source)).locate("Poço 2").occurrences == 1


def test_a_head_of_two_tiers_names_every_column():
    source = table(new_page(), [("Ponto",)], columns=(50, 150), height=88)
    table(source, [("Vazão",)], columns=(150, 350))
    table(source, [("seca", "cheia")], top=144, columns=(150, 250, 350))
    table(source, [("P1", "3", "9")], top=188, columns=(50, 150, 250, 350))
    assert read_page(source).tables[0].head == "Ponto | Vazão seca | Vazão cheia"


def test_rows_with_no_rule_between_them_stay_apart():
    source = table(
        new_page(), [("Ferro\nZinco\nCobre", "0,31\n< 0,02\n1,7")], columns=(50, 200, 300), height=70
    )
    assert read_page(source).text.splitlines() == ["Ferro | 0,31", "Zinco | < 0,02", "Cobre | 1,7"]


def test_a_slanted_watermark_enters_no_cell():
    source = table(new_page())
    source.insert_text(
        (200, 230), "MINUTA", fontsize=30, color=0.6, morph=(pymupdf.Point(200, 230), pymupdf.Matrix(40))
    )
    assert read_page(source).text.splitlines() == [*as_lines(CONDITIONS), "MINUTA"]


def test_the_head_is_carried_to_the_next_page():
    first, second = two_pages(CONDITIONS, [("Ferro", "Medir no poço.", "Mensal"), ("05", "Podar.", "Anual")])
    assert second.tables == (Table(0, 1, HEAD),)
    assert first.text.splitlines() == as_lines(CONDITIONS)


@pytest.mark.parametrize("repeated_head", [[], [CONDITIONS[0]]])
def test_a_row_cut_by_the_page_break_is_completed(repeated_head):
    cut = ("04", "Recuperar a mata ciliar ao longo", "Até o fim")
    rest = ("", "do córrego.", "de 2027")
    first, second = two_pages([*CONDITIONS, cut], [*repeated_head, rest, ("05", "Podar.", "Anual")])
    assert first.text.endswith("\n04 | Recuperar a mata ciliar ao longo do córrego. | Até o fim de 2027")
    assert flagged(first, WordFlag.CARRIED) == "do córrego. de 2027"
    assert "| do córrego. | de 2027" in second.text.splitlines()
    assert (first.warnings, second.warnings) == (("row_continues",), ("row_continued",))


def test_the_end_of_a_cut_row_is_located_once_where_it_is_printed():
    cut = ("04", "Recuperar a mata ciliar ao longo", "Até o fim")
    pages = two_pages([*CONDITIONS, cut], [("", "do córrego.", "de 2027"), ("05", "Podar.", "Anual")])
    end, whole = (locator(*pages).locate(quote) for quote in ("de 2027", "Até o fim de 2027"))
    assert (end.page, end.occurrences, end.warnings) == (2, 1, ())
    assert (whole.page, whole.occurrences, whole.warnings) == (1, 1, ("row_continues",))


def test_a_new_row_under_a_merged_label_is_not_taken_for_the_rest_of_another():
    rows = [("Poço", "Parâmetro", "Valor"), ("P1", "Ferro", "0,3")]
    first, _ = two_pages(rows, [("", "pH", "7,1"), ("P2", "Ferro", "0,9")])
    assert first.text.splitlines() == as_lines(rows)


def test_a_table_that_ended_high_on_its_page_is_not_continued():
    first, _ = two_pages(CONDITIONS, [("", "outro assunto", ""), ("1", "Podar.", "Anual")], top=100)
    assert first.text.splitlines() == as_lines(CONDITIONS)

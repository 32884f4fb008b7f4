"""Scrolling, zooming, searching and selecting on pages."""

import pymupdf
import pytest
from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, Qt
from PySide6.QtGui import QTextCursor

from tests.support.firm import pdf_of
from tests.support.reviews import Keyboard
from veredas_desktop.domain.pages import Box, Page
from veredas_desktop.evidence.citations import occurrences
from veredas_desktop.ui.viewer.place import stored_point, unseen_text_at, upright_box

LEFT, SHIFT, PLAIN = (
    Qt.MouseButton.LeftButton,
    Qt.KeyboardModifier.ShiftModifier,
    Qt.KeyboardModifier.NoModifier,
)


def review(app, firm, files):
    firm.load(files)
    firm.ask()
    return Keyboard(app), app.run_view.evidence.viewer


def spot(picture, x, y):
    page = picture.page_rect(picture.current)
    return page.topLeft() + QPoint(round(x * page.width()), round(y * page.height()))


def drag(app, picture, start, end, modifier=PLAIN):
    app.qtbot.mousePress(picture.viewport(), LEFT, modifier, spot(picture, *start))
    app.qtbot.mouseRelease(picture.viewport(), LEFT, modifier, spot(picture, *end))


def added(app):
    return [finding for finding in app.run_view.run.findings if finding.added_by]


def test_a_long_document_scrolls_zooms_and_is_searched(app, firm):
    pages = ["Prazo de 5 dias", *(f"Folha {n}" for n in range(2, 40)), "Nível do poço"]
    pages[19] = "Outro POÇO"
    keys, viewer = review(app, firm, {"A/a.pdf": pdf_of(*pages)})
    picture = viewer.picture
    keys.press(*["Space"] * 3)
    assert viewer.number.text() == "2 of 40"
    picture.verticalScrollBar().setValue(picture.verticalScrollBar().maximum())
    app.settle()
    assert (viewer.page.text, set(picture.drawn)) == ("Nível do poço", {40})

    width = picture.drawn[40].image.width()
    keys.press("Ctrl+=")
    app.until(lambda: not picture.missing)
    assert picture.drawn[40].image.width() == pytest.approx(1.25 * width, abs=2)

    keys.press("Ctrl+F")
    keys.write("poco")
    app.until(lambda: viewer.finder.hit)
    app.settle()
    assert (viewer.finder.count.text(), viewer.page.number) == ("1 of 2", 20)
    keys.press("F3")
    assert (viewer.finder.count.text(), viewer.page.number) == ("2 of 2", 40)
    assert picture.viewport().grab().toImage().pixelColor(spot(picture, 0.195, 0.1075)).name() == "#b2ebbe"


def test_a_search_ignores_case_accents_ligatures_and_line_ends():
    text = "A eﬁciência do\nFiltro; 😀 EFICIENCIA  do filtro"
    found = [text[start:end] for start, end in occurrences(text, "eficiencia do filtro")]
    assert found == ["eﬁciência do\nFiltro", "EFICIENCIA  do filtro"]


def test_a_finding_is_added_by_dragging_over_text_or_a_box(app, firm):
    keys, viewer = review(app, firm, {"A/a.pdf": pdf_of("Prazo de 5 dias\nCercar o lago\nPintar o muro")})
    for start, end, modifier in [
        ((0.13, 0.132), (0.13, 0.15), PLAIN),
        ((0.13, 0.126), (0.175, 0.16), SHIFT),
        ((0.5, 0.2), (0.7, 0.25), PLAIN),
    ]:
        drag(app, viewer.picture, start, end, modifier)
        keys.press("A")
        keys.write("Omitido")
    assert {f.citations[0].quote for f in added(app)} == {"Cercar o lago\nPintar", "Cercar\nPintar", ""}
    assert app.run_view.findings.current.flags == ("region_only",)
    assert viewer.picture.cited_boxes(1) == [pytest.approx((0.5, 0.2, 0.7, 0.25), abs=0.003)]


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_point_on_a_page_that_is_shown_upright_is_found_on_the_stored_one(turn):
    shown = upright_box(Box(0.1, 0.3, 0.1, 0.3), turn)
    assert stored_point(Page(1, "", turn=turn), shown.x0, shown.y0) == pytest.approx((0.1, 0.3))


def test_a_finding_is_added_from_a_sheet_and_a_text_side_by_side(app, firm):
    files = {"A/a.csv": "Item;Prazo\nCerca;5 dias\nMuro;breve\n", "A/b.txt": "😀 Ata: o muro caiu."}
    keys, viewer = review(app, firm, files)
    keys.press("S")
    beside = app.run_view.evidence.beside
    app.type(beside.name, "A/b.txt")
    app.settle()
    cursor = beside.viewer.text.textCursor()
    cursor.setPosition(10)
    cursor.setPosition(19, QTextCursor.MoveMode.KeepAnchor)
    beside.viewer.text.setTextCursor(cursor)
    cells = QItemSelection(*(viewer.sheet.model().index(2, column) for column in (0, 1)))
    viewer.sheet.selectionModel().select(cells, QItemSelectionModel.SelectionFlag.Select)
    keys.press("A")
    keys.write("Muro")
    assert [(c.path, c.quote) for c in added(app)[0].citations] == [
        ("A/a.csv", "Muro | breve"),
        ("A/b.txt", "muro caiu"),
    ]


def test_annotations_and_form_values_are_drawn_and_a_comment_can_be_read(app, firm):
    with pymupdf.open(stream=pdf_of("Prazo de 5 dias")) as pdf:
        page, field = pdf[0], pymupdf.Widget()
        field.field_type, field.field_name, field.field_value = pymupdf.PDF_WIDGET_TYPE_TEXT, "f", "Deferido"
        field.rect = pymupdf.Rect(72, 130, 250, 150)
        # Many programs save a value with no drawing of it.
        pdf.xref_set_key(page.add_widget(field).xref, "AP", "null")
        page.add_freetext_annot(pymupdf.Rect(72, 170, 250, 190), "Revogado")
        page.add_text_annot((300, 170), "Ver o ofício")
        _, viewer = review(app, firm, {"A/a.pdf": pdf.tobytes()})
    shown = viewer.picture.viewport().grab().toImage()

    def has_ink(top):
        spots = (spot(viewer.picture, x / 595, y / 842) for x in range(74, 120) for y in range(top, top + 18))
        return any(shown.pixelColor(each).lightness() < 128 for each in spots)

    assert [has_ink(top) for top in (131, 171, 211)] == [True, True, False]
    assert unseen_text_at(viewer.page, (306 / 595, 176 / 842)) == "Ver o ofício"

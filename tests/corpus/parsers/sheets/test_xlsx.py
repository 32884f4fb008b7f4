import datetime
import io

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image
from openpyxl.styles import Font
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from tests.support.office import (
    cells,
    files,
    hidden_words,
    lines,
    only_page,
    picture,
    read,
    relationships,
    saved,
    unzipped,
    workbook_of,
    zipped,
)

SHEET = "xl/worksheets/sheet1.xml"


def with_rows(xml, **more_parts):
    sheet = (
        f'<worksheet xmlns="http://purl.oclc.org/ooxml/spreadsheetml/main"><sheetData>{xml}'
        f"</sheetData></worksheet>"
    )
    return zipped(unzipped(saved(workbook_of())) | {SHEET: sheet} | more_parts)


def test_each_sheet_is_a_page_of_rows_with_true_cells():
    workbook = workbook_of(["Capa"])
    sheet = workbook.create_sheet("Resultados")
    for row in ([None, "Campanha"], [], [None, "Ponto", "Nota", "Valor"], [None, "PM\n01", None, 0]):
        sheet.append(row)
    page = read(saved(workbook)).pages[1]
    assert (page.number, page.name, page.origin) == (2, "Resultados", "sheet")
    assert page.text == "Campanha\nPonto | Nota | Valor\nPM 01 |  | 0"
    assert page.tables == ((1, 2, "Ponto | Nota | Valor"),)
    assert cells(page)[4, 4] == "0"


def test_a_merged_label_stands_on_each_of_its_rows():
    workbook = workbook_of(["Título"], [], ["PM-01", "Cd"], [None, "Pb"])
    workbook.active.merge_cells("A1:B2")
    workbook.active.merge_cells("A3:A4")
    assert lines(saved(workbook)) == ["Título", "PM-01 | Cd", "PM-01 | Pb"]


@pytest.mark.parametrize("calendar", ["1900", "1904", "iso"])
def test_formats_and_dates(calendar):
    workbook = workbook_of([0.005, datetime.date(2023, 3, 4), True, "#N/A"])
    workbook.active["A1"].number_format = '"<"0.000'
    workbook.active["B1"].number_format = "mm-dd-yy"  # The built-in date, which follows the region.
    workbook.iso_dates = calendar == "iso"
    if calendar == "1904":
        workbook.epoch = CALENDAR_MAC_1904
    assert lines(saved(workbook)) == ["<0,005 | 04/03/2023 | VERDADEIRO | #N/A"]


def test_a_formula_without_a_value_is_flagged():
    page = only_page(saved(workbook_of([2, "=A1*2"])))
    assert (page.text, page.warnings) == ("2 | [=?]", ("missing_value",))


def test_a_formula_with_a_saved_value_is_not_flagged_even_if_it_is_empty():
    page = only_page(with_rows('<row><c><f>1+1</f><v>2</v></c><c t="str"><f>""</f><v/></c></row>'))
    assert (page.text, page.warnings) == ("2", ())


def test_a_zero_saved_in_place_of_a_calculation_is_flagged():
    parts = unzipped(with_rows("<row><c><f>1+1</f><v>0</v></c><c><v>0</v></c></row>"))
    page = only_page(zipped(parts))
    assert (page.text, page.warnings) == ("0 [=?] | 0", ("missing_value",))
    parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace(b'fullCalcOnLoad="1"', b"")
    assert lines(zipped(parts)) == ["0 | 0"]


def test_whatever_is_hidden_is_read_and_marked():
    workbook = workbook_of(["visto", "coluna", 7], ["linha"])
    workbook.active.column_dimensions["B"].hidden = True
    workbook.active.row_dimensions[2].hidden = True
    workbook.active["C1"].number_format = ";;;"
    workbook.create_sheet().append(["aba"])
    workbook.worksheets[1].sheet_state = "veryHidden"
    first, second = read(saved(workbook)).pages
    assert (hidden_words(first), hidden_words(second)) == (["coluna", "7", "linha"], ["aba"])
    assert first.warnings == second.warnings == ("hidden_text",)
    assert cells(first)[1, 3] == "7"


def test_exponents_strikes_notes_and_printed_headers():
    workbook = workbook_of([CellRichText("2x10", TextBlock(InlineFont(vertAlign="superscript"), "3")), 30])
    workbook.active["B1"].font = Font(strike=True)
    workbook.active["B1"].comment = Comment("prorrogado", "Ana")
    workbook.active.oddHeader.center.text = "Minuta"
    workbook.active.oddFooter.center.text = "Página &P de &N"
    assert lines(saved(workbook)) == ["2x10³ | ~~30~~ [prorrogado]", "Minuta"]


def test_a_pasted_picture_is_handed_on_and_an_icon_is_not():
    workbook = workbook_of(["Laudo"])
    for data in (picture(), picture(32, 32)):
        workbook.active.add_image(Image(io.BytesIO(data)), "C3")
    extraction = read(saved(workbook))
    assert files(extraction) == {"image1.png": picture()}
    assert extraction.pages[0].warnings == ("embedded_files",)


def test_text_boxes_and_pictures_inside_cells():
    parts = {
        "xl/worksheets/_rels/sheet1.xml.rels": relationships(("drawing", "../drawings/d.xml")),
        "xl/drawings/d.xml": "<wsDr><sp><p><r><t>Amostra </t></r><r><t>perdida</t></r></p></sp></wsDr>",
        "xl/media/cell.png": picture(),
    }
    extraction = read(with_rows("", **parts))
    assert (extraction.pages[0].text, list(files(extraction))) == ("Amostra perdida", ["cell.png"])


def test_long_identifiers_keep_every_digit():
    assert lines(with_rows("<row><c><v>12345678901234567891</v></c></row>")) == ["12345678901234567891"]


def test_a_missing_sheet_is_damage_not_a_blank():
    parts = unzipped(saved(workbook_of(["a"])))
    del parts[SHEET]
    assert read(zipped(parts)).status == "damaged"


def test_a_sign_underlined_alone_in_a_cell():
    assert lines(saved(workbook_of([CellRichText(TextBlock(InlineFont(u="single"), "<"), " 20")]))) == [
        "≤ 20"
    ]

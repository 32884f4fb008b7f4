"""Excel 2003's XML spreadsheets, which portals export under the name .xls."""

from collections.abc import Iterator
from datetime import datetime

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.base import ParseOptions
from veredas_desktop.corpus.parsers.markup import Look, styled
from veredas_desktop.corpus.parsers.members import Members
from veredas_desktop.corpus.parsers.office.package import Element, attribute, local_name, parse_xml
from veredas_desktop.corpus.parsers.sheets.number_format import (
    day_count,
    show_boolean,
    show_number,
    show_text,
)
from veredas_desktop.corpus.parsers.sheets.workbook import NO_VALUE, Area, CellCounter, Sheet, from_sheets
from veredas_desktop.domain.documents import Extraction
from veredas_desktop.text.decoding import decode_text

_NAMED_FORMATS = {
    "General Number": "General", "Fixed": "0.00", "Standard": "#,##0.00", "Percent": "0.00%",
    "Scientific": "0.00E+00", "Currency": '"R$" #,##0.00', "Euro Currency": '"€" #,##0.00',
    "General Date": "dd/mm/yyyy hh:mm", "Short Date": "dd/mm/yyyy", "Medium Date": "dd/mmm/yy",
    "Long Date": "dd/mm/yyyy", "Short Time": "hh:mm", "Medium Time": "h:mm AM/PM", "Long Time": "hh:mm:ss",
    "Yes/No": '"Sim";"Sim";"Não"', "True/False": "General", "On/Off": "General",
}  # fmt: skip


def parse_xmlss(data: bytes, options: ParseOptions) -> Extraction:
    limits.check_markup(len(data))
    # Such exports often declare one encoding and use another.
    text = decode_text(data).lstrip()
    root = parse_xml((text.partition("?>")[2] if text.startswith("<?xml") else text).encode())
    return from_sheets("xls", _sheets(root), Members())


def _sheets(root: Element) -> Iterator[Sheet]:
    codes: dict[str, str] = {}
    for style in root.iterfind("{*}Styles/{*}Style"):
        inherited = codes.get(attribute(style, "Parent"), "General")
        code = attribute(style.find("{*}NumberFormat"), "Format", inherited)
        codes[attribute(style, "ID")] = _NAMED_FORMATS.get(code, code)
    counter = CellCounter()
    for worksheet in root.iterchildren("{*}Worksheet"):
        is_hidden = "Hidden" in worksheet.findtext("{*}WorksheetOptions/{*}Visible", "")
        sheet = Sheet(attribute(worksheet, "Name"), counter, is_hidden)
        for first, column in _numbered(worksheet.findall("{*}Table/{*}Column"), "Span"):
            if attribute(column, "Hidden") == "1":
                sheet.hide_columns(first, first + int(attribute(column, "Span", "0")))
        for number, row in _numbered(worksheet.findall("{*}Table/{*}Row"), "Span"):
            _fill_row(sheet, number, row, codes)
        yield sheet


def _numbered(elements: list[Element], extent: str) -> Iterator[tuple[int, Element]]:
    number = 1
    for element in elements:
        number = int(attribute(element, "Index", str(number)))
        yield number, element
        number += 1 + int(attribute(element, extent, "0"))


def _fill_row(sheet: Sheet, row: int, element: Element, codes: dict[str, str]) -> None:
    if attribute(element, "Hidden") == "1":
        sheet.hidden_rows.add(row)
    for column, cell in _numbered(element.findall("{*}Cell"), "MergeAcross"):
        if (value := cell.find("{*}Data")) is not None:
            sheet.put(row, column, _shown(value, codes.get(attribute(cell, "StyleID"), "General")))
        elif attribute(cell, "Formula"):
            sheet.put(row, column, NO_VALUE)
            sheet.warnings.add("missing_value")
        if below := int(attribute(cell, "MergeDown", "0")):
            sheet.merged.append(Area(row, column, row + below, column))
        for note in cell.iterchildren("{*}Comment"):
            sheet.annotate(row, column, styled(_runs(note, Look())))


def _shown(value: Element, code: str) -> str:
    text, kind = styled(_runs(value, Look())), attribute(value, "Type")
    try:
        if kind == "Number":
            return show_number(float(text), code)
        if kind == "DateTime":
            days = day_count(datetime.fromisoformat(text).replace(tzinfo=None))
            return show_number(days % 1 if days < 2 else days, "dd/mm/yyyy" if code == "General" else code)
    except ValueError:
        return text
    return show_boolean(text == "1") if kind == "Boolean" else show_text(text, code)


def _runs(element: Element, outer: Look) -> Iterator[tuple[Look, str]]:
    look = Look(
        outer.is_raised or local_name(element) == "Sup",
        outer.is_struck or local_name(element) == "S",
        is_underlined=outer.is_underlined or local_name(element) == "U",
    )
    yield look, element.text or ""
    for child in element:
        yield from _runs(child, look)
        yield look, child.tail or ""

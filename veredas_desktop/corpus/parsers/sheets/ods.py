"""OpenDocument spreadsheets, which store each cell's text as it was displayed."""

import re
from collections.abc import Iterator

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.base import ParseOptions
from veredas_desktop.corpus.parsers.flow import plain_text
from veredas_desktop.corpus.parsers.markup import Look, hidden
from veredas_desktop.corpus.parsers.office.opendocument import OpenDocument, table_parts
from veredas_desktop.corpus.parsers.office.package import Element, attribute, local_name
from veredas_desktop.corpus.parsers.sheets.number_format import show_general
from veredas_desktop.corpus.parsers.sheets.workbook import NO_VALUE, Area, CellCounter, Sheet, from_sheets
from veredas_desktop.domain.documents import Extraction

_TRUTHS = ("VERDADEIRO", "FALSO", "TRUE", "FALSE")


def parse_ods(data: bytes, options: ParseOptions) -> Extraction:
    document = OpenDocument(data, options.password)
    return from_sheets("ods", _sheets(document, options), document.flow.members)


def _sheets(document: OpenDocument, options: ParseOptions) -> Iterator[Sheet]:
    counter = CellCounter()
    tables = document.content.findall("{*}body/{*}spreadsheet/{*}table")
    for done, table in enumerate(tables):
        options.on_page(done, len(tables))
        is_hidden = document.setting(attribute(table, "style-name"), "display") == "false"
        sheet = Sheet(attribute(table, "name"), counter, is_hidden)
        for first, count, column in _counted(table_parts(table, "table-column"), "columns"):
            if _is_hidden(column):
                sheet.hide_columns(first, first + count - 1)
        for first, count, row in _counted(table_parts(table, "table-row"), "rows"):
            _fill_rows(document, sheet, range(first, first + count), row)
        for shapes in table.iterchildren("{*}shapes"):
            sheet.remarks.append(plain_text(document.blocks(shapes, Look()) + document.notes))
            document.notes.clear()
        sheet.warnings |= document.flow.warnings
        document.flow.warnings.clear()
        yield sheet


def _counted(elements: Iterator[Element], kind: str) -> Iterator[tuple[int, int, Element]]:
    """Each element with its number and how many times it repeats."""
    number = 1
    for element in elements:
        count = int(attribute(element, f"number-{kind}-repeated", "1"))
        yield number, count, element
        number += count


def _is_hidden(element: Element) -> bool:
    return attribute(element, "visibility", "visible") != "visible"


def _fill_rows(document: OpenDocument, sheet: Sheet, rows: range, element: Element) -> None:
    for first, count, cell in _counted(element.iterchildren(), "columns"):
        if not (text := _shown(document, sheet, cell)):
            continue
        limits.check_cells(len(rows) * count)
        if (height := int(attribute(cell, "number-rows-spanned", "1"))) > 1:
            sheet.merged.append(Area(rows[0], first, rows[0] + height - 1, first))
        if _is_hidden(element):
            sheet.hidden_rows.update(rows)
        is_covered = local_name(cell) == "covered-table-cell"
        for row in rows:
            for column in range(first, first + count):
                sheet.put(row, column, hidden(text) if is_covered else text)


def _shown(document: OpenDocument, sheet: Sheet, cell: Element) -> str:
    look = document.look(attribute(cell, "style-name"), Look())
    paragraphs = []
    for child in cell:
        blocks = document.block(child, look)
        if local_name(child) == "p":
            paragraphs += blocks
        elif blocks:
            sheet.remarks.append(plain_text(blocks))
    text = _with_value(plain_text(paragraphs), cell)
    if (
        not text
        and attribute(cell, "formula")
        and cell.find("{*}p") is None
        and not attribute(cell, "value-type")
    ):
        sheet.warnings.add("missing_value")
        text = NO_VALUE
    notes, document.notes = plain_text(document.notes), []
    return f"{text} {notes}".strip()


def _with_value(text: str, cell: Element) -> str:
    """Adds the stored value where the displayed text leaves part of it out."""
    if (stored := attribute(cell, "value")) and text not in _TRUTHS:
        is_percentage = attribute(cell, "value-type") == "percentage"
        value = float(stored) * (100 if is_percentage else 1)
        whole = show_general(value) + "%" * is_percentage
        digits = re.sub(r"\D", "", f"{value:.11e}".partition("e")[0]).strip("0")
        return text if text and digits in re.sub(r"\D", "", text) else f"{text} [{whole}]" if text else whole
    if day := attribute(cell, "date-value"):
        day_first = f"{day[8:10]}/{day[5:7]}/"
        is_plain = day[:10] in text or day_first in re.sub(r"\b(\d)\b", r"0\1", re.sub("[.-]", "/", text))
        moment = day[:16].replace("T", " ").removesuffix(" 00:00")
        return (
            text
            if is_plain and (len(moment) == 10 or ":" in text)
            else f"{text} [{moment}]"
            if text
            else moment
        )
    return (
        text
        or attribute(cell, "string-value")
        or attribute(cell, "time-value")
        or attribute(cell, "boolean-value")
    )

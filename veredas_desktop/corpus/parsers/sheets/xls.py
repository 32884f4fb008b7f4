"""Excel 97-2003 workbooks, through xlrd."""

import io
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import xlrd

from veredas_desktop.corpus.parsers.base import ParseOptions
from veredas_desktop.corpus.parsers.markup import Look, in_font, styled
from veredas_desktop.corpus.parsers.members import Members
from veredas_desktop.corpus.parsers.office.protection import decrypted
from veredas_desktop.corpus.parsers.sheets.grid import Area, CellCounter, Sheet
from veredas_desktop.corpus.parsers.sheets.number_format import (
    format_code,
    show_boolean,
    show_number,
    show_text,
)
from veredas_desktop.corpus.parsers.sheets.workbook import ERRORS, NO_VALUE, from_sheets
from veredas_desktop.corpus.parsers.sheets.xls_extras import Extras, scan
from veredas_desktop.domain.documents import Extraction

# Files restate the built-in formats below this number, in their writer's regional settings.
_FIRST_CUSTOM_FORMAT = 50


def parse_xls(data: bytes, options: ParseOptions) -> Extraction:
    members = Members()
    extras = scan(data, members)
    if extras.is_encrypted:
        extras = scan(data := decrypted(data, options.password), members := Members())
    book = xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        ragged_rows=True,
        logfile=io.StringIO(),
        encoding_override=None if extras.has_code_page else "cp1252",
        # Several exporters chain their sectors in a way that Excel accepts and xlrd does not.
        ignore_workbook_corruption=True,
    )
    return from_sheets("xls", _sheets(book, extras, bool(members.found), options), members)


def _sheets(book: Any, extras: Extras, has_members: bool, options: ParseOptions) -> Iterator[Sheet]:
    custom = {
        key: entry.format_str
        for key, entry in book.format_map.items()
        if key >= _FIRST_CUSTOM_FORMAT or book.biff_version < 50
    }
    codes = [format_code(style.format_key, custom) for style in book.xf_list]
    counter = CellCounter()
    for index, source in enumerate(book.sheets()):
        options.on_page(index, book.nsheets)
        sheet = Sheet(source.name, counter, bool(source.visibility))
        sheet.hidden_rows = {row + 1 for row, info in source.rowinfo_map.items() if info.hidden}
        sheet.hidden_columns = {column + 1 for column, info in source.colinfo_map.items() if info.hidden}
        sheet.merged = [
            Area(top + 1, left + 1, bottom, right) for top, bottom, left, right in source.merged_cells
        ]
        for row in range(source.nrows):
            for column, cell in enumerate(source.row(row)):
                runs = source.rich_text_runlist_map.get((row, column), [])
                code = codes[cell.xf_index] if cell.xf_index < len(codes) else "General"
                sheet.put(row + 1, column + 1, _shown(book, cell, code, runs))
        _add_extras(sheet, source, extras, index, has_members)
        yield sheet


def _add_extras(sheet: Sheet, source: Any, extras: Extras, index: int, has_members: bool) -> None:
    found = extras.sheets[index] if index < len(extras.sheets) else None
    for row, column in found.uncalculated if found else []:
        sheet.put(row + 1, column + 1, NO_VALUE)
        sheet.warnings.add("missing_value")
    for (row, column), note in source.cell_note_map.items():
        sheet.annotate(row + 1, column + 1, note.text)
    if found:
        notes = {note.text for note in source.cell_note_map.values()}
        sheet.remarks += [text for text in found.texts if text not in notes]
        if found.has_pictures and has_members:
            sheet.warnings.add("embedded_files")


def _shown(book: Any, cell: Any, code: str, runs: list[tuple[int, int]]) -> str:
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return show_boolean(bool(cell.value))
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return ERRORS.get(cell.value, "#N/A")
    own_font = book.xf_list[cell.xf_index].font_index if cell.xf_index < len(book.xf_list) else 0
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        text = show_number(cell.value, code, from_1904=bool(book.datemode))
        return styled([(_run(book, own_font, "")[0], text)])
    edges = [(0, own_font), *runs, (len(cell.value), 0)]
    text = styled(_run(book, font, cell.value[start:end]) for (start, font), (end, _) in pairwise(edges))
    return show_text(text, code) if text else ""


def _run(book: Any, font_index: int, text: str) -> tuple[Look, str]:
    if font_index >= len(book.font_list):
        return Look(), text
    font = book.font_list[font_index]
    return Look(font.escapement == 1, bool(font.struck_out)), in_font(text, font.name)

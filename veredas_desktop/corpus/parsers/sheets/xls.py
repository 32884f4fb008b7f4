"""Excel 97-2003 workbooks, through xlrd, and the pictures, text boxes and formulas that xlrd passes over."""

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import olefile
import xlrd

from veredas_desktop.corpus.parsers.base import ParseOptions, unsupported
from veredas_desktop.corpus.parsers.markup import Look, in_font, styled
from veredas_desktop.corpus.parsers.members import (
    COMPOUND_SIGNATURE,
    FILE_STREAMS,
    NATIVE_STREAM,
    Members,
    unwrap_native,
)
from veredas_desktop.corpus.parsers.office.protection import decrypted
from veredas_desktop.corpus.parsers.sheets.number_format import (
    format_code,
    show_boolean,
    show_number,
    show_text,
)
from veredas_desktop.corpus.parsers.sheets.workbook import (
    ERRORS,
    NO_VALUE,
    Area,
    CellCounter,
    Sheet,
    from_sheets,
    margin_text,
)
from veredas_desktop.domain.documents import Extraction

_BEGIN, _CONTINUE, _PASSWORD, _CODE_PAGE = 0x809, 0x3C, 0x2F, 0x42
_FORMULA, _HEADER, _FOOTER, _OBJECT, _DRAWINGS, _TEXT_BOX = 0x06, 0x14, 0x15, 0x5D, 0xEB, 0x1B6
_WORKSHEET, _PICTURE_OBJECT = b"\x10\x00", b"\x08\x00"
_BIFF8 = b"\x00\x06"
# What a writer that does not calculate leaves as a result.
_EMPTY_RESULT = b"\x03\x00\x00\x00\x00\x00\xff\xff"
_STORE_ENTRY = 0xF007
_PICTURES = {0xF01A: "emf", 0xF01B: "wmf", 0xF01C: "pict", 0xF01D: "jpg", 0xF01E: "png", 0xF01F: "dib",
             0xF029: "tif", 0xF02A: "jpg"}  # fmt: skip

# Files restate the built-in formats below this number, in their writer's regional settings.
_FIRST_CUSTOM_FORMAT = 50


@dataclass
class SheetExtras:
    texts: list[str] = field(default_factory=list)
    uncalculated: list[tuple[int, int]] = field(default_factory=list)
    has_pictures: bool = False


@dataclass
class Extras:
    sheets: list[SheetExtras] = field(default_factory=list)
    is_encrypted: bool = False
    has_code_page: bool = False


def scan(data: bytes, members: Members) -> Extras:
    if not data.startswith(COMPOUND_SIGNATURE):
        return _scan_stream(data, members)
    with olefile.OleFileIO(io.BytesIO(data)) as compound:
        extras = _scan_stream(
            compound.openstream("Workbook" if compound.exists("Workbook") else "Book").read(), members
        )
        for (folder,) in (path for path in compound.listdir(False, True) if len(path) == 1):
            if folder.startswith("MBD"):
                _embed_object(compound, folder, members)
    return extras


def _embed_object(compound: "olefile.OleFileIO[str]", folder: str, members: Members) -> None:
    for stream in (NATIVE_STREAM, *FILE_STREAMS):
        if compound.exists([folder, stream]):
            content = compound.openstream([folder, stream]).read()
            members.embed(*(unwrap_native(folder, content) if stream == NATIVE_STREAM else (folder, content)))
            return
    members.add(folder, failure=unsupported("reason.attachment_not_stored").extraction("unknown"))


def _scan_stream(stream: bytes, members: Members) -> Extras:
    extras, sheet = Extras(), SheetExtras()
    drawings, is_biff8 = b"", stream[4:6] == _BIFF8
    for kind, body, continuations in _records(stream):
        if kind == _PASSWORD:
            return Extras(is_encrypted=True)
        if kind == _CODE_PAGE:
            extras.has_code_page = True
        elif kind == _BEGIN and body[2:4] == _WORKSHEET:
            extras.sheets.append(sheet := SheetExtras())
        elif kind == _DRAWINGS:
            drawings += body + b"".join(continuations)
        elif is_biff8:
            _note(sheet, kind, body, continuations)
    for number, (suffix, picture) in enumerate(_pictures(drawings), 1):
        members.embed(f"image{number}.{suffix}", picture)
    return extras


def _note(sheet: SheetExtras, kind: int, body: bytes, continuations: list[bytes]) -> None:
    if kind == _TEXT_BOX:
        length = int.from_bytes(body[10:12], "little")
        sheet.texts.append("".join(map(_characters, continuations))[:length])
    elif kind in (_HEADER, _FOOTER):
        sheet.texts.append(margin_text(_characters(body[2:])))
    elif kind == _OBJECT and body[4:6] == _PICTURE_OBJECT:
        sheet.has_pictures = True
    elif kind == _FORMULA and body[6:14] == _EMPTY_RESULT and not _may_give_text(body[22:]):
        row, column = struct.unpack_from("<HH", body)
        sheet.uncalculated.append((row, column))


def _may_give_text(formula: bytes) -> bool:
    """An empty result is real for a formula that holds "", is shared or does anything but arithmetic."""
    last_operator, sum_shortcut, function = formula[-1:], formula[-4:-2], formula[-2:]
    is_call = formula[-4:-3] in (b"\x22", b"\x42", b"\x62")
    is_aggregate = is_call and function in (b"\x00\x00", b"\x04\x00", b"\x05\x00", b"\x06\x00", b"\x07\x00")
    return not (
        last_operator in (b"\x03", b"\x04", b"\x05", b"\x06") or sum_shortcut == b"\x19\x10" or is_aggregate
    )


def _characters(data: bytes) -> str:
    return data[1:].decode("utf-16-le" if data[:1] == b"\x01" else "latin-1", "replace")


def _records(stream: bytes) -> Iterator[tuple[int, bytes, list[bytes]]]:
    position = 0
    pending: tuple[int, bytes, list[bytes]] = (0, b"", [])
    while position + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, position)
        body, position = stream[position + 4 : position + 4 + size], position + 4 + size
        if kind == _CONTINUE:
            pending[2].append(body)
        else:
            yield pending
            pending = (kind, body, [])
    yield pending


def _pictures(drawings: bytes) -> Iterator[tuple[str, bytes]]:
    position = 0
    while position + 8 <= len(drawings):
        options, kind, size = struct.unpack_from("<HHI", drawings, position)
        position += 8
        if kind == _STORE_ENTRY:
            # The picture is the record that follows the entry's fixed fields and its name.
            position += 36 + int.from_bytes(drawings[position + 33 : position + 34])
        elif options & 0xF != 0xF:
            if kind in _PICTURES:
                # One or two hashes and a tag come first.
                start = position + (33 if options >> 4 & 1 else 17)
                yield _PICTURES[kind], drawings[start : position + size]
            position += size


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
    look = Look(font.escapement == 1, bool(font.struck_out), is_underlined=bool(font.underline_type))
    return look, in_font(text, font.name)

"""Excel's binary workbooks. The libraries for them give values without their number formats."""

import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from veredas_desktop.corpus.parsers.base import ParseOptions, damaged
from veredas_desktop.corpus.parsers.markup import Look, in_font, struck, styled
from veredas_desktop.corpus.parsers.members import Members
from veredas_desktop.corpus.parsers.office.package import (
    Package,
    drawn_text,
    embed_cell_pictures,
    embed_files,
)
from veredas_desktop.corpus.parsers.sheets.number_format import (
    format_code,
    show_boolean,
    show_number,
    show_text,
)
from veredas_desktop.corpus.parsers.sheets.workbook import ERRORS, Area, CellCounter, Sheet, from_sheets
from veredas_desktop.domain.documents import Extraction

# Record numbers, from Microsoft's specification MS-XLSB.
_ROW, _PACKED_NUMBER, _SHARED_STRING, _RICH_STRING = 0, 2, 7, 62
_ERRORS, _BOOLEANS, _NUMBERS, _STRINGS = (3, 11), (4, 10), (5, 9), (6, 8)
_CELLS = {_PACKED_NUMBER, _SHARED_STRING, _RICH_STRING, *_ERRORS, *_BOOLEANS, *_NUMBERS, *_STRINGS}
_STRING_ITEM, _FONT, _FORMAT, _STYLE, _COLUMNS = 19, 43, 44, 47, 60
_PROPERTIES, _SHEET, _MERGE, _BEGIN_CELL_STYLES, _BEGIN_NOTE, _NOTE_TEXT = 153, 156, 176, 617, 635, 637


class _Font(NamedTuple):
    look: Look = Look()
    name: str = ""


def parse_xlsb(data: bytes, options: ParseOptions) -> Extraction:
    workbook = _Workbook(Package(data))
    return from_sheets("xlsb", workbook.sheets(options), workbook.members)


class _Workbook:
    def __init__(self, package: Package) -> None:
        self.members = Members()
        self._package = package
        self._part = package.main_part()
        self._records = list(_records(package.read(self._part)))
        self._from_1904 = any(kind == _PROPERTIES and body[0] & 1 for kind, body in self._records)
        self._fonts: dict[int, _Font] = {}
        self._styles: list[tuple[str, int]] = []
        self._read_styles()
        items = self._linked(self._part, "sharedStrings")
        self._strings = [self._rich_text(body) for kind, body in items if kind == _STRING_ITEM]

    def sheets(self, options: ParseOptions) -> Iterator[Sheet]:
        links, counter = self._package.links(self._part), CellCounter()
        entries = [body for kind, body in self._records if kind == _SHEET]
        for done, entry in enumerate(entries):
            options.on_page(done, len(entries))
            identifier, end = _string(entry, 8)
            sheet = Sheet(_string(entry, end)[0], counter, is_hidden=entry[0] != 0)
            if identifier:
                part = links[identifier].target
                self._fill(sheet, part)
                self._add_notes(sheet, part)
                sheet.remarks += drawn_text(self._package, part)
                sheet.warnings |= embed_files(self._package, part, self.members)
            yield sheet
        embed_cell_pictures(self._package, self.members)

    def _linked(self, part: str, kind: str) -> Iterator[tuple[int, bytes]]:
        for target in self._package.linked(part, kind):
            yield from _records(self._package.read(target))

    def _read_styles(self) -> None:
        custom = {}
        for kind, body in self._linked(self._part, "styles"):
            if kind == _FORMAT:
                custom[int.from_bytes(body[:2], "little")] = _string(body, 2)[0]
            elif kind == _FONT:
                self._fonts[len(self._fonts)] = _Font(
                    Look(body[6] == 1, bool(body[2] & 8), is_underlined=bool(body[8])), _string(body, 21)[0]
                )
            elif kind == _BEGIN_CELL_STYLES:
                # Those before it are the named styles, which cells do not point to.
                self._styles.clear()
            elif kind == _STYLE:
                number_format, font = struct.unpack_from("<HH", body, 2)
                self._styles.append((format_code(number_format, custom), font))

    def _fill(self, sheet: Sheet, part: str) -> None:
        row = 0
        for kind, body in _records(self._package.read(part)):
            if kind in _CELLS:
                column, style = struct.unpack_from("<II", body)
                style &= 0xFFFFFF
                code, font = self._styles[style] if style < len(self._styles) else ("General", 0)
                text = self._shown(kind, body[8:], code)
                sheet.put(
                    row, column + 1, struck(text) if self._fonts.get(font, _Font()).look.is_struck else text
                )
            elif kind == _ROW:
                row = int.from_bytes(body[:4], "little") + 1
                if body[11] & 0x10:
                    sheet.hidden_rows.add(row)
            elif kind == _COLUMNS and body[16] & 1:
                first, last = struct.unpack_from("<II", body)
                sheet.hide_columns(first + 1, last + 1)
            elif kind == _MERGE:
                top, bottom, left, right = struct.unpack_from("<4I", body)
                sheet.merged.append(Area(top + 1, left + 1, bottom + 1, right + 1))

    def _add_notes(self, sheet: Sheet, part: str) -> None:
        row = column = 0
        for kind, body in self._linked(part, "comments"):
            if kind == _BEGIN_NOTE:
                row, _, column = struct.unpack_from("<3I", body, 4)
            elif kind == _NOTE_TEXT:
                sheet.annotate(row + 1, column + 1, self._rich_text(body))

    def _shown(self, kind: int, value: bytes, code: str) -> str:
        if kind in _ERRORS:
            return ERRORS.get(value[0], "#N/A")
        if kind in _BOOLEANS:
            return show_boolean(bool(value[0]))
        if kind == _SHARED_STRING:
            return show_text(self._strings[int.from_bytes(value[:4], "little")], code)
        if kind in (*_STRINGS, _RICH_STRING):
            return show_text(self._rich_text(value) if kind == _RICH_STRING else _string(value, 0)[0], code)
        number = _unpacked(value) if kind == _PACKED_NUMBER else struct.unpack_from("<d", value)[0]
        return show_number(number, code, from_1904=self._from_1904)

    def _rich_text(self, body: bytes) -> str:
        text, end = _string(body, 1)
        if not body[0] & 1:
            return text
        count = int.from_bytes(body[end : end + 4], "little")
        edges = [(0, -1), *struct.iter_unpack("<HH", body[end + 4 : end + 4 + 4 * count]), (len(text), -1)]
        runs = (
            (self._fonts.get(font, _Font()), text[start:stop]) for (start, font), (stop, _) in pairwise(edges)
        )
        return styled((font.look, in_font(piece, font.name)) for font, piece in runs)


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    position = 0
    while position < len(data):
        kind, position = _variable_integer(data, position)
        size, position = _variable_integer(data, position)
        if position + size > len(data):
            raise damaged()
        yield kind, data[position : position + size]
        position += size


def _variable_integer(data: bytes, position: int) -> tuple[int, int]:
    value = 0
    for shift in (0, 7, 14, 21):
        byte, position = data[position], position + 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value, position


def _string(body: bytes, start: int) -> tuple[str, int]:
    """The text, and where the next field begins."""
    length = max(int.from_bytes(body[start : start + 4], "little", signed=True), 0)
    end = start + 4 + 2 * length
    return body[start + 4 : end].decode("utf-16-le", "replace"), end


def _unpacked(value: bytes) -> float:
    """Thirty bits of an integer or of a float, which may stand for hundredths."""
    bits = int.from_bytes(value[:4], "little", signed=True)
    number: float = bits >> 2 if bits & 2 else struct.unpack("<d", struct.pack("<ii", 0, bits & ~3))[0]
    return number / 100 if bits & 1 else number

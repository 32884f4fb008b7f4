"""Excel workbooks, streamed from their XML.

openpyxl gives a formula or its saved value but not both, and drops merges and hidden rows when it
streams; calamine gives no number formats.
"""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from veredas_desktop.corpus.parsers.base import ParseOptions
from veredas_desktop.corpus.parsers.markup import Look, in_font, struck, styled
from veredas_desktop.corpus.parsers.members import Members
from veredas_desktop.corpus.parsers.office.package import (
    Element,
    Package,
    attribute,
    drawn_text,
    embed_cell_pictures,
    embed_files,
    is_on,
    local_name,
)
from veredas_desktop.corpus.parsers.sheets.number_format import (
    day_count,
    format_code,
    show_boolean,
    show_number,
    show_text,
)
from veredas_desktop.corpus.parsers.sheets.workbook import (
    NO_VALUE,
    Area,
    CellCounter,
    Sheet,
    from_sheets,
    margin_text,
)
from veredas_desktop.domain.documents import Extraction

_TRUE = ("1", "true")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_MARGINS = ("oddHeader", "oddFooter", "evenHeader", "evenFooter", "firstHeader", "firstFooter")
_ROWS_PER_REPORT = 20_000


class _Style(NamedTuple):
    code: str = "General"
    is_struck: bool = False


def parse_xlsx(data: bytes, options: ParseOptions) -> Extraction:
    workbook = _Workbook(Package(data), options)
    return from_sheets("xlsx", workbook.sheets(), workbook.members)


class _Workbook:
    def __init__(self, package: Package, options: ParseOptions) -> None:
        self.members = Members()
        self._package = package
        self._options = options
        self._part = package.main_part()
        self._root = package.xml(self._part)
        self._from_1904 = attribute(self._root.find("{*}workbookPr"), "date1904") in _TRUE
        self._awaits_calculation = attribute(self._root.find("{*}calcPr"), "fullCalcOnLoad") in _TRUE
        self._strings = [
            _rich_text(item)
            for part in package.linked(self._part, "sharedStrings")
            for item in package.stream(part, "si")
        ]
        self._styles = {
            str(index): style
            for part in package.linked(self._part, "styles")
            for index, style in enumerate(_styles(package.xml(part)))
        }

    def sheets(self) -> Iterator[Sheet]:
        links, counter = self._package.links(self._part), CellCounter()
        entries = self._root.findall("{*}sheets/{*}sheet")
        for done, entry in enumerate(entries):
            sheet = Sheet(entry.get("name", ""), counter, entry.get("state", "visible") != "visible")
            # A macro module is listed among the sheets, with no part.
            if identifier := attribute(entry, "id"):
                part = links[identifier].target
                self._fill(sheet, part, (done, len(entries)))
                self._add_notes(sheet, part)
                sheet.remarks += drawn_text(self._package, part)
                sheet.warnings |= embed_files(self._package, part, self.members)
            yield sheet
        embed_cell_pictures(self._package, self.members)

    def _fill(self, sheet: Sheet, part: str, progress: tuple[int, int]) -> None:
        row = 0
        for count, element in enumerate(self._package.stream(part, "row", "col", "mergeCell", *_MARGINS)):
            tag = local_name(element)
            # An object's anchor has a "row" and a "col" too, which hold only a number.
            if tag == "row" and not (element.text or "").strip():
                row = int(float(element.get("r", row + 1)))
                self._fill_row(sheet, row, element)
            elif tag == "col" and _is_hidden(element, "width"):
                sheet.hide_columns(int(element.get("min", 1)), int(element.get("max", 1)))
            elif tag == "mergeCell":
                first, _, last = element.get("ref", "").partition(":")
                sheet.merged.append(Area(*_position(first), *_position(last or first)))
            elif tag in _MARGINS:
                sheet.remarks.append(margin_text(element.text or ""))
            if count % _ROWS_PER_REPORT == 0:
                self._options.on_page(*progress)

    def _fill_row(self, sheet: Sheet, row: int, element: Element) -> None:
        if _is_hidden(element, "ht"):
            sheet.hidden_rows.add(row)
        column = 0
        for cell in element.iterchildren("{*}c"):
            reference = cell.get("r")
            column = _column(reference.rstrip("0123456789")) if reference else column + 1
            if len(cell):
                style = self._styles.get(cell.get("s", "0"), _Style())
                text = self._shown(cell, style.code)
                if text.endswith(NO_VALUE):
                    sheet.warnings.add("missing_value")
                sheet.put(row, column, struck(text) if style.is_struck else text)

    def _shown(self, cell: Element, code: str) -> str:
        children = {local_name(child): child for child in cell}
        kind = cell.get("t", "n")
        if "is" in children:
            return show_text(_rich_text(children["is"]), code)
        value = children["v"].text if "v" in children else None
        if not value:
            gives_empty_text = kind == "str" and "v" in children
            return NO_VALUE if "f" in children and not gives_empty_text else ""
        if kind in ("s", "str", "inlineStr"):
            return show_text(self._strings[int(value)] if kind == "s" else _unescaped(value), code)
        if kind == "b":
            return show_boolean(value in _TRUE)
        # Some writers save 0 for every formula, and ask Excel to calculate on opening.
        if value == "0" and "f" in children and self._awaits_calculation:
            return f"0 {NO_VALUE}"
        try:
            if kind == "d":
                days = day_count(datetime.fromisoformat(value).replace(tzinfo=None))
                return value if code == "General" else show_number(days, code)
            # Only other programs write more digits than a float holds, and they mean an identifier.
            if len(value) > 15 and value.isdigit():
                return value
            return show_number(float(value), code, from_1904=self._from_1904)
        except ValueError:
            return value

    def _add_notes(self, sheet: Sheet, part: str) -> None:
        notes: dict[str, list[str]] = {}
        for threads in self._package.linked(part, "threadedComment"):
            for note in self._package.xml(threads).iter("{*}threadedComment"):
                notes.setdefault(note.get("ref", "A1"), []).append(note.findtext("{*}text", ""))
        # Each thread is repeated here for older versions, inside a notice from Excel.
        for comments in self._package.linked(part, "comments"):
            for note in self._package.xml(comments).iter("{*}comment"):
                notes.setdefault(note.get("ref", "A1"), list(map(_rich_text, note.iterchildren("{*}text"))))
        for reference, texts in notes.items():
            sheet.annotate(*_position(reference.partition(":")[0]), " / ".join(texts))


def _styles(root: Element) -> Iterator[_Style]:
    custom = {
        int(entry.get("numFmtId", 0)): entry.get("formatCode", "")
        for entry in root.iterfind("{*}numFmts/{*}numFmt")
    }
    fonts = root.findall("{*}fonts/{*}font")
    struck_fonts = {str(index) for index, font in enumerate(fonts) if is_on(font.find("{*}strike"))}
    for style in root.iterfind("{*}cellXfs/{*}xf"):
        yield _Style(format_code(int(style.get("numFmtId", 0)), custom), style.get("fontId") in struck_fonts)


def _rich_text(item: Element) -> str:
    if len(item) == 1 and local_name(item[0]) == "t":
        return _unescaped(item[0].text or "")
    return _unescaped(styled(map(_run, item.iterchildren("{*}t", "{*}r"))))


def _run(run: Element) -> tuple[Look, str]:
    is_raised = attribute(run.find("{*}rPr/{*}vertAlign"), "val") == "superscript"
    text = run.findtext("{*}t", "") if len(run) else run.text or ""
    font = attribute(run.find("{*}rPr/{*}rFont"), "val")
    underline = run.find("{*}rPr/{*}u")
    is_underlined = underline is not None and attribute(underline, "val") != "none"
    return Look(is_raised, is_on(run.find("{*}rPr/{*}strike")), is_underlined=is_underlined), in_font(
        text, font
    )


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)


def _is_hidden(element: Element, size: str) -> bool:
    return element.get("hidden") in _TRUE or element.get(size) in ("0", "0.0")


def _position(reference: str) -> tuple[int, int]:
    letters = reference.rstrip("0123456789")
    return int(reference[len(letters) :] or 1), _column(letters)


@lru_cache(maxsize=1024)
def _column(letters: str) -> int:
    column = 0
    for letter in letters.replace("$", "").upper():
        column = column * 26 + ord(letter) - ord("A") + 1
    return column

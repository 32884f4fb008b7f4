"""Fills a sheet so that numbers and dates are real ones, and text is never anything but text."""

import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from functools import lru_cache
from pathlib import Path

from openpyxl.cell import Cell
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.workbook import Workbook
from openpyxl.worksheet.header_footer import HeaderFooter, HeaderFooterItem
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.findings import FieldValue
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress, ignore_progress
from veredas_desktop.exports.account import product
from veredas_desktop.exports.plain_text import plain
from veredas_desktop.i18n.language import Language

Value = str | int | Decimal | date | datetime | None

# Excel's limits: UTF-16 units in a cell, the digits of a number, and the rows below a sheet's head.
_MOST_UNITS, _MOST_DIGITS, _MOST_ROWS = 32_767, 15, 1_048_575
_MOST_ROW_LINES, _MOST_FACT_LINES, _PRINTED_WIDTH = 8, 27, 310
_ROWS_A_REPORT = 1000
# A spreadsheet reads _x0041_ as "A", unless its first character is itself written that way.
_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_LEADING_ZERO = re.compile(r"\s*0\d")


def typed(field: FieldValue) -> Value:
    """A protocol's number, with its leading zeros or twenty digits, would not survive as a number."""
    if field.kind == "date" and field.value:
        return date.fromisoformat(field.value)
    if field.kind == "number" and field.value and not _LEADING_ZERO.match(field.text):
        number = Decimal(field.value)
        return number if len(number.as_tuple().digits) <= _MOST_DIGITS else field.text
    return field.text


@contextmanager
def written_book(
    file: Path, words: Language, banner: str, cancel: CancelToken, on_progress: OnProgress = ignore_progress
) -> Iterator["Book"]:
    """`banner` is the file's title, and heads every printed page."""
    book = Book(words, plain(banner), cancel, on_progress)
    try:
        yield book
    finally:
        # Saving is what removes openpyxl's temporary files. Saved to a full disk, it leaves its archive open.
        book.workbook.save(packed := io.BytesIO())
    file.write_bytes(packed.getbuffer())


class Book:
    """Rows are written out as they are added, so that a long sheet takes little memory."""

    def __init__(self, words: Language, banner: str, cancel: CancelToken, on_progress: OnProgress) -> None:
        self._words, self._banner, self._cancel, self._on_progress = words, banner, cancel, on_progress
        self.workbook = Workbook(write_only=True)
        self.workbook.properties.title, self.workbook.properties.creator = banner, product()
        font, bold = Font(name="Calibri", size=11), Font(name="Calibri", size=11, bold=True)
        left = Alignment("left", "top", wrap_text=True)
        rule = Side("thin", "D0D4D8")
        ruled, fill = Border(rule, rule, rule, rule), PatternFill("solid", fgColor="E4EAEE")
        right = Alignment("right", "top", indent=1)
        self.workbook.add_named_style(NamedStyle("Figure", font, border=ruled, alignment=right))
        self.workbook.add_named_style(NamedStyle("Words", font, border=ruled, alignment=left))
        self.workbook.add_named_style(NamedStyle("Label", bold, fill, ruled, left))

    def facts(self, title: str, rows: Iterable[tuple[str, Value]]) -> None:
        widths = (38, 110)
        sheet = self._sheet(title, widths)
        for number, (name, value) in enumerate(rows, 1):
            sheet.row_dimensions[number].height = _height((name, value), widths, _MOST_FACT_LINES)
            sheet.append([self._cell(sheet, name, "Label"), self._cell(sheet, value, "Words")])

    def table(self, title: str, columns: Sequence[tuple[str, int]], rows: Iterable[Sequence[Value]]) -> None:
        """Each column is a title, and the most characters that it may be wide."""
        rows = list(rows)
        if len(rows) > _MOST_ROWS:
            raise VeredasError("export.too_many_rows", sheet=title, count=len(rows), most=_MOST_ROWS)
        widths = [
            max(len(name) + 5, min(most, 3 + max((_length(row[at]) for row in rows), default=0)))
            for at, (name, most) in enumerate(columns)
        ]
        sheet = self._sheet(title, widths)
        sheet.freeze_panes = "B2"
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(columns))}{len(rows) + 1}"
        sheet.print_title_rows, sheet.print_title_cols = "1:1", "A:A"
        sheet.append([self._cell(sheet, name, "Label") for name, _ in columns])

        # Styling a cell is slow, and most values repeat. `shown` tells 1.0 from 1.00.
        @lru_cache(maxsize=20_000, typed=True)
        def cell(value: Value, shown: str) -> Cell:
            return self._cell(sheet, value, "Words" if isinstance(value, str) else "Figure")

        for number, row in enumerate(rows, 2):
            self._cancel.check()
            if number % _ROWS_A_REPORT == 0:
                self._on_progress(Progress(message("workbook.writing"), number - 1, len(rows)))
            sheet.row_dimensions[number].height = _height(row, widths, _MOST_ROW_LINES)
            sheet.append([cell(value, str(value)) for value in row])
            del sheet.row_dimensions[number]

    def _sheet(self, title: str, widths: Sequence[int]) -> Worksheet:
        sheet: Worksheet = self.workbook.create_sheet(title)
        for column, width in enumerate(widths, 1):
            sheet.column_dimensions[get_column_letter(column)].width = width
        sheet.page_setup.orientation, sheet.page_setup.paperSize = "landscape", 9
        sheet.page_setup.fitToWidth, sheet.page_setup.fitToHeight = math.ceil(sum(widths) / _PRINTED_WIDTH), 0
        sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
        header, footer = HeaderFooterItem(), HeaderFooterItem()
        # In a header, "&" begins a code, and Excel takes 255 characters with them.
        header.center.text, footer.center.text = self._banner[:120].replace("&", "&&"), "&A · &P / &N"
        sheet.HeaderFooter = HeaderFooter(oddHeader=header, oddFooter=footer)
        return sheet

    def _cell(self, sheet: Worksheet, value: Value, style: str) -> Cell:
        cell = Cell(sheet, 1, 1)
        cell.style = style
        if value is None or value == "":
            return cell
        if isinstance(value, date) and value.year < 1900:
            value = value.isoformat()
        if isinstance(value, str):
            cell.value = self._text(value)
            # openpyxl takes "=…" for a formula and "#N/A" for an error.
            cell.data_type = "s"
            # With this, it stays text even when someone edits the cell.
            cell.quotePrefix = value.lstrip().startswith(("=", "+", "-", "@", "#"))
        elif isinstance(value, datetime):
            cell.value, cell.number_format = value.astimezone().replace(tzinfo=None), "dd/mm/yyyy hh:mm"
        elif isinstance(value, date):
            cell.value, cell.number_format = value, "dd/mm/yyyy"
        elif isinstance(value, Decimal):
            places = len(f"{value:f}".partition(".")[2])
            cell.value, cell.number_format = value, f"0.{'0' * min(places, 30)}" if places else "0"
        else:
            cell.value = value
        return cell

    def _text(self, text: str) -> str:
        text = _ESCAPE.sub("_x005F_", plain(text))
        if len(units := text.encode("utf-16-le")) <= 2 * _MOST_UNITS:
            return text
        notice = f"… {self._words('workbook.cut')}"
        return units[: 2 * (_MOST_UNITS - len(notice))].decode("utf-16-le", "ignore") + notice


def _length(value: Value) -> int:
    """In a column's units, with a little to spare."""
    shown = "31/12/2026 23:59" if isinstance(value, datetime) else "" if value is None else str(value)
    return round(1.1 * len(shown))


def _height(row: Sequence[Value], widths: Sequence[int], most_lines: int) -> int:
    """Not every spreadsheet fits a row to its wrapped text."""
    texts = ((value, width) for value, width in zip(row, widths, strict=True) if isinstance(value, str))
    lines = (sum(1 + _length(line) // width for line in text.split("\n")) for text, width in texts)
    return 15 * min(max(lines, default=1), most_lines) + 2

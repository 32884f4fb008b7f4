"""Laboratory results as a workbook, or as the CSV that a Brazilian spreadsheet program saves."""

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Iterator

from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.writer.excel import ExcelWriter

from sample_corpus.model import FICTION_MARK, LABORATORY, LabSheet, Rendered, Site, brazilian

# Each with its column's width.
HEADS = {
    "Coleta": 13,
    "Ponto": 11,
    "Parâmetro": 28,
    "Sinal": 7,
    "Resultado": 12,
    "Unidade": 11,
    "LQ": 9,
    "Limite": 12,
}
HEAD_ROW = 4


def lab_sheet(site: Site, document: LabSheet) -> Rendered:
    write = _csv if document.path.endswith(".csv") else _workbook
    return Rendered(write(site, document), (1,) * len(document.rows))


def _heads(document: LabSheet) -> dict[str, int]:
    return {head: width for head, width in HEADS.items() if document.sign_column or head != "Sinal"}


def _rows(document: LabSheet) -> Iterator[tuple[datetime.date, tuple[str, ...]]]:
    for day, row in document.rows:
        figure = row.value.removeprefix("<")
        value = (row.value.removesuffix(figure), figure) if document.sign_column else (row.value,)
        yield day, (row.point, row.parameter, *value, row.unit, row.quantification_limit, row.limit)


def _caption(site: Site, document: LabSheet) -> str:
    return f"{site.name} - {document.matrix} - emitido em {brazilian(document.date)}"


def _csv(site: Site, document: LabSheet) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";")
    padding = [""] * (len(_heads(document)) - 1)
    writer.writerows([[_caption(site, document), *padding], list(_heads(document))])
    writer.writerows([brazilian(day), *cells] for day, cells in _rows(document))
    writer.writerow([FICTION_MARK, *padding])
    return text.getvalue().encode("cp1252")


def _workbook(site: Site, document: LabSheet) -> bytes:
    workbook = Workbook()
    sheet = workbook.worksheets[0]
    sheet.title = "Resultados"
    sheet.cell(1, 1, LABORATORY).font = Font(name="Calibri", bold=True, size=14, color="0D548C")
    sheet.cell(2, 1, _caption(site, document))
    for column, (head, width) in enumerate(_heads(document).items(), 1):
        cell = sheet.cell(HEAD_ROW, column, head)
        cell.font = Font(name="Calibri", bold=True, size=11, color="FFFFFF")
        cell.fill = PatternFill("solid", fgColor="0D548C")
        sheet.column_dimensions[cell.column_letter].width = width
    for row, (day, cells) in enumerate(_rows(document), HEAD_ROW + 1):
        sheet.cell(row, 1, day).number_format = "dd/mm/yyyy"
        for column, printed in enumerate(cells, 2):
            value, number_format = _typed(printed)
            sheet.cell(row, column, value).number_format = number_format
    rule = Side("thin", color="999999")
    for ruled_row in sheet.iter_rows(min_row=HEAD_ROW):
        for ruled in ruled_row:
            ruled.border = Border(rule, rule, rule, rule)
            ruled.alignment = Alignment(horizontal="center")
    sheet.cell(sheet.max_row + 2, 1, FICTION_MARK)
    sheet.freeze_panes = f"A{HEAD_ROW + 1}"
    return _saved(workbook, datetime.datetime.combine(document.date, datetime.time(12)))


def _typed(printed: str) -> tuple[str | float, str]:
    """A number is stored as one, in a format that shows the same decimal places."""
    if not re.fullmatch(r"\d+(,\d+)?", printed):
        return printed, "General"
    places = len(printed.partition(",")[2])
    return float(printed.replace(",", ".")), f"{0:.{places}f}"


def _saved(workbook: Workbook, moment: datetime.datetime) -> bytes:
    """`Workbook.save` would put the clock time in the properties and on every member of the archive."""
    workbook.properties.creator = LABORATORY
    workbook.properties.created = workbook.properties.modified = moment
    draft, final = io.BytesIO(), io.BytesIO()
    ExcelWriter(workbook, zipfile.ZipFile(draft, "w")).save()
    with zipfile.ZipFile(draft) as source, zipfile.ZipFile(final, "w") as target:
        for name in source.namelist():
            target.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return final.getvalue()

"""Sheets of results made up for a test, and what code reads in them."""

import io

import openpyxl

from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.recipes.exceedances.judging import stored_results

SHEET = "Mina/Laudos/resultados"


def results_in(firm, content, suffix=".csv"):
    firm.load({SHEET + suffix: content})
    document = firm.workspace.corpus.document(SHEET + suffix)
    return list(stored_results(firm.workspace._store, [document], CancelToken()))


def told(result):
    """Such as "P1 2026-02-10 Zinco 0,9 violates", and then any flags."""
    parts = (
        result.point,
        result.date,
        result.parameter,
        result.value,
        result.state,
        *dict.fromkeys(result.flags),
    )
    return result.fault or " ".join(map(str, filter(None, parts)))


def workbook_of(rows, formats=(), title="Plan1", merged=()):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = title
    for row in rows:
        sheet.append(row)
    for cell, code in dict(formats).items():
        sheet[cell].number_format = code
    for area in merged:
        sheet.merge_cells(area)
    book.save(file := io.BytesIO())
    return file.getvalue()

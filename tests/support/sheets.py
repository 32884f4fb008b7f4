"""Sheets of results made up for a test, and what code reads in them."""

import io

import openpyxl

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.pipeline.cookbook import stored_limits
from veredas_desktop.pipeline.keeping import case_without_a_model
from veredas_desktop.recipes.exceedances.judging import judge_results
from veredas_desktop.recipes.tables.maps import pages_with_rows, read_tables

SHEET = "Mina/Laudos/resultados"


def results_in(firm, content, suffix=".csv"):
    firm.load({SHEET + suffix: content})
    store, d = firm.workspace._store, firm.workspace.corpus.document(SHEET + suffix)
    entry = Covered(d.id, d.path, d.site, d.sha256, d.extraction, Outcome.PARTLY_READ)
    case = case_without_a_model(store, "", [entry], {d.id: d}, limits=stored_limits(store))
    return judge_results(case, list(read_tables(case.sources, d.id, pages_with_rows(case.sources, d.id))))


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

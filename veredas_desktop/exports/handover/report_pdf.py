"""Sets a report's outline as a PDF."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.exports.account import product
from veredas_desktop.exports.handover.outline import (
    BAND,
    TONES,
    Cautions,
    Heading,
    Lines,
    Paragraph,
    Report,
    Table,
)
from veredas_desktop.exports.typesetting import parts
from veredas_desktop.exports.typesetting.blocks import ACCENT, GREY, Block, Picture, Row, Style, Words
from veredas_desktop.exports.typesetting.layout import Layout
from veredas_desktop.exports.typesetting.lines import printable
from veredas_desktop.exports.typesetting.margins import margins
from veredas_desktop.exports.typesetting.painting import pdf_of


def write_pdf(report: Report, file: Path, cancel: CancelToken) -> None:
    words, layout = report.words, Layout()
    layout.add(_blocks(report), cancel.check)
    for number, marks in enumerate(layout.pages, 1):
        folio = words("paper.page_of", page=number, count=len(layout.pages))
        marks += margins(report.name if number > 1 else "", report.firm, folio, report.stamp)
    metadata = {
        "title": printable(" · ".join(filter(None, (report.stamp, report.name)))),
        "author": printable(report.firm),
        "creator": product(),
        "creationDate": f"D:{report.made:%Y%m%d%H%M%S}Z",
    }
    language = "pt-BR" if words.code == "pt" else "en"
    file.write_bytes(pdf_of(layout, metadata, language, lambda _: cancel.check()))


def _blocks(report: Report) -> Iterator[Block]:
    if logo := report.logo:
        yield Picture(logo.png, logo.width, logo.height, framed=False)
    if report.firm:
        yield parts.paragraph(report.firm, Style("hebo", 10, GREY), before=6)
    yield parts.paragraph(report.title, Style("tibo", 21, ACCENT), before=18)
    yield parts.paragraph(report.subtitle, Style(size=12), before=0)
    for part in report.parts:
        match part:
            case Heading(text, 1, new_page):
                yield parts.section(printable(text), "", new_page=new_page)
            case Heading(text, level):
                title = parts.cell(text, style=Style("hebo", 11 if level == 2 else 9.5, ACCENT))
                yield Row((title,), before=13, with_next=True, bookmark=(level, printable(text)))
            case Paragraph(lines):
                yield parts.paragraph(_words(lines, 9), before=5)
            case Cautions(texts):
                yield from parts.spaced(parts.warnings(texts), 10)
            case Table():
                yield from _table(part)


def _table(table: Table) -> Iterator[Row]:
    cells = ([_words(lines, 8) for lines in row] for row in table.rows)
    for row in parts.table(table.columns, cells, table.right):
        yield replace(row, fill=BAND, rule=None, padding=4, with_next=True) if len(row.cells) == 1 else row


def _words(lines: Lines, size: float) -> list[Words]:
    return [
        Words("\n" * (at > 0) + text, Style("hebo" if TONES[tone][1] else "helv", size, TONES[tone][0]))
        for at, (text, tone) in enumerate(lines)
    ]

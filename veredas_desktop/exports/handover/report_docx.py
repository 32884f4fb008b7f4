"""Writes a report's outline as a Word file, with named styles so that the firm can restyle it."""

import io
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor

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
    Span,
    Table,
)
from veredas_desktop.exports.plain_text import plain
from veredas_desktop.exports.typesetting import blocks as page
from veredas_desktop.exports.typesetting.blocks import ACCENT, GREY, INK, Colour

# Size, colour, whether bold, and the space before and after.
_STYLES: dict[str, tuple[float, Colour, bool, float, float]] = {
    "Normal": (9.5, INK, False, 5, 3),
    "Firm": (10, GREY, True, 4, 0),
    "Title": (20, ACCENT, True, 18, 2),
    "Subtitle": (12, INK, False, 0, 10),
    "Heading 1": (14, ACCENT, True, 18, 6),
    "Heading 2": (11, ACCENT, True, 13, 4),
    "Heading 3": (9.5, ACCENT, True, 10, 4),
    "Caution": (9.5, INK, False, 3, 3),
    "Cell": (8, INK, False, 2.5, 2.5),
    "Figure": (8, INK, False, 2.5, 2.5),
    "Band": (8, INK, False, 4, 4),
    "Header": (7.5, GREY, False, 0, 0),
    "Footer": (7.5, GREY, False, 0, 0),
}
# The room on either side of a cell's text, in points.
_PADDING = 4
_MOST_UNSPLIT = 500
# The longest text that a file's properties take.
_MOST_PROPERTY = 255


def write_docx(report: Report, file: Path, cancel: CancelToken) -> None:
    document = docx.Document()
    _define_styles(document, "pt-BR" if report.words.code == "pt" else "en-GB")
    _set_up_pages(document, report)
    _set_properties(document, report)
    if logo := report.logo:
        picture = document.add_picture(io.BytesIO(logo.png), Pt(logo.width), Pt(logo.height))
        # LibreOffice would indent it.
        picture._inline.set("distL", "0")
    for text, style in ((report.firm, "Firm"), (report.title, "Title"), (report.subtitle, "Subtitle")):
        if text:
            document.add_paragraph(plain(text), style)
    for part in report.parts:
        cancel.check()
        match part:
            case Heading(text, level, new_page):
                document.add_heading(plain(text), level).paragraph_format.page_break_before = new_page or None
            case Paragraph(lines):
                _write(document.add_paragraph()._p, lines)
            case Cautions(texts):
                for text in texts:
                    document.add_paragraph(plain(text), "Caution")
            case Table():
                _add_table(document, part, cancel)
    document.save(packed := io.BytesIO())
    file.write_bytes(packed.getbuffer())


def _hex(colour: Colour) -> str:
    return "".join(f"{round(255 * part):02X}" for part in colour)


def _add(parent: Any, tag: str, **attributes: object) -> Any:
    """For what python-docx has no method."""
    child = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    parent.append(child)
    return child


def _define_styles(document: Document, language: str) -> None:
    styles = document.styles
    for name, (size, colour, bold, before, after) in _STYLES.items():
        style: Any = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        # The template's own fonts, rules and tab stops give way.
        style.element.get_or_add_rPr().clear()
        for own in style.element.xpath(
            "w:pPr/w:pBdr | w:pPr/w:tabs | w:pPr/w:numPr | w:pPr/w:contextualSpacing"
        ):
            own.getparent().remove(own)
        if name == "Caution":
            properties = style.element.get_or_add_pPr()
            _add(_add(properties, "pBdr"), "left", val="single", sz=18, space=6, color=_hex(page.ALERT))
            _add(properties, "shd", val="clear", fill=_hex(page.ALERT_SHADE))
            style.paragraph_format.left_indent = Pt(8)
        font, spacing = style.font, style.paragraph_format
        font.name, font.size, font.bold = "Arial", Pt(size), bold
        font.color.rgb = RGBColor.from_string(_hex(colour))
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1.08
    for default in styles.element.xpath("w:docDefaults//w:lang"):
        default.set(qn("w:val"), language)
    styles["Figure"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    styles["Band"].paragraph_format.keep_with_next = True
    for tone, (colour, bold) in TONES.items():
        font = styles.add_style(f"Tone {tone}", WD_STYLE_TYPE.CHARACTER).font
        font.color.rgb, font.bold = RGBColor.from_string(_hex(colour)), bold or None


def _set_up_pages(document: Document, report: Report) -> None:
    section = document.sections[0]
    section.page_width, section.page_height = Pt(page.PAGE_WIDTH), Pt(page.PAGE_HEIGHT)
    section.left_margin = section.right_margin = Pt(page.MARGIN)
    section.top_margin = section.bottom_margin = Pt(page.TOP)
    section.different_first_page_header_footer = True
    headers = ((section.first_page_header, ""), (section.header, report.name))
    footers = ((section.first_page_footer, report.firm), (section.footer, report.firm))
    for margin, text in (*headers, *footers):
        margin.paragraphs[0].paragraph_format.tab_stops.add_tab_stop(Pt(page.WIDTH), WD_TAB_ALIGNMENT.RIGHT)
        margin.paragraphs[0].add_run(" ".join(plain(text).split()) + "\t")
    for header, _ in headers:
        header.paragraphs[0].add_run(report.stamp, "Tone grave")
    for footer, _ in footers:
        line = footer.paragraphs[0]
        for at, piece in enumerate(
            report.words("paper.page_of", page="|PAGE|", count="|NUMPAGES|").split("|")
        ):
            run = line.add_run("1" if at % 2 else piece)
            if at % 2:
                _add(line._p, "fldSimple", instr=piece).append(run._r)


def _set_properties(document: Document, report: Report) -> None:
    """None of the template's own are left: its author, its dates, or the picture of its first page."""
    core = document.core_properties
    core.title = plain(" · ".join(filter(None, (report.stamp, report.name))))[:_MOST_PROPERTY]
    core.author, core.last_modified_by = plain(report.firm)[:_MOST_PROPERTY], product()
    core.comments, core.created, core.modified = "", report.made, report.made
    relations = document.part.package.rels
    for key in [key for key, each in relations.items() if each.reltype == RELATIONSHIP_TYPE.THUMBNAIL]:
        del relations[key]
    # Word would otherwise open the file in the compatibility mode of the template's version.
    for mode in document.settings.element.xpath("w:compat/w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")


def _add_table(document: Document, table: Table, cancel: CancelToken) -> None:
    """Rows are copied from a pattern, since python-docx takes milliseconds over each cell that it makes."""
    shares = [share for _, share in table.columns]
    room = page.WIDTH - 2 * _PADDING * len(shares)
    widths = [room * share / sum(shares) + 2 * _PADDING for share in shares]
    grid = document.add_table(0, len(widths))
    grid.autofit = False
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = Pt(width)
    properties = grid._tbl.tblPr
    margins = _add(properties, "tblCellMar")
    for side in ("left", "right"):
        _add(margins, side, w=20 * _PADDING, type="dxa")
    # The schema fixes the order, and the look comes last.
    properties.extend(properties.xpath("w:tblLook"))
    styles = ["Figure" if at in table.right else "Cell" for at in range(len(widths))]
    head = _pattern(widths, styles, page.SHADE, ("cantSplit", "tblHeader"))
    for paragraph in head.xpath(".//w:p"):
        paragraph.pPr.keepNext_val = True
    ordinary, band = _pattern(widths, styles), _pattern([page.WIDTH], ["Band"], BAND, (), len(widths))
    titles = [[Span(title, "strong")] for title, _ in table.columns]
    for pattern, cells in (
        (head, titles),
        *((band if len(row) == 1 else ordinary, row) for row in table.rows),
    ):
        cancel.check()
        grid._tbl.append(row := deepcopy(pattern))
        # Word cuts off a row that is taller than a page, if it may not split it.
        if sum(len(span.text) for lines in cells for span in lines) > _MOST_UNSPLIT:
            row.trPr.clear()
        for paragraph, lines in zip(list(row.iter(qn("w:p"))), cells, strict=True):
            _write(paragraph, lines)


def _pattern(
    widths: Sequence[float],
    styles: Sequence[str],
    fill: Colour | None = None,
    options: Sequence[str] = ("cantSplit",),
    span: int = 1,
) -> Any:
    """An empty row. It is ruled below, unless it has a `fill`."""
    row = OxmlElement("w:tr")
    row_properties = _add(row, "trPr")
    for option in options:
        _add(row_properties, option)
    for width, style in zip(widths, styles, strict=True):
        properties = _add(cell := _add(row, "tc"), "tcPr")
        _add(properties, "tcW", w=round(20 * width), type="dxa")
        if span > 1:
            _add(properties, "gridSpan", val=span)
        if fill:
            _add(properties, "shd", val="clear", fill=_hex(fill))
        else:
            _add(_add(properties, "tcBorders"), "bottom", val="single", sz=4, color=_hex(page.RULE))
        _add(cell, "p").style = style
    return row


def _write(paragraph: Any, lines: Lines) -> None:
    for at, (text, tone) in enumerate(lines):
        run = _add(paragraph, "r")
        if tone != "plain":
            _add(_add(run, "rPr"), "rStyle", val=f"Tone{tone}")
        for number, line in enumerate(plain(text).split("\n")):
            if at or number:
                _add(run, "br")
            run.add_t(line)

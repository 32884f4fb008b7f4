"""Plain text, which may turn out to be a table of delimited values."""

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.base import ParseOptions, from_pages
from veredas_desktop.corpus.parsers.decoding import decode_text
from veredas_desktop.corpus.parsers.markup import clean, unmarked
from veredas_desktop.corpus.parsers.sheets.delimited import delimited_sheet
from veredas_desktop.domain.documents import Extraction
from veredas_desktop.domain.pages import Page


def parse_text(data: bytes, options: ParseOptions) -> Extraction:
    limits.check_characters(len(data))
    text = unmarked(clean(decode_text(data)))
    warnings = ("undecoded_characters",) if "\ufffd" in text else ()
    if sheet := delimited_sheet(text):
        sheet.warnings.update(warnings)
        return from_pages("csv", [sheet.page(1)])
    pages = text.split("\f")
    # A form feed ends a page, so the last one starts none.
    if len(pages) > 1 and not pages[-1].strip():
        pages.pop()
    return from_pages(
        "text", (Page(number, _lines(page), warnings=warnings) for number, page in enumerate(pages, 1))
    )


def _lines(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.splitlines()).strip("\n")

"""What the workbook formats do alike once their sheets are filled."""

import re
from collections.abc import Iterable

from veredas_desktop.corpus.parsers import failures
from veredas_desktop.corpus.parsers.base import from_pages
from veredas_desktop.corpus.parsers.members import Members
from veredas_desktop.corpus.parsers.sheets.grid import Sheet
from veredas_desktop.domain.documents import Extraction

# Stands in for a formula with no saved value, which a blank would pass off as "not measured".
NO_VALUE = "[=?]"
# How the binary formats number the errors.
ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
_PRINT_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Z])')
_PAGE_NUMBER = re.compile(r"(?i:p[aá]g(?:e|ina|\.)?) *&P(?: *(?:de|of|/) *&N)?")


def margin_text(code: str) -> str:
    """The words of a printed header or footer, without its layout codes and page numbers."""
    return "&".join(_PRINT_CODE.sub(" ", _PAGE_NUMBER.sub("", piece)) for piece in code.split("&&"))


def from_sheets(file_format: str, sheets: Iterable[Sheet], members: Members) -> Extraction:
    pages = [sheet.page(number) for number, sheet in enumerate(sheets, 1)]
    if not pages:
        raise failures.damaged()
    return from_pages(file_format, pages, members=members.found)

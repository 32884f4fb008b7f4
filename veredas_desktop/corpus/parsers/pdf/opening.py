"""Opens a PDF for reading or drawing."""

import re

import pymupdf
from pymupdf import mupdf

from veredas_desktop.corpus.parsers.base import Unreadable, damaged
from veredas_desktop.corpus.parsers.pdf.structure import Bookmark, Structure, rebuilt
from veredas_desktop.domain.documents import DocumentStatus
from veredas_desktop.domain.messages import message

# MuPDF would print each flaw in a file on standard output, where the commands write JSON.
pymupdf.TOOLS.mupdf_display_errors(False)
pymupdf.TOOLS.mupdf_display_warnings(False)

MUPDF_ERRORS = (RuntimeError, ValueError, mupdf.FzErrorBase)

_LOSS = re.compile(
    "read error|content stream is not|padding truncated|cannot (load|decode) .*image", re.IGNORECASE
)
# Many sound files end their streams untidily, so this counts only in one that needed repair.
_UNTIDY_END = re.compile("premature end|stream length", re.IGNORECASE)


def warned_of_loss(page: pymupdf.Page) -> bool:
    """Whether MuPDF left something out since it was last asked. It only warns, and shows what remains."""
    warnings = pymupdf.TOOLS.mupdf_warnings(reset=True)
    return bool(_LOSS.search(warnings) or (_UNTIDY_END.search(warnings) and page.parent.is_repaired))


def open_pdf(data: bytes, password: str | None) -> pymupdf.Document:
    """What MuPDF cannot open whole is tried again as pypdf rebuilds it."""
    document = _opened(data, password)
    if (document is None or _hides_pages(document)) and (copy := rebuilt(data)):
        document = _opened(copy, password) or document
    if document is None:
        raise damaged("reason.pdf_damaged")
    return document


def pdf_outline(data: bytes, password: str | None = None) -> list[Bookmark]:
    """The PDF's bookmarks with their pages. Empty if it has none or cannot be opened."""
    try:
        with open_pdf(data, password) as document:
            return Structure(document).outline()
    except Unreadable:
        return []


def _opened(data: bytes, password: str | None) -> pymupdf.Document | None:
    try:
        document = pymupdf.open(stream=data, filetype="pdf")
        if document.needs_pass and not document.authenticate(password or ""):
            code = "reason.pdf_wrong_password" if password else "reason.pdf_needs_password"
            raise Unreadable(DocumentStatus.ENCRYPTED, message(code))
        return document if document.page_count else None
    except MUPDF_ERRORS as error:
        if "encryption" in f"{error} {error.__cause__}":
            raise Unreadable(DocumentStatus.ENCRYPTED, message("reason.pdf_certificate")) from error
        return None


def _hides_pages(document: pymupdf.Document) -> bool:
    """Whether the page tree holds more pages than it declares. MuPDF would stop at the declared number."""
    kids = mupdf.pdf_dict_getp(mupdf.pdf_trailer(mupdf.pdf_specifics(document.this)), "Root/Pages/Kids")
    branches = (mupdf.pdf_array_get(kids, index) for index in range(mupdf.pdf_array_len(kids)))
    held = sum(max(mupdf.pdf_to_int(mupdf.pdf_dict_gets(branch, "Count")), 1) for branch in branches)
    return bool(held > document.page_count)

"""Opens a PDF for reading or drawing."""

import re

import pymupdf

from veredas_desktop.corpus.parsers.base import Unreadable
from veredas_desktop.domain.documents import DocumentStatus
from veredas_desktop.domain.messages import message

# MuPDF would print each flaw in a file on standard output, where the commands write JSON.
pymupdf.TOOLS.mupdf_display_errors(False)
pymupdf.TOOLS.mupdf_display_warnings(False)

MUPDF_ERRORS = (RuntimeError, ValueError, pymupdf.mupdf.FzErrorBase)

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
    try:
        document = pymupdf.open(stream=data, filetype="pdf")
        if document.needs_pass and not document.authenticate(password or ""):
            code = "reason.pdf_wrong_password" if password else "reason.pdf_needs_password"
            raise Unreadable(DocumentStatus.ENCRYPTED, message(code))
        if document.page_count:
            return document
    except MUPDF_ERRORS as error:
        if "encryption" in f"{error} {error.__cause__}":
            raise Unreadable(DocumentStatus.ENCRYPTED, message("reason.pdf_certificate")) from error
    raise Unreadable(DocumentStatus.DAMAGED, message("reason.pdf_damaged"))

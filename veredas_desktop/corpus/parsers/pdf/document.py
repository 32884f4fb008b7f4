"""Reads a PDF page by page."""

from contextlib import closing

import pymupdf

from veredas_desktop.corpus.parsers.base import ParseOptions, Unreadable
from veredas_desktop.corpus.parsers.pdf.attachments import embedded_files
from veredas_desktop.corpus.parsers.pdf.figures import RegionScanner
from veredas_desktop.corpus.parsers.pdf.opening import open_pdf
from veredas_desktop.corpus.parsers.pdf.page import start_page
from veredas_desktop.corpus.parsers.scanning import (
    OcrQueue,
    PendingPage,
    check_page_count,
    collect,
    damaged_page,
)
from veredas_desktop.domain.documents import DocumentStatus, Extraction
from veredas_desktop.domain.messages import message


def parse_pdf(data: bytes, options: ParseOptions) -> Extraction:
    with open_pdf(data, options.password) as document, closing(OcrQueue(options)) as queue:
        total = document.page_count
        check_page_count(total)
        if document.xref_get_key(document.pdf_catalog(), "NeedsRendering")[1] == "true":
            # Its pages only ask for Adobe's viewer, which builds the real ones from XML.
            raise Unreadable(DocumentStatus.UNSUPPORTED, message("reason.pdf_dynamic_form"))
        scanner = RegionScanner(queue)
        pending = (_start_or_report(document, index, scanner) for index in range(total))
        return collect("pdf", pending, total, options, embedded_files(document))


def _start_or_report(document: pymupdf.Document, index: int, scanner: RegionScanner) -> PendingPage:
    try:
        return start_page(document[index], scanner)
    except Exception:
        # Whatever is wrong with one page, the others are still worth reading.
        return damaged_page(index + 1)

"""Reads PDFs: the text layer where it can be trusted, and OCR for the rest."""

from veredas_desktop.corpus.parsers.pdf.document import parse_pdf

__all__ = ["parse_pdf"]

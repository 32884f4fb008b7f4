"""Reads PDFs: the text layer where it can be trusted, and OCR for the rest."""

from veredas_desktop.corpus.readers.pdf.document import read_pdf

__all__ = ["read_pdf"]

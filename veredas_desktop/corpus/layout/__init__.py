"""Arranges positioned words into lines and table rows, the same way for a text layer and for OCR."""

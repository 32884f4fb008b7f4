"""Reads a picture of a page: cleans and straightens it, finds its tables, and asks the OCR engines."""

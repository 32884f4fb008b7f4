"""Turns the bytes of a file into pages. Each reader is imported when its format is first met."""

from veredas_desktop.corpus.readers.base import ReadOptions
from veredas_desktop.corpus.readers.dispatch import displayable_bytes, read_file

# Part of an extraction's key: raise it when the same bytes would now be read differently.
READER_VERSION: int = 1

__all__ = ["READER_VERSION", "ReadOptions", "displayable_bytes", "read_file"]

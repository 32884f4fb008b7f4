"""Turns the bytes of a file into pages. Each parser is imported when its format is first met."""

from veredas_desktop.corpus.parsers.base import ParseOptions
from veredas_desktop.corpus.parsers.formats import displayable_bytes, parse_file

# Part of an extraction's key: raise it when the same bytes would now be read differently.
READER_VERSION: int = 1

__all__ = ["READER_VERSION", "ParseOptions", "displayable_bytes", "parse_file"]

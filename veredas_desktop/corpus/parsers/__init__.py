"""Turns the bytes of a file into pages. Each parser is imported when its format is first met."""

from veredas_desktop.corpus.parsers.base import ParseOptions
from veredas_desktop.corpus.parsers.formats import VERSIONS, displayable_bytes, parse_file, parser_version

__all__ = ["VERSIONS", "ParseOptions", "displayable_bytes", "parse_file", "parser_version"]

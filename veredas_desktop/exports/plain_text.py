"""Makes any text fit for the XML of a workbook or a Word file, and for a calendar."""

import re

_LINE_END = re.compile("\r\n?")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def plain(text: str) -> str:
    """A character that the formats forbid is shown by its number, and so is never lost."""
    return _FORBIDDEN.sub(lambda match: f"[U+{ord(match[0]):04X}]", _LINE_END.sub("\n", text))

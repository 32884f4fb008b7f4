"""Turns bytes into text."""

import math

WINDOWS = "cp1252"


class UnknownEncoding(OSError):
    """The bytes are in none of the encodings tried. Whoever reads a file already reports an `OSError`."""


def decode_text(data: bytes, legacy: str = WINDOWS) -> str:
    """Reads UTF-8, UTF-16 or UTF-32 (these two with their byte order mark), or the `legacy` encoding."""
    from charset_normalizer import from_bytes

    # The default threshold would refuse a short text or a table of signs as too messy to be text.
    matches = from_bytes(
        data,
        cp_isolation=["utf_8", "utf_16", "utf_32", legacy],
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    if not matches:
        raise UnknownEncoding("the text is not in UTF-8, UTF-16 or Windows-1252")
    # Valid UTF-8 is UTF-8. `best()` would take a short "§" for the Windows "Â§".
    return str(min(matches, key=lambda match: not match.encoding.startswith("utf")))

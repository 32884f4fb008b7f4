"""Counts of a text from which its tokens can be estimated and bounded, so that a plan need not fetch it."""

import re
import string
import struct
from collections.abc import Iterable
from typing import NamedTuple

from veredas_desktop.domain.pages import CELL_SEPARATOR, Page

# Some files are a single line of any length; it is read, and cited, in pieces.
LONGEST_LINE = 2000

_DIGITS = string.digits.encode()
_SIGNS = (string.punctuation + "\n").encode()
_CONTROLS = bytes(set(range(0x20)) - set(b"\n\t"))
_NOT_BLANK = re.compile(r"\S")
_PACKED = struct.Struct("<9I")


class Size(NamedTuple):
    chars: int
    utf8_bytes: int
    digits: int
    # Punctuation and line ends.
    signs: int


class PageSize(NamedTuple):
    """Stored, and checked by `verify`: what each field counts must never change."""

    chars: int
    utf8_bytes: int
    digits: int
    signs: int
    line_ends: int
    # Those that are not blank.
    lines: int
    rows: int
    # The characters that take two bytes in JSON, line ends aside.
    escapes: int
    # A model is shown its lines just as they are, with nothing added but their numbers.
    is_plain: int


def size_of(text: str) -> Size:
    data = text.encode()
    digits = len(data) - len(data.translate(None, _DIGITS))
    return Size(len(text), len(data), digits, len(data) - len(data.translate(None, _SIGNS)))


def rows_in(text: str) -> int:
    return sum(CELL_SEPARATOR in line for line in text.split("\n")) if CELL_SEPARATOR in text else 0


def packed_sizes(pages: Iterable[Page]) -> bytes:
    return b"".join(_PACKED.pack(*_page_size(page)) for page in pages)


def unpacked_sizes(packed: bytes) -> list[PageSize]:
    return list(map(PageSize._make, _PACKED.iter_unpack(packed)))


def plain_size(text: str) -> PageSize:
    """The size of whole lines of a page that is known to be plain."""
    lines = text.split("\n")
    escapes = sum(map(text.count, '"\\\t'))
    return PageSize(
        *size_of(text), len(lines) - 1, len(lines) - lines.count(""), rows_in(text), escapes, True
    )


def _page_size(page: Page) -> PageSize:
    text, data = page.text, page.text.encode()
    lines = list(filter(None, text.split("\n")))
    filled = len(list(filter(_NOT_BLANK.search, lines)))
    is_plain = (
        not (page.name or page.tables or "<|" in text)
        and filled == len(lines)
        and max(map(len, lines), default=0) <= LONGEST_LINE
        and len(data.translate(None, _CONTROLS)) == len(data)
    )
    escapes = len(data) - len(data.translate(None, b'"\\\t'))
    return PageSize(*size_of(text), text.count("\n"), filled, rows_in(text), escapes, is_plain)

"""Splits RTF into groups, control words and text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    rb"\\([a-zA-Z]+)(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2})+)|\\(.)|([{}])|([^\\{}]+)", re.DOTALL
)


class Token(NamedTuple):
    """`word` is a brace, a control word or symbol, or empty for the text in `data`."""

    word: str
    number: int | None = None
    data: bytes = b""


def tokens(source: bytes) -> Iterator[Token]:
    position = 0
    while match := _TOKEN.search(source, position):
        position = match.end()
        word, number, escaped, symbol, brace, text = match.groups()
        if word == b"bin":
            end = position + max(int(number or 0), 0)
            yield Token("bin", data=source[position:end])
            position = end
        elif word:
            yield Token(word.decode(), int(number) if number else None)
        elif escaped:
            yield Token("", data=bytes.fromhex(escaped.replace(b"\\'", b"").decode()))
        elif symbol and symbol in b"\\{}":
            yield Token("", data=symbol)
        elif symbol or brace:
            yield Token("par" if symbol in (b"\r", b"\n") else (symbol or brace).decode("latin-1"))
        elif text := text.translate(None, b"\r\n"):
            yield Token("", data=text)

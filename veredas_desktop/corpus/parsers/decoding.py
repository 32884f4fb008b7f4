"""Finds the encoding of text that does not state one, or states it wrongly."""

import codecs
import re
from collections import Counter
from contextlib import suppress

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Windows, DOS and the old Mac. Statistical detectors confuse these on short Portuguese text.
_WESTERN = ("cp1252", "cp850", "mac_roman")
_LETTERS = "áàâãçéêíóôõú"
_SYMBOLS = "ºª°µ²³§±–—“”‘’•…€£·×\xa0üñè"
_MISPLACED = re.compile(r"[a-z][À-Ý]|[A-Z]{2}[à-ý][A-Z]|[A-Za-z][§±µ·×‘“•€£…][a-z]|\b[‡‚ƒˆ]")
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_ESCAPED_BYTES = re.compile("[\udc80-\udcff]+")
_ACCENTS = re.compile("[\xa0-\xff\u2010-\u2026]")
_SAMPLE = 200_000


def decode_text(data: bytes, declared: str | None = None) -> str:
    """A byte order mark wins, then valid UTF-8, then what the file `declared`, then the likeliest."""
    if wide := _wide_encoding(data):
        return data.decode(wide, "replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    stated = _codec_name(declared)
    if stated and stated.startswith(("iso2022", "utf-7")):
        return data.decode(stated, "replace")
    with suppress(UnicodeDecodeError):
        return data.decode("utf-8")
    if stated and stated not in ("ascii", "iso8859-1") and not stated.startswith("utf"):
        with suppress(UnicodeDecodeError, LookupError):
            return data.decode(stated)
    return _decode_mixed(data) or data.decode(_legacy_encoding(data), "replace")


def code_page(number: int) -> str | None:
    """Python's name for a Windows code page."""
    return "mac_roman" if number == 10000 else _codec_name(f"cp{number}")


def looks_like_text(sample: str) -> bool:
    # Some exports are padded with zeros to a block's size.
    body = sample.rstrip("\x00")
    strange = len(_CONTROLS.findall(body))
    padded = len(sample) - len(body) > 1 and "\n" not in body
    return bool(body) and not padded and strange <= len(body) / 50


def likeliest_western(data: bytes, encodings: tuple[str, ...] = _WESTERN) -> str:
    """The encoding under which `data` looks most like Portuguese; the first one wins a tie."""
    sample = b" ".join(re.findall(rb"[A-Za-z]{0,2}(?:[\x80-\xff]+[A-Za-z]{0,2})+", _from_first_accent(data)))
    return max(encodings, key=lambda encoding: _plausibility(sample.decode(encoding, "replace")))


def _from_first_accent(data: bytes) -> bytes:
    first = re.search(rb"[\x80-\xff]", data)
    start = max(first.start() - 2, 0) if first else 0
    return data[start : start + _SAMPLE]


def _plausibility(text: str) -> int:
    score = -3 * len(_MISPLACED.findall(text))
    for character, count in Counter(text).items():
        if character.lower() in _LETTERS or character in _SYMBOLS:
            score += count
        elif not character.isascii():
            score -= count
    return score


def _codec_name(declared: str | None) -> str | None:
    try:
        return codecs.lookup(declared).name if declared else None
    except (LookupError, ValueError):
        return None


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    even, odd = data[:4096:2], data[1:4096:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) > 0.7 * len(high) and low.count(0) < 0.05 * len(low):
            return encoding
    return None


def _decode_mixed(data: bytes) -> str | None:
    """UTF-8 to which another program appended Windows text, or which was cut inside a character."""
    text = data.decode("utf-8", "surrogateescape")
    valid = len(_ACCENTS.findall(text))
    # A Windows "Ã" before a closing quote or a hard space is valid UTF-8 by accident, but is rare.
    if valid * 20 < len(_ESCAPED_BYTES.findall(text)):
        return None
    return _ESCAPED_BYTES.sub(
        lambda run: run[0].encode("utf-8", "surrogateescape").decode("cp1252", "replace"), text
    )


def _is_another_script(data: bytes) -> bool:
    """Western words have an accent here and there; other alphabets fill whole words with high bytes."""
    sample = _from_first_accent(data)
    in_runs = sum(map(len, re.findall(rb"(?:([\x80-\xff])(?!\1)){5}", sample))) * 5
    return in_runs > 20 and in_runs > len(re.findall(rb"[\x80-\xff]", sample)) / 3


def _legacy_encoding(data: bytes) -> str:
    if _is_another_script(data):
        from charset_normalizer import from_bytes

        if best := from_bytes(data[:_SAMPLE], cp_exclusion=["mac_cyrillic", "mac_greek"]).best():
            return best.encoding
    return likeliest_western(data)

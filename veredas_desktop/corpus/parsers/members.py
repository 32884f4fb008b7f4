"""Gathers the files found inside another under safe, distinct names, and unwraps Office's objects."""

import io
import posixpath
import re
import struct
import warnings

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.markup import one_line
from veredas_desktop.domain.documents import Extraction, Member
from veredas_desktop.text.decoding import decode_text

# Bullets, icons and small logos. A single pasted line of text is already wider than this.
_DECORATION_PIXELS = 160
_RULE_PIXELS = 8

COMPOUND_SIGNATURE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
NATIVE_STREAM = "\x01Ole10Native"
FILE_STREAMS = ("CONTENTS", "Package", "package_stream")
# A label, the source's path and a temporary path stand before the content's size.
_PACKAGED = re.compile(rb".{4}\x02\x00([^\x00]*)\x00[^\x00]*\x00.{8}[^\x00]*\x00(.{4})", re.DOTALL)


class Members:
    def __init__(self) -> None:
        self.found: list[Member] = []
        self._copies: dict[str, int] = {}
        self._embedded: set[bytes] = set()

    def add(self, name: str, data: bytes = b"", failure: Extraction | None = None) -> str:
        """Returns the name that the member got."""
        limits.check_members(len(self.found) + 1)
        parts = [part for part in re.split(r"[/\\]", one_line(name)) if part.strip(". ")]
        name = "/".join(parts) or "file"
        stem, suffix = posixpath.splitext(name)
        wanted = name.casefold()
        while name.casefold() in self._copies:
            self._copies[wanted] += 1
            name = f"{stem} ({self._copies[wanted]}){suffix}"
        self._copies[name.casefold()] = 1
        self.found.append(Member(name, data, failure))
        return name

    def embed(self, name: str, data: bytes) -> bool:
        """Adds a pasted picture or object once, and says whether it is more than a decoration."""
        if data in self._embedded:
            return True
        if not data or is_decoration(data):
            return False
        self._embedded.add(data)
        self.add(*unwrap_object(posixpath.basename(name), data))
        return True


def is_decoration(data: bytes) -> bool:
    from PIL import Image

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            size = Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP")).size
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    return max(size) < _DECORATION_PIXELS or min(size) < _RULE_PIXELS


def unwrap_object(name: str, data: bytes) -> tuple[str, bytes]:
    """The inner file's name and bytes, or the same again when there is no known wrapper."""
    if not data.startswith(COMPOUND_SIGNATURE):
        return name, data
    import olefile

    try:
        with olefile.OleFileIO(io.BytesIO(data)) as compound:
            if compound.exists(NATIVE_STREAM):
                return unwrap_native(name, compound.openstream(NATIVE_STREAM).read())
            for stream in filter(compound.exists, FILE_STREAMS):
                content = compound.openstream(stream).read()
                return posixpath.splitext(name)[0] + (".pdf" if content.startswith(b"%PDF") else ""), content
    except (OSError, ValueError, IndexError, struct.error):
        # Handed on as it is, it will be listed as damaged.
        pass
    return name, data


def unwrap_native(name: str, stream: bytes) -> tuple[str, bytes]:
    if not (packaged := _PACKAGED.match(stream)):
        return name, stream[4:]
    size = int.from_bytes(packaged[2], "little")
    label = decode_text(packaged[1]).rpartition("\\")[2]
    return label or name, stream[packaged.end() : packaged.end() + size]

"""Gathers the files found inside another, under names that are safe and distinct."""

import io
import posixpath
import re
import warnings

from veredas_desktop.corpus.parsers import limits
from veredas_desktop.corpus.parsers.markup import one_line
from veredas_desktop.corpus.parsers.office.objects import unwrap_object
from veredas_desktop.domain.documents import Extraction, Member

# Bullets, icons and small logos. A single pasted line of text is already wider than this.
_DECORATION_PIXELS = 160
_RULE_PIXELS = 8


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

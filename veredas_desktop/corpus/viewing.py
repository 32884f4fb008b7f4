"""Draws a stored page from the workspace's own copy of the file."""

import threading
from functools import lru_cache

from veredas_desktop.domain.pages import PageImage
from veredas_desktop.store import Store

# PyMuPDF is not thread-safe.
PYMUPDF_LOCK = threading.Lock()


class PageDrawer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._bytes = lru_cache(maxsize=2)(self._load)

    def draw(self, extraction: str, number: int, width: int) -> PageImage:
        from veredas_desktop.corpus.rendering import render_page

        info = self._store.extractions.info(extraction)
        data = self._bytes(self._store.extractions.display_copy(info.sha256))
        with PYMUPDF_LOCK:
            return render_page(data, info.format, number, width)

    def _load(self, sha256: str) -> bytes:
        from veredas_desktop.corpus.parsers import displayable_bytes

        return displayable_bytes(self._store.originals.get(sha256))

"""Draws a stored page from the workspace's own copy of the file."""

import threading
from functools import lru_cache

from veredas_desktop.corpus.bundles import page_in_file
from veredas_desktop.corpus.parsers import displayable_bytes
from veredas_desktop.corpus.parsers.base import Unreadable
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.pages import PageImage
from veredas_desktop.store import Store

# PyMuPDF is not thread-safe.
PYMUPDF_LOCK = threading.Lock()
_MAX_PIXELS = 100_000_000


class PageDrawer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._bytes = lru_cache(maxsize=2)(self._load)

    def draw(self, extraction: str, number: int, width: int) -> PageImage:
        info = self._store.extractions.info(extraction)
        data = self._bytes(self._store.extractions.display_copy(info.sha256))
        in_file = page_in_file(self._store, extraction, number)
        with PYMUPDF_LOCK:
            return render_page(data, info.format, in_file, width)

    def _load(self, sha256: str) -> bytes:
        return displayable_bytes(self._store.originals.get(sha256))


def render_page(
    data: bytes, file_format: str, number: int, width: int, password: str | None = None
) -> PageImage:
    try:
        if file_format == "pdf":
            return _render_pdf(data, number, width, password)
        if file_format == "image":
            return _render_image(data, number, width)
    except Unreadable as error:
        raise VeredasError("error.page_not_drawn", number=number, reason=error.reason) from error
    raise _failure(number, "reason.format_not_drawn")


def _render_pdf(data: bytes, number: int, width: int, password: str | None) -> PageImage:
    import pymupdf

    from veredas_desktop.corpus.parsers.pdf.opening import MUPDF_ERRORS, open_pdf

    with open_pdf(data, password) as document:
        if not 1 <= number <= document.page_count:
            raise _failure(number, "reason.no_such_page")
        try:
            page = document[number - 1]
            height = _height(number, width, page.rect.width, page.rect.height)
            matrix = pymupdf.Matrix(width / page.rect.width, height / page.rect.height)
            pixmap = page.get_pixmap(matrix=matrix, alpha=False)
        except MUPDF_ERRORS as error:
            raise _failure(number, "warning.damaged_page") from error
        return PageImage(pixmap.width, pixmap.height, pixmap.samples)


def _render_image(data: bytes, number: int, width: int) -> PageImage:
    from PIL import Image

    from veredas_desktop.corpus.parsers.image import IMAGE_ERRORS, displayed_frame, open_image, page_frames

    with open_image(data) as image:
        frames = page_frames(image)
        if not 1 <= number <= len(frames):
            raise _failure(number, "reason.no_such_page")
        try:
            frame = displayed_frame(image, frames[number - 1])
            size = width, _height(number, width, *frame.size)
            drawn = frame.resize(size, Image.Resampling.LANCZOS, reducing_gap=2).convert("RGB")
        except IMAGE_ERRORS as error:
            raise _failure(number, "warning.damaged_page") from error
        return PageImage(*size, drawn.tobytes())


def _height(number: int, width: int, page_width: float, page_height: float) -> int:
    height = max(1, round(width * page_height / page_width))
    if not 0 < width * height <= _MAX_PIXELS:
        raise _failure(number, "reason.zoom_out_of_range")
    return height


def _failure(number: int, reason: str) -> VeredasError:
    return VeredasError("error.page_not_drawn", number=number, reason=message(reason))

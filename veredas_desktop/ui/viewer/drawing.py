"""Loads and draws pages off the window's thread, and keeps the latest ones."""

import threading
from dataclasses import dataclass, replace

from PySide6.QtGui import QImage, QTransform

from veredas_desktop.domain.pages import Page, PageImage
from veredas_desktop.workspace import Workspace

_BYTES_KEPT = 96_000_000
_DOCUMENTS_KEPT = 16


@dataclass(frozen=True)
class Drawn:
    """A page with its words, upright, as it was drawn for a `width` in pixels."""

    page: Page
    image: QImage
    width: int


def upright_image(drawn: PageImage, turn: int) -> QImage:
    image = QImage(drawn.rgb, drawn.width, drawn.height, 3 * drawn.width, QImage.Format.Format_RGB888)
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    return image.transformed(QTransform().rotate(turn)) if turn else image


class Drawings:
    """Safe to call from several threads."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._lock = threading.Lock()
        self._drawn: dict[tuple[str, int, int], Drawn] = {}
        self._outlines: dict[str, list[Page]] = {}

    def forget(self) -> None:
        with self._lock:
            self._drawn.clear()
            self._outlines.clear()

    def ready(self, extraction: str, number: int, width: int) -> tuple[Drawn, list[Page]] | None:
        drawn, outline = self._drawn.get((extraction, number, width)), self._outlines.get(extraction)
        return (drawn, outline) if drawn and outline else None

    def outline(self, extraction: str) -> list[Page]:
        """Every page's size, without its text."""
        if (pages := self._outlines.get(extraction)) is None:
            pages = [replace(page, text="") for page in self._workspace.stored_pages(extraction)]
            with self._lock:
                self._outlines = dict([*self._outlines.items(), (extraction, pages)][-_DOCUMENTS_KEPT:])
        return pages

    def draw(self, extraction: str, page: Page, width: int) -> Drawn:
        key = (extraction, page.number, width)
        if (drawn := self._drawn.get(key)) is None:
            stored_width = round(width * page.width / page.height) if page.turn % 180 else width
            picture = self._workspace.draw_page(extraction, page.number, stored_width)
            drawn = Drawn(page, upright_image(picture, page.turn), width)
            with self._lock:
                self._drawn[key] = drawn
                while sum(each.image.sizeInBytes() for each in self._drawn.values()) > _BYTES_KEPT:
                    del self._drawn[next(iter(self._drawn))]
        return drawn

"""Draws pages off the window's thread, and scrolls and zooms a column of them."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QPoint, QRect, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from veredas_desktop.domain.pages import Box, Page, PageImage
from veredas_desktop.ui.theme import colour
from veredas_desktop.ui.viewer.place import PAGE_GAP, PageColumn, area_of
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
            pages = [replace(page, text="") for page in self._workspace.corpus.stored_pages(extraction)]
            with self._lock:
                self._outlines = dict([*self._outlines.items(), (extraction, pages)][-_DOCUMENTS_KEPT:])
        return pages

    def draw(self, extraction: str, page: Page, width: int) -> Drawn:
        key = (extraction, page.number, width)
        if (drawn := self._drawn.get(key)) is None:
            stored_width = round(width * page.width / page.height) if page.turn % 180 else width
            picture = self._workspace.corpus.draw_page(extraction, page.number, stored_width)
            drawn = Drawn(page, upright_image(picture, page.turn), width)
            with self._lock:
                self._drawn[key] = drawn
                while sum(each.image.sizeInBytes() for each in self._drawn.values()) > _BYTES_KEPT:
                    del self._drawn[next(iter(self._drawn))]
        return drawn


_WIDEST_PIXELS = 4000


class ScrollingPages(QAbstractScrollArea):
    """At zoom 1 a page fills the view's width. `wants_pages` asks for the `missing` ones."""

    wants_pages = Signal()
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.zoom = 1.0
        self.current = 0
        self.drawn: dict[int, Drawn] = {}
        # Why a page cannot be drawn, by its number.
        self.faults: dict[int, str] = {}
        self._outline: Sequence[Page] = ()
        self._column = PageColumn((), 1)
        # The page and the part of it to keep in sight, until the person scrolls.
        self._focus: tuple[int, Box | None] | None = None
        self._placing = False
        # A bar that came and went would change the width that decides whether it is needed.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._settled = QTimer(self, singleShot=True, interval=120)
        self._settled.timeout.connect(self.wants_pages)

    @property
    def _page_width(self) -> int:
        return max(round((self.viewport().width() - 2 * PAGE_GAP) * self.zoom), 1)

    @property
    def pixels_wide(self) -> int:
        return min(max(round(self._page_width * self.devicePixelRatioF()), 300), _WIDEST_PIXELS)

    @property
    def in_sight(self) -> range:
        top = self.verticalScrollBar().value()
        first, last = (self._column.page_at(y) for y in (top, top + self.viewport().height() - 1))
        return range(max(first, 1), last + 1)

    @property
    def missing(self) -> list[int]:
        sharp = {number for number, drawn in self.drawn.items() if drawn.width == self.pixels_wide}
        return [number for number in self.in_sight if number not in sharp and number not in self.faults]

    def show_pages(self, outline: Sequence[Page], drawn: Drawn, focus: Box | None) -> None:
        if outline is not self._outline:
            self._outline, self.drawn, self.faults = outline, {}, {}
        self.current = drawn.page.number
        self._focus = (self.current, focus)
        self._lay_out()
        self.add(drawn)
        if self.missing:
            self.wants_pages.emit()

    def add(self, drawn: Drawn) -> None:
        near = range(self.in_sight.start - 1, self.in_sight.stop + 1)
        self.drawn = {n: each for n, each in self.drawn.items() if n in near} | {drawn.page.number: drawn}
        self.viewport().update()

    def zoom_by(self, factor: float) -> None:
        self.zoom = min(max(self.zoom * factor, 0.4), 4)
        self._lay_out()
        self._settled.start()

    def page_rect(self, number: int) -> QRect:
        """In the viewport."""
        left = (
            max((self.viewport().width() - self._column.width) // 2, 0) - self.horizontalScrollBar().value()
        )
        return self._column.rect(number).translated(left, -self.verticalScrollBar().value())

    def page_under(self, at: QPoint) -> Page | None:
        drawn = self.drawn.get(self._column.page_at(at.y() + self.verticalScrollBar().value()))
        return drawn.page if drawn else None

    def paint_marks(self, painter: QPainter, page: Page, rect: QRect) -> None:
        """Called for each page once it has been painted."""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), colour("hover"))
            for number in self.in_sight:
                rect = self.page_rect(number)
                if drawn := self.drawn.get(number):
                    self._paint_page(painter, drawn, rect)
                else:
                    painter.fillRect(rect, Qt.GlobalColor.white)
                    painter.setPen(Qt.GlobalColor.black)
                    seen = rect.intersected(self.viewport().rect()).adjusted(24, 0, -24, 0)
                    flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                    painter.drawText(seen, flags, self.faults.get(number, "…"))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()
        self._settled.start()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoom_by(1.25 ** (event.angleDelta().y() / 120))
        else:
            super().wheelEvent(event)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.viewport().update()
        if not self._placing and self._outline:
            bar, self._focus = self.verticalScrollBar(), None
            # The line that names the page moves down the view, so that the first and the last can have it.
            share = bar.value() / max(bar.maximum(), 1)
            self.current = self._column.page_at(bar.value() + round(share * (self.viewport().height() - 1)))
            self.moved.emit()
            self.wants_pages.emit()

    def _paint_page(self, painter: QPainter, drawn: Drawn, rect: QRect) -> None:
        scaled = abs(drawn.image.width() - rect.width() * self.devicePixelRatioF()) > 1
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, scaled)
        painter.drawImage(rect, drawn.image)
        self.paint_marks(painter, drawn.page, rect)

    def _lay_out(self) -> None:
        view, down, across = self.viewport(), self.verticalScrollBar(), self.horizontalScrollBar()
        share = down.value() / max(self._column.height, 1)
        column = self._column = PageColumn(self._outline, self._page_width)
        was_placing, self._placing = self._placing, True
        for bar, whole, shown in ((down, column.height, view.height()), (across, column.width, view.width())):
            bar.setRange(0, max(whole - shown, 0))
            bar.setPageStep(shown)
            bar.setSingleStep(40)
        if self._focus:
            self._bring_into_sight(*self._focus)
        else:
            down.setValue(round(share * column.height))
        self._placing = was_placing
        view.update()

    def _bring_into_sight(self, number: int, box: Box | None) -> None:
        view, page = self.viewport(), self._column.rect(number)
        top = page.top() - PAGE_GAP
        if box:
            area = area_of(box, page).toAlignedRect()
            centred = min(area.top() - 12, area.center().y() - view.height() // 2)
            top = max(min(centred, page.bottom() + 1 - view.height()), top)
            self.horizontalScrollBar().setValue(min(area.left() - 16, area.center().x() - view.width() // 2))
        self.verticalScrollBar().setValue(top)

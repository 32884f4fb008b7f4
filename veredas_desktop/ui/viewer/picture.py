"""A document's drawn pages in one scrolling column, with highlights, search hits and a selection."""

from collections.abc import Sequence
from functools import reduce

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QImage, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QToolTip

from veredas_desktop.domain.findings import Span
from veredas_desktop.domain.pages import Box, Page
from veredas_desktop.ui.theme import MARKER
from veredas_desktop.ui.viewer.place import (
    Drag,
    Place,
    Point,
    Selection,
    area_of,
    boxes_of,
    stored_point,
    unseen_text_at,
    upright_box,
)
from veredas_desktop.ui.viewer.scrolling import Drawn, ScrollingPages
from veredas_desktop.ui.widgets import tooltip

_CITED, _FOUND, _SELECTED = QColor(255, 224, 130), QColor(178, 235, 190), QColor(180, 213, 254)
_OUTLINE = QColor(21, 101, 192)


class PictureView(ScrollingPages):
    def __init__(self) -> None:
        super().__init__()
        self.viewport().setCursor(Qt.CursorShape.IBeamCursor)
        self.selection: Selection | None = None
        self._place = Place("", "")
        self._hits: Sequence[Span] = ()
        self._hit: Span | None = None
        self._drag: Drag | None = None
        self._pressed = QPoint()

    def show_place(
        self, place: Place, drawn: Drawn, outline: Sequence[Page], hits: Sequence[Span], hit: Span | None
    ) -> None:
        self._place, self._hits, self._hit = place, hits, hit
        self.selection = self._drag = None
        in_focus = boxes_of(drawn.page, [hit]) if hit else place.boxes_on(drawn.page)
        whole = upright_box(reduce(Box.union, in_focus), drawn.page.turn) if in_focus else None
        self.show_pages(outline, drawn, whole)

    def mark_hits(self, hits: Sequence[Span]) -> None:
        self._hits, self._hit = hits, None
        self.viewport().update()

    def drop_selection(self) -> None:
        self.selection = self._drag = None
        self.viewport().update()

    def cited_boxes(self, number: int) -> list[Box]:
        page = self.drawn[number].page
        return [upright_box(box, page.turn) for box in self._place.boxes_on(page)]

    def crop(self) -> QImage:
        """The highlighted part of the picture, with a little of its surroundings."""
        drawn = self.drawn.get(self._place.page)
        if drawn is None or not (boxes := self.cited_boxes(self._place.page)):
            return QImage()
        area = area_of(reduce(Box.union, boxes), drawn.image.rect())
        return drawn.image.copy(area.toAlignedRect().adjusted(-8, -4, 8, 4).intersected(drawn.image.rect()))

    def paint_marks(self, painter: QPainter, page: Page, rect: QRect) -> None:
        def areas(boxes: Sequence[Box]) -> list[QRectF]:
            return [area_of(upright_box(box, page.turn), rect).adjusted(-2, -1, 2, 1) for box in boxes]

        cited, selected = areas(self._place.boxes_on(page)), areas(self._selected_boxes(page))
        # Like a marker pen: the paper is tinted and the ink stays black.
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Darken)
        for marked, colour in (
            (cited, _CITED),
            (areas(boxes_of(page, self._hits)), _FOUND),
            (selected, _SELECTED),
        ):
            for area in marked:
                painter.fillRect(area, colour)
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)
        if cited:
            whole = reduce(QRectF.united, cited)
            bar = QRectF(rect.left() + 4, whole.top(), 4, whole.height())
            painter.fillRect(bar, MARKER.darker(130))
        painter.setPen(QPen(_OUTLINE, 1.5))
        for area in selected + areas(boxes_of(page, [self._hit] if self._hit else [])):
            painter.drawRect(area)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.drop_selection()
        self._pressed = at = event.position().toPoint()
        if event.button() is Qt.MouseButton.LeftButton and (page := self.page_under(at)):
            as_box = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._drag = Drag(page, self._point(page, at), as_box=as_box)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        if self._drag and (at - self._pressed).manhattanLength() > 3:
            self.selection = self._drag.to(self._point(self._drag.page, at))
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        self._drag = None

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return super().viewportEvent(event)
        page = self.page_under(event.pos())
        text = unseen_text_at(page, self._point(page, event.pos())) if page else ""
        QToolTip.showText(event.globalPos(), tooltip(text), self)
        return True

    def _point(self, page: Page, at: QPoint) -> Point:
        rect = self.page_rect(page.number)
        return stored_point(
            page, (at.x() - rect.left()) / rect.width(), (at.y() - rect.top()) / rect.height()
        )

    def _selected_boxes(self, page: Page) -> list[Box]:
        chosen = self.selection
        if chosen is None or chosen.page.number != page.number:
            return []
        spans = [Span(page=page.number, start=start, end=end) for start, end in chosen.ranges]
        return [chosen.box] if chosen.box else boxes_of(page, spans)

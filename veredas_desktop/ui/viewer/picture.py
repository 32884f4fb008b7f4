"""A drawn page in a scroll area, with boxes highlighted on it."""

from collections.abc import Sequence
from functools import reduce

from PySide6.QtCore import QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QPalette, QResizeEvent, QTransform
from PySide6.QtWidgets import QScrollArea, QWidget

from veredas_desktop.domain.pages import Box, Page, PageImage
from veredas_desktop.ui.widgets import ACCENT

_WIDEST_PIXELS = 4000
_HIGHLIGHT = QColor(255, 224, 130)


def upright_image(drawn: PageImage, turn: int) -> QImage:
    image = QImage(drawn.rgb, drawn.width, drawn.height, 3 * drawn.width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32).transformed(QTransform().rotate(turn))


def upright_box(box: Box, turn: int) -> Box:
    for _ in range(turn // 90 % 4):
        box = Box(1 - box.y1, box.x0, 1 - box.y0, box.x1)
    return box


def area_of(box: Box, width: float, height: float) -> QRectF:
    return QRectF(box.x0 * width, box.y0 * height, (box.x1 - box.x0) * width, (box.y1 - box.y0) * height)


class _Canvas(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.boxes: list[Box] = []

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.rect(), self.image)
            areas = [area_of(box, self.width(), self.height()).adjusted(-2, -1, 2, 1) for box in self.boxes]
            # Like a marker pen: the paper is tinted and the ink stays black.
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_Darken)
            for area in areas:
                painter.fillRect(area, _HIGHLIGHT)
            painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_SourceOver)
            if areas:
                whole = reduce(QRectF.united, areas)
                painter.fillRect(
                    QRectF(max(whole.left() - 12, 0), whole.top(), 4, whole.height()), ACCENT.darker(130)
                )


class PictureView(QScrollArea):
    """At zoom 1 the page fills the view's width. `wants_redraw` asks for a picture of the new size."""

    wants_redraw = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.canvas = _Canvas()
        self.zoom = 1.0
        self.setWidget(self.canvas)
        self.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self.setBackgroundRole(QPalette.ColorRole.Mid)
        # A bar that came and went would change the width that decides whether it is needed.
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self._settled = QTimer(self, singleShot=True, interval=150)
        self._settled.timeout.connect(self.wants_redraw)

    @property
    def pixels_wide(self) -> int:
        return min(
            max(round(self.viewport().width() * self.zoom * self.devicePixelRatioF()), 600), _WIDEST_PIXELS
        )

    def show_picture(self, image: QImage, page: Page, boxes: Sequence[Box]) -> None:
        self.canvas.image = image
        self.canvas.boxes = [upright_box(box, page.turn) for box in boxes]
        self._fit()
        self.verticalScrollBar().setValue(0)
        self._centre_on_highlight()

    def sharpen(self, image: QImage) -> None:
        self.canvas.image = image
        self.canvas.update()

    def zoom_by(self, factor: float) -> None:
        self.zoom = min(max(self.zoom * factor, 0.4), 4)
        self._refit()

    def crop(self) -> QImage:
        """The highlighted part of the picture, with a little of its surroundings."""
        image = self.canvas.image
        if not self.canvas.boxes:
            return QImage()
        area = area_of(reduce(Box.union, self.canvas.boxes), image.width(), image.height())
        return image.copy(area.toAlignedRect().adjusted(-8, -4, 8, 4).intersected(image.rect()))

    def highlight_area(self) -> QRect:
        whole = reduce(Box.union, self.canvas.boxes)
        return area_of(whole, self.canvas.width(), self.canvas.height()).toAlignedRect()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._refit()

    def _refit(self) -> None:
        if not self.canvas.image.isNull():
            self._fit()
            self._centre_on_highlight()
            if abs(self.canvas.image.width() - self.pixels_wide) > 2:
                self._settled.start()

    def _fit(self) -> None:
        width, image = round(self.viewport().width() * self.zoom), self.canvas.image
        self.canvas.resize(width, round(width * image.height() / max(image.width(), 1)))
        self.canvas.update()

    def _centre_on_highlight(self) -> None:
        if self.canvas.boxes:
            area, view = self.highlight_area(), self.viewport()
            self.verticalScrollBar().setValue(min(area.top() - 12, area.center().y() - view.height() // 2))
            self.horizontalScrollBar().setValue(min(area.left() - 16, area.center().x() - view.width() // 2))

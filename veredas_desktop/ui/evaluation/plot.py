"""Pass rates against size, with their intervals. The needles differ in shape and line, not only colour."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette, QPen, QPolygonF
from PySide6.QtWidgets import QSizePolicy, QWidget

from veredas_desktop.domain.calibrations import NEEDLES, Needle, Point
from veredas_desktop.i18n.calibration_wording import point_cells
from veredas_desktop.i18n.language import Language
from veredas_desktop.ui.theme import MARKER, colour

_Align = Qt.AlignmentFlag
_MARK = 4.5
# The needles of one size stand this far to either side, so that their intervals do not overlap.
_APART = 7


class Plot(QWidget):
    def __init__(self, words: Language, title: str) -> None:
        super().__init__()
        self._words = words
        self.points: Sequence[Point] = ()
        self._proposed: int | None = None
        self.setAccessibleName(title)
        self.setMinimumSize(320, 190)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def show_points(self, points: Sequence[Point], proposed: int | None) -> None:
        self.points, self._proposed = points, proposed
        self.setAccessibleDescription("; ".join(", ".join(point_cells(p, self._words)[:3]) for p in points))
        self.update()

    def place(self, size: int, rate: float) -> QPointF:
        """Sizes are evenly spaced, in order."""
        area, sizes = self._area(), self._sizes()
        across = (sizes.index(size) + 0.5) / len(sizes)
        return QPointF(area.left() + across * area.width(), area.bottom() - rate * area.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            self._draw_axes(painter)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            left, line = self._area().left(), self.fontMetrics().height()
            for needle in NEEDLES:
                self._draw_series(painter, needle)
                self._draw_line(painter, needle, [QPointF(left, line), QPointF(left + 30, line)])
                self._draw_mark(painter, needle, QPointF(left + 15, line))
                name = self._words(f"needle.{needle}")
                painter.setPen(self.palette().color(QPalette.ColorRole.Text))
                painter.drawText(QRectF(left + 36, line / 2, self.width(), line), _Align.AlignVCenter, name)
                left += 56 + self.fontMetrics().horizontalAdvance(name)

    def _sizes(self) -> list[int]:
        return sorted({point.size for point in self.points})

    def _area(self) -> QRectF:
        line, left = self.fontMetrics().height(), self.fontMetrics().horizontalAdvance("100%") + 16
        return QRectF(self.rect()).adjusted(left, 2.4 * line, -14, -2.7 * line)

    def _draw_axes(self, painter: QPainter) -> None:
        area, line = self._area(), self.fontMetrics().height()
        for percent in range(0, 101, 25):
            y = area.bottom() - percent / 100 * area.height()
            painter.setPen(colour("line"))
            painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
            painter.setPen(colour("muted"))
            box = QRectF(0, y - line / 2, area.left() - 6, line)
            painter.drawText(box, _Align.AlignRight | _Align.AlignVCenter, f"{percent}%")
        for size in self._sizes():
            x, text = self.place(size, 0).x(), self._words.number(size)
            if size == self._proposed:
                band = QColor(MARKER.red(), MARKER.green(), MARKER.blue(), 35)
                painter.fillRect(QRectF(x - 3 * _APART, area.top(), 6 * _APART, area.height()), band)
                text += "\n" + self._words("evaluation_view.holds")
            painter.drawText(QRectF(x - 80, area.bottom() + 7, 160, 2 * line), _Align.AlignHCenter, text)

    def _draw_series(self, painter: QPainter, needle: Needle) -> None:
        shift = QPointF(_APART if needle == "indirect" else -_APART, 0)
        points = [point for point in self.points if point.needle == needle]
        centres = [self.place(point.size, point.passed.rate or 0) + shift for point in points]
        self._draw_line(painter, needle, centres)
        for point, centre in zip(points, centres, strict=True):
            ends = [self.place(point.size, end) + shift for end in point.passed.interval]
            painter.setPen(QPen(self._colour(needle), 1.2))
            painter.drawLine(ends[0], ends[1])
            for end in ends:
                painter.drawLine(end - QPointF(_MARK, 0), end + QPointF(_MARK, 0))
            self._draw_mark(painter, needle, centre)

    def _draw_line(self, painter: QPainter, needle: Needle, through: list[QPointF]) -> None:
        style = Qt.PenStyle.DashLine if needle == "indirect" else Qt.PenStyle.SolidLine
        painter.setPen(QPen(self._colour(needle), 1.8, style))
        painter.drawPolyline(QPolygonF(through))

    def _draw_mark(self, painter: QPainter, needle: Needle, centre: QPointF) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(self._colour(needle))
        box = QRectF(centre.x() - _MARK, centre.y() - _MARK, 2 * _MARK, 2 * _MARK)
        if needle == "indirect":
            painter.drawRect(box)
        else:
            painter.drawEllipse(box)

    def _colour(self, needle: Needle) -> QColor:
        return MARKER.darker(115) if needle == "indirect" else self.palette().color(QPalette.ColorRole.Text)

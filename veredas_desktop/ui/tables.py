"""A read-only, sortable table over a list of frozen records."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Generic, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from veredas_desktop.text.folding import fold
from veredas_desktop.ui.theme import ICON_SIZE, Tone, colour, draw_icon
from veredas_desktop.ui.widgets import badge_width, draw_badge, tooltip

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
ROW_HEIGHT = 38

_TEXT, _TIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_PADDING = 8
_ICON_ROOM = ICON_SIZE + 5
# The widths of a column that shares the room: the least, the one asked for, and one with room to spare.
_NARROWEST_SHARE, _WANTED_SHARE, _ROOMY_SHARE = 110, 190, 260
_ROWS_MEASURED = 60


@dataclass(frozen=True)
class Column(Generic[T]):
    """A column fits its text, wrapping it beyond `width` characters. With no `width` it shares what is left.

    A cell with a `tone` is drawn as a badge. `icon` gives an icon's name and a colour's.
    """

    title: str
    text: Callable[[T], str]
    width: int | None = None
    numeric: bool = False
    order: Callable[[T], Any] | None = None
    tip: Callable[[T], str] | None = None
    tone: Callable[[T], Tone | None] | None = None
    icon: Callable[[T], tuple[str, str] | None] | None = None
    # Whether it gives up its words, and keeps only its icon, when the table is tight.
    shrinks: bool = False
    # Whether it is left out of a tight table if its text is long, because that is shown elsewhere too.
    spare: bool = False


class _Rows(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.columns: Sequence[Column[Any]] = ()
        self.rows: list[Any] = []
        self.shrunk: set[int] = set()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> Any:
        if orientation is Qt.Orientation.Vertical or section >= len(self.columns):
            return None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return _RIGHT if self.columns[section].numeric else _LEFT
        return (
            self.columns[section].title
            if role == _TIP or (role == _TEXT and section not in self.shrunk)
            else None
        )

    def data(self, index: Index, role: int = _TEXT) -> Any:
        if role not in (_TEXT, _TIP) or not index.isValid():
            return None
        column, record = self.columns[index.column()], self.rows[index.row()]
        return column.text(record) if role == _TEXT else tooltip((column.tip or column.text)(record))


class _Cells(QStyledItemDelegate):
    def __init__(self, table: "Table[Any]") -> None:
        super().__init__(table)
        self._table = table

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        table, cell = self._table, option.rect
        column, record = table.columns[index.column()], table.rows[index.row()]
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(cell, colour("tint"))
        if index.column() == 0 and table.hasFocus() and index.row() == table.currentIndex().row():
            painter.fillRect(cell.left(), cell.top(), 3, cell.height(), colour("accent"))
        painter.fillRect(cell.left(), cell.bottom(), cell.width(), 1, colour("line"))
        area, text = cell.adjusted(_PADDING, 0, -_PADDING, -1), column.text(record)
        if text and column.tone and (tone := column.tone(record)):
            _draw_state(painter, area, text, tone, hollow=table.is_unconfirmed(record))
            return
        if column.icon and (icon := column.icon(record)):
            draw_icon(painter, QRect(area.left(), area.top(), ICON_SIZE, area.height()), *icon)
            area.setLeft(area.left() + _ICON_ROOM)
        if area.width() < ICON_SIZE and column.shrinks:
            return
        font, struck = QFont(option.font), table.is_struck(record)
        font.setStrikeOut(struck and column.width is None)
        painter.save()
        painter.setFont(font)
        painter.setPen(colour("muted" if struck else "text"))
        alignment, eliding = _RIGHT if column.numeric else _LEFT, table.textElideMode()
        lines = _in_two_lines(text, option.fontMetrics, area.width(), eliding)
        if "\n" in text and len(lines) == 2:
            painter.drawText(area, alignment, lines[0] + "\n ")
            painter.setPen(colour("muted"))
            lines[0] = " "
        painter.drawText(area, alignment, "\n".join(lines))
        painter.restore()


def _draw_state(painter: QPainter, area: QRect, text: str, tone: Tone, *, hollow: bool) -> None:
    """What follows a line break in the text is written small under the badge."""
    state, _, remark = text.partition("\n")
    draw_badge(painter, area.adjusted(0, 0, 0, -13 * bool(remark)), state, tone, hollow=hollow)
    if remark:
        font = QFont(painter.font())
        font.setPixelSize(11)
        painter.save()
        painter.setFont(font)
        painter.setPen(colour("muted"))
        painter.drawText(area.adjusted(7, 0, 0, 0), Qt.AlignmentFlag.AlignBottom, remark)
        painter.restore()


def _in_two_lines(text: str, metrics: QFontMetrics, width: int, eliding: Qt.TextElideMode) -> list[str]:
    """What follows a line break in the text is its second line, a detail of the first."""
    first, _, rest = text[:600].partition("\n")
    if not rest and (fits := metrics.elidedText(first, Qt.TextElideMode.ElideRight, width)) != first:
        cut = max(fits.rfind(" "), fits.rfind("/")) + 1 or len(fits) - 1
        first, rest = first[:cut].rstrip(), first[cut:]
    return [metrics.elidedText(" ".join(line.split()), eliding, width) for line in (first, rest) if line]


class Table(QTableView, Generic[T]):
    """Keeps its selection, by `key`, when its rows are replaced. `chosen` carries a record or None."""

    chosen = Signal(object)

    def __init__(self, name: str, columns: Sequence[Column[T]], key: Callable[[T], object]) -> None:
        super().__init__()
        self._key = key
        self._model = _Rows(self)
        self._model.columns = columns
        self._replacing = False
        self._widths: dict[int, int] = {}
        self._wordy: list[int] = []
        # What the table says while it has no rows.
        self.placeholder = ""
        self.setModel(self._model)
        self.setItemDelegate(_Cells(self))
        self.setAccessibleName(name)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setMinimumSectionSize(24)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.sectionPressed.disconnect()
        header.sortIndicatorChanged.connect(lambda *_: self.show_rows(self.rows))
        self._measure()

    @property
    def columns(self) -> Sequence[Column[T]]:
        return self._model.columns

    @property
    def rows(self) -> list[T]:
        return self._model.rows

    @property
    def current(self) -> T | None:
        return self.rows[self.currentIndex().row()] if self.currentIndex().isValid() else None

    @property
    def selected(self) -> list[T]:
        ranges = self.selectionModel().selection()
        blocks = (ranges.at(position) for position in range(ranges.count()))
        return [self.rows[at] for at in sorted({at for b in blocks for at in range(b.top(), b.bottom() + 1)})]

    @property
    def width_wanted(self) -> int:
        """With the columns that can shrink shrunk."""
        return sum(
            ICON_SIZE + 2 * _PADDING if column.shrinks else self._widths.get(at, _WANTED_SHARE)
            for at, column in enumerate(self.columns)
        )

    def is_struck(self, record: T) -> bool:
        return False

    def is_unconfirmed(self, record: T) -> bool:
        """Its badges are then hollow."""
        return False

    def rows_to_measure(self) -> Sequence[T]:
        return self.rows[:: max(len(self.rows) // _ROWS_MEASURED, 1)]

    def show_rows(self, rows: Sequence[T], columns: Sequence[Column[T]] | None = None) -> None:
        before = self.current
        if columns is not None:
            self.forget_sorting()
        rows = self._sorted(rows)
        if columns is None and list(map(self._key, rows)) == list(map(self._key, self.rows)):
            self._model.rows = rows
            self.viewport().update()
        else:
            self._reset(rows, columns or self.columns, before)
        self._measure()
        if self.current != before:
            self.chosen.emit(self.current)

    def forget_sorting(self) -> None:
        header = self.horizontalHeader()
        header.blockSignals(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.blockSignals(False)

    def fit_height(self) -> None:
        """For a short table that shows all its rows and is not chosen from."""
        self.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.horizontalHeader().setSectionsClickable(False)
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + len(self.rows) * ROW_HEIGHT + 2)

    def choose_next(self, is_wanted: Callable[[T], bool]) -> None:
        if (position := self.next_position(is_wanted)) is not None:
            self.setCurrentIndex(self._model.index(position, 0))

    def next_position(self, is_wanted: Callable[[T], bool]) -> int | None:
        """The position of another row that is wanted, going round from the current one."""
        at = self.currentIndex().row()
        others = chain(range(at + 1, len(self.rows)), range(at))
        return next((position for position in others if is_wanted(self.rows[position])), None)

    def move_by(self, rows: int) -> None:
        if 0 <= (position := self.currentIndex().row() + rows) < len(self.rows):
            self.setCurrentIndex(self._model.index(position, 0))

    def choose(self, key: object) -> None:
        position = next((at for at, record in enumerate(self.rows) if self._key(record) == key), None)
        if position is not None:
            self.setCurrentIndex(self._model.index(position, 0))

    def paintEvent(self, event: QPaintEvent) -> None:
        # Painting from Python holds the GIL once. Qt alone would wait for it behind busy threads, per cell.
        super().paintEvent(event)
        if not self.rows and self.placeholder:
            with QPainter(self.viewport()) as painter:
                painter.setPen(colour("muted"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.viewport().rect().adjusted(32, 0, -32, 0), flags, self.placeholder)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_the_room()

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if not self._replacing and current.row() != previous.row():
            self.chosen.emit(self.current)

    def _reset(self, rows: list[T], columns: Sequence[Column[T]], chosen: T | None) -> None:
        scrolled = self.verticalScrollBar().value()
        self._replacing = True
        self._model.beginResetModel()
        self._model.rows, self._model.columns = rows, columns
        self._model.endResetModel()
        if chosen is not None:
            self.choose(self._key(chosen))
        self.verticalScrollBar().setValue(scrolled)
        self._replacing = False

    def _measure(self) -> None:
        rows = self.rows_to_measure()
        self._widths = {
            at: self._width_of(column, column.width, rows)
            for at, column in enumerate(self.columns)
            if column.width is not None
        }
        spare = ((at, column) for at, column in enumerate(self.columns) if column.spare)
        self._wordy = [
            at for at, column in spare if any(len(column.text(r)) > 2 * (column.width or 0) for r in rows)
        ]
        self._share_the_room()

    def _width_of(self, column: Column[T], characters: int, rows: Sequence[T]) -> int:
        metrics = self.fontMetrics()
        texts = {line for record in rows for line in column.text(record)[:200].split("\n") if line}
        if column.tone:
            widest = max((badge_width(self.font(), text) for text in texts), default=0)
        else:
            widest = max(map(metrics.horizontalAdvance, texts), default=0)
            widest = min(widest, metrics.horizontalAdvance("0" * characters)) + _ICON_ROOM * bool(column.icon)
        return max(widest, *map(metrics.horizontalAdvance, column.title.split("\n"))) + 2 * _PADDING + 2

    def _share_the_room(self) -> None:
        widths, sharing = dict(self._widths), max(len(self.columns) - len(self._widths), 1)
        is_tight = self.viewport().width() - sum(widths.values()) < sharing * _ROOMY_SHARE
        self._model.shrunk = {at for at, column in enumerate(self.columns) if column.shrinks and is_tight}
        widths |= dict.fromkeys(self._model.shrunk, ICON_SIZE + 2 * _PADDING)
        if self.viewport().width() - sum(widths.values()) < sharing * (_NARROWEST_SHARE + 40):
            widths |= dict.fromkeys(self._wordy, 0)
        share = max((self.viewport().width() - sum(widths.values())) // sharing, _NARROWEST_SHARE)
        for at in range(len(self.columns)):
            self.setColumnHidden(at, widths.get(at) == 0)
            self.setColumnWidth(at, widths.get(at) or share)

    def _sorted(self, rows: Sequence[T]) -> list[T]:
        header = self.horizontalHeader()
        if not 0 <= header.sortIndicatorSection() < len(self.columns):
            return list(rows)
        column = self.columns[header.sortIndicatorSection()]
        descending = header.sortIndicatorOrder() is Qt.SortOrder.DescendingOrder
        return sorted(
            rows, key=column.order or (lambda record: fold(column.text(record))), reverse=descending
        )

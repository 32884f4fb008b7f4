"""A read-only table over a list of frozen records."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTreeView

from veredas_desktop.text.folding import fold
from veredas_desktop.ui.widgets import tooltip

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
# Qt asks for seven roles of each cell that it paints, and looking these up is slow.
_TEXT, _TIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole
_ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Column(Generic[T]):
    """`width` is in characters; a column without one shares the room that is left."""

    title: str
    text: Callable[[T], str]
    width: int | None = None
    numeric: bool = False
    order: Callable[[T], Any] | None = None
    tip: Callable[[T], str] | None = None


class _Rows(QAbstractTableModel):
    def __init__(self, columns: Sequence[Column[Any]], parent: QObject) -> None:
        super().__init__(parent)
        self.columns = columns
        self.rows: list[Any] = []

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT) -> Any:
        if role == _ALIGNMENT:
            return _alignment(self.columns[section])
        return self.columns[section].title if role == _TEXT else None

    def data(self, index: Index, role: int = _TEXT) -> Any:
        if role not in (_TEXT, _TIP, _ALIGNMENT):
            return None
        column, record = self.columns[index.column()], self.rows[index.row()]
        if role == _TEXT:
            return column.text(record)
        return tooltip((column.tip or column.text)(record)) if role == _TIP else _alignment(column)


def _alignment(column: Column[Any]) -> Qt.AlignmentFlag:
    return _RIGHT if column.numeric else _LEFT


class Table(QTreeView, Generic[T]):
    """Keeps its selection, by `key`, when its rows are replaced. `chosen` carries a record or None."""

    chosen = Signal(object)

    def __init__(self, name: str, columns: Sequence[Column[T]], key: Callable[[T], object]) -> None:
        super().__init__()
        self._key = key
        self._model = _Rows(columns, self)
        self._replacing = False
        self.setModel(self._model)
        self.setAccessibleName(name)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAllColumnsShowFocus(True)
        self.setAlternatingRowColors(True)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionsClickable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setSortIndicatorShown(True)
        header.sortIndicatorChanged.connect(lambda *_: self.show_rows(self.rows))
        for position, column in enumerate(columns):
            if column.width is None:
                header.setSectionResizeMode(position, QHeaderView.ResizeMode.Stretch)
            else:
                metrics = self.fontMetrics()
                widest = max(
                    metrics.horizontalAdvance("0" * column.width), metrics.horizontalAdvance(column.title)
                )
                header.resizeSection(position, widest + 18)

    @property
    def rows(self) -> list[T]:
        return self._model.rows

    @property
    def current(self) -> T | None:
        return self.rows[self.currentIndex().row()] if self.currentIndex().isValid() else None

    @property
    def selected(self) -> list[T]:
        return [self.rows[index.row()] for index in self.selectionModel().selectedRows()]

    def show_rows(self, rows: Sequence[T]) -> None:
        before, rows = self.current, self._sorted(rows)
        if len(rows) == len(self.rows) and list(map(self._key, rows)) == list(map(self._key, self.rows)):
            # A reset would have Qt ask about every row again.
            self._model.rows = rows
            self.viewport().update()
        else:
            self._reset(rows, before)
        if self.current != before:
            self.chosen.emit(self.current)

    def choose_next(self, is_wanted: Callable[[T], bool]) -> None:
        if (position := self.next_position(is_wanted)) is not None:
            self.setCurrentIndex(self._model.index(position, 0))

    def next_position(self, is_wanted: Callable[[T], bool]) -> int | None:
        """Of another row, going round from the current one."""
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
        """Called from Python, it keeps the GIL. Qt alone would queue for it behind busy threads, per cell."""
        super().paintEvent(event)

    def currentChanged(self, current: Index, previous: Index) -> None:
        super().currentChanged(current, previous)
        if not self._replacing and current.row() != previous.row():
            self.chosen.emit(self.current)

    def _reset(self, rows: list[T], chosen: T | None) -> None:
        scrolled = self.verticalScrollBar().value()
        self._replacing = True
        self._model.beginResetModel()
        self._model.rows = rows
        self._model.endResetModel()
        if chosen is not None:
            self.choose(self._key(chosen))
        self.verticalScrollBar().setValue(scrolled)
        self._replacing = False

    def _sorted(self, rows: Sequence[T]) -> list[T]:
        section = self.header().sortIndicatorSection()
        if not 0 <= section < len(self._model.columns):
            return list(rows)
        column = self._model.columns[section]
        descending = self.header().sortIndicatorOrder() is Qt.SortOrder.DescendingOrder
        return sorted(
            rows, key=column.order or (lambda record: fold(column.text(record))), reverse=descending
        )

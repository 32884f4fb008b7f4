"""Pages that have no picture: plain text and sheets, with the cited part highlighted."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QFont, QPaintEvent, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QAbstractItemView, QPlainTextEdit, QTableView, QTextEdit

from veredas_desktop.domain.findings import Span
from veredas_desktop.domain.pages import Page, column_letters
from veredas_desktop.ui.tables import ROOT, Index
from veredas_desktop.ui.theme import MARKER
from veredas_desktop.ui.widgets import tooltip


class TextView(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setReadOnly(True)
        self.setProperty("kind", "plain")
        self.setTabChangesFocus(True)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.document().setDocumentMargin(12)
        self._text = ""

    @property
    def selected_ranges(self) -> tuple[tuple[int, int], ...]:
        cursor, units = self.textCursor(), self._text.encode("utf-16-le")
        ends = cursor.selectionStart(), cursor.selectionEnd()
        start, end = (len(units[: 2 * position].decode("utf-16-le", "ignore")) for position in ends)
        return ((start, end),) if self._text[start:end].strip() else ()

    def show_text(self, text: str, spans: Sequence[Span] = (), hit: Span | None = None) -> None:
        self._text = text
        self.setPlainText(text)
        self.setExtraSelections([self._highlight(text, span) for span in spans])
        if hit:
            self.setTextCursor(self._highlight(text, hit).cursor)
            self.centerCursor()
        elif spans:
            cursor = self.textCursor()
            cursor.setPosition(_position(text, spans[0].start))
            self.setTextCursor(cursor)
            self.centerCursor()

    def _highlight(self, text: str, span: Span) -> QTextEdit.ExtraSelection:
        cursor = QTextCursor(self.document())
        cursor.setPosition(_position(text, span.start))
        cursor.setPosition(_position(text, span.end), QTextCursor.MoveMode.KeepAnchor)
        selection = QTextEdit.ExtraSelection()
        selection.cursor = cursor
        selection.format.setBackground(QColor(MARKER.red(), MARKER.green(), MARKER.blue(), 100))
        return selection


def _position(text: str, offset: int) -> int:
    """Qt counts UTF-16 units, of which an emoji has two."""
    return len(text[:offset].encode("utf-16-le")) // 2


_WIDEST_COLUMN = 260


class Grid:
    """Built off the window's thread, since a sheet may have a million cells."""

    def __init__(self, page: Page | None = None, spans: Sequence[Span] = ()) -> None:
        self.texts: dict[tuple[int, int], str] = {}
        self.ranges: dict[tuple[int, int], tuple[int, int]] = {}
        self.cited: dict[tuple[int, int], None] = {}
        for cell in page.cells() if page else ():
            assert page is not None
            place = (cell.row - 1, cell.column - 1)
            self.texts[place] = page.text[cell.start : cell.end]
            self.ranges[place] = (cell.start, cell.end)
            if any(cell.start < span.end and cell.end > span.start for span in spans):
                self.cited[place] = None
        self.rows = max((row + 1 for row, _ in self.texts), default=0)
        self.columns = max((column + 1 for _, column in self.texts), default=0)


class _GridModel(QAbstractTableModel):
    grid = Grid()

    def rowCount(self, parent: Index = ROOT) -> int:
        return self.grid.rows

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.grid.columns

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        return column_letters(section + 1) if orientation is Qt.Orientation.Horizontal else str(section + 1)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        place = (index.row(), index.column())
        if role == Qt.ItemDataRole.DisplayRole:
            return self.grid.texts.get(place)
        if role == Qt.ItemDataRole.ToolTipRole:
            return tooltip(self.grid.texts.get(place, ""))
        if place in self.grid.cited and role == Qt.ItemDataRole.BackgroundRole:
            return QColor(MARKER.red(), MARKER.green(), MARKER.blue(), 100)
        if place in self.grid.cited and role == Qt.ItemDataRole.FontRole:
            font = QFont()
            font.setBold(True)
            return font
        return None


class SheetView(QTableView):
    def __init__(self) -> None:
        super().__init__()
        self._model = _GridModel(self)
        # The row and column that the sheet was opened at, and how far down that scrolled it.
        self._opened_at = (0, 0, 0)
        self.setModel(self._model)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setResizeContentsPrecision(40)

    @property
    def grid(self) -> Grid:
        return self._model.grid

    @property
    def selected_ranges(self) -> tuple[tuple[int, int], ...]:
        """Of each selected row, from its first selected cell to its last."""
        ranges: list[tuple[int, int]] = []
        selection = self.selectionModel().selection()
        for block in (selection.at(position) for position in range(selection.count())):
            columns = range(block.left(), block.right() + 1)
            for row in range(block.top(), block.bottom() + 1):
                if cells := [cell for column in columns if (cell := self.grid.ranges.get((row, column)))]:
                    ranges.append((cells[0][0], cells[-1][1]))
        return tuple(sorted(ranges))

    def paintEvent(self, event: QPaintEvent) -> None:
        """For the reason given in `Table.paintEvent`."""
        super().paintEvent(event)

    def show_grid(self, grid: Grid, hit: Span | None = None) -> None:
        self._model.beginResetModel()
        self._model.grid = grid
        self._model.endResetModel()
        found = (place for place, (_, end) in grid.ranges.items() if hit and end > hit.start)
        first = self._model.index(*next(found if hit else iter(grid.cited), (0, 0)))
        if hit:
            self.setCurrentIndex(first)
        self.scrollTo(first, QAbstractItemView.ScrollHint.PositionAtCenter)
        for column in range(min(grid.columns, 60)):
            self.setColumnWidth(column, min(max(self.sizeHintForColumn(column) + 12, 50), _WIDEST_COLUMN))
        self.scrollTo(first, QAbstractItemView.ScrollHint.EnsureVisible)
        self._opened_at = (first.row(), first.column(), self.verticalScrollBar().value())

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The cited cell stays in view when a neighbour takes room, unless the sheet was scrolled by hand."""
        row, column, scrolled = self._opened_at
        is_untouched = self.verticalScrollBar().value() == scrolled
        super().resizeEvent(event)
        if is_untouched:
            self.scrollTo(self._model.index(row, column))
            self._opened_at = (row, column, self.verticalScrollBar().value())

"""A page that has no picture, such as a text file or a message, with the cited text highlighted."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from veredas_desktop.domain.findings import Span
from veredas_desktop.ui.widgets import ACCENT


class TextView(QPlainTextEdit):
    def __init__(self) -> None:
        super().__init__()
        self.setReadOnly(True)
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
        selection.format.setBackground(QColor(ACCENT.red(), ACCENT.green(), ACCENT.blue(), 100))
        return selection


def _position(text: str, offset: int) -> int:
    """Qt counts UTF-16 units, of which an emoji has two."""
    return len(text[:offset].encode("utf-16-le")) // 2

"""The few places where text is formatted: a model's Markdown, its code, and the window's own steps."""

import math

from pygments.token import Token
from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QResizeEvent, QShowEvent, QTextCharFormat, QTextCursor, QTextDocument, QTextFormat
from PySide6.QtWidgets import QPlainTextEdit, QSizePolicy, QTextBrowser

from veredas_desktop.ui.theme import colour

_MARKDOWN = QTextDocument.MarkdownFeature.MarkdownDialectGitHub | QTextDocument.MarkdownFeature.MarkdownNoHTML
_INKS = {
    Token.Keyword: "neutral",
    Token.Operator.Word: "neutral",
    Token.String: "good",
    Token.Number: "doubt",
    Token.Comment: "muted",
    Token.Name.Builtin: "accent",
    Token.Name.Function: "accent",
}


class RichText(QTextBrowser):
    """As tall as its text, and scrolling only when there is less room. It opens and fetches nothing."""

    def __init__(self, name: str, tallest: int) -> None:
        super().__init__(openLinks=False)
        self.setTabChangesFocus(True)
        self._tallest = tallest
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.document().setDocumentMargin(0)
        self.document().documentLayout().documentSizeChanged.connect(lambda _: self.updateGeometry())

    def sizeHint(self) -> QSize:
        return QSize(100, min(math.ceil(self.document().size().height()) + 2, self._tallest))

    def minimumSizeHint(self) -> QSize:
        return QSize(100, min(self.sizeHint().height(), 96))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.updateGeometry()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        # Qt has just scrolled to its cursor, by the size that the view had while hidden.
        self.verticalScrollBar().setValue(0)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        return None

    def show_markdown(self, text: str) -> None:
        """A link keeps only its words, and an image only its description."""
        # Qt reads an image's file as soon as it lays the text out, so it is cleaned in a document apart.
        parsed = QTextDocument()
        parsed.setMarkdown(text, _MARKDOWN)
        for position, length, form in reversed(_fragments(parsed)):
            cursor = QTextCursor(parsed)
            cursor.setPosition(position)
            cursor.setPosition(position + length, QTextCursor.MoveMode.KeepAnchor)
            if form.isImageFormat():
                cursor.insertText(form.stringProperty(QTextFormat.Property.ImageAltText), QTextCharFormat())
            elif form.isAnchor():
                cursor.setCharFormat(QTextCharFormat())
        self.clear()
        everything = QTextCursor(parsed)
        everything.select(QTextCursor.SelectionType.Document)
        QTextCursor(self.document()).insertFragment(everything.selection())
        self.moveCursor(QTextCursor.MoveOperation.Start)


def _fragments(document: QTextDocument) -> list[tuple[int, int, QTextCharFormat]]:
    found, block = [], document.begin()
    while block.isValid():
        for part in block.textFormats():
            # The format is copied, since it dies with its part.
            found.append((block.position() + part.start, part.length, QTextCharFormat(part.format)))
        block = block.next()
    return found


def show_python(view: QPlainTextEdit, code: str) -> None:
    # Most reviews show no code, and the lexer is slow to import.
    from pygments.lexers.python import PythonLexer

    view.clear()
    cursor = view.textCursor()
    cursor.beginEditBlock()
    for _, kind, text in PythonLexer().get_tokens_unprocessed(code):
        form = QTextCharFormat()
        if ink := next((ink for parent, ink in _INKS.items() if kind in parent), None):
            form.setForeground(colour(ink))
        cursor.insertText(text, form)
    cursor.endEditBlock()
    view.moveCursor(QTextCursor.MoveOperation.Start)
    view.setCurrentCharFormat(QTextCharFormat())

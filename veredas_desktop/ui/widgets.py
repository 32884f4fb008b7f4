"""Small building blocks. Every label here shows its text as text, never as markup."""

import html
from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QKeySequence, QPainter, QPaintEvent, QPalette, QShortcut
from PySide6.QtWidgets import (
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QSplitter,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

ACCENT = QColor(245, 166, 35)
WARNING_MARK = "⚠"
STRETCH = None


def label(text: str = "", *, bold: bool = False, wrap: bool = False) -> QLabel:
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setText(text)
    made.setWordWrap(wrap)
    if wrap:
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    if bold:
        embolden(made)
    return made


def embolden(widget: QWidget) -> None:
    font = widget.font()
    font.setBold(True)
    widget.setFont(font)


def hint(text: str = "") -> QLabel:
    """What an empty view says."""
    made = label(text, wrap=True)
    made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    made.setMargin(24)
    return made


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so it is always given some, with the text escaped."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def muted(palette: QPalette) -> QColor:
    colour = palette.color(QPalette.ColorRole.Text)
    colour.setAlpha(175)
    return colour


def button(text: str, pressed: Callable[[], object], shortcut: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setAutoDefault(False)
    made.clicked.connect(lambda: pressed())
    if shortcut:
        made.setShortcut(QKeySequence(shortcut))
        made.setToolTip(made.shortcut().toString(QKeySequence.SequenceFormat.NativeText))
    return made


def tool(text: str, name: str, pressed: Callable[[], object], key: str = "") -> QToolButton:
    """A small flat button that leaves the keyboard where it is. `key` is only told of, not bound."""
    made = QToolButton(autoRaise=True)
    made.setText(text)
    made.setMinimumWidth(26 if len(text) == 1 else 0)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setAccessibleName(name)
    made.setToolTip(f"{name} ({key})" if key else name)
    made.clicked.connect(lambda: pressed())
    return made


def keyed_tool(text: str, name: str, pressed: Callable[[], object], key: str) -> QToolButton:
    made = tool(text, name, pressed, key)
    made.setAutoRaise(False)
    QShortcut(QKeySequence(key), made, made.click)
    return made


class ElidedLabel(QLabel):
    """One line that never widens the window; the whole text is in its tooltip."""

    def __init__(self, *, bold: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        if bold:
            embolden(self)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, shown)


class Banner(QLabel):
    """Warnings, each with a mark as well as a colour. Hidden while there are none."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setWordWrap(True)
        self.setContentsMargins(9, 4, 6, 4)
        self.hide()

    def warn(self, *warnings: str) -> None:
        self.setText("\n".join(f"{WARNING_MARK} {warning}" for warning in warnings))
        self.setVisible(bool(warnings))

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(ACCENT.red(), ACCENT.green(), ACCENT.blue(), 45))
            painter.fillRect(0, 0, 3, self.height(), ACCENT)
        super().paintEvent(event)


def row(*items: QWidget | QLayout | None, grow: QWidget | None = None) -> QHBoxLayout:
    layout = QHBoxLayout()
    _fill(layout, items, grow)
    return layout


def column(*items: QWidget | QLayout | None, grow: QWidget | None = None, margin: int = 0) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, items, grow)
    layout.setContentsMargins(margin, margin, margin, margin)
    return layout


def panel(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def side_by_side(left: QWidget, right: QWidget, shares: tuple[int, int]) -> QSplitter:
    splitter = QSplitter()
    splitter.setChildrenCollapsible(False)
    splitter.setHandleWidth(8)
    for position, widget in enumerate((left, right)):
        splitter.addWidget(widget)
        splitter.setStretchFactor(position, shares[position])
    splitter.setSizes([share * 100 for share in shares])
    return splitter


def _fill(layout: QBoxLayout, items: tuple[QWidget | QLayout | None, ...], grow: QWidget | None) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(6)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item, int(item is grow))

"""Small building blocks. Every label here shows its text as text, never as markup."""

import html
from collections.abc import Callable, Iterable
from datetime import date
from typing import NamedTuple

from PySide6.QtCore import QDate, QRect, QSize, Qt
from PySide6.QtGui import (
    QFocusEvent,
    QFont,
    QFontMetrics,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QShortcut,
)
from PySide6.QtWidgets import (
    QBoxLayout,
    QDateEdit,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QRadioButton,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QTabBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from veredas_desktop.ui.preferences import preference, set_preference
from veredas_desktop.ui.theme import ICON_SIZE, TONE_ICONS, Tone, colour, draw_icon, set_icon

STRETCH = None
Item = QWidget | QLayout | int | None
"""In a row or a column, a number is a gap in pixels and `STRETCH` takes the spare room."""


def label(text: str = "", kind: str = "", *, wrap: bool = False) -> QLabel:
    """`kind` is one of the theme's: number, title, figure, heading, strong, muted or small."""
    made = QLabel()
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setProperty("kind", kind)
    made.setText(text)
    made.setWordWrap(wrap)
    if wrap:
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        # Or one long path with no spaces would widen the window.
        made.setMinimumWidth(1)
    return made


def say(shown: QLabel, text: str) -> None:
    """A label with nothing to say takes no room."""
    shown.setText(text)
    shown.setVisible(bool(text))


def hint(text: str = "") -> QLabel:
    """What an empty view says."""
    made = label(text, "muted", wrap=True)
    made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    made.setMargin(24)
    return made


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is markup, so it is always given some, with the text escaped."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def literal(text: str) -> str:
    """On a button, a tab or a menu, a single ampersand would mark a keyboard accelerator."""
    return text.replace("&", "&&")


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def button(
    text: str, pressed: Callable[[], object] | None = None, key: str = "", *, kind: str = "", icon: str = ""
) -> QPushButton:
    """`kind` is primary, quiet, link, chip, card or nav. The key acts once, however long it is held."""
    made = QPushButton(literal(text))
    made.setAutoDefault(False)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setProperty("kind", kind)
    if icon:
        set_icon(made, icon, {"primary": "on_accent", "chip": "accent", "link": "accent"}.get(kind, "muted"))
    if pressed:
        made.clicked.connect(lambda: pressed())
    if key:
        made.setToolTip(QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText))
        QShortcut(QKeySequence(key), made, made.click).setAutoRepeat(False)
    return made


def tool(icon: str, name: str, pressed: Callable[[], object] | None = None, *keys: str) -> QToolButton:
    """A button with only an icon. Clicking it leaves the keyboard where it is."""
    made = QToolButton()
    set_icon(made, icon)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAccessibleName(name)
    made.setToolTip(f"{name} ({keys[0]})" if keys else name)
    if pressed:
        made.clicked.connect(lambda: pressed())
    for key in keys:
        QShortcut(QKeySequence(key), made, made.click)
    return made


def search_box(name: str) -> QLineEdit:
    made = QLineEdit(placeholderText=name, clearButtonEnabled=True)
    made.setAccessibleName(name)
    return made


def text_box(name: str, lines: int = 0, *, editable: bool = False) -> QPlainTextEdit:
    made = QPlainTextEdit(readOnly=not editable, tabChangesFocus=True)
    made.setAccessibleName(name)
    if lines:
        made.setFixedHeight(lines * made.fontMetrics().lineSpacing() + 22)
        made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return made


def date_box(name: str, day: date | None, none: str = "") -> QDateEdit:
    """With `none`, its earliest day stands for no date."""
    box = QDateEdit()
    box.setCalendarPopup(True)
    box.setDisplayFormat("dd/MM/yyyy")
    box.setSpecialValueText(none)
    box.setAccessibleName(name)
    box.setMinimumDate(QDate(1900, 1, 1))
    box.setDate(QDate(day.year, day.month, day.day) if day else box.minimumDate())
    return box


def tab_bar(name: str) -> QTabBar:
    made = QTabBar(expanding=False, drawBase=False)
    made.setAccessibleName(name)
    return made


class ScreenWidget(QWidget):
    """Hands the keyboard to `main`. As a focus proxy, that would make Tab skip all the controls before it."""

    main: QWidget

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.main.setFocus()


class Icon(QWidget):
    def __init__(self, name: str, ink: str = "muted", size: int = ICON_SIZE) -> None:
        super().__init__()
        self._glyph = (name, ink)
        self.setFixedSize(size, size)

    def change(self, name: str, ink: str = "muted") -> None:
        self._glyph = (name, ink)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_icon(painter, self.rect(), *self._glyph)


def _badge_font(font: QFont) -> QFont:
    font = QFont(font)
    font.setPixelSize(12)
    font.setWeight(QFont.Weight.DemiBold)
    return font


def badge_width(font: QFont, text: str) -> int:
    return QFontMetrics(_badge_font(font)).horizontalAdvance(text) + 34


def draw_badge(painter: QPainter, area: QRect, text: str, tone: Tone, *, hollow: bool = False) -> None:
    """A state as a coloured pill with an icon, at the left of `area`. A hollow one has a dashed outline."""
    pill = QRect(area.left(), area.center().y() - 10, badge_width(painter.font(), text), 22)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(colour(tone), 1, Qt.PenStyle.DashLine if hollow else Qt.PenStyle.NoPen))
    painter.setBrush(Qt.BrushStyle.NoBrush if hollow else colour(f"{tone}_fill"))
    painter.drawRoundedRect(pill, 11, 11)
    draw_icon(painter, QRect(pill.left() + 7, pill.top() + 4, 14, 14), TONE_ICONS[tone], tone)
    painter.setFont(_badge_font(painter.font()))
    painter.setPen(colour(tone))
    painter.drawText(pill.adjusted(24, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)
    painter.restore()


class Badge(QLabel):
    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self._tone: Tone = "aside"
        self.hide()

    def show_state(self, text: str, tone: Tone = "aside") -> None:
        self._tone = tone
        self.setFixedSize(badge_width(self.font(), text), 22)
        say(self, text)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            draw_badge(painter, self.rect(), self.text(), self._tone)


class ElidedLabel(QLabel):
    """One line that never widens the window; the whole text is in its tooltip."""

    def __init__(self, kind: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("kind", kind)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.split()))
        self.setToolTip(tooltip(text))

    def minimumSizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        shown = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), shown)


class Notice(NamedTuple):
    """One line of a banner, with the words of a link that deals with it."""

    text: str
    link: str = ""
    follow: Callable[[], object] | None = None
    icon: str = "warning-fill"
    # The kind of button that the link is.
    kind: str = "link"


class Banner(QFrame):
    """Warnings or plain notices, each with an icon. Hidden while there are none."""

    def __init__(self, kind: str = "warning") -> None:
        super().__init__()
        self.setProperty("kind", kind)
        self._notices: list[Notice] = []
        self.links: dict[str, QPushButton] = {}
        self._lines = column(spacing=5)
        self._lines.setContentsMargins(12, 8, 10, 8)
        self.setLayout(self._lines)
        self.hide()

    def text(self) -> str:
        return "\n".join(notice.text for notice in self._notices)

    def warn(self, *warnings: str) -> None:
        self.show_notices(map(Notice, warnings))

    def show_notices(self, notices: Iterable[Notice]) -> None:
        before, self._notices = self._notices, list(notices)
        if [each[:2] for each in before] != [each[:2] for each in self._notices]:
            empty(self._lines)
            self.links.clear()
            for position in range(len(self._notices)):
                self._lines.addWidget(self._line(position))
        self.setVisible(bool(self._notices))

    def _line(self, position: int) -> QWidget:
        def follow() -> None:
            if action := self._notices[position].follow:
                action()

        notice = self._notices[position]
        text = label(notice.text, wrap=True)
        line = row(Icon(notice.icon, "doubt" if notice.icon == "warning-fill" else "muted"), text, grow=text)
        if notice.link:
            self.links[notice.link] = button(notice.link, follow, kind=notice.kind)
            line.addWidget(self.links[notice.link])
        return panel(at_top(line) if notice.kind == "link" else line)


class Choice(QFrame):
    """A radio button drawn as a card. Put the `radio` of each card into one button group."""

    def __init__(self, title: str, *below: Item, beside: QWidget | None = None) -> None:
        super().__init__()
        self.radio = QRadioButton(title)
        top = row(self.radio, STRETCH, *([beside] if beside else []))
        self.setLayout(column(top, *below, margin=14))
        self.radio.toggled.connect(self._mark)
        self._mark(False)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.radio.click()

    def _mark(self, chosen: bool) -> None:
        self.setProperty("kind", "chosen" if chosen else "choice")
        self.style().polish(self)
        self.update()


def disclosure(text: str, content: QWidget) -> QPushButton:
    """A button that folds `content` away. It starts folded."""
    made = button(text, kind="quiet", icon="caret-right")
    made.setCheckable(True)
    made.toggled.connect(content.setVisible)
    made.toggled.connect(lambda unfolded: set_icon(made, "caret-down" if unfolded else "caret-right"))
    content.hide()
    return made


def fold_button(name: str, tip: str, key: str, follow: Callable[[], object]) -> QToolButton:
    """A button that is checked while something is folded away, and is remembered under `name`."""

    def toggle(folded: bool) -> None:
        set_preference(name, "folded" * folded)
        follow()

    made = tool("arrows-in-line-vertical", tip, None, key)
    made.setCheckable(True)
    made.setChecked(bool(preference(name)))
    made.toggled.connect(toggle)
    return made


def row(*items: Item, grow: QWidget | None = None, spacing: int = 8) -> QHBoxLayout:
    layout = QHBoxLayout()
    layout.setSpacing(spacing)
    _fill(layout, items, grow, 0)
    return layout


def column(*items: Item, grow: QWidget | None = None, margin: int = 0, spacing: int = 8) -> QVBoxLayout:
    layout = QVBoxLayout()
    layout.setSpacing(spacing)
    _fill(layout, items, grow, margin)
    return layout


def at_top(line: QHBoxLayout) -> QHBoxLayout:
    """Sets the icons and buttons of a row beside the first line of its wrapped text."""
    for item in map(line.itemAt, range(line.count())):
        if item and (widget := item.widget()) and not isinstance(widget, QLabel):
            item.setAlignment(Qt.AlignmentFlag.AlignTop)
    return line


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def panel(layout: QLayout, kind: str = "") -> QFrame:
    made = QFrame()
    made.setProperty("kind", kind)
    made.setLayout(layout)
    return made


def padded(layout: QBoxLayout, across: int, down: int) -> QBoxLayout:
    layout.setContentsMargins(across, down, across, down)
    return layout


def screen_layout(
    title: str, subtitle: QWidget, actions: Iterable[QWidget], *body: Item, grow: QWidget
) -> QLayout:
    """A screen's title, with its actions at the right, above its body."""
    heading = panel(column(label(title, "title"), subtitle, spacing=2))
    return padded(column(row(heading, *actions, grow=heading), *body, grow=grow, spacing=12), 24, 16)


def scrolling(layout: QLayout, widest: int = 0) -> QScrollArea:
    """Scrolls up and down. With `widest`, the content is a centred column of at most that width."""
    content = panel(layout, "clear")
    if widest:
        content.setMaximumWidth(widest)
        outer = row(STRETCH, content, STRETCH)
        outer.setStretchFactor(content, 1000)
        content = panel(outer, "clear")
    made = QScrollArea(widgetResizable=True)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    made.setWidget(content)
    return made


def side_by_side(left: QWidget, right: QWidget, shares: tuple[int, int], gap: int = 0) -> QSplitter:
    splitter = QSplitter(childrenCollapsible=False, handleWidth=1)
    for position, widget in enumerate((left, right)):
        if gap:
            widget.setContentsMargins(gap * position, 0, gap * (1 - position), 0)
        splitter.addWidget(widget)
        splitter.setStretchFactor(position, shares[position])
    splitter.setSizes([share * 1000 for share in shares])
    return splitter


def _fill(layout: QBoxLayout, items: tuple[Item, ...], grow: QWidget | None, margin: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    for item in items:
        if item is STRETCH:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item)
        else:
            layout.addWidget(item, int(item is grow))

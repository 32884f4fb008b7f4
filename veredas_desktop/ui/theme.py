"""How the window looks: its colours for light and dark, its typeface, its icons and its style sheet."""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Literal

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QAbstractButton, QApplication

from veredas_desktop.shipped import resource

APPEARANCES = ("system", "light", "dark")
Tone = Literal["grave", "doubt", "neutral", "good", "aside"]
# A state always has an icon and a word as well as a colour.
TONE_ICONS: dict[Tone, str] = {
    "grave": "warning-circle-fill",
    "doubt": "warning-fill",
    "neutral": "clock-fill",
    "good": "check-circle-fill",
    "aside": "minus-circle",
}
# The marker pen on pages, which are white in either appearance.
MARKER = QColor(245, 166, 35)
ICON_SIZE = 16

# Each as (light, dark).
_COLOURS = {
    "page": ("#ffffff", "#171b1a"),
    "panel": ("#f3f5f4", "#202625"),
    "hover": ("#e8ecea", "#2a3130"),
    "line": ("#e1e6e3", "#303837"),
    "edge": ("#c5cdc9", "#4a5553"),
    "text": ("#1b211f", "#e7ecea"),
    "muted": ("#5b6763", "#a0ada8"),
    "faint": ("#9aa5a1", "#687470"),
    "accent": ("#1c6b57", "#62c9aa"),
    "accent_hover": ("#165746", "#82d8be"),
    "on_accent": ("#ffffff", "#0c1f19"),
    "tint": ("#e1eeea", "#1f3831"),
    "grave": ("#a8231b", "#ffa198"),
    "grave_fill": ("#fde9e7", "#45211e"),
    "doubt": ("#7d5200", "#f1c466"),
    "doubt_fill": ("#fdf2d8", "#3a2f15"),
    "neutral": ("#3949a3", "#b0baff"),
    "neutral_fill": ("#eaecfb", "#272d50"),
    "good": ("#1b6b3a", "#84d6a0"),
    "good_fill": ("#e2f3e7", "#1c3725"),
    "aside": ("#515d59", "#b3bfba"),
    "aside_fill": ("#ebefed", "#2d3433"),
}

_ROLES = {
    "page": ("Window", "Base", "Button", "Light"),
    "panel": ("AlternateBase", "ToolTipBase", "Midlight"),
    "hover": ("Mid",),
    "edge": ("Dark",),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText"),
    "muted": ("PlaceholderText",),
    "accent": ("Highlight", "Accent", "Link"),
    "on_accent": ("HighlightedText",),
}

# A widget picks a variant with its `kind` property.
_STYLE_SHEET = Template("""
QLabel[kind=title] { font-size: 22px; font-weight: 600; }
QLabel[kind=number] { font-size: 28px; font-weight: 600; }
QLabel[kind=figure] { font-size: 17px; font-weight: 600; }
QLabel[kind=heading] { font-size: 14px; font-weight: 600; }
QLabel[kind=strong] { font-weight: 600; }
QLabel[kind=muted] { color: $muted; }
QLabel[kind=small] { color: $muted; font-size: 12px; }
QLabel[kind=toast] { background: $text; color: $page; border-radius: 8px; padding: 8px 14px; }
QLabel:disabled { color: $faint; }

QFrame[kind=panel] { background: $panel; border-radius: 8px; }
QFrame[kind=warning] { background: $doubt_fill; border-radius: 8px; }
QFrame[kind=popup] { background: $page; border: 1px solid $edge; }
QFrame[kind=sidebar] { background: $panel; border-right: 1px solid $line; }
QFrame[kind=footer], QStatusBar { border-top: 1px solid $line; }
QStatusBar::item { border: none; }
QScrollArea, QScrollArea > QWidget > QWidget[kind=clear], QTextBrowser
    { background: transparent; border: none; }
QSplitter::handle { background: $line; }

QPushButton { background: $page; border: 1px solid $edge; border-radius: 6px; padding: 6px 12px; outline: 0; }
QPushButton:hover { background: $hover; }
QPushButton:focus { border: 2px solid $accent; padding: 5px 11px; }
QPushButton:disabled { color: $faint; border-color: $line; }
QPushButton::menu-indicator, QToolButton::menu-indicator { width: 0; image: none; }
QPushButton[kind=primary] { background: $accent; border-color: $accent; color: $on_accent; font-weight: 600; }
QPushButton[kind=primary]:hover { background: $accent_hover; }
QPushButton[kind=primary]:focus { border-color: $text; }
QPushButton[kind=primary]:disabled { background: $hover; border-color: $hover; color: $faint; }
QPushButton[kind=quiet], QPushButton[kind=nav], QPushButton[kind=link], QPushButton[kind=chip]
    { background: transparent; border: 2px solid transparent; color: $muted; padding: 5px 6px; }
QPushButton[kind=nav] { color: $text; text-align: left; padding: 6px 8px; }
QPushButton[kind=link] { color: $accent; padding: 0 2px; text-align: left; }
QPushButton[kind=link]:hover { text-decoration: underline; }
QPushButton[kind=chip] { background: $tint; color: $accent; border-radius: 13px; padding: 4px 10px; }
QPushButton[kind=quiet]:hover, QPushButton[kind=nav]:hover { background: $hover; }
QPushButton[kind=nav]:checked { background: $tint; color: $accent; font-weight: 600; }
QPushButton[kind=quiet]:checked { color: $text; }
QPushButton[kind=quiet]:focus, QPushButton[kind=nav]:focus, QPushButton[kind=link]:focus,
    QPushButton[kind=chip]:focus { border-color: $accent; }
QPushButton[kind=quiet]:disabled, QPushButton[kind=link]:disabled { color: $faint; }
QPushButton[kind=card] { border-color: $line; border-radius: 8px; }
QPushButton[kind=card]:checked { background: $tint; }
QPushButton[kind=card]:focus { border-color: $accent; }
QToolButton { border: 2px solid transparent; border-radius: 6px; padding: 4px; background: transparent; }
QToolButton:hover { background: $hover; }
QToolButton:checked { background: $tint; }
QToolButton:focus { border-color: $accent; }
QFrame[kind=choice] { border: 1px solid $edge; border-radius: 8px; margin: 1px; }
QFrame[kind=chosen] { border: 2px solid $accent; border-radius: 8px; }
QFrame[kind=choice] > QRadioButton, QFrame[kind=chosen] > QRadioButton { font-size: 14px; font-weight: 600; }

QLineEdit, QPlainTextEdit, QAbstractSpinBox, QComboBox, QListWidget
    { background: $page; border: 1px solid $edge; border-radius: 6px; padding: 5px 6px; }
QLineEdit:focus, QPlainTextEdit:focus, QAbstractSpinBox:focus, QComboBox:focus, QListWidget:focus
    { border: 2px solid $accent; padding: 4px 5px; }
QLineEdit:disabled, QAbstractSpinBox:disabled, QComboBox:disabled { color: $faint; border-color: $line; }
QLineEdit[kind=question] { font-size: 17px; border-radius: 8px; padding: 13px 14px; }
QLineEdit[kind=question]:focus { padding: 12px 13px; }
QComboBox QLineEdit, QComboBox QLineEdit:focus { border: none; padding: 0; }
QComboBox { combobox-popup: 0; }
QComboBox::drop-down, QDateEdit::drop-down { border: none; width: 22px; }
QAbstractSpinBox::up-button, QAbstractSpinBox::down-button { border: none; width: 20px; }
QComboBox::down-arrow, QAbstractSpinBox::down-arrow { image: url("$icons/down.svg"); width: 10px; }
QAbstractSpinBox::up-arrow { image: url("$icons/up.svg"); width: 10px; }
QComboBox QAbstractItemView { border: 1px solid $edge; padding: 4px; }
QCheckBox, QRadioButton { spacing: 8px; }
QCheckBox::indicator, QRadioButton::indicator, QListWidget::indicator
    { width: 14px; height: 14px; border: 1px solid $muted; border-radius: 4px; background: $page; }
QRadioButton::indicator { border-radius: 8px; }
QCheckBox::indicator:checked, QRadioButton::indicator:checked, QListWidget::indicator:checked
    { background: $accent; border-color: $accent; image: url("$icons/tick-$appearance.svg"); }
QCheckBox::indicator:disabled, QRadioButton::indicator:disabled { border-color: $line; }

QTabWidget::pane { border: none; }
QTabBar { outline: 0; }
QTabBar::tab
    { color: $muted; border: 2px solid transparent; border-radius: 6px; padding: 5px 8px; margin-right: 2px; }
QTabBar::tab:hover { background: $hover; }
QTabBar::tab:selected { background: $tint; color: $accent; }
QTabBar::tab:selected:focus { border-color: $accent; }

QTableView, QTreeView, QListWidget[kind=plain], QPlainTextEdit[kind=plain]
    { border: none; outline: 0; gridline-color: $line; padding: 0; }
QListWidget::item, QTreeView::item { padding: 5px 4px; }
QTreeView { selection-background-color: $tint; }
QListWidget::item:selected, QTreeView::item:selected { background: $tint; color: $text; }
QListWidget::item:focus, QTreeView::item:focus { color: $accent; }
QHeaderView { background: $page; font-size: 12px; }
QHeaderView::section, QTableCornerButton::section
    { background: $page; color: $muted; border: none; border-bottom: 1px solid $line; padding: 7px 8px; }
QHeaderView::down-arrow { image: url("$icons/down.svg"); width: 8px; subcontrol-position: center right; }
QHeaderView::up-arrow { image: url("$icons/up.svg"); width: 8px; subcontrol-position: center right; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 10px; }
QScrollBar:horizontal { height: 10px; }
QScrollBar::handle { background: $edge; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 32px; }
QScrollBar::handle:horizontal { min-width: 32px; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: transparent; }
QProgressBar { background: $line; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }

QMenuBar { background: $panel; border-bottom: 1px solid $line; }
QMenuBar::item { padding: 4px 10px; background: transparent; }
QMenuBar::item:selected { background: $hover; }
QMenu { background: $page; border: 1px solid $edge; padding: 4px; }
QMenu::item { padding: 6px 24px 6px 10px; border-radius: 4px; }
QMenu::item:selected { background: $tint; color: $text; }
QMenu::item:disabled { color: $faint; }
QMenu::separator { height: 1px; background: $line; margin: 4px 6px; }
QToolTip { background: $panel; color: $text; border: 1px solid $edge; padding: 4px; }
""")


def apply(appearance: str = "system") -> None:
    """Dresses the whole application. It may be called again while windows are open."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() is Qt.ColorScheme.Dark
    dark = appearance == "dark" or (appearance != "light" and system_is_dark)
    if application.property("dark") == dark:
        return
    if application.property("dark") is None:
        application.setStyle("Fusion")
        application.setFont(_text_font())
    application.setProperty("dark", dark)
    colour.cache_clear()
    application.setPalette(_palette())
    names = {name: pair[dark] for name, pair in _COLOURS.items()}
    icons = resource("icons").as_posix()
    application.setStyleSheet(
        _STYLE_SHEET.substitute(names, icons=icons, appearance="dark" if dark else "light")
    )
    for widget in application.allWidgets():
        if isinstance(widget, QAbstractButton) and (glyph := widget.property("glyph")):
            set_icon(widget, *glyph)


@cache
def colour(name: str) -> QColor:
    application = QApplication.instance()
    return QColor(_COLOURS[name][bool(application and application.property("dark"))])


def draw_icon(painter: QPainter, area: QRect, name: str, ink: str) -> None:
    """`name` is one of the Phosphor icons, and `ink` a colour's name."""
    font, characters = _icon_font()
    font.setPixelSize(min(area.width(), area.height()))
    painter.save()
    painter.setFont(font)
    painter.setPen(colour(ink))
    painter.drawText(area, Qt.AlignmentFlag.AlignCenter, chr(int(characters[name], 16)))
    painter.restore()


def icon_markup(name: str, ink: str) -> str:
    """An icon inside rich text."""
    font, characters = _icon_font()
    style = f"font-family:'{font.family()}'; font-size:15px; color:{colour(ink).name()}"
    return f'<span style="{style}">{chr(int(characters[name], 16))}</span>'


def set_icon(button: QAbstractButton, name: str, ink: str = "muted") -> None:
    """The icon follows later changes of appearance."""
    # Qt sets a button's text too close to its icon, so the icon carries a gap.
    size = QSize(ICON_SIZE + 4 * bool(button.text()), ICON_SIZE)
    icon, scale = QIcon(), button.devicePixelRatioF()
    for mode, state, shade in (
        (QIcon.Mode.Normal, QIcon.State.Off, ink),
        (QIcon.Mode.Normal, QIcon.State.On, "accent"),
        (QIcon.Mode.Disabled, QIcon.State.Off, "faint"),
    ):
        picture = QPixmap(size * scale)
        picture.setDevicePixelRatio(scale)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            draw_icon(painter, QRect(0, 0, ICON_SIZE, ICON_SIZE), name, shade)
        icon.addPixmap(picture, mode, state)
    button.setProperty("glyph", [name, ink])
    button.setIcon(icon)
    button.setIconSize(size)


def _palette() -> QPalette:
    palette = QPalette()
    for name, roles in _ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], colour(name))
    for role in _ROLES["text"]:
        palette.setColor(QPalette.ColorGroup.Disabled, QPalette.ColorRole[role], colour("faint"))
    return palette


def _text_font() -> QFont:
    for file in resource("fonts").glob("*.otf"):
        QFontDatabase.addApplicationFont(str(file))
    font = QFont("Inter")
    font.setPixelSize(13)
    return font


@cache
def _icon_font() -> tuple[QFont, dict[str, str]]:
    """Read from qtawesome's files. Importing it would load all its fonts, which doubles the start-up time."""
    package = find_spec("qtawesome")
    assert package
    assert package.submodule_search_locations
    folder = Path(package.submodule_search_locations[0], "fonts")
    number = QFontDatabase.addApplicationFont(str(next(folder.glob("phosphor-*.ttf"))))
    characters = json.loads(next(folder.glob("phosphor-charmap-*.json")).read_bytes())
    return QFont(QFontDatabase.applicationFontFamilies(number)[0]), characters

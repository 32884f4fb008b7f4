"""The list of screens, and the sidebar that leads to them."""

from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QPushButton

from veredas_desktop.i18n.language import Language
from veredas_desktop.ui.theme import set_icon
from veredas_desktop.ui.widgets import (
    STRETCH,
    Icon,
    at_top,
    button,
    column,
    label,
    literal,
    padded,
    panel,
    row,
    shortened,
    tooltip,
)

_WIDE, _NARROW = 192, 54


class Screen(NamedTuple):
    """`view` is a class in this package that takes the desk. It is imported and built when first opened.

    Its title is the message `screen.NAME`. One with no `icon` has no entry in the sidebar.
    """

    name: str
    view: str
    icon: str = ""
    at_the_foot: bool = False
    # The entry that stays lit while this screen, which needs the whole width, is open.
    within: str = ""


SCREENS = (
    Screen("panel", "register.panel.PanelScreen", "squares-four"),
    Screen("ask", "asking.view.AskScreen", "chat-centered-text"),
    Screen("reviews", "queue.QueueScreen", "checks"),
    Screen("obligations", "register.obligations.ObligationsScreen", "calendar-check", within="obligations"),
    Screen("results", "register.results.ResultsScreen", "chart-line", within="results"),
    Screen("corpus", "corpus.view.CorpusScreen", "folders"),
    Screen("notes", "notes.NotesScreen", "note", at_the_foot=True),
    Screen("evaluation", "evaluation.view.EvaluationScreen", "gauge", at_the_foot=True),
    Screen("review", "review.view.ReviewScreen", within="reviews"),
    Screen("welcome", "welcome.WelcomeScreen"),
)
LISTED = tuple(screen for screen in SCREENS if screen.icon)


class Sidebar(QFrame):
    """Also says who is reviewing and where the documents' text goes."""

    chosen = Signal(str)

    def __init__(self, words: Language) -> None:
        super().__init__()
        self.setProperty("kind", "sidebar")
        self._words = words
        self._narrow = False
        self._captions: dict[QPushButton, tuple[str, str]] = {}
        self.entries = {screen.name: self._screen_entry(screen) for screen in LISTED}
        self.settings = self._entry(words("screen.settings"), "gear-six")
        self.reviewer = self._entry(words("review.your_name"), "user-circle")
        self.destination, self._lock = label("", "small", wrap=True), Icon("lock-simple", "accent")
        self._brand = label("Veredas", "figure")
        # The leaf stays when the sidebar narrows, so that no entry moves from under the pointer.
        brand = panel(padded(row(Icon("leaf-fill", "accent", 20), self._brand), 8, 0))
        brand.setFixedHeight(34)
        place = at_top(row(self._lock, self.destination, grow=self.destination))
        top = (self.entries[screen.name] for screen in LISTED if not screen.at_the_foot)
        foot = (self.entries[screen.name] for screen in LISTED if screen.at_the_foot)
        parts = (brand, *top, STRETCH, *foot, self.settings, self.reviewer, padded(place, 10, 6))
        self.setLayout(column(*parts, margin=8, spacing=2))
        self.setFixedWidth(_WIDE)

    def show_screen(self, screen: Screen) -> None:
        for name, entry in self.entries.items():
            entry.setChecked(name in (screen.name, screen.within))
        if self._narrow != bool(screen.within):
            self._narrow = bool(screen.within)
            self.setFixedWidth(_NARROW if self._narrow else _WIDE)
            self._brand.setHidden(self._narrow)
            self.destination.setHidden(self._narrow)
            for entry, caption in self._captions.items():
                self._caption(entry, *caption)

    def show_reviewer(self, name: str) -> None:
        self._caption(self.reviewer, name or self._words("review.your_name"), "user-circle")

    def show_destination(self, text: str, details: str, *, needs_care: bool) -> None:
        self._lock.change(*(("warning-fill", "doubt") if needs_care else ("lock-simple", "accent")))
        self.destination.setText(text)
        for widget in (self.destination, self._lock):
            widget.setToolTip(tooltip(details))

    def _screen_entry(self, screen: Screen) -> QPushButton:
        entry = self._entry(self._words(f"screen.{screen.name}"), screen.icon)
        entry.setCheckable(True)
        entry.clicked.connect(lambda: self.chosen.emit(screen.name))
        return entry

    def _entry(self, text: str, icon: str) -> QPushButton:
        entry = button("", kind="nav")
        entry.setCursor(Qt.CursorShape.PointingHandCursor)
        entry.setFixedHeight(32)
        self._caption(entry, text, icon)
        return entry

    def _caption(self, entry: QPushButton, text: str, icon: str) -> None:
        self._captions[entry] = (text, icon)
        entry.setText("" if self._narrow else literal(shortened(text, 20)))
        entry.setAccessibleName(text)
        entry.setToolTip(tooltip(text) if self._narrow else "")
        set_icon(entry, icon)

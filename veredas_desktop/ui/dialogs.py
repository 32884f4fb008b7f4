"""Dialogs that never block the event loop, and that keep what was typed when something goes wrong."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QMessageBox,
    QSpinBox,
    QWidget,
)
from shiboken6 import isValid

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.review import person
from veredas_desktop.i18n.language import Language
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.widgets import STRETCH, Banner, button, column, label, row

_Role = QDialogButtonBox.ButtonRole
_KEYS = {
    "screens": "Ctrl+1 … 8",
    "move": "↑ ↓, K J",
    "undecided": "U",
    "citation": "N, Shift+N",
    "confirm": "C",
    "reject": "R",
    "correct": "E",
    "fact": "F",
    "note": "M",
    "undo": "Ctrl+Z",
    "add": "A",
    "beside": "S",
    "step": "T",
    "fold_answer": "H",
    "fold_reasoning": "W",
    "filter": "/",
    "find": "Ctrl+F, F3",
    "scroll": "Space, Shift+Space",
    "page": "Alt+← →",
    "zoom": "Ctrl+− +",
    "text": "Ctrl+T",
    "inspect": "Alt+1 … 7",
    "conclude": "L",
    "sign": "Ctrl+S",
    "hand_over": "Ctrl+E",
    "return": "Ctrl+R",
}


class FormDialog(QDialog):
    """A subclass adds rows to `form` and overrides `submit`, which may raise `VeredasError`."""

    def __init__(self, desk: Desk, parent: QWidget, title: str, action: str, intro: str = "") -> None:
        super().__init__(parent)
        self.desk = desk
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(520)
        self.form = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.error = Banner()
        self.buttons = QDialogButtonBox()
        self.submit_button = self.buttons.addButton(action, _Role.AcceptRole)
        self.submit_button.setProperty("kind", "primary")
        self.buttons.addButton(desk.words("button.cancel"), _Role.RejectRole)
        self.buttons.accepted.connect(self._try_submit)
        self.buttons.rejected.connect(self.reject)
        self.intro = label(intro, wrap=True)
        self.intro.setHidden(not intro)
        parts = (label(title, "figure"), self.intro, self.form, self.error, STRETCH, self.buttons)
        self.setLayout(column(*parts, margin=20, spacing=12))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        # The buttons were laid out before the fields were added, and would get the keyboard first.
        if self.focusWidget() in (None, *self.buttons.buttons()):
            fields = self.findChildren(QWidget)
            typed = (f for f in fields if isinstance(f, QLineEdit | QComboBox | QSpinBox) and f.isVisible())
            next(typed, self.submit_button).setFocus()

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        # Qt does not make a window taller for text that wraps.
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show):
            needed = min(self.heightForWidth(self.width()), self.screen().availableSize().height() - 40)
            self.resize(self.width(), max(self.height(), needed))
        return handled

    def submit(self) -> None:
        raise NotImplementedError

    def show_error(self, error: VeredasError) -> None:
        self.error.warn(self.desk.words.say(error.message))
        self.submit_button.setEnabled(True)

    def save(self, lane: Lane, work: Callable[[], object], then: Callable[[], object]) -> None:
        """Closes once `work` has succeeded. If it fails, the dialog stays, and says why."""
        desk = self.desk

        def saved(_: object) -> None:
            then()
            if isValid(self):
                self.accept()

        self.submit_button.setEnabled(False)
        lane.submit(
            lambda _: work(),
            saved,
            lambda error: (self.show_error if isValid(self) else desk.failed.emit)(error),
        )

    def leave_the_page_in_view(self) -> None:
        """Moves over the list, so that the page can be read while the form is filled in."""
        if parent := self.parentWidget():
            self.move(parent.window().x() + 4, self.y())

    def add_name_field(self) -> QLineEdit:
        field = QLineEdit(self.desk.reviewer)
        self.form.addRow(self.desk.words("review.your_name"), field)
        return field

    def _try_submit(self) -> None:
        try:
            self.submit()
        except VeredasError as error:
            self.show_error(error)


class NameDialog(FormDialog):
    def __init__(self, desk: Desk, parent: QWidget) -> None:
        words = desk.words
        super().__init__(
            desk, parent, words("welcome.name_title"), words("button.save"), words("welcome.name")
        )
        self.name = self.add_name_field()

    def submit(self) -> None:
        self.desk.set_reviewer(person(self.name.text()))
        self.accept()


class KeysDialog(QDialog):
    def __init__(self, parent: QWidget, words: Language) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(words("key.title"))
        form = QFormLayout(horizontalSpacing=18, verticalSpacing=5)
        for name, keys in _KEYS.items():
            form.addRow(
                label(keys.replace("Space", words("key.space")), "strong"), label(words(f"key.{name}"))
            )
        self.setLayout(column(form, row(STRETCH, button(words("button.close"), self.accept)), margin=20))


def tell(parent: QWidget, words: Language, text: str) -> None:
    box = _box(parent, words, text)
    box.addButton(words("button.close"), QMessageBox.ButtonRole.AcceptRole)
    box.open()


def confirm(parent: QWidget, words: Language, text: str, action: str, then: Callable[[], object]) -> None:
    box = _box(parent, words, text)
    agree = box.addButton(action, QMessageBox.ButtonRole.AcceptRole)
    agree.setProperty("kind", "primary")
    agree.style().polish(agree)
    agree.clicked.connect(lambda: then())
    box.addButton(words("button.cancel"), QMessageBox.ButtonRole.RejectRole)
    box.open()


def wait_for_consent(words: Language, text: str, action: str) -> bool:
    """The one dialog that blocks: it is for before there is a window."""
    box = _box(None, words, text)
    consented: list[bool] = []
    box.addButton(action, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: consented.append(True))
    box.addButton(words("button.close"), QMessageBox.ButtonRole.RejectRole)
    box.exec()
    return bool(consented)


def _box(parent: QWidget | None, words: Language, text: str) -> QMessageBox:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle(words("window.title"))
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box

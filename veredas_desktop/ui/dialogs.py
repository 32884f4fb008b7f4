"""Dialogs that never block the event loop, and that keep what was typed when something goes wrong."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QLineEdit, QMessageBox, QWidget
from shiboken6 import isValid

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.i18n.language import Language
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.widgets import Banner, column, label

_Role = QDialogButtonBox.ButtonRole


class FormDialog(QDialog):
    """A subclass adds rows to `form` and overrides `submit`, which may raise `VeredasError`."""

    def __init__(self, desk: Desk, parent: QWidget, title: str, action: str, intro: str = "") -> None:
        super().__init__(parent)
        self.desk = desk
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.setMinimumWidth(520)
        self.form = QFormLayout()
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.error = Banner()
        self.buttons = QDialogButtonBox()
        self.submit_button = self.buttons.addButton(action, _Role.AcceptRole)
        self.buttons.addButton(desk.words("button.cancel"), _Role.RejectRole)
        self.buttons.accepted.connect(self._try_submit)
        self.buttons.rejected.connect(self.reject)
        layout = column(
            *([label(intro, wrap=True)] if intro else []), self.form, self.error, self.buttons, margin=14
        )
        layout.setSpacing(10)
        self.setLayout(layout)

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

    def add_name_field(self) -> QLineEdit:
        field = QLineEdit(self.desk.reviewer)
        self.form.addRow(self.desk.words("review.your_name"), field)
        return field

    def _try_submit(self) -> None:
        try:
            self.submit()
        except VeredasError as error:
            self.show_error(error)


def tell(parent: QWidget, words: Language, text: str) -> None:
    box = _box(parent, words, text, QMessageBox.Icon.Warning)
    box.addButton(words("button.close"), QMessageBox.ButtonRole.AcceptRole)
    box.open()


def confirm(parent: QWidget, words: Language, text: str, action: str, then: Callable[[], object]) -> None:
    box = _box(parent, words, text, QMessageBox.Icon.Question)
    box.addButton(action, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: then())
    box.addButton(words("button.cancel"), QMessageBox.ButtonRole.RejectRole)
    box.open()


def wait_for_consent(words: Language, text: str, action: str) -> bool:
    """The one dialog that blocks: it is for before there is a window."""
    box = _box(None, words, text, QMessageBox.Icon.Warning)
    consented: list[bool] = []
    box.addButton(action, QMessageBox.ButtonRole.AcceptRole).clicked.connect(lambda: consented.append(True))
    box.addButton(words("button.close"), QMessageBox.ButtonRole.RejectRole)
    box.exec()
    return bool(consented)


def _box(parent: QWidget | None, words: Language, text: str, icon: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle(words("window.title"))
    box.setIcon(icon)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box

"""The first launch: a name, a folder and a model in three steps, or else the sample."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.review import person
from veredas_desktop.ui.corpus import loading
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.settings.models import ReaderChoice, SettingsForm
from veredas_desktop.ui.theme import Tone
from veredas_desktop.ui.widgets import (
    STRETCH,
    Badge,
    Banner,
    button,
    column,
    label,
    padded,
    panel,
    row,
    scrolling,
)

_STEPS = ("name", "folder", "model")


class WelcomeScreen(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._lane, words = desk, desk.lane(), desk.words
        self.step = 0
        self.name = QLineEdit(desk.reviewer, placeholderText=words("review.your_name"))
        self.name.setProperty("kind", "question")
        self.name.setAccessibleName(words("review.your_name"))
        self.folder_button = button(words("corpus_view.load"), self._choose_folder, icon="folder-open")
        self.folder = label("", "muted", wrap=True)
        self._form = SettingsForm(desk, self._lane, self)
        self.model = ReaderChoice(self._form)
        self._pages = (self.name, panel(column(row(self.folder_button, STRETCH), self.folder)), self.model)
        self._marks = [Badge() for _ in _STEPS]
        self.title, self.text, self.error = label("", "figure"), label("", "muted", wrap=True), Banner()
        self.back_button = button(words("welcome.back"), lambda: self._show_step(self.step - 1))
        self.next_button = button("", self._go_on, kind="primary")
        self.sample_button = button(
            words("welcome.sample"), lambda: loading.open_sample(desk), kind="link", icon="flask"
        )
        self.dossier_button = button(
            words("welcome.dossier"),
            lambda: desk.wants_screen.emit("reviews"),
            kind="link",
            icon="download-simple",
        )
        self._pitch = label(words("welcome.pitch"), "muted", wrap=True)
        parts = (
            *(label(words("welcome.title"), "title"), self._pitch, row(*self._marks, STRETCH), 4),
            *(self.title, self.text, *self._pages, self.error),
            row(self.sample_button, self.dossier_button, STRETCH, self.back_button, self.next_button),
        )
        self.setLayout(column(scrolling(padded(column(*parts, STRETCH, spacing=12), 24, 24), widest=860)))
        self._show_step(0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            focused = self.focusWidget()
            (focused if isinstance(focused, type(self.next_button)) else self.next_button).click()
        else:
            super().keyPressEvent(event)

    def _show_step(self, step: int) -> None:
        words, self.step = self._desk.words, step
        for position, (name, page, mark) in enumerate(zip(_STEPS, self._pages, self._marks, strict=True)):
            page.setVisible(position == step)
            tone: Tone = "good" if position < step else "neutral" if position == step else "aside"
            mark.show_state(f"{position + 1}. {words(f'welcome.{name}_step')}", tone)
        self.title.setText(words(f"welcome.{_STEPS[step]}_title"))
        self.text.setText(words(f"welcome.{_STEPS[step]}"))
        self.next_button.setText(words("welcome.finish" if _STEPS[step] == "model" else "welcome.next"))
        self.back_button.setVisible(step > 0)
        self._pitch.setVisible(step == 0)
        self.error.warn()
        self.setFocusProxy((self.name, self.folder_button, self.model)[step])
        self.setFocus()

    def _choose_folder(self) -> None:
        def begun(folder: Path) -> None:
            self.folder.setText(str(folder))
            self._show_step(2)

        if not self._desk.busy:
            loading.choose_folder(self._desk, self, begun)

    def _go_on(self) -> None:
        desk = self._desk
        try:
            if self.step == 0:
                desk.set_reviewer(person(self.name.text()))
                self._show_step(1)
            elif self.step == 1 and not self.folder.text():
                self._choose_folder()
            elif self.step == 1:
                self._show_step(2)
            else:
                save = self._form.saving()
                self._lane.submit(lambda _: save(), lambda _: self._finish(), self._show_error)
        except VeredasError as error:
            self._show_error(error)

    def _finish(self) -> None:
        self._desk.settings_changed.emit()
        self._desk.wants_screen.emit("ask")

    def _show_error(self, error: VeredasError) -> None:
        self.error.warn(self._desk.words.say(error.message))

"""The forms for correcting metadata, giving a password and transcribing a page."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QLineEdit, QPlainTextEdit, QWidget

from veredas_desktop.corpus.metadata import document_types
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.pages import Page
from veredas_desktop.i18n.wording import type_name
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.jobs import Lane


class CorrectionDialog(FormDialog):
    """Each field starts at the value that all the documents share. Only fields that change are set."""

    def __init__(
        self, desk: Desk, parent: QWidget, lane: Lane, documents: Sequence[Document], sites: list[str]
    ) -> None:
        words = desk.words
        intro = words("correction.intro", count=len(documents))
        super().__init__(desk, parent, words("correction.title"), words("button.save"), intro)
        self._lane, self._ids = lane, [document.id for document in documents]
        values = {
            "site": {document.site or "" for document in documents},
            "type": {type_name(document.type, words) for document in documents},
            "date": {words.day(document.date) if document.date else "" for document in documents},
        }
        choices = {"site": sites, "type": [type_name(code, words) for code in document_types()]}
        self._before = {name: next(iter(seen)) if len(seen) == 1 else "" for name, seen in values.items()}
        self.fields: dict[str, QLineEdit] = {}
        for name, seen in values.items():
            field = self.fields[name] = QLineEdit()
            shown: QWidget = field
            if name in choices:
                shown = box = QComboBox()
                box.setLineEdit(field)
                box.addItems(choices[name])
            field.setText(self._before[name])
            field.setPlaceholderText(words("correction.various") if len(seen) > 1 else "")
            self.form.addRow(words(f"column.{name}"), shown)

    def submit(self) -> None:
        changed = {
            name: field.text() for name, field in self.fields.items() if field.text() != self._before[name]
        }
        self.save(
            self._lane, lambda: self.desk.workspace.correct(self._ids, changed), self.desk.corpus_changed.emit
        )


class PasswordDialog(FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, document: Document) -> None:
        words = desk.words
        intro = words("password.intro", path=document.path)
        super().__init__(desk, parent, words("corpus.password"), words("password.action"), intro)
        self._id = document.id
        self.password = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.form.addRow(words("corpus.password"), self.password)

    def submit(self) -> None:
        desk, document, password = self.desk, self._id, self.password.text()
        self.accept()
        desk.start(
            lambda report, cancel: desk.workspace.unlock(
                document, password, on_progress=report, cancel=cancel
            ),
            lambda _: None,
            desk.corpus_changed.emit,
        )


class TranscriptionDialog(FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, lane: Lane, document: Document, page: Page) -> None:
        words = desk.words
        intro = words("transcription.intro", page=page.number, path=document.path)
        super().__init__(desk, parent, words("transcription.title"), words("button.save"), intro)
        self._lane, self._id, self._number = lane, document.id, page.number
        self.name = self.add_name_field()
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setPlainText(page.text)
        self.form.addRow(words("transcription.text"), self.text)

    def submit(self) -> None:
        desk, name, text = self.desk, self.name.text(), self.text.toPlainText()
        desk.set_reviewer(name)
        self.save(
            self._lane,
            lambda: desk.workspace.transcribe(self._id, self._number, text, by=name),
            desk.corpus_changed.emit,
        )

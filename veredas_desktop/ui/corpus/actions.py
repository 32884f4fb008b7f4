"""What the reviewer can do about the chosen documents, such as correct, unlock, transcribe or split them."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QFileDialog, QLineEdit, QMenu, QPlainTextEdit, QWidget

from veredas_desktop.domain.documents import Document, DocumentStatus
from veredas_desktop.domain.pages import Origin, Page
from veredas_desktop.i18n.custody_wording import file_signature_line
from veredas_desktop.i18n.wording import type_name
from veredas_desktop.ui.corpus.results import ColumnsDialog
from veredas_desktop.ui.custody.erasing import EraseDialog
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.tables import Table
from veredas_desktop.ui.viewer.viewer import PageViewer
from veredas_desktop.ui.widgets import STRETCH, Banner, button, column, label, row, say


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
        choices = {
            "site": sites,
            "type": [type_name(code, words) for code in desk.workspace.corpus.document_types()],
        }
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
            self._lane,
            lambda: self.desk.workspace.corpus.correct(self._ids, changed),
            self.desk.corpus_changed.emit,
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
            lambda report, cancel: desk.workspace.corpus.unlock(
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
            lambda: desk.workspace.corpus.transcribe(self._id, self._number, text, by=name),
            desk.corpus_changed.emit,
        )


class DocumentActions(QWidget):
    """What is usually needed has a button, shown only when it applies. The rest is in a menu."""

    def __init__(self, desk: Desk, table: Table[Document], viewer: PageViewer) -> None:
        super().__init__()
        self._desk, self._table, self._viewer, words = desk, table, viewer, desk.words
        self._lane = desk.lane()
        self._sites: list[str] = []
        self.reason, self.signatures = Banner(), label("", "small", wrap=True)
        self.correct = button(words("corpus_view.correct"), self._correct, "F2", icon="pencil-simple")
        self.unlock = button(words("corpus_view.unlock"), self._unlock, icon="key")
        self.transcribe = button(words("corpus_view.transcribe"), self._transcribe, icon="keyboard")
        more, menu = button(words("review.more"), icon="dots-three-bold"), QMenu(self)
        more.setMenu(menu)
        self.columns = menu.addAction(words("columns_view.open"), self._show_columns)
        self.split = menu.addAction(words("corpus_view.split"), self._split)
        self.join = menu.addAction(words("corpus_view.join"), self._join)
        self.manifest = menu.addAction(words("corpus_view.manifest"), self._choose_manifest)
        menu.addSeparator()
        self.erase = menu.addAction(
            words("erasing.open"), lambda: EraseDialog(desk, self, self._lane, table.current).open()
        )
        self.setLayout(
            column(
                self.reason, self.signatures, row(self.unlock, self.transcribe, self.correct, STRETCH, more)
            )
        )
        table.selectionModel().selectionChanged.connect(lambda *_: self._update())
        viewer.page_shown.connect(self._update)
        menu.aboutToShow.connect(self._update)
        desk.busy_changed.connect(lambda _: self._update())
        self._update()

    def know(self, documents: Sequence[Document]) -> None:
        self._sites = sorted({document.site for document in documents if document.site})

    def _update(self) -> None:
        document, page, free, words = (
            self._table.current,
            self._viewer.page,
            not self._desk.busy,
            self._desk.words,
        )
        self.reason.warn(*([words.say(document.reason)] if document and document.reason else []))
        say(
            self.signatures,
            "\n".join(file_signature_line(each, words) for each in (document.signatures if document else ())),
        )
        self.correct.setEnabled(self._table.selectionModel().hasSelection())
        self.unlock.setVisible(document is not None and document.status is DocumentStatus.ENCRYPTED)
        self.transcribe.setVisible(page is not None and (page.unread or page.origin is Origin.TRANSCRIPTION))
        for control in (self.erase, self.unlock, self.transcribe):
            control.setEnabled(free)
        self.columns.setEnabled(document is not None)
        is_pdf = free and document is not None and document.format == "pdf"
        self.split.setEnabled(is_pdf and page is not None and page.number > 1)
        self.join.setEnabled(
            is_pdf and document is not None and (not document.pages or ".pdf/" in document.path.lower())
        )

    def _show_columns(self) -> None:
        if document := self._table.current:
            ColumnsDialog(self._desk, self, document.id).open()

    def _split(self) -> None:
        document, page, corpus = self._table.current, self._viewer.page, self._desk.workspace.corpus
        if document and page:
            self._lane.submit(
                lambda _: corpus.split(document.id, [page.number]), lambda _: self._desk.corpus_changed.emit()
            )

    def _join(self) -> None:
        if document := self._table.current:
            self._lane.submit(
                lambda _: self._desk.workspace.corpus.join(document.id),
                lambda _: self._desk.corpus_changed.emit(),
            )

    def _correct(self) -> None:
        CorrectionDialog(self._desk, self, self._lane, self._table.selected, self._sites).open()

    def _unlock(self) -> None:
        if document := self._table.current:
            PasswordDialog(self._desk, self, document).open()

    def _transcribe(self) -> None:
        if (document := self._table.current) and self._viewer.page:
            # Not modal, so that the page can be scrolled and zoomed while it is typed.
            TranscriptionDialog(self._desk, self, self._lane, document, self._viewer.page).show()

    def _choose_manifest(self) -> None:
        desk = self._desk
        file, _ = QFileDialog.getOpenFileName(self, desk.words("corpus_view.choose_manifest"))

        def announce(count: int) -> None:
            desk.announced.emit(desk.words("corpus.corrected", count=count))
            desk.corpus_changed.emit()

        if file:
            self._lane.submit(lambda _: desk.workspace.corpus.apply_manifest(file), announce)

"""What the reviewer can do about the chosen documents: correct, unlock, transcribe."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFileDialog, QWidget

from veredas_desktop.domain.documents import Document, DocumentStatus
from veredas_desktop.domain.pages import Origin
from veredas_desktop.ui.corpus.dialogs import CorrectionDialog, PasswordDialog, TranscriptionDialog
from veredas_desktop.ui.custody.erasing import EraseDialog
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.tables import Table
from veredas_desktop.ui.viewer.viewer import PageViewer
from veredas_desktop.ui.widgets import STRETCH, Banner, button, column, row


class DocumentActions(QWidget):
    def __init__(self, desk: Desk, table: Table[Document], viewer: PageViewer) -> None:
        super().__init__()
        self._desk, self._table, self._viewer, words = desk, table, viewer, desk.words
        self._lane = desk.lane()
        self._sites: list[str] = []
        self.reason = Banner()
        self.correct = button(words("corpus_view.correct"), self._correct, "F2")
        self.unlock = button(words("corpus_view.unlock"), self._unlock)
        self.transcribe = button(words("corpus_view.transcribe"), self._transcribe)
        self.manifest = button(words("corpus_view.manifest"), self._choose_manifest)
        self.erase = button(
            words("erasing.open"), lambda: EraseDialog(desk, self, self._lane, table.current).open()
        )
        self.setLayout(
            column(
                self.reason,
                row(self.correct, self.unlock, self.transcribe, STRETCH, self.manifest, self.erase),
            )
        )
        table.selectionModel().selectionChanged.connect(lambda *_: self._update())
        viewer.page_shown.connect(self._update)
        desk.busy_changed.connect(lambda _: self._update())
        self._update()

    def know(self, documents: Sequence[Document]) -> None:
        self._sites = sorted({document.site for document in documents if document.site})

    def _update(self) -> None:
        document, page, free = self._table.current, self._viewer.page, not self._desk.busy
        self.reason.warn(*([self._desk.words.say(document.reason)] if document and document.reason else []))
        self.correct.setEnabled(bool(self._table.selected))
        self.erase.setEnabled(free)
        self.unlock.setEnabled(free and document is not None and document.status is DocumentStatus.ENCRYPTED)
        self.transcribe.setEnabled(
            free and page is not None and (page.unread or page.origin is Origin.TRANSCRIPTION)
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
            self._lane.submit(lambda _: desk.workspace.apply_manifest(file), announce)

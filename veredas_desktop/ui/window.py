"""The main window: the tabs over one workspace."""

import datetime
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QIcon, QKeySequence, QShortcut
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMainWindow, QTabWidget

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.runs import RunSummary
from veredas_desktop.i18n.language import Language
from veredas_desktop.shipped import resource
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.asking.view import QuestionView
from veredas_desktop.ui.corpus.view import CorpusView
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.evaluation.view import EvaluationView
from veredas_desktop.ui.history import HistoryView
from veredas_desktop.ui.notes import NotesView
from veredas_desktop.ui.settings.dialog import SettingsDialog
from veredas_desktop.ui.status import StatusBar
from veredas_desktop.ui.widgets import button, label, panel, row
from veredas_desktop.workspace import Workspace


class MainWindow(QMainWindow):
    wants_workspace = Signal(object)

    def __init__(self, workspace: Workspace, words: Language) -> None:
        super().__init__()
        self.desk = desk = Desk(workspace, words, self)
        self._settings_lane = desk.lane()
        self._may_close = False
        self.setWindowTitle(f"{workspace.folder.name} — {words('window.title')}")
        self.setWindowIcon(QIcon(str(resource("icons", "veredas.svg"))))
        self.resize(self.screen().availableSize().boundedTo(QSize(1440, 900)))
        self.corpus, self.question, self.history = CorpusView(desk), QuestionView(desk), HistoryView(desk)
        self.evaluation = EvaluationView(desk)
        self.notes = NotesView(desk)
        self.tabs = QTabWidget(documentMode=True)
        views = {
            "corpus": self.corpus,
            "question": self.question,
            "history": self.history,
            "notes": self.notes,
            "evaluation": self.evaluation,
        }
        for number, (name, view) in enumerate(views.items(), 1):
            self.tabs.setTabToolTip(self.tabs.addTab(view, words(f"tab.{name}")), f"Ctrl+{number}")
            QShortcut(
                QKeySequence(f"Ctrl+{number}"), self, lambda view=view: self.tabs.setCurrentWidget(view)
            )
        QShortcut(QKeySequence("Ctrl+L"), self, self._focus_question)
        QShortcut(QKeySequence("Ctrl+Q"), self, self.close)
        self.setCentralWidget(self.tabs)
        self.status = StatusBar(desk)
        self.setStatusBar(self.status)
        self._add_corner()
        desk.failed.connect(self._show_error)
        self.history.opened.connect(self.open_run)
        self.evaluation.opened.connect(self.open_run)

    def resume(self) -> None:
        """Opens where the work was left: the last run, or else the question, or else the empty corpus."""
        workspace = self.desk.workspace

        def show(state: tuple[list[RunSummary], Path | None]) -> None:
            runs, folder = state
            if runs:
                self.open_run(runs[0].id)
            elif folder:
                self._focus_question()

        self._settings_lane.submit(lambda _: (workspace.runs(), workspace.corpus.loaded_folder()), show)

    def show_sample(self, folder: Path, question: str, as_of: datetime.date) -> None:
        self.corpus.load(folder)
        self.question.propose(Request(question=question, as_of=as_of))
        self._focus_question()

    def open_run(self, run_id: str) -> None:
        self.tabs.setCurrentWidget(self.question)
        self.question.open_run(run_id)

    def changeEvent(self, event: QEvent) -> None:
        # The settings file may have been edited while the window was in the background.
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow() and not self.desk.busy:
            self.status.refresh_destination()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.desk.busy and not self._may_close:
            event.ignore()
            words = self.desk.words
            dialogs.confirm(
                self, words, words("window.still_working"), words("window.stop_and_close"), self.close_now
            )
        else:
            self.desk.close()

    def close_now(self) -> None:
        self._may_close = True
        self.close()

    def _add_corner(self) -> None:
        desk, words = self.desk, self.desk.words
        self.reviewer = QLineEdit(desk.reviewer, placeholderText=words("review.your_name"))
        self.reviewer.setFixedWidth(190)
        self.reviewer.setAccessibleName(words("review.your_name"))
        self.reviewer.textEdited.connect(desk.set_reviewer)
        desk.reviewer_changed.connect(self._show_reviewer)
        self.workspace_button = button(words("window.workspace"), self._choose_workspace)
        self.settings_button = button(words("window.settings"), self._open_settings, "Ctrl+,")
        for control in (self.workspace_button, self.settings_button):
            control.setFlat(True)
            # The destination on show must stay that of the run in progress.
            desk.busy_changed.connect(control.setDisabled)
        corner = row(
            label(words("window.reviewer")), self.reviewer, self.workspace_button, self.settings_button
        )
        corner.setContentsMargins(0, 0, 8, 0)
        self.tabs.setCornerWidget(panel(corner), Qt.Corner.TopRightCorner)

    def _show_reviewer(self, name: str) -> None:
        if name != self.reviewer.text().strip():
            self.reviewer.setText(name)

    def _focus_question(self) -> None:
        self.tabs.setCurrentWidget(self.question)
        self.question.form.question.setFocus()

    def _open_settings(self) -> None:
        SettingsDialog(self.desk, self, self._settings_lane).open()

    def _choose_workspace(self) -> None:
        start = str(self.desk.workspace.folder)
        if name := QFileDialog.getExistingDirectory(self, self.desk.words("window.choose_workspace"), start):
            self.wants_workspace.emit(Path(name))

    def _show_error(self, error: VeredasError) -> None:
        dialogs.tell(self, self.desk.words, self.desk.words.say(error.message))

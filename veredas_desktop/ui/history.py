"""Every run of the workspace, newest first, and what is done to the workspace as a whole."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFileDialog, QPushButton, QStackedWidget, QWidget

from veredas_desktop.domain.custody import Arrival, Verification
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.runs import RunSummary
from veredas_desktop.ui.custody.erasing import ErasuresReport
from veredas_desktop.ui.custody.keys import KeysReport, VerificationReport
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import STRETCH, button, column, hint, row
from veredas_desktop.workspace.standalone import verify_dossier


class HistoryView(QWidget):
    opened = Signal(str)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, words = desk, desk.words
        self._lane = desk.lane()
        columns: list[Column[RunSummary]] = [
            Column(
                words("column.when"), lambda run: words.moment(run.started), 16, order=lambda run: run.started
            ),
            Column(words("column.question"), lambda run: run.question),
            Column(words("column.status"), lambda run: words(f"run_status.{run.status}"), 13),
            Column(words("column.signed_by"), lambda run: ", ".join(run.signers), 28),
            Column(words("column.id"), lambda run: run.id, 24),
        ]
        self.table = Table(words("tab.history"), columns, lambda run: run.id)
        self._stack = QStackedWidget()
        self._stack.addWidget(hint(words("history.empty")))
        self._stack.addWidget(self.table)
        self.open_button = button(words("history.open"), self._open)
        self.open_button.setEnabled(False)
        buttons = row(*self._custody_buttons(), STRETCH, self.open_button)
        self.setLayout(column(self._stack, buttons, margin=8))
        self.table.activated.connect(lambda _: self._open())
        self.table.chosen.connect(lambda run: self.open_button.setEnabled(run is not None))
        desk.runs_changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        # A command may have added runs since.
        self.refresh()

    def refresh(self) -> None:
        self._lane.replace(lambda _: self._desk.workspace.runs(), self._show_runs)

    def _show_runs(self, runs: list[RunSummary]) -> None:
        self.table.show_rows(runs)
        self._stack.setCurrentIndex(int(bool(runs)))

    def _open(self) -> None:
        if run := self.table.current:
            self.opened.emit(run.id)

    def _custody_buttons(self) -> list[QPushButton]:
        desk, words, lane = self._desk, self._desk.words, self._desk.lane()
        self.import_button = button(words("dossier.choose"), self._import)
        self.verify_dossier_button = button(words("verifying.choose"), self._verify_dossier)
        self.verify_button = button(words("verifying.workspace"), self._verify)
        self.backup_button = button(words("handing.backup"), self._back_up)
        long_work = [self.import_button, self.verify_dossier_button, self.verify_button, self.backup_button]
        for control in long_work:
            desk.busy_changed.connect(control.setDisabled)
        self.keys_button = button(words("key.keys"), lambda: KeysReport(desk, self, lane).open())
        self.erasures_button = button(words("erasing.list"), lambda: ErasuresReport(desk, self, lane).open())
        return [*long_work, self.keys_button, self.erasures_button]

    def _choose_dossier(self) -> str:
        return QFileDialog.getOpenFileName(
            self, self._desk.words("handing.zip"), filter="ZIP (*.zip);;* (*)"
        )[0]

    def _import(self) -> None:
        desk = self._desk

        def show(arrival: Arrival) -> None:
            self.opened.emit(arrival.run)
            news = desk.words(f"dossier.{arrival.outcome}", run=arrival.run, count=arrival.added)
            VerificationReport(desk, self.window(), arrival.verification, news).open()

        if file := self._choose_dossier():
            desk.start(
                lambda report, cancel: desk.workspace.import_dossier(file, on_progress=report, cancel=cancel),
                show,
                desk.runs_changed.emit,
            )

    def _verify_dossier(self) -> None:
        folder = self._desk.workspace.folder
        if file := self._choose_dossier():
            self._check(
                file,
                lambda report, cancel: verify_dossier(
                    file, workspace=folder, on_progress=report, cancel=cancel
                ),
            )

    def _verify(self) -> None:
        workspace = self._desk.workspace
        self._check(
            str(workspace.folder), lambda report, cancel: workspace.verify(on_progress=report, cancel=cancel)
        )

    def _check(self, subject: str, work: Callable[[OnProgress, CancelToken], Verification]) -> None:
        desk = self._desk
        desk.start(
            work, lambda result: VerificationReport(desk, self.window(), result, subject).open(), lambda: None
        )

    def _back_up(self) -> None:
        desk = self._desk

        def work(report: OnProgress, cancel: CancelToken) -> Path:
            report(Progress(message("handing.backing_up")))
            return desk.workspace.backup()

        desk.start(
            work, lambda folder: desk.announced.emit(desk.words("handing.written", path=folder)), lambda: None
        )

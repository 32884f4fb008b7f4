"""Every run of the workspace, newest first."""

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from veredas_desktop.domain.runs import RunSummary
from veredas_desktop.review.verification import Verification
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import STRETCH, button, column, hint, row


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
        self.verify_button = button(words("history.verify"), self._verify)
        self.setLayout(column(self._stack, row(self.verify_button, STRETCH, self.open_button), margin=8))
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

    def _verify(self) -> None:
        words = self._desk.words

        def report(result: Verification) -> None:
            if result.ok:
                self._desk.announced.emit(words("problem.none"))
            else:
                dialogs.tell(self, words, "\n".join(map(words.say, result.problems[:10])))

        self._lane.submit(lambda _: self._desk.workspace.verify(), report)

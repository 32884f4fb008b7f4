"""Each part of the installation as it is tried, with the remedy for those that fail."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFrame, QGridLayout, QScrollArea, QWidget
from shiboken6 import isValid

from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.i18n.doctor_report import MARKS, Check, report, verdict
from veredas_desktop.ui.custody.keys import Report
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.widgets import STRETCH, button, column, label, panel, row
from veredas_desktop.workspace.standalone import examine


class DoctorReport(Report):
    def __init__(self, desk: Desk, parent: QWidget, lane: Lane) -> None:
        words = desk.words
        super().__init__(desk, parent, words("doctor.open"))
        self.resize(900, 560)
        self._lane = lane
        self.checks: list[Check] = []
        self.verdict = label(kind="strong")
        self._list = QScrollArea(widgetResizable=True)
        self._list.setFrameShape(QFrame.Shape.NoFrame)
        self.again_button = button(words("doctor.again"), self._examine)
        self.copy_button = button(
            words("doctor.copy"),
            lambda: QApplication.clipboard().setText("\n".join(report(self.checks, words))),
        )
        buttons = row(self.again_button, self.copy_button, STRETCH, self.close_button)
        self.setLayout(column(self.verdict, self._list, buttons, grow=self._list, margin=20))
        self.finished.connect(lambda _: lane.drop_latest())
        self._examine()

    def _examine(self) -> None:
        folder, lane = self.desk.workspace.folder, self._lane
        self.checks, self._grid = [], QGridLayout()
        self._grid.setHorizontalSpacing(16)
        self._grid.setVerticalSpacing(10)
        self._grid.setColumnStretch(2, 1)
        self._list.setWidget(panel(column(self._grid, STRETCH)))
        self.verdict.setText(self.desk.words("doctor.checking"))
        self.again_button.setEnabled(False)

        def work(cancel: CancelToken) -> None:
            for check in examine(folder, cancel):
                cancel.check()
                lane.post(partial(self._add, check))

        lane.replace(work, lambda _: self._finish())

    def _add(self, check: Check) -> None:
        if not isValid(self):
            return
        words, needs_care = self.desk.words, check.state != "ok"
        cells = (
            label(words(f"part.{check.part}"), "strong" * needs_care),
            label(f"{MARKS[check.state]} {words(f'doctor.{check.state}')}", "strong" * needs_care),
            label(check.account(words), wrap=True),
        )
        for position, cell in enumerate(cells):
            cell.setAlignment(Qt.AlignmentFlag.AlignTop)
            self._grid.addWidget(cell, len(self.checks), position)
        self.checks.append(check)

    def _finish(self) -> None:
        self.verdict.setText(verdict(self.checks, self.desk.words))
        self.again_button.setEnabled(True)

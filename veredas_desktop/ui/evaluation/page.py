"""What evaluations and calibrations share: a list to choose from, and a dialog that prices a start."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QPushButton, QStackedWidget, QWidget

from veredas_desktop.domain.calibrations import Calibration
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import Evaluation
from veredas_desktop.domain.progress import CancelToken, OnProgress
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.widgets import STRETCH, button, column, hint, label, row

T = TypeVar("T")
Planning = Callable[[CancelToken], T]


class PricedDialog(FormDialog, Generic[T]):
    """`planning` reads the fields, and gives the work to do off the window's thread, or None for now."""

    def __init__(
        self,
        desk: Desk,
        parent: QWidget,
        lane: Lane,
        name: str,
        describe: Callable[[T], list[str]],
        start: Callable[[T], None],
    ) -> None:
        words = desk.words
        texts = (f"evaluation_view.{name}_title", "evaluation_view.start", f"evaluation_view.{name}_intro")
        super().__init__(desk, parent, *map(words, texts))
        self.setMinimumWidth(680)
        self._lane, self._describe, self._start = lane, describe, start
        self.plan: T | None = None
        self.planning: Callable[[], Planning[T] | None] = lambda: None
        self.ceiling, self.details = label(kind="strong", wrap=True), label(wrap=True)
        self.details.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.details.setMinimumHeight(5 * self.fontMetrics().lineSpacing())
        self._edited = QTimer(self, singleShot=True, interval=300)
        self._edited.timeout.connect(self._work_out)
        # Or else Enter would cancel, for as long as there is no ceiling.
        for control in self.findChildren(QPushButton):
            control.setAutoDefault(False)
        self.submit_button.setDefault(True)
        self.finished.connect(self._forget)

    def begin(self, planning: Callable[[], Planning[T] | None]) -> None:
        self.planning = planning
        self.form.addRow(self.ceiling)
        self.form.addRow(self.details)
        self._forget()
        self._work_out()
        self.open()

    def replan(self) -> None:
        self._forget()
        self._edited.start()

    def submit(self) -> None:
        if (plan := self.plan) is not None:
            self.accept()
            self._start(plan)

    def show_error(self, error: VeredasError) -> None:
        super().show_error(error)
        self._forget()

    def _forget(self) -> None:
        self.plan = None
        self._edited.stop()
        self._lane.drop_latest()
        self.submit_button.setEnabled(False)
        self.ceiling.clear()
        self.details.clear()

    def _work_out(self) -> None:
        self.error.warn()
        try:
            work = self.planning()
        except VeredasError as error:
            self.show_error(error)
            return

        def priced(cancel: CancelToken) -> tuple[T, list[str]]:
            assert work is not None
            plan = work(cancel)
            return plan, self._describe(plan)

        if work:
            self.ceiling.setText(self.desk.words("evaluation_view.pricing"))
            self._lane.replace(priced, self._show, self.show_error)

    def _show(self, priced: tuple[T, list[str]]) -> None:
        self.plan, (headline, *details) = priced
        self.ceiling.setText(headline)
        self.details.setText("\n".join(details))
        self.submit_button.setEnabled(True)


Measured = TypeVar("Measured", Evaluation, Calibration)
Planned = TypeVar("Planned")


class MeasuringPage(QWidget, Generic[Measured, Planned]):
    """A subclass calls `lay_out` and fills in the methods below it. Those with `cancel` run in a thread."""

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__()
        self.desk, words = desk, desk.words
        self.lane, self.pricing = desk.lane(), desk.lane()
        self.listed: Sequence[Measured] = ()
        # The one that this window ran last, which alone knows why it came to a halt.
        self._ended: Measured | None = None
        self._wanted: str | None = None
        self.chooser = QComboBox()
        self.chooser.setAccessibleName(words(f"evaluation_view.{name}_earlier"))
        self.chooser.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.run_button = button(words(f"evaluation_view.{name}"), self.ask_what_to_run, kind="primary")
        self.resume_button = button(words("evaluation_view.resume"), self._ask_to_resume)
        self._stack = QStackedWidget()
        self._stack.addWidget(hint(words(f"evaluation_view.{name}_empty")))

    @property
    def current(self) -> Measured | None:
        return self.listed[self.chooser.currentIndex()] if self.listed else None

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible():
            self.lane.replace(self.load, self._list)

    def start(self, plan: Planned) -> None:
        def keep(ended: Measured) -> None:
            self._ended, self._wanted = ended, ended.id
            self.refresh()

        self.desk.start(
            lambda report, cancel: self.carry_out(plan, report, cancel), keep, self.desk.runs_changed.emit
        )

    def lay_out(self, body: QWidget, *controls: QWidget) -> None:
        self._stack.addWidget(body)
        bar = row(self.run_button, *controls, self.chooser, self.resume_button, STRETCH)
        bar.setStretchFactor(self.chooser, 1000)
        self.setContentsMargins(0, 8, 0, 0)
        self.setLayout(column(bar, self._stack, grow=self._stack))
        self.chooser.activated.connect(self._show_current)
        self.desk.busy_changed.connect(self._show_current)
        self.desk.corpus_changed.connect(self.refresh)
        self.desk.settings_changed.connect(self.refresh)
        self._show_current()

    def load(self, cancel: CancelToken) -> Sequence[Measured]:
        raise NotImplementedError

    def title_of(self, measured: Measured) -> Sequence[str]:
        raise NotImplementedError

    def show_one(self, measured: Measured) -> None:
        raise NotImplementedError

    def ask_what_to_run(self) -> None:
        raise NotImplementedError

    def plan_to_resume(self, measured: Measured, cancel: CancelToken) -> Planned:
        raise NotImplementedError

    def describe(self, plan: Planned) -> list[str]:
        raise NotImplementedError

    def carry_out(self, plan: Planned, report: OnProgress, cancel: CancelToken) -> Measured:
        raise NotImplementedError

    def _list(self, listed: Sequence[Measured]) -> None:
        wanted = self._wanted or self.chooser.currentData()
        self.listed, self._wanted = listed, None
        self.chooser.clear()
        for measured in listed:
            self.chooser.addItem(" · ".join(self.title_of(measured)), measured.id)
        self.chooser.setCurrentIndex(max(self.chooser.findData(wanted), 0))
        self._show_current()

    def _show_current(self) -> None:
        current, ended = self.current, self._ended
        is_cut_short = current is not None and current.status is RunStatus.INTERRUPTED
        self._stack.setCurrentIndex(int(current is not None))
        self.chooser.setVisible(current is not None)
        self.resume_button.setVisible(is_cut_short)
        for control in (self.run_button, self.resume_button):
            control.setEnabled(not self.desk.busy)
        if current:
            reason = ended.reason if ended and ended.id == current.id and is_cut_short else None
            self.show_one(replace(current, reason=reason))

    def _ask_to_resume(self) -> None:
        if current := self.current:
            dialog = PricedDialog(self.desk, self, self.pricing, "resume", self.describe, self.start)
            dialog.begin(lambda: lambda cancel: self.plan_to_resume(current, cancel))

"""Calibrating a model, and its pass rates as plots and as figures."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QStackedWidget, QWidget

from veredas_desktop.domain.calibrations import SWEEPS, Calibration, Sweep
from veredas_desktop.domain.language import Language
from veredas_desktop.domain.progress import CancelToken, OnProgress
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.evaluation.calibration import results, wording
from veredas_desktop.evaluation.calibration.planning import CalibrationPlan
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.evaluation.calibration_dialogs import AdoptDialog, CalibrateDialog, described
from veredas_desktop.ui.evaluation.plot import Plot
from veredas_desktop.ui.evaluation.pricing import PricedDialog
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import STRETCH, Banner, button, column, hint, label, panel, row

_WIDTHS = (7, 22, None, 5, 10, 6)


class SweepPanel(QWidget):
    def __init__(self, words: Language, sweep: Sweep) -> None:
        super().__init__()
        self._sweep, title = sweep, words(f"sweep.{sweep}")
        self.plot = Plot(words, title)

        def cells(at: int) -> Column[results.Point]:
            heading = words(f"point.{wording.COLUMNS[at]}")
            return Column(heading, lambda point: wording.point_cells(point, words)[at], _WIDTHS[at])

        self.table = Table(title, list(map(cells, range(len(_WIDTHS)))), lambda p: (p.size, p.needle))
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.table.header().setSectionsClickable(False)
        self.table.setFixedHeight(11 * self.fontMetrics().lineSpacing())
        self.setLayout(column(label(title, bold=True), self.plot, self.table, grow=self.plot))

    def show_calibration(self, calibration: Calibration) -> None:
        points = results.points(calibration.tried, self._sweep)
        self.setVisible(bool(calibration.design.sizes(self._sweep)))
        self.plot.show_points(points, None if calibration.trials_left else results.largest_that_holds(points))
        self.table.show_rows(points)


class CalibrationPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, words = desk, desk.words
        self._lane, self._pricing = desk.lane(), desk.lane()
        self._calibrations: list[Calibration] = []
        # The one that this window ran last, which alone knows why it came to a halt.
        self._ended: Calibration | None = None
        self._wanted: str | None = None
        self.chooser = QComboBox(accessibleName=words("evaluation_view.calibration"))
        self.chooser.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.run_button = button(words("evaluation_view.calibrate"), self._ask_what_to_run)
        self.resume_button = button(words("evaluation_view.resume"), self._ask_to_resume)
        self.adopt_button = button(words("evaluation_view.adopt"), self._adopt)
        self.warnings, self.outcome = Banner(), label(bold=True, wrap=True)
        self.sweeps = {sweep: SweepPanel(words, sweep) for sweep in SWEEPS}
        plots = panel(row(*self.sweeps.values()))
        foot = row(self.outcome, self.adopt_button, grow=self.outcome)
        legend = label(words("evaluation_view.legend"), wrap=True)
        self._stack = QStackedWidget()
        self._stack.addWidget(hint(words("evaluation_view.no_calibrations")))
        self._stack.addWidget(panel(column(self.warnings, plots, legend, foot, grow=plots)))
        bar = row(self.run_button, self.chooser, self.resume_button, STRETCH)
        bar.setStretchFactor(self.chooser, 100)
        self.setLayout(column(bar, self._stack, grow=self._stack, margin=8))
        self.chooser.activated.connect(self._show_current)
        desk.busy_changed.connect(self._show_current)
        desk.settings_changed.connect(lambda: self.refresh() if self.isVisible() else None)
        self._show_current()

    @property
    def current(self) -> Calibration | None:
        return self._calibrations[self.chooser.currentIndex()] if self._calibrations else None

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        self._lane.replace(lambda _: self._desk.workspace.calibrations(), self._list)

    def _list(self, calibrations: list[Calibration]) -> None:
        words, wanted = self._desk.words, self._wanted or self.chooser.currentData()
        self._calibrations, self._wanted = calibrations, None
        self.chooser.clear()
        for calibration in calibrations:
            parts = (
                words.moment(calibration.design.started),
                calibration.design.conditions.reader.limits.name,
                words.money(calibration.spend.usd),
                words(
                    "evaluation_view.adopted" if calibration.adoption else f"run_status.{calibration.status}"
                ),
            )
            self.chooser.addItem(" · ".join(parts), calibration.id)
        self.chooser.setCurrentIndex(max(self.chooser.findData(wanted), 0))
        self._show_current()

    def _show_current(self) -> None:
        current, ended, idle, words = self.current, self._ended, not self._desk.busy, self._desk.words
        self._stack.setCurrentIndex(int(current is not None))
        self.chooser.setVisible(current is not None)
        self.run_button.setEnabled(idle)
        self.resume_button.setVisible(current is not None and current.status is RunStatus.INTERRUPTED)
        self.resume_button.setEnabled(idle)
        if current:
            is_same = ended and (ended.id, ended.tried) == (current.id, current.tried)
            self.warnings.warn(*wording.warnings(ended if ended and is_same else current, words))
            self.outcome.setText(" ".join(wording.outcome_lines(current, words)))
            self.adopt_button.setEnabled(idle and not current.trials_left)
            for sweep in self.sweeps.values():
                sweep.show_calibration(current)

    def _ask_what_to_run(self) -> None:
        CalibrateDialog(self._desk, self, self._pricing, self._start)

    def _ask_to_resume(self) -> None:
        desk = self._desk
        if current := self.current:
            PricedDialog(
                desk, self, self._pricing, "resume", lambda p: described(desk, p), self._start
            ).begin(
                lambda: lambda cancel: desk.workspace.plan_to_resume_calibration(current.id, cancel=cancel)
            )

    def _start(self, plan: CalibrationPlan) -> None:
        workspace = self._desk.workspace

        def work(report: OnProgress, cancel: CancelToken) -> Calibration:
            if not plan.design.as_root:
                workspace.fetch_model(on_progress=report, cancel=cancel)
            return workspace.calibrate(plan, on_progress=report, cancel=cancel)

        def keep(calibration: Calibration) -> None:
            self._ended, self._wanted = calibration, calibration.id
            self.refresh()

        self._desk.start(work, keep, lambda: None)

    def _adopt(self) -> None:
        if current := self.current:
            AdoptDialog(self._desk, self, self._lane, current).open()

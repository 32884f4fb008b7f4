"""Calibrating a model, and its pass rates as plots and as figures."""

from PySide6.QtWidgets import QAbstractItemView, QWidget

from veredas_desktop.domain.calibrations import SWEEPS, Calibration, Sweep
from veredas_desktop.domain.progress import CancelToken, OnProgress
from veredas_desktop.evaluation.calibration import results, wording
from veredas_desktop.evaluation.calibration.planning import CalibrationPlan
from veredas_desktop.i18n.language import Language
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.evaluation.calibration_dialogs import AdoptDialog, CalibrateDialog
from veredas_desktop.ui.evaluation.page import MeasuringPage
from veredas_desktop.ui.evaluation.plot import Plot
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import Banner, button, column, label, panel, row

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


class CalibrationPage(MeasuringPage[Calibration, CalibrationPlan]):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "calibrate")
        words = desk.words
        self.adopt_button = button(words("evaluation_view.adopt"), self._adopt)
        self.warnings, self.outcome = Banner(), label(bold=True, wrap=True)
        self.sweeps = {sweep: SweepPanel(words, sweep) for sweep in SWEEPS}
        plots = panel(row(*self.sweeps.values()))
        foot = row(self.outcome, self.adopt_button, grow=self.outcome)
        legend = label(words("evaluation_view.legend"), wrap=True)
        self.lay_out(panel(column(self.warnings, plots, legend, foot, grow=plots)))

    def load(self, cancel: CancelToken) -> list[Calibration]:
        return self.desk.workspace.calibrations()

    def title_of(self, measured: Calibration) -> tuple[str, ...]:
        words = self.desk.words
        return (
            words.moment(measured.design.started),
            measured.design.conditions.reader.limits.name,
            words.money(measured.spend.usd),
            words("evaluation_view.adopted" if measured.adoption else f"run_status.{measured.status}"),
        )

    def show_one(self, measured: Calibration) -> None:
        self.warnings.warn(*wording.warnings(measured, self.desk.words))
        self.outcome.setText(" ".join(wording.outcome_lines(measured, self.desk.words)))
        self.adopt_button.setEnabled(not self.desk.busy and not measured.trials_left)
        for sweep in self.sweeps.values():
            sweep.show_calibration(measured)

    def ask_what_to_run(self) -> None:
        CalibrateDialog(self.desk, self, self.pricing, self.describe, self.start)

    def plan_to_resume(self, measured: Calibration, cancel: CancelToken) -> CalibrationPlan:
        return self.desk.workspace.plan_to_resume_calibration(measured.id, cancel=cancel)

    def describe(self, plan: CalibrationPlan) -> list[str]:
        words, source = self.desk.words, self.desk.workspace.reader().to_download
        download = [source.download_notice(words)] if source and not plan.design.as_root else []
        return wording.plan_lines(plan, words) + download

    def carry_out(self, plan: CalibrationPlan, report: OnProgress, cancel: CancelToken) -> Calibration:
        if not plan.design.as_root:
            self.desk.workspace.fetch_model(on_progress=report, cancel=cancel)
        return self.desk.workspace.calibrate(plan, on_progress=report, cancel=cancel)

    def _adopt(self) -> None:
        if current := self.current:
            AdoptDialog(self.desk, self, self.lane, current).open()

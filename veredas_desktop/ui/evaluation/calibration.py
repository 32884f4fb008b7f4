"""Starting a calibration, its pass rates as plots and figures, and adopting its result."""

from collections.abc import Callable

from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QComboBox, QLineEdit, QSpinBox, QWidget

from veredas_desktop.domain.calibrations import (
    MOST_TRIALS,
    SWEEPS,
    TRIALS,
    Calibration,
    CalibrationPlan,
    Point,
    Sweep,
    chunk_choices,
    largest_that_holds,
    points,
    proposal,
)
from veredas_desktop.domain.progress import CancelToken, OnProgress
from veredas_desktop.i18n import calibration_wording
from veredas_desktop.i18n.language import Language
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.evaluation.page import MeasuringPage, Planning, PricedDialog
from veredas_desktop.ui.evaluation.plot import Plot
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import Banner, button, column, label, panel, row


class CalibrateDialog(PricedDialog[CalibrationPlan]):
    def __init__(
        self,
        desk: Desk,
        parent: QWidget,
        lane: Lane,
        describe: Callable[[CalibrationPlan], list[str]],
        start: Callable[[CalibrationPlan], None],
    ) -> None:
        super().__init__(desk, parent, lane, "calibrate", describe, start)
        words = desk.words
        self.lengths = QLineEdit(
            placeholderText=words("evaluation_view.sizes_hint", usual="8k, 32k, 64k, 128k")
        )
        self.chunks = QLineEdit(placeholderText=words("evaluation_view.sizes_hint", usual="10k, 30k, 90k"))
        self.trials = QSpinBox(minimum=1, maximum=MOST_TRIALS, value=TRIALS)
        self.own_text = QCheckBox(words("evaluation_view.own_text"))
        self.own_text.setChecked(True)
        self.root = QCheckBox(words("evaluation_view.root"))
        self.form.addRow(words("evaluation_view.lengths"), self.lengths)
        self.form.addRow(words("evaluation_view.chunks"), self.chunks)
        self.form.addRow(words("evaluation_view.trials"), self.trials)
        self.form.addRow("", self.own_text)
        self.form.addRow("", self.root)
        self.root.toggled.connect(self.chunks.setDisabled)
        for changed in (
            self.lengths.textChanged,
            self.chunks.textChanged,
            self.trials.valueChanged,
            self.own_text.toggled,
            self.root.toggled,
        ):
            changed.connect(self.replan)
        self.begin(self._planning)

    def _planning(self) -> Planning[CalibrationPlan]:
        lengths, chunks = (
            calibration_wording.parse_sizes(field.text()) if field.text().strip() else None
            for field in (self.lengths, self.chunks)
        )
        workspace, trials = self.desk.workspace, self.trials.value()
        own_text, root = self.own_text.isChecked(), self.root.isChecked()
        return lambda cancel: workspace.calibrations.plan(
            lengths=lengths,
            chunks=() if root else chunks,
            trials=trials,
            own_text=own_text,
            root=root,
            restart=True,
            cancel=cancel,
        )


class AdoptDialog(FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, lane: Lane, calibration: Calibration) -> None:
        words = desk.words
        texts = ("adopt_title", "adopt_action", "adopt_intro")
        super().__init__(desk, parent, *(words(f"evaluation_view.{name}") for name in texts))
        self._lane, self._calibration = lane, calibration
        design, proposed = calibration.design, proposal(calibration)
        self.budget = self._choice("budget", design.lengths, proposed.working_budget if proposed else None)
        self.chunk = self._choice("k", chunk_choices(design), proposed.chunk_tokens if proposed else None)

    def submit(self) -> None:
        workspace, calibration_id = self.desk.workspace, self._calibration.id
        budget, chunk = self.budget.currentData(), self.chunk.currentData()
        self.save(
            self._lane,
            lambda: workspace.calibrations.adopt(calibration_id, working_budget=budget, chunk_tokens=chunk),
            self.desk.settings_changed.emit,
        )

    def _choice(self, name: str, sizes: tuple[int, ...], proposed: int | None) -> QComboBox:
        words, box = self.desk.words, QComboBox()
        for size in sizes:
            box.addItem(words(f"evaluation_view.size{'_proposed' * (size == proposed)}", size=size), size)
        box.setCurrentIndex(box.findData(proposed))
        if sizes:
            self.form.addRow(words(f"evaluation_view.{name}"), box)
        return box


_WIDTHS = (7, 22, None, 5, 10, 6)


class SweepPanel(QWidget):
    def __init__(self, words: Language, sweep: Sweep) -> None:
        super().__init__()
        self._sweep, title = sweep, words(f"sweep.{sweep}")
        self.plot = Plot(words, title)

        def cells(at: int) -> Column[Point]:
            heading = words(f"point.{calibration_wording.COLUMNS[at]}")
            return Column(
                heading, lambda point: calibration_wording.point_cells(point, words)[at], _WIDTHS[at]
            )

        self.table = Table(title, list(map(cells, range(len(_WIDTHS)))), lambda p: (p.size, p.needle))
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.NoSelection)
        self.table.horizontalHeader().setSectionsClickable(False)
        self.table.setFixedHeight(11 * self.fontMetrics().lineSpacing())
        self.setLayout(column(label(title, kind="strong"), self.plot, self.table, grow=self.plot))

    def show_calibration(self, calibration: Calibration) -> None:
        measured = points(calibration.tried, self._sweep)
        self.setVisible(bool(calibration.design.sizes(self._sweep)))
        self.plot.show_points(measured, None if calibration.trials_left else largest_that_holds(measured))
        self.table.show_rows(measured)


class CalibrationPage(MeasuringPage[Calibration, CalibrationPlan]):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "calibrate")
        words = desk.words
        self.adopt_button = button(words("evaluation_view.adopt"), self._adopt)
        self.warnings, self.outcome = Banner(), label(kind="strong", wrap=True)
        self.sweeps = {sweep: SweepPanel(words, sweep) for sweep in SWEEPS}
        plots = panel(row(*self.sweeps.values()))
        foot = row(self.outcome, self.adopt_button, grow=self.outcome)
        legend = label(words("evaluation_view.legend"), wrap=True)
        self.lay_out(panel(column(self.warnings, plots, legend, foot, grow=plots)))

    def load(self, cancel: CancelToken) -> list[Calibration]:
        return self.desk.workspace.calibrations.all()

    def title_of(self, measured: Calibration) -> tuple[str, ...]:
        words = self.desk.words
        return (
            words.moment(measured.design.started),
            measured.design.conditions.reader.limits.name,
            words.money(measured.spend.usd),
            words("evaluation_view.adopted" if measured.adoption else f"run_status.{measured.status}"),
        )

    def show_one(self, measured: Calibration) -> None:
        self.warnings.warn(*calibration_wording.warnings(measured, self.desk.words))
        self.outcome.setText(" ".join(calibration_wording.outcome_lines(measured, self.desk.words)))
        self.adopt_button.setEnabled(not self.desk.busy and not measured.trials_left)
        for sweep in self.sweeps.values():
            sweep.show_calibration(measured)

    def ask_what_to_run(self) -> None:
        CalibrateDialog(self.desk, self, self.pricing, self.describe, self.start)

    def plan_to_resume(self, measured: Calibration, cancel: CancelToken) -> CalibrationPlan:
        return self.desk.workspace.calibrations.plan_to_resume(measured.id, cancel=cancel)

    def describe(self, plan: CalibrationPlan) -> list[str]:
        words, source = self.desk.words, self.desk.workspace.models.reader().to_download
        download = [source.download_notice(words)] if source and not plan.design.as_root else []
        return calibration_wording.plan_lines(plan, words) + download

    def carry_out(self, plan: CalibrationPlan, report: OnProgress, cancel: CancelToken) -> Calibration:
        if not plan.design.as_root:
            self.desk.workspace.fetch_model(on_progress=report, cancel=cancel)
        return self.desk.workspace.calibrations.run(plan, on_progress=report, cancel=cancel)

    def _adopt(self) -> None:
        if current := self.current:
            AdoptDialog(self.desk, self, self.lane, current).open()

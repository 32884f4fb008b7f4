"""The dialogs that start a calibration, and adopt its result."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QSpinBox, QWidget

from veredas_desktop.domain.calibrations import Calibration
from veredas_desktop.evaluation.calibration import results, wording
from veredas_desktop.evaluation.calibration.adopting import chunk_choices
from veredas_desktop.evaluation.calibration.planning import MOST_TRIALS, TRIALS, CalibrationPlan
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.evaluation.pricing import Planning, PricedDialog
from veredas_desktop.ui.jobs import Lane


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
            wording.parse_sizes(field.text()) if field.text().strip() else None
            for field in (self.lengths, self.chunks)
        )
        workspace, trials = self.desk.workspace, self.trials.value()
        own_text, root = self.own_text.isChecked(), self.root.isChecked()
        return lambda cancel: workspace.plan_calibration(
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
        design, proposed = calibration.design, results.proposal(calibration)
        self.budget = self._choice("budget", design.lengths, proposed.working_budget if proposed else None)
        self.chunk = self._choice("k", chunk_choices(design), proposed.chunk_tokens if proposed else None)

    def submit(self) -> None:
        workspace, calibration_id = self.desk.workspace, self._calibration.id
        budget, chunk = self.budget.currentData(), self.chunk.currentData()
        self.save(
            self._lane,
            lambda: workspace.adopt_calibration(calibration_id, working_budget=budget, chunk_tokens=chunk),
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

"""The dialogs that start an evaluation, and compare two."""

from collections.abc import Callable, Sequence
from decimal import Decimal

from PySide6.QtWidgets import QComboBox, QDialogButtonBox, QDoubleSpinBox, QFileDialog, QLineEdit, QWidget

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import Evaluation
from veredas_desktop.evaluation import wording
from veredas_desktop.evaluation.planning import EvaluationPlan
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.evaluation.pricing import Planning, PricedDialog
from veredas_desktop.ui.jobs import Lane
from veredas_desktop.ui.widgets import button, label, row


class EvaluateDialog(PricedDialog[EvaluationPlan]):
    def __init__(
        self,
        desk: Desk,
        parent: QWidget,
        lane: Lane,
        describe: Callable[[EvaluationPlan], list[str]],
        start: Callable[[EvaluationPlan], None],
        file: str,
    ) -> None:
        super().__init__(desk, parent, lane, "evaluate", describe, start)
        words = desk.words
        self.file = QLineEdit(file)
        self.file.setAccessibleName(words("evaluation_view.file"))
        self.mode = QComboBox()
        for mode, code in (("fixed", "mode.fixed"), ("free", "mode.free"), ("both", "evaluation_view.both")):
            self.mode.addItem(words(code), mode)
        self.only = QLineEdit(placeholderText=words("evaluation_view.only_hint"))
        self.max_cost = QDoubleSpinBox(maximum=10**6, prefix="US$ ")
        self.max_cost.setSpecialValueText(words("evaluation_view.no_most"))
        browse = button(words("evaluation_view.browse"), self._browse)
        self.form.addRow(words("evaluation_view.file"), row(self.file, browse))
        self.form.addRow(words("evaluation_view.mode"), self.mode)
        self.form.addRow(words("evaluation_view.only"), self.only)
        self.form.addRow(words("evaluation_view.most"), self.max_cost)
        for changed in (
            self.file.textChanged,
            self.only.textChanged,
            self.mode.currentIndexChanged,
            self.max_cost.valueChanged,
        ):
            changed.connect(self.replan)
        self.begin(self._planning)

    def _planning(self) -> Planning[EvaluationPlan] | None:
        workspace, file, mode = self.desk.workspace, self.file.text().strip(), self.mode.currentData()
        only = [name.strip() for name in self.only.text().split(",") if name.strip()]
        most = Decimal(f"{self.max_cost.value():.2f}") or None
        if not file:
            return None
        # Resuming has a button of its own.
        return lambda cancel: workspace.plan_evaluation(
            file, mode, only=only, max_cost=most, restart=True, cancel=cancel
        )

    def _browse(self) -> None:
        title = self.desk.words("evaluation_view.file")
        if name := QFileDialog.getOpenFileName(self, title, self.file.text(), "*.jsonl;;*")[0]:
            self.file.setText(name)


class CompareDialog(FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, first: Evaluation, others: Sequence[Evaluation]) -> None:
        words = desk.words
        title = words("evaluation_view.compare_title")
        super().__init__(desk, parent, title, words("button.close"))
        self.setMinimumWidth(720)
        for cancel in self.buttons.buttons():
            cancel.setVisible(self.buttons.buttonRole(cancel) != QDialogButtonBox.ButtonRole.RejectRole)
        self._first, self._others = first, others
        self.other, self.result_text = QComboBox(), label(wrap=True)
        for other in others:
            model = other.protocol.conditions.reader.limits.name
            self.other.addItem(
                f"{words.moment(other.protocol.started)} · {model} · {wording.right(other, words)}"
            )
        self.form.addRow(words("evaluation_view.compare_with"), self.other)
        self.form.addRow(self.result_text)
        self.other.currentIndexChanged.connect(self._compare)
        self._compare(0)

    def submit(self) -> None:
        self.accept()

    def _compare(self, position: int) -> None:
        self.error.warn()
        self.result_text.clear()
        try:
            lines = wording.between_evaluations(self._first, self._others[position], self.desk.words)
        except VeredasError as error:
            self.show_error(error)
        else:
            self.result_text.setText("\n".join(lines))

"""Starting an evaluation, comparing two, and making question sets."""

from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal

from PySide6.QtWidgets import (
    QComboBox,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFileDialog,
    QLineEdit,
    QMenu,
    QPushButton,
    QWidget,
)

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import Evaluation, EvaluationPlan, QuestionSet
from veredas_desktop.domain.progress import CancelToken, OnProgress
from veredas_desktop.i18n import evaluation_wording
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.evaluation.page import MeasuringPage, Planning, PricedDialog
from veredas_desktop.ui.evaluation.report import Report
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
        return lambda cancel: workspace.evaluations.plan(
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
                f"{words.moment(other.protocol.started)} · {model} · {evaluation_wording.right(other, words)}"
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
            lines = evaluation_wording.between_evaluations(
                self._first, self._others[position], self.desk.words
            )
        except VeredasError as error:
            self.show_error(error)
        else:
            self.result_text.setText("\n".join(lines))


class QuestionSetsPage(MeasuringPage[Evaluation, EvaluationPlan]):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "evaluate")
        words = desk.words
        self._paths: Mapping[str, str] = {}
        self._file = ""
        self.compare_button = button(words("evaluation_view.compare"), self._compare)
        self.compare_button.setEnabled(False)
        make = QPushButton(words("evaluation_view.make"))
        make.setMenu(menu := QMenu(make))
        self.signed_action = menu.addAction(words("evaluation_view.from_signed"), self._from_signed_runs)
        self.generate_action = menu.addAction(words("evaluation_view.generate"), self._generate)
        self.report = Report(words)
        self.lay_out(self.report, make, self.compare_button)

    def load(self, cancel: CancelToken) -> list[Evaluation]:
        self._paths = {document.id: document.path for document in self.desk.workspace.documents()}
        return self.desk.workspace.evaluations.all()

    def title_of(self, measured: Evaluation) -> tuple[str, ...]:
        words = self.desk.words
        return (
            words.moment(measured.protocol.started),
            measured.protocol.conditions.reader.limits.name,
            evaluation_wording.right(measured, words),
            words.money(measured.usd),
            words(f"run_status.{measured.status}"),
        )

    def show_one(self, measured: Evaluation) -> None:
        self.compare_button.setEnabled(len(self.listed) > 1)
        self.report.show_evaluation(measured, self._paths)

    def ask_what_to_run(self) -> None:
        dialog = EvaluateDialog(self.desk, self, self.pricing, self.describe, self.start, self._file)
        dialog.file.textChanged.connect(self._remember)

    def plan_to_resume(self, measured: Evaluation, cancel: CancelToken) -> EvaluationPlan:
        return self.desk.workspace.evaluations.plan_to_resume(measured.id, cancel=cancel)

    def describe(self, plan: EvaluationPlan) -> list[str]:
        words, source = self.desk.words, self.desk.workspace.models.reader().to_download
        download = [source.download_notice(words)] if source and plan.needs_a_model else []
        return evaluation_wording.plan_lines(plan, words) + download

    def carry_out(self, plan: EvaluationPlan, report: OnProgress, cancel: CancelToken) -> Evaluation:
        if plan.needs_a_model:
            self.desk.workspace.fetch_model(on_progress=report, cancel=cancel)
        return self.desk.workspace.evaluations.run(plan, on_progress=report, cancel=cancel)

    def _remember(self, file: str) -> None:
        self._file = file

    def _compare(self) -> None:
        if current := self.current:
            CompareDialog(self.desk, self, current, [one for one in self.listed if one is not current]).open()

    def _from_signed_runs(self) -> None:
        desk, words = self.desk, self.desk.words
        title, keeps = words("evaluation_view.file"), QFileDialog.Option.DontConfirmOverwrite
        if file := QFileDialog.getSaveFileName(self, title, "questions.jsonl", "*.jsonl", options=keeps)[0]:
            self._remember(file)
            self.lane.submit(
                lambda _: desk.workspace.evaluations.questions_from_runs(file),
                lambda written: self._tell("\n".join(evaluation_wording.written_lines(written, words)[:12])),
            )

    def _generate(self) -> None:
        desk, words = self.desk, self.desk.words

        def tell(made: QuestionSet) -> None:
            self._remember(str(made.questions))
            self._tell(
                words(
                    "evaluation.generated", count=made.documents, corpus=made.corpus, questions=made.questions
                )
            )

        if folder := QFileDialog.getExistingDirectory(self, words("evaluation_view.generate_where")):
            self.lane.submit(lambda _: desk.workspace.evaluations.write_question_set(folder), tell)

    def _tell(self, text: str) -> None:
        dialogs.tell(self, self.desk.words, text)

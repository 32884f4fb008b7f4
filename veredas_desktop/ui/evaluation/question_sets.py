"""Running question sets, and looking back at their reports."""

from collections.abc import Mapping

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QFileDialog, QMenu, QPushButton, QStackedWidget, QWidget

from veredas_desktop.domain.evaluations import Evaluation
from veredas_desktop.domain.progress import CancelToken, OnProgress
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.evaluation import wording
from veredas_desktop.evaluation.fiction.question_set import QuestionSet
from veredas_desktop.evaluation.planning import EvaluationPlan
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.evaluation.pricing import PricedDialog
from veredas_desktop.ui.evaluation.report import Report
from veredas_desktop.ui.evaluation.starting import CompareDialog, EvaluateDialog, described
from veredas_desktop.ui.widgets import STRETCH, button, column, hint, row


class QuestionSetsPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, words = desk, desk.words
        self._lane, self._pricing = desk.lane(), desk.lane()
        self._evaluations: list[Evaluation] = []
        self._paths: Mapping[str, str] = {}
        # The one that this window ran last, which alone knows why it came to a halt.
        self._ended: Evaluation | None = None
        self._wanted: str | None = None
        self._file = ""
        self.chooser = QComboBox(accessibleName=words("tab.evaluation"))
        self.chooser.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.run_button = button(words("evaluation_view.evaluate"), self._ask_what_to_run)
        self.resume_button = button(words("evaluation_view.resume"), self._ask_to_resume)
        self.compare_button = button(words("evaluation_view.compare"), self._compare)
        make = QPushButton(words("evaluation_view.make"))
        make.setMenu(menu := QMenu(make))
        self.signed_action = menu.addAction(words("evaluation_view.from_signed"), self._from_signed_runs)
        self.generate_action = menu.addAction(words("evaluation_view.generate"), self._generate)
        self.report = Report(words)
        self._stack = QStackedWidget()
        self._stack.addWidget(hint(words("evaluation_view.no_evaluations")))
        self._stack.addWidget(self.report)
        bar = row(self.run_button, make, self.chooser, self.resume_button, self.compare_button, STRETCH)
        bar.setStretchFactor(self.chooser, 100)
        self.setLayout(column(bar, self._stack, grow=self._stack, margin=8))
        self.chooser.activated.connect(self._show_current)
        desk.busy_changed.connect(self._show_current)
        desk.corpus_changed.connect(lambda: self.refresh() if self.isVisible() else None)
        self._show_current()

    @property
    def current(self) -> Evaluation | None:
        return self._evaluations[self.chooser.currentIndex()] if self._evaluations else None

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        workspace = self._desk.workspace
        self._lane.replace(
            lambda _: (workspace.evaluations(), {d.id: d.path for d in workspace.documents()}), self._list
        )

    def _list(self, loaded: tuple[list[Evaluation], dict[str, str]]) -> None:
        words, wanted = self._desk.words, self._wanted or self.chooser.currentData()
        (self._evaluations, self._paths), self._wanted = loaded, None
        self.chooser.clear()
        for evaluation in self._evaluations:
            parts = (
                words.moment(evaluation.protocol.started),
                evaluation.protocol.conditions.reader.limits.name,
                wording.right(evaluation, words),
                words.money(evaluation.usd),
                words(f"run_status.{evaluation.status}"),
            )
            self.chooser.addItem(" · ".join(parts), evaluation.id)
        self.chooser.setCurrentIndex(max(self.chooser.findData(wanted), 0))
        self._show_current()

    def _show_current(self) -> None:
        current, ended, idle = self.current, self._ended, not self._desk.busy
        self._stack.setCurrentIndex(int(current is not None))
        self.chooser.setVisible(current is not None)
        self.run_button.setEnabled(idle)
        self.resume_button.setVisible(current is not None and current.status is RunStatus.INTERRUPTED)
        self.resume_button.setEnabled(idle)
        self.compare_button.setVisible(len(self._evaluations) > 1)
        if current:
            is_same = ended and (ended.id, ended.attempts) == (current.id, current.attempts)
            self.report.show_evaluation(ended if ended and is_same else current, self._paths)

    def _ask_what_to_run(self) -> None:
        dialog = EvaluateDialog(self._desk, self, self._pricing, self._start, self._file)
        dialog.file.textChanged.connect(self._remember)

    def _remember(self, file: str) -> None:
        self._file = file

    def _ask_to_resume(self) -> None:
        desk = self._desk
        if current := self.current:
            PricedDialog(
                desk, self, self._pricing, "resume", lambda p: described(desk, p), self._start
            ).begin(
                lambda: lambda cancel: desk.workspace.plan_to_resume_evaluation(current.id, cancel=cancel)
            )

    def _start(self, plan: EvaluationPlan) -> None:
        workspace = self._desk.workspace

        def work(report: OnProgress, cancel: CancelToken) -> Evaluation:
            if plan.needs_a_model:
                workspace.fetch_model(on_progress=report, cancel=cancel)
            return workspace.evaluate(plan, on_progress=report, cancel=cancel)

        def keep(evaluation: Evaluation) -> None:
            self._ended, self._wanted = evaluation, evaluation.id
            self.refresh()

        self._desk.start(work, keep, self._desk.runs_changed.emit)

    def _compare(self) -> None:
        if current := self.current:
            others = [other for other in self._evaluations if other is not current]
            CompareDialog(self._desk, self, current, others).open()

    def _from_signed_runs(self) -> None:
        desk, words = self._desk, self._desk.words
        title, keeps = words("evaluation_view.file"), QFileDialog.Option.DontConfirmOverwrite
        if file := QFileDialog.getSaveFileName(self, title, "questions.jsonl", "*.jsonl", options=keeps)[0]:
            self._remember(file)
            self._lane.submit(
                lambda _: desk.workspace.questions_from_runs(file),
                lambda written: self._tell("\n".join(wording.written_lines(written, words)[:12])),
            )

    def _generate(self) -> None:
        desk, words = self._desk, self._desk.words

        def tell(made: QuestionSet) -> None:
            self._tell(
                words(
                    "evaluation.generated", count=made.documents, corpus=made.corpus, questions=made.questions
                )
            )

        if folder := QFileDialog.getExistingDirectory(self, words("evaluation_view.generate_where")):
            self._lane.submit(lambda _: desk.workspace.write_question_set(folder), tell)

    def _tell(self, text: str) -> None:
        dialogs.tell(self, self._desk.words, text)

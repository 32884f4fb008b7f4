"""Takes a follow-up as a person would say it, and has it restated as a question that stands alone."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.progress import CancelToken, OnProgress
from veredas_desktop.domain.runs import Run
from veredas_desktop.i18n.wording import offer_text
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.jobs import Lane
from veredas_desktop.ui.widgets import label


class FollowUpDialog(FormDialog):
    """Restate is enabled only while the cost on screen is that of the text in the field."""

    def __init__(
        self, desk: Desk, parent: QWidget, lane: Lane, run: Run, then: Callable[[str], None]
    ) -> None:
        words = desk.words
        intro = words("follow_up.intro", question=run.request.question)
        super().__init__(desk, parent, words("follow_up.title"), words("follow_up.restate"), intro)
        self._lane, self._run_id, self._then = lane, run.id, then
        self.question, self.cost = QLineEdit(), label(wrap=True)
        self.cost.setMinimumHeight(2 * self.cost.fontMetrics().height())
        self.form.addRow(words("follow_up.title"), self.question)
        self.form.addRow(self.cost)
        self.submit_button.setEnabled(False)
        self.question.textChanged.connect(self._price)
        self.finished.connect(lambda _: lane.drop_latest())

    def submit(self) -> None:
        workspace, run_id, text = self.desk.workspace, self._run_id, self.question.text()
        if self.desk.busy:
            raise VeredasError("follow_up.busy")

        def work(report: OnProgress, cancel: CancelToken) -> str:
            return workspace.restate(run_id, text, on_progress=report, cancel=cancel)

        # If the call fails, the words typed are not lost: they stand as the question, to be completed.
        self._then(text)
        self.desk.start(work, self._then, lambda: None)
        self.accept()

    def _price(self, text: str) -> None:
        workspace, words, run_id = self.desk.workspace, self.desk.words, self._run_id

        def notice(_: CancelToken) -> str:
            return offer_text(workspace.restating_offer(run_id, text), words)

        def show(said: str) -> None:
            self.cost.setText(said)
            self.submit_button.setEnabled(True)

        self.submit_button.setEnabled(False)
        self._lane.replace(notice, show, lambda error: self.cost.setText(words.say(error.message)))

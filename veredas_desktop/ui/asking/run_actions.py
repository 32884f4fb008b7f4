"""What can be done with a finished run beside reviewing it: compare its modes, or draw notes from it."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLineEdit, QWidget

from veredas_desktop.domain.contrasts import Contrast
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.notes import Proposal
from veredas_desktop.domain.plans import Offer
from veredas_desktop.domain.progress import CancelToken, OnProgress
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.i18n.wording import offer_text
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.asking.contrast import ContrastDialog, Review
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.widgets import button, label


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
            return workspace.asking.restate(run_id, text, on_progress=report, cancel=cancel)

        # If the call fails, the words typed are not lost: they stand as the question, to be completed.
        self._then(text)
        self.desk.start(work, self._then, lambda: None)
        self.accept()

    def _price(self, text: str) -> None:
        workspace, words, run_id = self.desk.workspace, self.desk.words, self._run_id

        def notice(_: CancelToken) -> str:
            return offer_text(workspace.asking.restating_offer(run_id, text), words)

        def show(said: str) -> None:
            self.cost.setText(said)
            self.submit_button.setEnabled(True)

        self.submit_button.setEnabled(False)
        self._lane.replace(notice, show, lambda error: self.cost.setText(words.say(error.message)))


class RunActions(QObject):
    def __init__(self, desk: Desk, view: QWidget, review: Review) -> None:
        super().__init__(view)
        self._desk, self._view, self._review = desk, view, review
        self._lane, self._looking = desk.lane(), desk.lane()
        self._run: Run | None = None
        self.contrast_button = button(desk.words("contrast.button"), self._compare)
        self.propose_button = button(desk.words("notes.propose"), self._propose)
        desk.busy_changed.connect(self.propose_button.setDisabled)
        self.contrast_button.hide()
        self.propose_button.hide()

    def show_for(self, run: Run | None) -> None:
        run = run if run and run.status is not RunStatus.RUNNING else None
        before, self._run = self._run, run
        self.propose_button.setVisible(run is not None and any(finding.located for finding in run.standing))
        if run is None or before is None or run.id != before.id:
            self._looking.drop_latest()
            self.contrast_button.hide()
            if run:
                self._looking.replace(
                    lambda _: self._desk.workspace.asking.partner_of(run) is not None,
                    self.contrast_button.setVisible,
                )

    def show_contrast(self, contrast: Contrast) -> None:
        ContrastDialog(self._view, self._desk.words, contrast, self._review).open()

    def _compare(self) -> None:
        if run := self._run:
            self._lane.replace(lambda _: self._desk.workspace.asking.contrast(run.id), self.show_contrast)

    def _propose(self) -> None:
        desk, run = self._desk, self._run
        if run is None:
            return

        def proposed(made: list[Proposal]) -> None:
            desk.announced.emit(desk.words("notes.proposed_count", count=len(made)))

        def start() -> None:
            desk.start(
                lambda report, cancel: desk.workspace.notes.propose(
                    run.id, on_progress=report, cancel=cancel
                ),
                proposed,
                desk.notes_changed.emit,
            )

        def show(offer: Offer) -> None:
            text = f"{desk.words('notes.propose_intro')} {offer_text(offer, desk.words)}"
            dialogs.confirm(self._view, desk.words, text, desk.words("notes.propose_action"), start)

        self._lane.replace(lambda _: desk.workspace.notes.proposing_offer(run.id), show)

"""The Review menu: looking into a run, concluding it, and asking further from it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.plans import Offer
from veredas_desktop.domain.progress import CancelToken, OnProgress
from veredas_desktop.domain.recipes import AUTO, recipe_named
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.runs import Run, RunStatus, obstacle_to_resuming
from veredas_desktop.i18n.wording import offer_text
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.asking.contrast import ContrastDialog
from veredas_desktop.ui.asking.starting import bring_up_to_today, offer
from veredas_desktop.ui.corpus.results import ColumnsDialog
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.review.acting import Actor, ConclusionDialog
from veredas_desktop.ui.review.chart import ChartDialog
from veredas_desktop.ui.review.comparison import ComparisonDialog
from veredas_desktop.ui.review.coverage import CoverageDialog
from veredas_desktop.ui.review.log import ChangesDialog, LogDialog
from veredas_desktop.ui.review.rest import sample_or_accept
from veredas_desktop.ui.review.sample import SampleDialog
from veredas_desktop.ui.review.second import PointsDialog, return_to_preparer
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


_Inspector = (
    CoverageDialog | SampleDialog | ChartDialog | ComparisonDialog | LogDialog | ChangesDialog | PointsDialog
)
_INSPECTIONS: dict[str, type[_Inspector]] = {
    "coverage": CoverageDialog,
    "sample": SampleDialog,
    "chart": ChartDialog,
    "compare": ComparisonDialog,
    "log": LogDialog,
    "changes": ChangesDialog,
    "points": PointsDialog,
}


class RunMenu(QMenu):
    """`commands` holds each entry by name. Those that do not apply to the run are hidden."""

    # A site and a state, from the chart.
    wants_findings = Signal(str, str)
    offers_changed = Signal()

    def __init__(self, actor: Actor, screen: QWidget, cited_document: Callable[[], str | None]) -> None:
        super().__init__(actor.desk.words("menu.review"), screen)
        self._actor, self._screen, self._desk = actor, screen, actor.desk
        self._looking, self._cited_document = self._desk.lane(), cited_document
        self._inspections: dict[str, _Inspector] = {}
        self._looked_at: tuple[str, RunStatus] | None = None
        self.commands: dict[str, QAction] = {}
        for number, name in enumerate(_INSPECTIONS, 1):
            self._add(name, f"inspect.{name}", partial(self._inspect, name), f"Alt+{number}")
        self.addSeparator()
        self._add("conclude", "forms.conclude_button", lambda _: ConclusionDialog(actor, screen).open(), "L")
        self._add("rest", "rest_view.button", lambda _: sample_or_accept(actor, screen))
        self._add("columns", "columns_view.open", self._show_columns)
        self._add("return", "second.return_button", lambda _: return_to_preparer(actor, screen), "Ctrl+R")
        self.addSeparator()
        self._add("resume", "planning.resume", self._resume)
        self._add("further", "review.read_further", self._read_further)
        self._add("update", "queue.update", lambda run: bring_up_to_today(self._desk, screen, run.id))
        self._add("again", "question.again", lambda run: self._desk.wants_question.emit(run.request))
        self._add("follow_up", "follow_up.button", self._follow_up)
        self._add("contrast", "contrast.button", self._contrast)
        self._add("propose", "notes.propose", self._propose_notes)
        actor.run_changed.connect(self._update)
        self._desk.busy_changed.connect(lambda _: self._update())
        self._update()

    def _add(self, name: str, code: str, act: Callable[[Run], object], key: str = "") -> None:
        action = self.commands[name] = self.addAction(self._desk.words(code))
        action.setShortcut(QKeySequence(key))
        action.triggered.connect(lambda: act(self._actor.run) if self._actor.run else None)

    def _update(self) -> None:
        run, commands = self._actor.run, self.commands
        self.setEnabled(run is not None)
        if run is None:
            return
        has_ended = run.status is not RunStatus.RUNNING
        shown = {
            "changes": bool(run.changes),
            "points": bool(run.signatures),
            "return": self._actor.is_second_reviewer and not run.second_review.returned,
            "columns": "limits" in recipe_named(run.request.recipe).uses and bool(run.findings),
            "resume": not obstacle_to_resuming(run),
            "further": has_ended and self._desk.workspace.asking.read_further(run) is not None,
            "propose": has_ended and any(finding.stands and finding.located for finding in run.findings),
        }
        for name, visible in shown.items():
            commands[name].setVisible(visible)
        for name in ("resume", "further", "update", "follow_up", "propose"):
            commands[name].setEnabled(not self._desk.busy)
        if self._looked_at != (run.id, run.status):
            self._looked_at = (run.id, run.status)
            self._show_offers({"contrast": False, "rest": False})
            self._looking.replace(lambda _: self._offers(run) if has_ended else {}, self._show_offers)

    def _offers(self, run: Run) -> dict[str, bool]:
        """The entries that take too long to work out after each decision."""
        workspace = self._desk.workspace
        has_rest = bool(run.rest_samples or workspace.review.rest_of(run, without_verdict=True))
        return {"contrast": workspace.asking.partner_of(run) is not None, "rest": has_rest}

    def _show_offers(self, offers: dict[str, bool]) -> None:
        for name, visible in offers.items():
            self.commands[name].setVisible(visible)
        self.offers_changed.emit()

    def _inspect(self, name: str, run: Run) -> None:
        if name not in self._inspections:
            made = self._inspections[name] = _INSPECTIONS[name](self._actor, self._screen)
            if isinstance(made, ChartDialog):
                made.picked.connect(self.wants_findings)
        self._inspections[name].inspect()

    def _show_columns(self, run: Run) -> None:
        if document := self._cited_document():
            ColumnsDialog(self._desk, self._screen, document).open()

    def _resume(self, run: Run) -> None:
        desk, words = self._desk, self._desk.words
        intro, action = words("planning.resume_intro"), words("planning.resume_action")
        offer(
            desk,
            self._screen,
            intro,
            action,
            lambda cancel: desk.workspace.plan_to_resume(run.id, cancel=cancel),
        )

    def _read_further(self, run: Run) -> None:
        desk, words = self._desk, self._desk.words
        if request := desk.workspace.asking.read_further(run):
            intro, action = words("review.read_further_intro"), words("question.ask")
            offer(
                desk, self._screen, intro, action, lambda cancel: desk.workspace.plan(request, cancel=cancel)
            )

    def _follow_up(self, run: Run) -> None:
        def propose(question: str) -> None:
            self._desk.wants_question.emit(
                Request(question=question, recipe=AUTO, mode="free", after=run.id, as_of=run.request.as_of)
            )

        FollowUpDialog(self._desk, self._screen, self._desk.errands, run, propose).open()

    def _contrast(self, run: Run) -> None:
        desk = self._desk
        desk.errands.replace(
            lambda _: desk.workspace.asking.contrast(run.id),
            lambda contrast: ContrastDialog(self._screen, desk.words, contrast, desk.wants_run.emit).open(),
        )

    def _propose_notes(self, run: Run) -> None:
        desk = self._desk

        def start() -> None:
            desk.start(
                lambda report, cancel: desk.workspace.notes.propose(
                    run.id, on_progress=report, cancel=cancel
                ),
                lambda made: desk.announced.emit(desk.words("notes.proposed_count", count=len(made))),
                desk.notes_changed.emit,
            )

        def show(call: Offer) -> None:
            text = f"{desk.words('notes.propose_intro')} {offer_text(call, desk.words)}"
            dialogs.confirm(self._screen, desk.words, text, desk.words("notes.propose_action"), start)

        desk.errands.replace(lambda _: desk.workspace.notes.proposing_offer(run.id), show)

"""The question on top; below it, the plan while it is edited and the run once it is asked."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QStackedWidget, QWidget

from veredas_desktop.domain.contrasts import BothPlans, Contrast
from veredas_desktop.domain.documents import Document, site_names
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.plans import Destination, FixedPlan, Plan
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.runs import Run, obstacle_to_resuming
from veredas_desktop.i18n.evaluation_wording import both_headline
from veredas_desktop.i18n.wording import plan_headline, plan_models, spent
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.asking.form import QuestionForm
from veredas_desktop.ui.asking.plan_actions import PlanActions
from veredas_desktop.ui.asking.preview import PlanPreview
from veredas_desktop.ui.asking.run_actions import FollowUpDialog, RunActions
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.review.view import RunView
from veredas_desktop.ui.widgets import ElidedLabel, button, column, embolden, hint, row


class QuestionView(QWidget):
    """Ask is enabled only while the figures on screen are those of the plan that it would run."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, words = desk, desk.words
        self._planning, self._listing, self._pricing = desk.lane(), desk.lane(), desk.lane()
        self.plan: Plan | None = None
        # In both modes, `plan` is the fixed one of these.
        self.both: BothPlans | None = None
        self._to_choose: str | None = None
        self.run_actions = RunActions(desk, self, self.open_run)
        self._to_download: str | None = None
        self.form = QuestionForm(words)
        self._actions = PlanActions(desk, self, self.form, lambda: self.plan)
        self._comparing = desk.lane()
        self.resume_button = button(words("planning.resume"), self._resume)
        self.figures = ElidedLabel(bold=True)
        self.back_button = button(words("question.back"), self._back_to_run)
        self.again_button = button(words("question.again"), self.replan)
        self.follow_up_button = button(words("follow_up.button"), self._follow_up)
        self.ask_button = button(words("question.ask"), self.ask, "Ctrl+Return")
        embolden(self.ask_button)
        self.message = hint(words("question.empty"))
        self.preview, self.run_view = PlanPreview(words), RunView(desk)
        self.below = QStackedWidget()
        for view in (self.message, self.preview, self.run_view):
            self.below.addWidget(view)
        rule = QFrame(frameShape=QFrame.Shape.HLine, frameShadow=QFrame.Shadow.Sunken)
        actions = row(
            self.figures,
            self.back_button,
            self.resume_button,
            self.run_actions.contrast_button,
            self.run_actions.propose_button,
            self.follow_up_button,
            self.again_button,
            self.ask_button,
        )
        self.setLayout(column(self.form, actions, rule, self.below, grow=self.below, margin=8))

        self._typed = QTimer(self, singleShot=True, interval=200)
        self._typed.timeout.connect(self._work_out_plan)
        self.form.edited.connect(self.replan)
        self.form.question.returnPressed.connect(self.ask)
        self.run_view.run_shown.connect(self._show_run_figures)
        for changed in (desk.corpus_changed, desk.settings_changed, desk.notes_changed):
            changed.connect(self._world_changed)
        desk.busy_changed.connect(lambda _: self._enable())
        desk.progressed.connect(self._follow)
        self._opening = False
        self._followed: str | None = None
        self._world_changed()

    def propose(self, request: Request) -> None:
        self.form.show_request(request)
        self.replan()

    def replan(self) -> None:
        self._forget_plan()
        self._opening = False
        if self._showing_run:
            self._show_message("")
        self.figures.setEnabled(False)
        self._typed.start()

    def open_run(self, run_id: str, finding_id: str | None = None) -> None:
        self._forget_plan()
        self._opening, self._to_choose = True, finding_id
        self.figures.setText("")
        self.run_view.open_run(run_id)
        self._put_on_top(self.run_view)

    def ask(self) -> None:
        plan, both, words = self.plan, self.both, self._desk.words
        if plan is None or not self.ask_button.isEnabled():
            return
        start = partial(self._start_both, both) if both else partial(self._start, plan)
        if self._to_download and (both or plan.needs_a_model):
            notice = self._to_download
            dialogs.confirm(self, words, notice, words("question.download"), start)
        else:
            start()

    @property
    def _showing_run(self) -> bool:
        return self.below.currentWidget() is self.run_view

    @property
    def _destinations(self) -> list[Destination]:
        plan = self.both.free if self.both else self.plan
        return [place for _, place in plan.models] if plan else []

    def _start(self, plan: Plan) -> None:
        workspace = self._desk.workspace

        def work(report: OnProgress, cancel: CancelToken) -> Run:
            if plan.needs_a_model:
                workspace.fetch_model(on_progress=report, cancel=cancel)
            return workspace.ask(plan, on_progress=report, cancel=cancel)

        self._desk.start(work, lambda run: self._show_live(run.id), self._ended)

    def _start_both(self, plans: BothPlans) -> None:
        workspace = self._desk.workspace

        def work(report: OnProgress, cancel: CancelToken) -> Contrast:
            workspace.fetch_model(on_progress=report, cancel=cancel)
            return workspace.asking.ask_both(plans, on_progress=report, cancel=cancel)

        def done(contrast: Contrast) -> None:
            self._show_live(contrast.free.id)
            self.run_actions.show_contrast(contrast)

        self._desk.start(work, done, self._ended)

    def _ended(self) -> None:
        self._desk.runs_changed.emit()
        if not self._showing_run:
            self.replan()

    def _resume(self) -> None:
        desk, words, run_id = self._desk, self._desk.words, self.run_view.run_id

        def show(plan: Plan) -> None:
            source = desk.workspace.models.reader().to_download if plan.needs_a_model else None
            parts = [words("planning.resume_intro"), plan_headline(plan, words), *plan_models(plan, words)]
            text = "\n\n".join(parts + ([source.download_notice(words)] if source else []))
            self._followed = None
            dialogs.confirm(self, words, text, words("planning.resume_action"), lambda: self._start(plan))

        if run_id:
            self._pricing.replace(lambda cancel: desk.workspace.plan_to_resume(run_id, cancel=cancel), show)

    def _follow_up(self) -> None:
        def propose(question: str) -> None:
            assert run is not None
            request = Request(question=question, mode="free", after=run.id, as_of=run.request.as_of)
            self.form.show_request(request, keep_scope=True)
            self.form.question.setFocus()
            self.replan()

        if run := self.run_view.run:
            FollowUpDialog(self._desk, self, self._pricing, run, propose).open()

    def _follow(self, progress: Progress) -> None:
        if progress.run_id and progress.run_id != self._followed:
            self._desk.runs_changed.emit()
            self._show_live(progress.run_id)

    def _show_live(self, run_id: str) -> None:
        """Opens the run once. After that, the reviewer is free to look elsewhere while it goes on."""
        if run_id != self._followed:
            self._followed = run_id
            self.open_run(run_id)

    def _world_changed(self) -> None:
        self._listing.replace(lambda _: self._desk.workspace.documents(), self._offer_sites)
        if not self._showing_run:
            self.replan()

    def _offer_sites(self, documents: Sequence[Document]) -> None:
        self.form.sites.offer(site_names(documents))

    def _forget_plan(self) -> None:
        self.plan = self.both = None
        self._typed.stop()
        self._planning.drop_latest()
        self._comparing.drop_latest()
        self._enable()

    def _work_out_plan(self) -> None:
        request, workspace = self.form.request(), self._desk.workspace
        if not request.question.strip():
            self.form.show_proposals(request)
            self._show_message(self._desk.words("question.empty"))
            return
        make = workspace.asking.plan_both if self.form.both.isChecked() else workspace.plan
        self._planning.replace(
            lambda cancel: (make(request, cancel=cancel), workspace.models.download_notice(self._desk.words)),
            lambda result: self._show_plan(*result),
            self._show_refusal,
        )

    def _show_plan(self, made: Plan | BothPlans, to_download: str | None) -> None:
        words = self._desk.words
        plan, both = (made.fixed, made) if isinstance(made, BothPlans) else (made, None)
        self.plan, self.both, self._to_download = plan, both, to_download
        self.form.show_proposals(plan.request)
        selected = words("plan.selected", count=plan.documents, total=plan.coverage.in_scope)
        self._set_figures(
            selected,
            both_headline(both, words) if both else plan_headline(plan, words),
            *dict.fromkeys(words.say(place.summary) for place in self._destinations),
        )
        self.preview.show_plan(plan, to_download, both.free if both else None)
        self._put_on_top(self.preview)
        if isinstance(plan, FixedPlan):
            workspace = self._desk.workspace
            self._comparing.replace(
                lambda cancel: workspace.asking.alternatives(plan, cancel=cancel),
                self.preview.show_alternatives,
            )

    def _show_run_figures(self, run: Run) -> None:
        if self._showing_run:
            words, limit = self._desk.words, run.ceiling.limit
            if self._opening:
                self._opening = False
                self.form.show_request(run.request)
                if self._to_choose:
                    self.run_view.summary.findings.choose(self._to_choose)
            status = f"{words(f'run_status.{run.status}')}, {words.moment(run.started)}"
            figures = words(
                "question.spent_of",
                spent=spent(run.spend, words),
                limit=spent(limit, words, tokens=not run.free),
            )
            self._set_figures(status, figures)
            self._enable()

    def _show_refusal(self, error: VeredasError) -> None:
        loading = self._desk.busy and error.message.code == "error.no_corpus"
        self._show_message(
            self._desk.words("question.loading") if loading else self._desk.words.say(error.message)
        )

    def _show_message(self, text: str) -> None:
        self._set_figures()
        self.message.setText(text)
        self._put_on_top(self.message)

    def _set_figures(self, *parts: str) -> None:
        self.figures.setText(" · ".join(parts))
        self.figures.setEnabled(True)

    def _put_on_top(self, view: QWidget) -> None:
        self.below.setCurrentWidget(view)
        self._enable()

    def _back_to_run(self) -> None:
        if self.run_view.run_id:
            self.open_run(self.run_view.run_id)

    def _enable(self) -> None:
        self.ask_button.setEnabled(
            self.plan is not None
            and all(place.allowed for place in self._destinations)
            and not self._desk.busy
        )
        self.ask_button.setVisible(not self._showing_run)
        run = self.run_view.run
        self.form.set_planning(not self._showing_run)
        self.form.recipe.save_button.setEnabled(self.plan is not None)
        self.resume_button.setVisible(self._showing_run and run is not None and not obstacle_to_resuming(run))
        self.resume_button.setEnabled(not self._desk.busy)
        self.run_actions.show_for(run if self._showing_run else None)
        self.again_button.setVisible(self._showing_run)
        self.follow_up_button.setVisible(self._showing_run)
        self.follow_up_button.setEnabled(not self._desk.busy)
        self.back_button.setVisible(not self._showing_run and self.run_view.run_id is not None)

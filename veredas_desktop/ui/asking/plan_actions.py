"""What can be done with a plan: have a model refine it, save or load it, and import the table of limits."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QFileDialog, QLineEdit, QMenu, QWidget

from veredas_desktop.domain.plans import Offer, Plan
from veredas_desktop.domain.recipes import recipe_named
from veredas_desktop.domain.requests import Request
from veredas_desktop.i18n.wording import offer_text
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.asking.form import Draft
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.widgets import STRETCH, button, literal, row


class PlanActions(QWidget):
    """`saved_button`, which lists the saved plans, is for the caller to place."""

    def __init__(self, desk: Desk, draft: Draft, plan: Callable[[], Plan | None]) -> None:
        super().__init__()
        self._desk, self._draft, self._plan, self._lane, words = desk, draft, plan, desk.lane(), desk.words
        self.refine_button = button(words("planning.suggest"), self._refine, icon="magic-wand")
        self.limits_button = button(words("planning.limits"), self._import_limits, icon="ruler")
        self.save_button = button(words("planning.save_title") + "…", self._save, icon="bookmark-simple")
        self.saved_button = button(words("options.saved_plans"), icon="bookmarks-simple")
        self.saved_button.setMenu(QMenu(self.saved_button))
        self.saved_button.hide()
        self.setLayout(row(self.refine_button, self.limits_button, self.save_button, STRETCH))

    def show_request(self, request: Request) -> None:
        self.refine_button.setVisible(request.mode == "fixed")
        self.limits_button.setVisible("limits" in recipe_named(request.recipe).uses)

    def list_saved(self) -> None:
        def show(names: Sequence[str]) -> None:
            menu = self.saved_button.menu()
            menu.clear()
            for name in names:
                menu.addAction(literal(name)).triggered.connect(lambda _=False, name=name: self._load(name))
            self.saved_button.setVisible(bool(names))

        self._lane.submit(lambda _: self._desk.workspace.asking.saved_plans.names(), show)

    def _refine(self) -> None:
        desk, draft, request = self._desk, self._draft, self._draft.request()

        def take(refined: Request) -> None:
            if draft.question == request.question:
                draft.start_from(refined, from_a_run=True)

        def start() -> None:
            desk.start(
                lambda report, cancel: desk.workspace.asking.refine(
                    request, on_progress=report, cancel=cancel
                ),
                take,
            )

        def show(offer: Offer) -> None:
            text = f"{desk.words('planning.suggest_intro')} {offer_text(offer, desk.words)}"
            dialogs.confirm(self, desk.words, text, desk.words("planning.suggest_action"), start)

        self._lane.replace(lambda _: desk.workspace.asking.suggestion_offer(request.question), show)

    def _save(self) -> None:
        if plan := self._plan():
            # What was understood belongs to this question, and must not outlive it in the plan.
            request = self._draft.request() if plan.request.is_directed else plan.request
            SavePlanDialog(self._desk, self, self._lane, request, self.list_saved).open()

    def _load(self, name: str) -> None:
        self._lane.replace(
            lambda _: self._desk.workspace.asking.saved_plans.load(name), self._draft.start_from
        )

    def _import_limits(self) -> None:
        desk = self._desk

        def imported(count: int) -> None:
            desk.announced.emit(desk.words("limits.imported", count=count))
            self._draft.edited.emit()

        file, _ = QFileDialog.getOpenFileName(self, desk.words("limits.choose"))
        if file:
            self._lane.submit(lambda _: len(desk.workspace.asking.import_limits(file)), imported)


class SavePlanDialog(dialogs.FormDialog):
    def __init__(
        self, desk: Desk, parent: QWidget, lane: Lane, request: Request, then: Callable[[], None]
    ) -> None:
        words = desk.words
        super().__init__(
            desk, parent, words("planning.save_title"), words("button.save"), words("planning.save_intro")
        )
        self._lane, self._request, self._then = lane, request, then
        self.name = QLineEdit()
        self.form.addRow(words("planning.plan_name"), self.name)

    def submit(self) -> None:
        name, plans = self.name.text(), self.desk.workspace.asking.saved_plans
        self.save(self._lane, lambda: plans.save(name, self._request), self._then)

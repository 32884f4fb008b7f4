"""What the recipe bar's buttons do: suggest a plan, save or load one, and import the table of limits."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from veredas_desktop.domain.plans import Offer, Plan
from veredas_desktop.domain.requests import Request
from veredas_desktop.i18n.wording import offer_text
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.asking.form import QuestionForm
from veredas_desktop.ui.desk import Desk, Lane


class PlanActions(QObject):
    def __init__(
        self, desk: Desk, view: QWidget, form: QuestionForm, plan: Callable[[], Plan | None]
    ) -> None:
        super().__init__(view)
        self._desk, self._view, self._form, self._plan = desk, view, form, plan
        self._lane = desk.lane()
        form.recipe.wants_suggestion.connect(self._suggest)
        form.recipe.wants_saving.connect(self._save)
        form.recipe.wants_limits.connect(self._import_limits)
        form.recipe.saved_plan_chosen.connect(self._load)
        self._list_saved()

    def _list_saved(self) -> None:
        self._lane.submit(
            lambda _: self._desk.workspace.asking.saved_plans.names(), self._form.recipe.offer_saved
        )

    def _suggest(self) -> None:
        desk, question = self._desk, self._form.question.text()

        def start() -> None:
            desk.start(
                lambda report, cancel: desk.workspace.asking.suggest(
                    question, on_progress=report, cancel=cancel
                ),
                self._form.show_suggestion,
                lambda: None,
            )

        def show(offer: Offer) -> None:
            text = f"{desk.words('planning.suggest_intro')} {offer_text(offer, desk.words)}"
            dialogs.confirm(self._view, desk.words, text, desk.words("planning.suggest_action"), start)

        self._lane.replace(lambda _: desk.workspace.asking.suggestion_offer(question), show)

    def _save(self) -> None:
        if plan := self._plan():
            SavePlanDialog(self._desk, self._view, self._lane, plan.request, self._list_saved).open()

    def _load(self, name: str) -> None:
        def show(request: Request) -> None:
            self._form.show_request(request, keep_scope=True)
            self._form.edited.emit()

        self._lane.replace(lambda _: self._desk.workspace.asking.saved_plans.load(name), show)

    def _import_limits(self) -> None:
        desk = self._desk

        def imported(count: int) -> None:
            desk.announced.emit(desk.words("limits.imported", count=count))
            self._form.edited.emit()

        file, _ = QFileDialog.getOpenFileName(self._view, desk.words("limits.choose"))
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

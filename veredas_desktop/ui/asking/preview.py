"""What the question would read and cost, shown before anything is spent."""

from PySide6.QtWidgets import QWidget

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.language import Language
from veredas_desktop.domain.plans import Plan
from veredas_desktop.domain.wording import plan_models, plan_reasoning
from veredas_desktop.models.embedded.catalogue import ModelSource
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import STRETCH, WARNING_MARK, Banner, column, label, panel, side_by_side

_MOST_TELLING_FIRST = (Outcome.UNREADABLE, Outcome.NOT_READ, Outcome.DUPLICATE, Outcome.FILTERED_OUT)


class PlanPreview(QWidget):
    def __init__(self, words: Language) -> None:
        super().__init__()
        self._words = words
        self._plan: Plan | None = None
        columns: list[Column[Covered]] = [
            Column(words("preview.fate"), self._fate, 18),
            Column(words("column.document"), lambda entry: entry.path),
            Column(words("column.reason"), self._reason),
        ]
        self.documents = Table(words("preview.documents"), columns, lambda entry: entry.doc)
        self.arithmetic, self.model, self.notices = label(wrap=True), label(wrap=True), Banner()
        self.title = label(bold=True)
        left = panel(column(label(words("preview.documents"), bold=True), self.documents))
        right = column(
            self.title,
            self.arithmetic,
            label(words("column.model"), bold=True),
            self.model,
            self.notices,
            STRETCH,
        )
        right.setSpacing(10)
        self.setLayout(column(side_by_side(left, panel(right), (6, 4))))

    def show_plan(self, plan: Plan, to_download: ModelSource | None) -> None:
        words, self._plan = self._words, plan
        self.documents.show_rows(
            [entry for outcome in _MOST_TELLING_FIRST for entry in plan.coverage.having(outcome)]
        )
        self.title.setText(words("preview.limit" if plan.free else "preview.ceiling"))
        self.arithmetic.setText("\n\n".join(plan_reasoning(plan, words)))
        self.model.setText("\n".join(plan_models(plan, words)))
        download = [to_download.download_notice(words)] if to_download else []
        self.notices.warn(*map(words.say, plan.notices), *download)

    def _fate(self, entry: Covered) -> str:
        if entry.outcome is Outcome.NOT_READ:
            return "● " + self._words(
                "preview.open_to_code" if self._plan and self._plan.free else "preview.will_read"
            )
        mark = WARNING_MARK if entry.outcome is Outcome.UNREADABLE else "○"
        return f"{mark} {self._words(f'outcome.{entry.outcome}')}"

    def _reason(self, entry: Covered) -> str:
        reason = entry.reason or (self._plan.gaps.get(entry.doc) if self._plan else None)
        return self._words.say(reason) if reason else ""

"""What the question would read and cost, shown before anything is spent."""

from collections.abc import Mapping
from operator import itemgetter

from PySide6.QtWidgets import QFrame, QScrollArea, QWidget

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.plans import Outline, Plan
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import alternative_cells, plan_models, plan_reasoning, stage_lines
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import STRETCH, WARNING_MARK, Banner, column, label, panel, side_by_side

_MOST_TELLING_FIRST = (Outcome.UNREADABLE, Outcome.NOT_READ, Outcome.DUPLICATE, Outcome.FILTERED_OUT)


class PlanPreview(QWidget):
    def __init__(self, words: Language) -> None:
        super().__init__()
        self._words = words
        self._plan: Plan | None = None
        self._beside: Plan | None = None
        columns: list[Column[Covered]] = [
            Column(words("preview.fate"), self._fate, 18),
            Column(words("column.document"), lambda entry: entry.path),
            Column(words("column.reason"), self._reason),
        ]
        self.documents = Table(words("preview.documents"), columns, lambda entry: entry.doc)
        self.arithmetic, self.model, self.notices = label(wrap=True), label(wrap=True), Banner()
        self.title = label(bold=True)
        self.stages, self.advice = label(wrap=True), label(wrap=True)
        self._stages_title = label(words("planning.stages"), bold=True)
        self._free_title = label(f"{words('preview.limit')} · {words('mode.free')}", bold=True)
        self.free_limit = label(wrap=True)
        widths = {"title": None, "documents": 9, "calls": 8, "time": 9, "ceiling": 12}
        self.alternatives: Table[tuple[str, ...]] = Table(
            words("alternative.title"),
            [
                Column(words(f"alternative.{name}"), itemgetter(at), width, at > 0)
                for at, (name, width) in enumerate(widths.items())
            ],
            itemgetter(0),
        )
        self.alternatives.setFixedHeight(
            self.alternatives.header().sizeHint().height() + 3 * self.fontMetrics().height() + 14
        )
        left = panel(column(label(words("preview.documents"), bold=True), self.documents, self.alternatives))
        right = column(
            *(self.notices, self.advice, self.title, self.arithmetic, self._free_title, self.free_limit),
            *(self._stages_title, self.stages),
            *(label(words("column.model"), bold=True), self.model, STRETCH),
        )
        right.setSpacing(8)
        scrolling = QScrollArea(widgetResizable=True)
        scrolling.setFrameShape(QFrame.Shape.NoFrame)
        scrolling.setWidget(panel(right))
        self.setLayout(column(side_by_side(left, scrolling, (6, 4))))

    def show_alternatives(self, plans: Mapping[str, Outline]) -> None:
        self.alternatives.show_rows(
            [alternative_cells(name, plan, self._words) for name, plan in plans.items()]
        )

    def show_plan(self, plan: Plan, notice: str | None, beside: Plan | None = None) -> None:
        """`beside` is the free-code plan, where a fixed one is to be asked in both modes."""
        words, self._plan, self._beside = self._words, plan, beside
        plans = (plan, beside) if beside else (plan,)
        self.documents.show_rows(
            [entry for outcome in _MOST_TELLING_FIRST for entry in plan.coverage.having(outcome)]
        )
        self.title.setText(words("preview.limit" if plan.request.mode == "free" else "preview.ceiling"))
        self.arithmetic.setText("\n".join(f"• {line}" for line in plan_reasoning(plan, words)))
        self.stages.setText("\n".join(stage_lines(plan, words)))
        self.free_limit.setText("\n".join(f"• {line}" for line in plan_reasoning(plans[-1], words)))
        for both_only in (self._free_title, self.free_limit):
            both_only.setVisible(beside is not None)
        advice = dict.fromkeys(words.say(part) for each in plans for part in each.advice)
        self.advice.setText("\n".join(advice))
        self.advice.setVisible(bool(advice))
        self.alternatives.show_rows(())
        for fixed_only in (self._stages_title, self.stages, self.alternatives):
            fixed_only.setVisible(plan.request.mode == "fixed")
        self.model.setText("\n".join(plan_models(plans[-1], words)))
        download = [notice] if notice else []
        self.notices.warn(
            *dict.fromkeys(words.say(notice) for each in plans for notice in each.notices), *download
        )

    def _fate(self, entry: Covered) -> str:
        if entry.outcome is Outcome.NOT_READ:
            return "● " + self._words(
                "preview.open_to_code"
                if self._plan and self._plan.request.mode == "free"
                else "preview.will_read"
            )
        if entry.outcome is Outcome.FILTERED_OUT and self._beside and entry.doc in self._beside.headers:
            return "◑ " + self._words("contrast.only_free")
        mark = WARNING_MARK if entry.outcome is Outcome.UNREADABLE else "○"
        return f"{mark} {self._words(f'outcome.{entry.outcome}')}"

    def _reason(self, entry: Covered) -> str:
        reason = entry.reason or (self._plan.gaps.get(entry.doc) if self._plan else None)
        return self._words.say(reason) if reason else ""

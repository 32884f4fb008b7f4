"""The details of a plan, folded away until they are asked for: its documents, and how its ceiling adds up."""

from collections.abc import Mapping, Sequence
from operator import itemgetter

from PySide6.QtWidgets import QWidget

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.plans import FixedPlan, Outline, Plan
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import (
    alternative_cells,
    plan_headline,
    plan_models,
    plan_reasoning,
    stage_lines,
)
from veredas_desktop.ui.tables import ROW_HEIGHT, Column, Table
from veredas_desktop.ui.theme import Tone
from veredas_desktop.ui.widgets import column, label, say

_TONES: dict[Outcome, Tone] = {
    Outcome.UNREADABLE: "doubt",
    Outcome.NOT_READ: "good",
    Outcome.DUPLICATE: "aside",
    Outcome.FILTERED_OUT: "aside",
}


class PlanDocuments(Table[Covered]):
    def __init__(self, words: Language) -> None:
        columns: list[Column[Covered]] = [
            Column(words("preview.fate"), self._fate, 18, tone=lambda entry: _TONES[entry.outcome]),
            Column(words("column.document"), lambda entry: entry.path),
            Column(words("column.reason"), self._reason),
        ]
        self._words = words
        self._plans: Sequence[Plan] = ()
        super().__init__(words("preview.documents"), columns, lambda entry: entry.doc)

    def show_plans(self, plans: Sequence[Plan]) -> None:
        """There are two, the fixed one first, for a question in both modes."""
        self._plans = plans
        self.show_rows([entry for outcome in _TONES for entry in plans[0].coverage.having(outcome)])
        self.setFixedHeight((min(len(self.rows), 7) + 1) * ROW_HEIGHT)

    def rows_to_measure(self) -> Sequence[Covered]:
        return list({self._fate(entry): entry for entry in self.rows[:200] + self.rows[-200:]}.values())

    def _fate(self, entry: Covered) -> str:
        if entry.outcome is Outcome.NOT_READ:
            return self._words(
                "preview.will_read" if isinstance(self._plans[0], FixedPlan) else "preview.open_to_code"
            )
        if entry.outcome is Outcome.FILTERED_OUT and any(
            entry.doc in plan.headers for plan in self._plans[1:]
        ):
            return self._words("contrast.only_free")
        return self._words(f"outcome.{entry.outcome}")

    def _reason(self, entry: Covered) -> str:
        reason = entry.reason or self._plans[0].gaps.get(entry.doc)
        return self._words.say(reason) if reason else ""


class Arithmetic(QWidget):
    def __init__(self, words: Language) -> None:
        super().__init__()
        self._words = words
        self.sums, self.stages, self.model = label(wrap=True), label("", "muted", wrap=True), label(wrap=True)
        widths = {"title": None, "documents": 9, "calls": 8, "time": 12, "ceiling": 14}
        self.alternatives: Table[tuple[str, ...]] = Table(
            words("alternative.title"),
            [
                Column(words(f"alternative.{name}"), itemgetter(at), width, at > 0)
                for at, (name, width) in enumerate(widths.items())
            ],
            itemgetter(0),
        )
        self.setLayout(column(self.sums, self.model, self.stages, self.alternatives))

    def show_plans(self, plans: Sequence[Plan]) -> None:
        words = self._words
        sums = (
            [plan_headline(plan, words), *(f"• {line}" for line in plan_reasoning(plan, words))]
            for plan in plans
        )
        self.sums.setText("\n\n".join(map("\n".join, sums)))
        self.model.setText("\n".join(plan_models(plans[-1], words)))
        stages = stage_lines(plans[0], words) if isinstance(plans[0], FixedPlan) else []
        say(self.stages, "\n".join(stages))
        self.show_alternatives({})

    def show_alternatives(self, plans: Mapping[str, Outline]) -> None:
        self.alternatives.show_rows(
            [alternative_cells(name, plan, self._words) for name, plan in plans.items()]
        )
        self.alternatives.fit_height()
        self.alternatives.setVisible(bool(plans))

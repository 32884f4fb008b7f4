"""One evaluation's report: the figures by kind, the comparison of modes, and each question's result."""

from collections.abc import Mapping
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from veredas_desktop.domain import scores
from veredas_desktop.domain.evaluations import Attempt, Evaluation, Question, Score
from veredas_desktop.i18n import evaluation_wording
from veredas_desktop.i18n.language import Language
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import Banner, ElidedLabel, button, column, label, row

_MEASURE_WIDTHS = (None, None, None, 16, 18, 15, 9)


class Figures(NamedTuple):
    name: str
    cells: tuple[str, ...]


class Result(NamedTuple):
    question: Question | None
    attempt: Attempt
    score: Score


class Report(QWidget):
    opened = Signal(str)

    def __init__(self, words: Language) -> None:
        super().__init__()
        self._words = words
        self._paths: Mapping[str, str] = {}
        self.warnings, self.frozen, self.comparison = Banner(), ElidedLabel(), label(wrap=True)
        columns: list[Column[Figures]] = [Column(words("evaluation_view.questions"), lambda r: r.name, 24)]
        for at, (name, width) in enumerate(zip(evaluation_wording.MEASURES, _MEASURE_WIDTHS, strict=True)):
            columns.append(
                self._measure(words(f"measure_briefly.{name}"), words(f"measure.{name}"), at, width)
            )
        self.figures = Table(words("evaluation_view.figures"), columns, lambda figures: figures.name)
        erased = words("evaluation.erased")
        results: list[Column[Result]] = [
            Column(words("column.id"), lambda r: r.question.id if r.question else "", 12),
            Column(words("column.question"), lambda r: r.question.question if r.question else erased),
            Column(words("evaluation_view.mode"), lambda r: words(f"mode.{r.attempt.mode}"), 12),
            Column(words("evaluation_view.result"), self._verdict, 27),
            Column(
                words("evaluation_view.key"),
                lambda r: r.question.expected_answer or "" if r.question else "",
                10,
            ),
            Column(words("evaluation_view.documents"), self._file_names, 34, tip=self._full_paths),
        ]
        self.results = Table(words("evaluation_view.result"), results, lambda result: result.attempt.run)
        self.open_button = button(words("history.open"), self._open)
        self.open_button.setEnabled(False)
        self.results.activated.connect(lambda _: self._open())
        self.results.chosen.connect(lambda result: self.open_button.setEnabled(result is not None))
        foot = row(self.frozen, self.open_button, grow=self.frozen)
        self.setLayout(
            column(self.warnings, self.figures, self.comparison, self.results, foot, grow=self.results)
        )

    def show_evaluation(self, evaluation: Evaluation, paths: Mapping[str, str]) -> None:
        words, modes = self._words, evaluation.protocol.modes
        self._paths = paths
        self.warnings.warn(*evaluation_wording.warnings(evaluation, words))
        by_mode = {mode: scores.summaries(evaluation, mode) for mode in modes}
        self.figures.show_rows(
            [
                Figures(
                    f"{words(f'question_kind.{kind}')} · {words(f'mode.{mode}')}",
                    evaluation_wording.summary_cells(by_mode[mode][kind], words),
                )
                for kind in dict.fromkeys(kind for summaries in by_mode.values() for kind in summaries)
                for mode in modes
                if kind in by_mode[mode]
            ]
        )
        self.figures.fit_height()
        heading, *paired = evaluation_wording.between_modes(evaluation, words) or [""]
        self.comparison.setText("\n".join([f"{words('evaluation.intervals')} {heading}", *paired]))
        results = [
            Result(evaluation.questions[a.question], a, a.score) for a in evaluation.attempts if a.score
        ]
        self.results.show_rows(sorted(results, key=lambda result: result.score.right))
        self.frozen.setText(
            " · ".join(evaluation_wording.conditions_lines(evaluation.protocol.conditions, words))
        )

    @staticmethod
    def _measure(title: str, meaning: str, at: int, width: int | None) -> Column[Figures]:
        return Column(title, lambda r: r.cells[at], width, tip=lambda r: f"{meaning}: {r.cells[at]}")

    def _verdict(self, result: Result) -> str:
        return f"{'✓' if result.score.right else '✗'} {self._words(f'scored.{result.score.verdict}')}"

    def _file_names(self, result: Result) -> str:
        docs = (*result.score.missed, *result.score.extra)
        names = {doc: self._paths.get(doc, doc).rpartition("/")[2] for doc in docs}
        return evaluation_wording.documents_text(result.score, names, self._words)

    def _full_paths(self, result: Result) -> str:
        return evaluation_wording.documents_text(result.score, self._paths, self._words)

    def _open(self) -> None:
        if result := self.results.current:
            self.opened.emit(result.attempt.run)

"""The two modes' answers side by side, with the disagreements first."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from veredas_desktop.domain.contrasts import Contrast, Kind, Row
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.runs import Run
from veredas_desktop.i18n.evaluation_wording import side_text
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import place_of, spent
from veredas_desktop.text.folding import one_line
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import STRETCH, Banner, button, column, label, row, text_box

# Given a run's id and, if one is chosen, a finding's.
Review = Callable[[str, str | None], None]
_MARKS = {
    Kind.CONFLICT: "≠",
    Kind.AGREE: "=",
    Kind.UNCONFIRMED: "?",
    Kind.ONLY_FIXED: "◐",
    Kind.ONLY_FREE: "◑",
}


class ContrastDialog(QDialog):
    def __init__(self, parent: QWidget, words: Language, contrast: Contrast, review: Review) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(words("contrast.button"))
        self.resize(1200, 660)

        def go(run_id: str, finding_id: str | None) -> None:
            self.accept()
            review(run_id, finding_id)

        columns: list[Column[Row]] = [
            Column(
                words("contrast.outcome"),
                lambda each: f"{_MARKS[each.kind]} {words(f'contrast.{each.kind}')}",
                17,
                order=lambda each: list(Kind).index(each.kind),
            ),
            Column(words("mode.fixed"), lambda each: side_text(each.fixed, words)),
            Column(words("mode.free"), lambda each: side_text(each.free, words)),
            Column(words("column.reason"), lambda each: words.say(each.reason) if each.reason else ""),
        ]
        self.table = Table(words("contrast.button"), columns, lambda each: each)
        self.fixed, self.free = (_Side(words, run, go) for run in (contrast.fixed, contrast.free))
        self.headline, self.warnings = label(words.say(contrast.headline), kind="strong"), Banner()
        close = row(self.fixed.button, self.free.button, STRETCH, button(words("button.close"), self.accept))
        self.setLayout(
            column(
                *(self.headline, self.warnings, row(self.fixed.answer, self.free.answer), self.table),
                *(row(self.fixed.quotes, self.free.quotes), close),
                grow=self.table,
                margin=12,
            )
        )
        self.warnings.warn(*map(words.say, contrast.warnings))
        self.table.chosen.connect(self._show_row)
        self.table.show_rows(contrast.rows)
        self.table.choose(next(iter(contrast.rows), None))
        self.table.setFocus()

    def _show_row(self, chosen: Row | None) -> None:
        self.fixed.show(chosen.fixed if chosen else None)
        self.free.show(chosen.free if chosen else None)


class _Side:
    def __init__(self, words: Language, run: Run, review: Review) -> None:
        self._words = words
        self._finding_id: str | None = None
        mode = words(f"mode.{run.request.mode}")
        self.answer, self.quotes = text_box(mode, 6), text_box(mode, 6)
        answer = " ".join(map(words.say, run.answer))
        self.answer.setPlainText(f"{mode} · {spent(run.spend, words, tokens=False)}\n{answer}")
        self.quotes.setPlaceholderText(words("contrast.no_finding", mode=mode))
        self.button = button(
            words(f"contrast.open_{run.request.mode}"), lambda: review(run.id, self._finding_id)
        )

    def show(self, finding: Finding | None) -> None:
        words, self._finding_id = self._words, finding.id if finding else None
        cited = (
            f"• {c.path or ''}, {place_of(c, words)}: “{one_line(c.found_text or c.quote)}”"
            for c in (finding.citations if finding else ())
        )
        self.quotes.setPlainText("\n".join([side_text(finding, words), *cited]) if finding else "")

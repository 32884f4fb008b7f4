"""The form for deciding, and the account of every document in a run."""

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.language import Language
from veredas_desktop.domain.runs import Run
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.jobs import Lane
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import STRETCH, button, column, label, row

Verdict = Literal["confirm", "reject"]
_GAPS_FIRST = (
    *(Outcome.UNREADABLE, Outcome.NOT_READ, Outcome.PARTLY_READ, Outcome.READ),
    *(Outcome.DUPLICATE, Outcome.FILTERED_OUT, Outcome.OUT_OF_SCOPE),
)


class DecisionDialog(FormDialog):
    """Asks for a rejection's reason, or for the name that a first confirmation lacks."""

    def __init__(
        self,
        desk: Desk,
        parent: QWidget,
        lane: Lane,
        run: Run,
        finding: Finding,
        verdict: Verdict,
        then: Callable[[], None],
    ) -> None:
        action = desk.words(f"review.{verdict}_action")
        super().__init__(desk, parent, action, action, finding.statement[:400])
        self._lane, self._run_id, self._finding_id, self._verdict, self._then = (
            lane,
            run.id,
            finding.id,
            verdict,
            then,
        )
        self.name = self.add_name_field()
        self.reason = QLineEdit(self)
        self.form.addRow(desk.words("column.reason"), self.reason)
        self.form.setRowVisible(self.reason, verdict == "reject")
        (self.reason if desk.reviewer else self.name).setFocus()

    def submit(self) -> None:
        name, reason, workspace = self.name.text(), self.reason.text(), self.desk.workspace
        if self._verdict == "reject" and not reason.strip():
            raise VeredasError("review.reason_needed")
        self.desk.set_reviewer(name)
        self.save(
            self._lane,
            lambda: workspace.decide(self._run_id, self._finding_id, self._verdict, by=name, reason=reason),
            self._then,
        )


class CoverageDialog(QDialog):
    def __init__(self, parent: QWidget, words: Language, run: Run) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(words("review.coverage_title"))
        self.resize(980, 520)
        counts = run.coverage.counts
        terms = " + ".join(
            f"{words(f'outcome.{o}')} {words.number(counts[o])}" for o in _GAPS_FIRST if counts[o]
        )
        columns: list[Column[Covered]] = [
            Column(words("column.status"), lambda entry: words(f"outcome.{entry.outcome}"), 17),
            Column(words("column.document"), lambda entry: entry.path),
            Column(words("column.reason"), lambda entry: words.say(entry.reason) if entry.reason else ""),
        ]
        self.documents = Table(words("review.coverage_title"), columns, lambda entry: entry.doc)
        self.documents.show_rows([entry for outcome in _GAPS_FIRST for entry in run.coverage.having(outcome)])
        total = label(
            words("review.coverage_sum", terms=terms, total=len(run.coverage.documents)), bold=True, wrap=True
        )
        self.setLayout(
            column(total, self.documents, row(STRETCH, button(words("button.close"), self.accept)), margin=12)
        )

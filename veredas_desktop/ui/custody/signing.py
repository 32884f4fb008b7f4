"""The form for signing a run."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.runs import Run
from veredas_desktop.review.signing import grounds_for_reservation
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.jobs import Lane
from veredas_desktop.ui.widgets import Banner


class SignDialog(FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, lane: Lane, run: Run) -> None:
        words = desk.words
        confirmed = sum(f.decision is not None and f.decision.verdict == "confirm" for f in run.findings)
        intro = words(
            "review.sign_as_reviewer" if run.signatures else "review.sign_as_preparer",
            question=run.request.question,
            confirmed=confirmed,
            rejected=len(run.findings) - confirmed,
        )
        super().__init__(desk, parent, words("review.sign_title"), words("review.sign_action"), intro)
        self._lane, self._run_id = lane, run.id
        self._grounds = grounds_for_reservation(run)
        warnings = Banner()
        self.form.addRow(warnings)
        warnings.warn(*map(words.say, self._grounds), *([words("run.stale")] if run.stale else []))
        self.name = self.add_name_field()
        self.reservation = QPlainTextEdit(tabChangesFocus=True)
        self.reservation.setPlaceholderText(
            words("review.reservation_needed" if self._grounds else "question.optional")
        )
        self.reservation.setMaximumHeight(90)
        self.form.addRow(words("review.reservation"), self.reservation)

    def submit(self) -> None:
        desk, name, reservation = self.desk, self.name.text(), self.reservation.toPlainText()
        if self._grounds and not reservation.strip():
            raise VeredasError("review.reservation_needed")
        desk.set_reviewer(name)
        self.save(
            self._lane,
            lambda: desk.workspace.sign(self._run_id, by=name, reservation=reservation),
            desk.runs_changed.emit,
        )

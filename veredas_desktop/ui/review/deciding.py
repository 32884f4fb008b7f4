"""The buttons and keys that decide the chosen finding, and then move on."""

from PySide6.QtWidgets import QWidget

from veredas_desktop.domain.erasures import ERASED_STATE
from veredas_desktop.domain.findings import Finding
from veredas_desktop.i18n.review_wording import title_of
from veredas_desktop.ui.review.actor import Actor
from veredas_desktop.ui.review.dialogs import CorrectionDialog, DecisionDialog, TextDialog, Verdict
from veredas_desktop.ui.review.findings import FindingList
from veredas_desktop.ui.review.keys import keyed_button, undo
from veredas_desktop.ui.widgets import row


class DecisionBar(QWidget):
    def __init__(self, actor: Actor, findings: FindingList) -> None:
        super().__init__()
        self._actor, self._findings, words = actor, findings, actor.desk.words
        self.undo_button = keyed_button(words("forms.undo"), lambda: undo(actor, self), "Ctrl+Z")
        self.note_button = keyed_button(words("forms.note_button"), self._note, "M")
        self.correct_button = keyed_button(words("forms.correct_button"), self._correct, "E")
        self.reject_button = keyed_button(words("review.reject"), lambda: self._decide("reject"), "R")
        self.confirm_button = keyed_button(words("review.confirm"), lambda: self._decide("confirm"), "C")
        self._on_a_finding = (self.note_button, self.correct_button, self.reject_button, self.confirm_button)
        self.setLayout(row(self.undo_button, *self._on_a_finding))

    def show_finding(self, finding: Finding | None) -> None:
        run = self._actor.run
        self.setVisible(bool(run and (run.findings or run.acts)))
        for control in self._on_a_finding:
            control.setEnabled(finding is not None and finding.state != ERASED_STATE)

    def _decide(self, verdict: Verdict) -> None:
        actor, run, finding = self._actor, self._actor.run, self._findings.current
        if run is None or finding is None:
            return
        if verdict == "confirm" and actor.needs_no_form:
            actor.do(lambda by: actor.desk.workspace.decide(run.id, finding.id, "confirm", by=by))
            # At once, so that the next key is about the next finding however slow the disk is.
            self._go_on(finding)
        else:
            DecisionDialog(actor, self, finding, verdict, lambda: self._go_on(finding)).open()

    def _correct(self) -> None:
        if finding := self._findings.current:
            CorrectionDialog(self._actor, self, finding, lambda: self._go_on(finding)).open()

    def _note(self) -> None:
        actor, run, finding, words = (
            self._actor,
            self._actor.run,
            self._findings.current,
            self._actor.desk.words,
        )
        if run and finding:
            TextDialog(
                actor,
                self,
                words("forms.note_action"),
                title_of(finding, words),
                lambda text, by: actor.desk.workspace.note(run.id, finding.id, text, by=by),
            ).open()

    def _go_on(self, after: Finding) -> None:
        findings = self._findings
        if findings.current and findings.current.id == after.id:
            findings.just_decided.add(after.id)
            findings.choose_next(findings.is_open)
        findings.setFocus()

"""The buttons and keys that decide or check the chosen finding, and then move on."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from veredas_desktop.domain.custody import ERASED_STATE
from veredas_desktop.domain.facts import Statement
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.review import Act
from veredas_desktop.i18n.review_wording import act_text, title_of
from veredas_desktop.ui.dialogs import NameDialog
from veredas_desktop.ui.facts import FactDialog, Selected, Subject
from veredas_desktop.ui.review.acting import Actor, CorrectionDialog, DecisionDialog, TextDialog, Verdict
from veredas_desktop.ui.review.findings import FindingTable
from veredas_desktop.ui.review.second import raise_point
from veredas_desktop.ui.widgets import ElidedLabel, button, row, tool


def undo(actor: Actor, parent: QWidget) -> None:
    """Also says what was undone, and goes to its finding."""
    run, desk = actor.run, actor.desk
    if run is None:
        return
    undone: list[Act] = []

    def tell() -> None:
        desk.announced.emit(desk.words("act.undo", act=act_text(undone[0], desk.words)))
        if undone[0].finding and undone[0].kind != "add":
            actor.wants_finding.emit(undone[0].finding.id)

    coming = desk.workspace.review.last_act(run, desk.reviewer)
    intro = act_text(coming, desk.words) if coming else ""
    action = desk.words("forms.undo")

    def work(by: str) -> None:
        undone.append(desk.workspace.review.undo(run.id, by=by))

    if coming and coming.is_second_review:
        actor.do(work, tell)
    else:
        actor.do_or_ask(parent, action, intro, work, tell)


class DecisionBar(QWidget):
    """For the second reviewer, C checks a finding and M raises a review note. Neither is an addendum."""

    def __init__(self, actor: Actor, findings: FindingTable, selection: Callable[[], Selected]) -> None:
        """`selection` gives what is selected on the page, which a fact may cite."""
        super().__init__()
        self._selection = selection
        self._actor, self._findings, words = actor, findings, actor.desk.words
        self.progress = ElidedLabel("muted")
        self.undo_button = tool(
            "arrow-counter-clockwise", words("key.undo"), lambda: undo(actor, self), "Ctrl+Z"
        )
        self.note_button = tool("chat-text", words("key.note"), self._note, "M")
        self.fact_button = button(f"{words('fact_view.brief')}  F", self._supply, "F")
        self.correct_button = button(f"{words('forms.correct_button')}  E", self._correct, "E")
        self.reject_button = button(
            f"{words('review.reject_action')}  R", lambda: self._decide("reject"), "R", icon="x"
        )
        self.confirm_button = button(
            f"{words('review.confirm_action')}  C", self._confirm, "C", kind="primary", icon="check"
        )
        self._on_a_finding = (
            self.note_button,
            self.fact_button,
            self.correct_button,
            self.reject_button,
            self.confirm_button,
        )
        self.setLayout(row(self.progress, self.undo_button, *self._on_a_finding, spacing=6))

    def show_finding(self, finding: Finding | None) -> None:
        run, words = self._actor.run, self._actor.desk.words
        self.setVisible(bool(run and (run.findings or run.acts)))
        action = "second.check" if self._actor.is_second_reviewer else "review.confirm_action"
        self.confirm_button.setText(f"{words(action)}  C")
        takes_facts = run and finding and self._actor.desk.workspace.review.facts_taken(run, finding)
        self.fact_button.setVisible(bool(takes_facts))
        for control in self._on_a_finding:
            control.setEnabled(finding is not None and finding.state != ERASED_STATE)

    def _confirm(self) -> None:
        actor, run, finding = self._actor, self._actor.run, self._findings.current
        if run and run.signatures and not actor.desk.reviewer:
            # Only the name says whether this would be a second review or an addendum.
            NameDialog(actor.desk, self).open()
        elif run and finding and actor.is_second_reviewer and not finding.awaits_decision:
            actor.do(lambda by: actor.desk.workspace.review.tick(run.id, finding.id, by=by))
            self._go_on(finding)
        else:
            self._decide("confirm")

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

    def _supply(self) -> None:
        actor, run, finding = self._actor, self._actor.run, self._findings.current
        if run is None or finding is None:
            return
        review, wanted = actor.desk.workspace.review, [finding.id]

        def record(said: Statement) -> None:
            review.supply(run.id, finding.id, said)
            # The finding that was computed again may have another id, but cites the same place first.
            now = review.reread(run).findings
            if all(each.id != finding.id for each in now):
                wanted.extend(each.id for each in now if each.citations[:1] == finding.citations[:1])

        subject = Subject(finding, review.facts_taken(run, finding), run.facts, self._selection())
        dialog = FactDialog(actor.desk, self, subject, record, lambda: actor.wants_finding.emit(wanted[-1]))
        dialog.caution.warn(*[actor.desk.words("reviewed.is_addendum")] * bool(run.signatures))
        dialog.open()

    def _note(self) -> None:
        actor, run, finding = self._actor, self._actor.run, self._findings.current
        words = actor.desk.words
        if finding and actor.is_second_reviewer:
            raise_point(actor, self, finding)
        elif run and finding:
            TextDialog(
                actor,
                self,
                words("forms.note_action"),
                title_of(finding, words),
                lambda text, by: actor.desk.workspace.review.note(run.id, finding.id, text, by=by),
            ).open()

    def _go_on(self, after: Finding) -> None:
        findings = self._findings
        if findings.current and findings.current.id == after.id:
            findings.just_done.add(after.id)
            findings.choose_next(findings.is_open)
        findings.setFocus()

"""The buttons and keys that decide the chosen finding, and then move on."""

from collections.abc import Callable

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QFormLayout, QPushButton, QWidget

from veredas_desktop.domain.custody import ERASED_STATE
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.review import Act
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.review_wording import act_text, title_of
from veredas_desktop.ui.review.acting import Actor, CorrectionDialog, DecisionDialog, TextDialog, Verdict
from veredas_desktop.ui.review.findings import FindingList
from veredas_desktop.ui.widgets import STRETCH, button, column, label, row

_KEYS = {
    "move": "↑ ↓, K J",
    "undecided": "U",
    "citation": "N, Shift+N",
    "confirm": "C",
    "reject": "R",
    "correct": "E",
    "note": "M",
    "undo": "Ctrl+Z",
    "add": "A",
    "beside": "S",
    "step": "T",
    "filter": "/",
    "find": "Ctrl+F, F3",
    "scroll": "Space, Shift+Space",
    "page": "Alt+← →",
    "zoom": "Ctrl+− +",
    "text": "Ctrl+T",
    "inspect": "Alt+1 … 5",
    "sign": "Ctrl+S",
}


def keyed_button(text: str, pressed: Callable[[], object], key: str) -> QPushButton:
    """Unlike a button's own shortcut, the key acts at once, and only once however long it is held."""
    made = button(text, pressed)
    made.setToolTip(key)
    QShortcut(QKeySequence(key), made, made.click).setAutoRepeat(False)
    return made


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
    actor.do_or_ask(
        parent, action, intro, lambda by: undone.append(desk.workspace.review.undo(run.id, by=by)), tell
    )


class KeysDialog(QDialog):
    def __init__(self, parent: QWidget, words: Language) -> None:
        super().__init__(parent)
        self.setWindowTitle(words("key.title"))
        form = QFormLayout(horizontalSpacing=18)
        for name, keys in _KEYS.items():
            form.addRow(
                label(keys.replace("Space", words("key.space")), bold=True), label(words(f"key.{name}"))
            )
        self.setLayout(column(form, row(STRETCH, button(words("button.close"), self.accept)), margin=14))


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
                lambda text, by: actor.desk.workspace.review.note(run.id, finding.id, text, by=by),
            ).open()

    def _go_on(self, after: Finding) -> None:
        findings = self._findings
        if findings.current and findings.current.id == after.id:
            findings.just_decided.add(after.id)
            findings.choose_next(findings.is_open)
        findings.setFocus()

"""The form for signing a run. It makes the signer's key the first time."""

from collections.abc import Iterator
from html import escape

from PySide6.QtWidgets import QCheckBox, QWidget

from veredas_desktop.domain.custody import Signer
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.runs import Run
from veredas_desktop.i18n.custody_wording import with_registration
from veredas_desktop.i18n.language import Language
from veredas_desktop.ui.custody.keys import KeyFields
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.rich_text import RichText
from veredas_desktop.ui.widgets import (
    Banner,
    ElidedLabel,
    column,
    label,
    panel,
    shortened,
    text_box,
)

_QUESTION_CHARS = 300


def _what_is_signed(run: Run, words: Language) -> str:
    """As rich text: the answer with what qualifies it, and the conclusion."""
    headline, *limits = (words.say(part) for part in run.result.parts if part.code != "result.rows")
    written = run.conclusion_by_reviewer
    conclusion = written.text if written else words("signing.no_conclusion")
    paragraphs = (
        f"<b style='font-size:15px'>{escape(headline)}</b> {escape(' '.join(limits))}",
        f"<b>{escape(words('reviewed.conclusion'))}:</b> {escape(conclusion)}",
    )
    return "".join(f"<p style='white-space:pre-wrap; margin:3px'>{text}</p>" for text in paragraphs)


class SignDialog(FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, lane: Lane, run: Run) -> None:
        words, question = desk.words, run.request.question
        confirmed = sum(f.decision is not None and f.decision.verdict == "confirm" for f in run.findings)
        intro = words(
            "signing.intro",
            question=shortened(question, _QUESTION_CHARS),
            confirmed=confirmed,
            rejected=len(run.findings) - len(run.standing),
        )
        super().__init__(desk, parent, words("signing.title"), words("signing.action"), intro)
        self.setMinimumWidth(760)
        self._lane, self._run = lane, run
        self._grounds = desk.workspace.custody.grounds_for_reservation(run)
        self._signer: Signer | None = None
        self.signed = RichText(words("signing.what"), tallest=140)
        self.signed.setHtml(_what_is_signed(run, words))
        self.form.addRow(panel(column(self.signed, margin=8), "panel"))
        self.warnings = Banner()
        self.form.addRow(self.warnings)
        self.name = self.add_name_field()
        self.role = ElidedLabel()
        self.form.addRow(words("signing.role"), self.role)
        self.reservation = text_box(words("signing.reservation"), 2, editable=True)
        self.reservation.setPlaceholderText(
            words("signing.reservation_needed" if self._grounds else "question.optional")
        )
        self.form.addRow(words("signing.reservation"), self.reservation)
        self.about_key = label(wrap=True)
        self.form.addRow(self.about_key)
        self.key = KeyFields(self.form, words)
        self.lost = QCheckBox(words("key.lost"))
        self.form.addRow("", self.lost)
        self.name.textChanged.connect(self._show_signer)
        self.lost.toggled.connect(self._show_signer)
        self._show_signer()
        if self.name.text():
            (self.reservation if self._grounds else self.key.passphrase).setFocus()

    def submit(self) -> None:
        desk, name, reservation = self.desk, self.name.text(), self.reservation.toPlainText()
        if self._grounds and not reservation.strip():
            raise VeredasError("signing.reservation_needed")
        desk.workspace.custody.check_may_sign(self._run, name, reservation)
        run, making, registration = self._run, self._is_making, self.key.registration.text() or None
        passphrase = self.key.new_passphrase() if making else self.key.passphrase.text()
        desk.set_reviewer(name)

        def sign() -> None:
            if making:
                desk.workspace.add_reviewer(name, passphrase, registration=registration)
            desk.workspace.sign(run, by=name, passphrase=passphrase, reservation=reservation)

        self.save(self._lane, sign, desk.runs_changed.emit)

    def show_error(self, error: VeredasError) -> None:
        if error.message.code == "key.wrong_passphrase":
            error = VeredasError("key.wrong_here")
            self.key.passphrase.selectAll()
        super().show_error(error)
        # The refusal may be that someone else has changed the run.
        self.desk.runs_changed.emit()

    @property
    def _is_making(self) -> bool:
        return self._signer is None or self.lost.isChecked()

    def _cautions(self, name: str) -> Iterator[str]:
        words, run = self.desk.words, self._run
        yield from map(words.say, self._grounds)
        if run.stale:
            yield words("run.stale")
        if run.conclusion_by_reviewer and run.conclusion_by_reviewer.overtaken:
            yield words("reviewed.conclusion_overtaken")
        if name.strip() and self.desk.workspace.review.is_second_reviewer(run, name):
            checked, total = run.checked_count(name), len(run.under_review)
            if checked < total:
                yield words("second.will_say", count=checked, total=total)

    def _show_signer(self) -> None:
        words, name = self.desk.words, self.name.text()
        self.warnings.warn(*self._cautions(name))
        try:
            self.role.setText(words(f"signing.as_{self.desk.workspace.custody.role_of(self._run, name)}"))
        except VeredasError as refusal:
            self.role.setText(words.say(refusal.message))
        try:
            self._signer = signer = self.desk.workspace.custody.signer_named(name)
        except VeredasError:
            self._signer = signer = None
        if signer is None or self._is_making:
            self.about_key.setText(words("key.replacing" if signer else "key.first_time"))
        else:
            fingerprint = words("key.fingerprint_is", fingerprint=signer.fingerprint)
            self.about_key.setText(f"{with_registration(signer.by, signer.registration)}\n{fingerprint}")
        self.key.set_making(self._is_making)
        self.form.setRowVisible(self.lost, signer is not None)

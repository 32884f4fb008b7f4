"""The form for signing a run. It makes the signer's key the first time."""

import textwrap

from PySide6.QtWidgets import QCheckBox, QPlainTextEdit, QSizePolicy, QWidget

from veredas_desktop.domain.custody import Signer
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.runs import Run
from veredas_desktop.i18n.custody_wording import signature_line, with_registration
from veredas_desktop.ui.custody.handing import HandOverButton
from veredas_desktop.ui.custody.keys import KeyFields
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.widgets import WARNING_MARK, Banner, ElidedLabel, button, column, label, row, tooltip

_QUESTION_CHARS = 300


class SignDialog(FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, lane: Lane, run: Run) -> None:
        words, question = desk.words, run.request.question
        confirmed = sum(f.decision is not None and f.decision.verdict == "confirm" for f in run.findings)
        intro = words(
            "signing.intro",
            question=question[:_QUESTION_CHARS] + "…" * (len(question) > _QUESTION_CHARS),
            confirmed=confirmed,
            rejected=len(run.findings) - len(run.standing),
        )
        super().__init__(desk, parent, words("signing.title"), words("signing.action"), intro)
        self.setMinimumWidth(600)
        self._lane, self._run = lane, run
        self._grounds = desk.workspace.custody.grounds_for_reservation(run)
        self._signer: Signer | None = None
        warnings = Banner()
        self.form.addRow(warnings)
        warnings.warn(*map(words.say, self._grounds), *([words("run.stale")] if run.stale else []))
        self.name = self.add_name_field()
        self.role = ElidedLabel()
        self.form.addRow(words("signing.role"), self.role)
        self.reservation = QPlainTextEdit(tabChangesFocus=True)
        self.reservation.setPlaceholderText(
            words("signing.reservation_needed" if self._grounds else "question.optional")
        )
        self.reservation.setFixedHeight(72)
        self.reservation.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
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

    def _show_signer(self) -> None:
        words, name = self.desk.words, self.name.text()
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


# The findings above need the room; the tooltip has the rest.
_LINES_SHOWN = 4


class SignOffBar(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._lane = desk, desk.lane()
        self._run: Run | None = None
        self.decided, self.signatures = ElidedLabel(), label(wrap=True)
        self.sign_button = button(desk.words("signing.open"), self._sign, "Ctrl+S")
        self.hand_over = HandOverButton(desk)
        self.setLayout(column(self.signatures, row(self.decided, self.hand_over, self.sign_button)))

    def show_run(self, run: Run | None) -> None:
        self._run = run
        words = self._desk.words
        self._show_signatures(run)
        self.hand_over.show_run(run)
        total = len(run.findings) if run else 0
        self.decided.setText(
            words("signing.decided", count=total - run.undecided, total=total) if run and total else ""
        )
        obstacle = self._desk.workspace.custody.obstacle_to_signing(run) if run else None
        self.sign_button.setEnabled(run is not None and obstacle is None)
        self.sign_button.setToolTip(tooltip(words.say(obstacle)) if obstacle else "Ctrl+S")

    def _show_signatures(self, run: Run | None) -> None:
        words, lines, details = self._desk.words, [], []
        for signature in run.signatures if run else ():
            said = [signature_line(signature, words)]
            if signature.reservation:
                said.append(words("signing.with_reservation", text=signature.reservation))
            lines += said
            details += [*said, words("key.fingerprint_is", fingerprint=signature.fingerprint)]
        if len(lines) > _LINES_SHOWN:
            lines = ["…", *lines[1 - _LINES_SHOWN :]]
        if run and (count := len(run.unsigned_addenda)):
            lines.append(f"{WARNING_MARK} {words('signing.unsigned_addenda', count=count)}")
        self.signatures.setText("\n".join(textwrap.shorten(line, 140, placeholder="…") for line in lines))
        self.signatures.setToolTip(tooltip("\n".join(details)))
        self.signatures.setVisible(bool(lines))

    def _sign(self) -> None:
        if self._run:
            SignDialog(self._desk, self, self._lane, self._run).open()

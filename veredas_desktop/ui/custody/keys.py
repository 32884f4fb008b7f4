"""Making and trusting keys, and the report of a verification."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QApplication, QDialog, QFormLayout, QLineEdit, QWidget
from shiboken6 import isValid

from veredas_desktop.domain.custody import Identity, Verification
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.i18n.custody_wording import run_lines, with_registration
from veredas_desktop.i18n.language import Language
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import (
    STRETCH,
    Banner,
    Icon,
    button,
    column,
    label,
    row,
    text_box,
)


class KeyFields:
    """A passphrase, and what else making a key takes."""

    def __init__(self, form: QFormLayout, words: Language) -> None:
        self._form = form
        self.registration = QLineEdit(placeholderText=words("key.registration_hint"))
        self.passphrase = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.again = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        form.addRow(words("key.registration"), self.registration)
        form.addRow(words("key.passphrase"), self.passphrase)
        form.addRow(words("key.again"), self.again)

    def set_making(self, making: bool) -> None:
        for field in (self.registration, self.again):
            self._form.setRowVisible(field, making)

    def new_passphrase(self) -> str:
        if not self.passphrase.text().strip():
            raise VeredasError("key.no_passphrase")
        if self.passphrase.text() != self.again.text():
            raise VeredasError("key.passphrases_differ")
        return self.passphrase.text()


class MakeKeyDialog(FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, lane: Lane, then: Callable[[], object]) -> None:
        words = desk.words
        super().__init__(
            desk, parent, words("key.keys_title"), words("key.make_action"), words("key.make_intro")
        )
        self._lane, self._then = lane, then
        self.name = self.add_name_field()
        self.key = KeyFields(self.form, words)

    def submit(self) -> None:
        desk, name, passphrase = self.desk, self.name.text(), self.key.new_passphrase()
        registration = self.key.registration.text() or None
        desk.set_reviewer(name)

        def make() -> None:
            made = desk.workspace.add_reviewer(name, passphrase, registration=registration)
            said = desk.words(f"key.{made.outcome}", by=made.signer.by, fingerprint=made.signer.fingerprint)
            self._lane.post(lambda: desk.announced.emit(said))

        self.save(self._lane, make, self._then)


class TrustDialog(FormDialog):
    """The fingerprint is typed rather than ticked, so that it cannot be accepted unread."""

    def __init__(
        self, desk: Desk, parent: QWidget, lane: Lane, signer: Identity, then: Callable[[], object]
    ) -> None:
        words = desk.words
        intro = words("key.trust_intro", by=signer.name)
        super().__init__(desk, parent, words("key.keys_title"), words("key.trust_action"), intro)
        self._lane, self._signer, self._then = lane, signer, then
        self.fingerprint = QLineEdit()
        self.form.addRow(words("key.fingerprint"), self.fingerprint)
        self.name = self.add_name_field()

    def submit(self) -> None:
        workspace, signer = self.desk.workspace, self._signer
        fingerprint, by = self.fingerprint.text(), self.name.text()
        self.save(self._lane, lambda: workspace.custody.trust(signer.name, fingerprint, by=by), self._then)


class Report(QDialog):
    def __init__(self, desk: Desk, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.desk = desk
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.resize(860, 420)
        self.close_button = button(desk.words("button.close"), self.accept)


class SignerList(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        words = self._words = desk.words
        columns: list[Column[Identity]] = [
            Column(words("key.signer"), lambda s: with_registration(s.name, s.registration)),
            Column(words("key.fingerprint"), lambda s: s.fingerprint, 39),
            Column(words("key.key"), lambda s: words("key.known" if s.known else "key.unknown"), 20),
        ]
        self.table = Table(words("key.keys_title"), columns, lambda s: (s.name, s.fingerprint))
        self.warning = Banner()
        self.setLayout(column(self.table, self.warning))
        QShortcut(
            QKeySequence.StandardKey.Copy, self.table, self._copy, context=Qt.ShortcutContext.WidgetShortcut
        )

    def show_signers(self, signers: Sequence[Identity]) -> None:
        self.table.show_rows(signers)
        self.warning.warn(*([] if all(signer.known for signer in signers) else [self._words("key.compare")]))

    def _copy(self) -> None:
        if signer := self.table.current:
            QApplication.clipboard().setText(signer.fingerprint)


class VerificationReport(Report):
    def __init__(self, desk: Desk, parent: QWidget, result: Verification, subject: str) -> None:
        words = desk.words
        super().__init__(desk, parent, words("verifying.title"))
        verdict = words("verifying.intact" if result.ok else "verifying.altered")
        mark = Icon(*(("shield-check", "good") if result.ok else ("warning-circle-fill", "grave")), size=22)
        self.subject, self.verdict = label(subject, wrap=True), label(verdict, kind="strong", wrap=True)
        self.details = text_box(words("verifying.title"))
        self.details.setPlainText(
            "\n".join(run_lines(result, words) if result.ok else map(words.say, result.problems))
        )
        self.signers = SignerList(desk)
        self.signers.show_signers(result.signers)
        self.signers.setMaximumHeight(190)
        self.signers.setHidden(not result.signers)
        parts = (
            self.subject,
            row(mark, self.verdict, grow=self.verdict),
            self.details,
            self.signers,
            row(STRETCH, self.close_button),
        )
        self.setLayout(column(*parts, grow=self.details, margin=20))


class KeysReport(Report):
    def __init__(self, desk: Desk, parent: QWidget, lane: Lane) -> None:
        words = desk.words
        super().__init__(desk, parent, words("key.keys_title"))
        self._lane = lane
        self.signers, self.empty = SignerList(desk), label(wrap=True)
        self.make_button = button(
            words("key.make"), lambda: MakeKeyDialog(desk, self, lane, self._refresh).open()
        )
        self.trust_button = button(words("key.trust"), self._trust)
        buttons = row(self.make_button, self.trust_button, STRETCH, self.close_button)
        self.setLayout(column(self.empty, self.signers, buttons, margin=20))
        self.signers.table.chosen.connect(self._enable)
        self._enable()
        self._refresh()

    def _refresh(self) -> None:
        self._lane.replace(lambda _: self.desk.workspace.custody.reviewers(), self._show)

    def _show(self, signers: Sequence[Identity]) -> None:
        if isValid(self):
            self.signers.show_signers(signers)
            self.empty.setText(self.desk.words("key.meaning" if signers else "key.nobody"))
            self._enable()

    def _enable(self) -> None:
        signer = self.signers.table.current
        self.trust_button.setEnabled(signer is not None and not signer.known)

    def _trust(self) -> None:
        if signer := self.signers.table.current:
            TrustDialog(self.desk, self, self._lane, signer, self._refresh).open()

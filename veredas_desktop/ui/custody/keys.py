"""Forms for a person's own key, and for vouching for another's."""

from collections.abc import Callable

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.i18n.language import Language
from veredas_desktop.review.known_keys import Identity
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.jobs import Lane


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
        self.save(self._lane, lambda: workspace.trust(signer.name, fingerprint, by=by), self._then)

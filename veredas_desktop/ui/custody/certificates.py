"""The roots that incoming signatures are checked against, and the certificate that signs a working paper."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QWidget
from shiboken6 import isValid

from veredas_desktop.domain.certificates import (
    CertificateFile,
    CertificateToken,
    SigningCertificate,
    TrustedRoot,
)
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.i18n.custody_wording import root_line
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.custody.keys import Report
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import STRETCH, button, column, label, row


class RootsReport(Report):
    def __init__(self, desk: Desk, parent: QWidget, lane: Lane) -> None:
        words = desk.words
        super().__init__(desk, parent, words("certificates_view.roots_title"))
        self._lane = lane
        columns: list[Column[TrustedRoot]] = [Column(self.windowTitle(), lambda root: root_line(root, words))]
        self.table = Table(self.windowTitle(), columns, lambda root: root.fingerprint)
        self.table.placeholder = words("certificates_view.no_roots")
        self.add_button = button(words("certificates_view.add"), self._add)
        self.remove_button = button(words("certificates_view.remove"), self._remove)
        buttons = row(self.add_button, self.remove_button, STRETCH, self.close_button)
        self.setLayout(
            column(label(words("certificates_view.roots_intro"), wrap=True), self.table, buttons, margin=20)
        )
        self.table.chosen.connect(lambda root: self.remove_button.setEnabled(root is not None))
        self.remove_button.setEnabled(False)
        lane.submit(lambda _: desk.workspace.certificates.roots(), self._show)

    def _add(self) -> None:
        desk, by = self.desk, self.desk.reviewer
        if not by:
            dialogs.NameDialog(desk, self).open()
        elif file := QFileDialog.getOpenFileName(self, desk.words("certificates_view.add"))[0]:
            self._change(lambda: desk.workspace.certificates.add_roots(file, by=by))

    def _remove(self) -> None:
        if root := self.table.current:
            self._change(lambda: self.desk.workspace.certificates.remove_root(root.fingerprint))

    def _change(self, change: Callable[[], object]) -> None:
        desk = self.desk

        def changed(roots: Sequence[TrustedRoot]) -> None:
            self._show(roots)
            desk.corpus_changed.emit()

        self._lane.submit(lambda _: (change(), desk.workspace.certificates.roots())[1], changed)

    def _show(self, roots: Sequence[TrustedRoot]) -> None:
        if isValid(self):
            self.table.show_rows(roots)


class CertificateDialog(dialogs.FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, then: Callable[[SigningCertificate], None]) -> None:
        words = desk.words
        super().__init__(
            desk,
            parent,
            words("certificates_view.title"),
            words("welcome.next"),
            words("certificates_view.intro"),
        )
        self._then = then
        self.file, self.password = QLineEdit(), QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.file.setAccessibleName(words("certificates_view.file"))
        self.is_token = QCheckBox(words("certificates_view.token"))
        self.form.addRow(
            words("certificates_view.file"), row(self.file, button(words("settings.browse"), self._browse))
        )
        self.form.addRow("", self.is_token)
        self.form.addRow(words("certificates_view.password"), self.password)

    def submit(self) -> None:
        if not (name := self.file.text().strip()):
            raise VeredasError("certificates_view.no_file")
        chosen = (CertificateToken if self.is_token.isChecked() else CertificateFile)(
            Path(name), self.password.text()
        )
        self.accept()
        self._then(chosen)

    def _browse(self) -> None:
        if file := QFileDialog.getOpenFileName(self, self.desk.words("certificates_view.file"))[0]:
            self.file.setText(file)

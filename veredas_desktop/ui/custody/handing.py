"""The menu that writes a run to a file."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton

from veredas_desktop.domain.certificates import SigningCertificate
from veredas_desktop.domain.custody import EXTRACT_SUFFIXES, SUFFIXES
from veredas_desktop.domain.runs import Run, RunStatus, sites_of
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.custody.certificates import CertificateDialog
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.theme import set_icon


class HandOverButton(QPushButton):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.words("handing.menu"))
        set_icon(self, "export")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._desk = desk
        self._run: Run | None = None
        self.choices = QMenu(self)
        self.choices.aboutToShow.connect(self._fill)
        self.setMenu(self.choices)
        desk.busy_changed.connect(self._enable)
        self._enable()

    def show_run(self, run: Run | None) -> None:
        self._run = run
        self._enable()

    def _enable(self) -> None:
        self.setEnabled(
            self._run is not None and self._run.status is not RunStatus.RUNNING and not self._desk.busy
        )

    def _fill(self) -> None:
        self.choices.clear()
        for old in self.choices.findChildren(QMenu):
            old.deleteLater()
        if (run := self._run) is None:
            return
        for suffix in SUFFIXES:
            self._add(self.choices, run, suffix, None)
        if run.signatures:
            self.choices.addAction(
                self._desk.words("certificates_view.export"), lambda: self._with_certificate(run)
            )
        if len(sites := sites_of(run)) > 1:
            self.choices.addSeparator()
            extracts = self.choices.addMenu(self._desk.words("handing.extract"))
            for site in sites:
                # A menu would take a lone ampersand for a shortcut's mark.
                of_site = extracts.addMenu(site.replace("&", "&&"))
                for suffix in EXTRACT_SUFFIXES:
                    self._add(of_site, run, suffix, site)

    def _add(self, menu: QMenu, run: Run, suffix: str, site: str | None) -> None:
        kind = self._desk.words(f"handing{suffix}")
        menu.addAction(f"{kind}…").triggered.connect(lambda: self._choose_file(run, kind, suffix, site))

    def _with_certificate(self, run: Run) -> None:
        kind = self._desk.words("handing.pdf")
        CertificateDialog(
            self._desk, self, lambda chosen: self._choose_file(run, kind, ".pdf", None, chosen)
        ).open()

    def _choose_file(
        self,
        run: Run,
        kind: str,
        suffix: str,
        site: str | None,
        certificate: SigningCertificate | None = None,
    ) -> None:
        words = self._desk.words
        proposed = self._desk.workspace.custody.export_name(run, suffix, words, site=site)
        name, _ = QFileDialog.getSaveFileName(self, kind, proposed, f"{suffix[1:].upper()} (*{suffix})")
        if not name:
            return
        file = Path(name if name.lower().endswith(suffix) else name + suffix)
        if file != Path(name) and file.exists():
            # The dialog has only asked about the name as it was typed.
            question = words("handing.replace", name=file.name)
            dialogs.confirm(
                self,
                words,
                question,
                words("handing.replace_action"),
                lambda: self._write(run, file, site, certificate),
            )
        else:
            self._write(run, file, site, certificate)

    def _write(self, run: Run, file: Path, site: str | None, certificate: SigningCertificate | None) -> None:
        desk = self._desk
        desk.start(
            lambda report, cancel: desk.workspace.export(
                run.id,
                file,
                site=site,
                certificate=certificate,
                language=desk.words,
                on_progress=report,
                cancel=cancel,
            ),
            lambda _: desk.announced.emit(desk.words("handing.written", path=file)),
        )

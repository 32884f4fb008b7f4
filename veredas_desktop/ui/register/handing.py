"""Hands the register over: the client's report, the sheet and the calendar, and a site's conclusion."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QWidget

from veredas_desktop.domain.certificates import SigningCertificate
from veredas_desktop.domain.progress import CancelToken, OnProgress
from veredas_desktop.domain.review import person
from veredas_desktop.ui.custody.certificates import CertificateDialog
from veredas_desktop.ui.custody.handing import MenuButton, save_as
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.dialogs import FormDialog
from veredas_desktop.ui.register.keeping import Keeper
from veredas_desktop.ui.widgets import literal, text_box

_SUFFIXES = (".docx", ".pdf", ".xlsx", ".ics")


class ReportButton(MenuButton):
    """Its menu says whose rows a file would hold, since a client must not get another's."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.words("register_files.menu"), "file-text")
        self._desk, self._keeper = desk, Keeper.of(desk)
        # None for all sites.
        self.site: str | None = None
        self._keeper.status_changed.connect(self._enable)
        self._enable()

    def fill(self, menu: QMenu) -> None:
        words, reading = self._desk.words, self._keeper.reading
        sites = [site or "" for site in reading.view.sites] if reading else []
        if self.site is None and len(sites) > 1:
            self._add(menu.addMenu(words("register_files.all_sites", count=len(sites))), None)
            menu.addSeparator()
            for site in sites:
                self._add(menu.addMenu(literal(site or words("register.no_site"))), site)
        else:
            self._add(menu, self.site)

    def _enable(self) -> None:
        reading = self._keeper.reading
        self.setEnabled(bool(reading and reading.view.has_been_read) and not self._desk.busy)

    def _add(self, menu: QMenu, site: str | None) -> None:
        def with_certificate() -> None:
            CertificateDialog(self._desk, self, partial(self._save, ".pdf", site)).open()

        words = self._desk.words
        for suffix in _SUFFIXES:
            menu.addAction(f"{words(f'register_files{suffix}')}…", partial(self._save, suffix, site, None))
        menu.addAction(words("register_files.signed"), with_certificate)

    def _save(self, suffix: str, site: str | None, certificate: SigningCertificate | None) -> None:
        register, words, as_of = self._desk.workspace.register, self._desk.words, self._keeper.as_of

        def write(file: Path, report: OnProgress, cancel: CancelToken) -> list[str]:
            return register.export(
                file,
                site=site,
                as_of=as_of,
                language=words,
                certificate=certificate,
                on_progress=report,
                cancel=cancel,
            )

        proposed = register.export_name(suffix, site=site, as_of=as_of, language=words)
        save_as(self._desk, self, words(f"register_files{suffix}"), proposed, write)


class ConclusionDialog(FormDialog):
    def __init__(self, desk: Desk, parent: QWidget, site: str | None, text: str) -> None:
        words = desk.words
        intro = words("register_view.conclusion_intro", site=site or words("register.no_site"))
        super().__init__(desk, parent, words("fact_kind.conclusion"), words("button.save"), intro)
        self.setMinimumWidth(620)
        self._site, self.text = site or "", text_box(words("fact_kind.conclusion"), 7, editable=True)
        self.text.setPlainText(text)
        self.form.addRow(self.text)
        self.name = self.add_name_field()
        QShortcut(QKeySequence("Ctrl+Return"), self, self.submit_button.click)
        self.text.setFocus()

    def submit(self) -> None:
        desk, site, text, by = self.desk, self._site, self.text.toPlainText(), person(self.name.text())
        desk.set_reviewer(by)
        self.save(
            desk.errands, lambda: desk.workspace.register.conclude(site, text, by=by), Keeper.of(desk).refresh
        )

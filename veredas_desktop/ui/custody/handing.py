"""The menu that writes a run to a file, and choosing the file of any export."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton, QWidget

from veredas_desktop.domain.certificates import SigningCertificate
from veredas_desktop.domain.custody import EXTRACT_SUFFIXES, SUFFIXES
from veredas_desktop.domain.progress import CancelToken, OnProgress
from veredas_desktop.domain.runs import Run, RunStatus, sites_of
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.custody.certificates import CertificateDialog
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.theme import set_icon


class MenuButton(QPushButton):
    """A subclass overrides `fill`, which is given the empty menu each time it opens."""

    def __init__(self, text: str, icon: str) -> None:
        super().__init__(text)
        set_icon(self, icon)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.choices = QMenu(self)
        self.choices.aboutToShow.connect(self._fill_again)
        self.setMenu(self.choices)

    def fill(self, menu: QMenu) -> None:
        raise NotImplementedError

    def _fill_again(self) -> None:
        self.choices.clear()
        for old in self.choices.findChildren(QMenu):
            old.deleteLater()
        self.fill(self.choices)


class HandOverButton(MenuButton):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.words("handing.menu"), "export")
        self._desk = desk
        self._run: Run | None = None
        desk.busy_changed.connect(self._enable)
        self._enable()

    def show_run(self, run: Run | None) -> None:
        self._run = run
        self._enable()

    def _enable(self) -> None:
        self.setEnabled(
            self._run is not None and self._run.status is not RunStatus.RUNNING and not self._desk.busy
        )

    def fill(self, menu: QMenu) -> None:
        if (run := self._run) is None:
            return
        for suffix in SUFFIXES:
            self._add(menu, run, suffix, None)
        if run.signatures:
            menu.addAction(self._desk.words("certificates_view.export"), lambda: self._with_certificate(run))
        if len(sites := sites_of(run)) > 1:
            menu.addSeparator()
            extracts = menu.addMenu(self._desk.words("handing.extract"))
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
        desk = self._desk

        def write(file: Path, report: OnProgress, cancel: CancelToken) -> None:
            desk.workspace.export(
                run.id,
                file,
                site=site,
                certificate=certificate,
                language=desk.words,
                on_progress=report,
                cancel=cancel,
            )

        proposed = desk.workspace.custody.export_name(run, suffix, desk.words, site=site)
        save_as(desk, self, kind, proposed, write)


def save_as(
    desk: Desk,
    parent: QWidget,
    title: str,
    proposed: str,
    write: Callable[[Path, OnProgress, CancelToken], Sequence[str] | None],
) -> None:
    """Asks for a file with the suffix of the `proposed` name, and writes it. `write` may return cautions."""
    words, suffix = desk.words, Path(proposed).suffix
    name, _ = QFileDialog.getSaveFileName(parent, title, proposed, f"{suffix[1:].upper()} (*{suffix})")
    if not name:
        return
    file = Path(name if name.lower().endswith(suffix) else name + suffix)

    def announce(cautions: Sequence[str] | None) -> None:
        written = words("handing.written", path=file)
        if cautions:
            dialogs.tell(parent, words, "\n\n".join((written, *cautions)))
        else:
            desk.announced.emit(written)

    def start() -> None:
        desk.start(partial(write, file), announce)

    if file != Path(name) and file.exists():
        # The dialog has only asked about the name as it was typed.
        question = words("handing.replace", name=file.name)
        dialogs.confirm(parent, words, question, words("handing.replace_action"), start)
    else:
        start()

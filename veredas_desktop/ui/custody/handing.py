"""The menu that writes a run to a file."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QMenu, QPushButton

from veredas_desktop.domain.custody import EXTRACT_SUFFIXES, SUFFIXES
from veredas_desktop.domain.runs import Run, RunStatus, sites_of
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.desk import Desk


class HandOverButton(QPushButton):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk.words("handing.menu"))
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

    def _choose_file(self, run: Run, kind: str, suffix: str, site: str | None) -> None:
        words, stem = self._desk.words, re.sub(r"[^\w-]+", " ", f"{run.id} {site or ''}").strip()
        name, _ = QFileDialog.getSaveFileName(self, kind, stem + suffix, f"{suffix[1:].upper()} (*{suffix})")
        if not name:
            return
        file = Path(name if name.lower().endswith(suffix) else name + suffix)
        if file != Path(name) and file.exists():
            # The dialog has only asked about the name as it was typed.
            question = words("handing.replace", name=file.name)
            dialogs.confirm(
                self, words, question, words("handing.replace_action"), lambda: self._write(run, file, site)
            )
        else:
            self._write(run, file, site)

    def _write(self, run: Run, file: Path, site: str | None) -> None:
        desk = self._desk
        desk.start(
            lambda report, cancel: desk.workspace.export(
                run.id, file, site=site, language=desk.words, on_progress=report, cancel=cancel
            ),
            lambda _: desk.announced.emit(desk.words("handing.written", path=file)),
            lambda: None,
        )

"""What every part of a workspace stands on: its store, its settings and its runs."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from veredas_desktop.corpus.loading import LOAD_LOCK
from veredas_desktop.corpus.viewing import PageDrawer
from veredas_desktop.domain.custody import GAP
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.runs import Run
from veredas_desktop.domain.settings import Settings
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.pipeline.cookbook import SavedPlans
from veredas_desktop.review import staleness
from veredas_desktop.runs import history
from veredas_desktop.store import Store
from veredas_desktop.store.settings_file import SettingsFile
from veredas_desktop.text.folding import storable

PathLike = str | os.PathLike[str]


class Base:
    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self._store = Store(self.folder)
        self._drawer = PageDrawer(self._store)
        self.settings_file = SettingsFile(self.folder)
        self.saved_plans = SavedPlans(self.folder)
        self.settings_file.create_if_missing()
        if self._store.erasing.owes_sweep:
            # An erasure was cut short. Until it is finished, `verify` says so.
            with suppress(VeredasError), self._store.locks.hold(LOAD_LOCK):
                self._store.erasing.sweep()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    def reader(self, settings: Settings | None = None) -> ReaderModel:
        """By default, as the settings file has it now."""
        return ReaderModel(settings or self.settings_file.read(), self.folder)

    def run(self, run_id: str) -> Run:
        run = history.load_run(self._store, storable(run_id))
        if arrival := self._store.journal.arrival(run.id):
            # Its corpus is in the workspace that it came from.
            return replace(run, stale=arrival.stale)
        if run.erasures and run.request.question == GAP:
            # All of its documents were erased, and with them the terms that it selected by.
            return replace(run, stale=True)
        return staleness.checked(self._store, run)

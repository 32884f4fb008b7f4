"""Opens workspaces, each in a window that replaces the last, and ends the application when told to."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QFileDialog

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.logs import reported, silence_libraries
from veredas_desktop.i18n.language import Language
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.corpus import loading
from veredas_desktop.ui.window import MainWindow
from veredas_desktop.workspace import Workspace, default_folder


class Workspaces(QObject):
    def __init__(self, parent: QObject, words: Language, first: MainWindow) -> None:
        super().__init__(parent)
        self._words, self.window = words, first
        # A closed window's threads may still be ending, so it is kept.
        self._closed: list[MainWindow] = []

    def open_first(self, folder: Path | None, demo: bool) -> None:
        silence_libraries()
        workspace = open_or_choose(folder or default_folder(), self._words)
        self.attach(workspace, workspace.corpus.prepare_sample() if demo else None)
        # Or each full collection goes through all that was imported, and the window stands still meanwhile.
        gc.freeze()
        # Qt hands what a slot raises to this hook, and goes on.
        sys.excepthook = lambda _, bug, __: self.window.desk.announced.emit(
            self._words.say(reported(bug).message)
        )
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: QTimer.singleShot(0, self.window.close_now))
        # Python handles a signal only when it gets to run.
        heartbeat = QTimer(self, interval=250)
        heartbeat.timeout.connect(lambda: None)
        heartbeat.start()

    def attach(self, workspace: Workspace, sample: Path | None) -> None:
        window = self.window
        window.attach(workspace)
        window.desk.wants_workspace.connect(self.switch)
        if sample:
            loading.load(window.desk, window, sample)
            window.go("ask").propose_sample()
        else:
            window.resume()

    def switch(self, folder: Path, demo: bool) -> None:
        try:
            workspace = Workspace(folder)
            sample = workspace.corpus.prepare_sample() if demo else None
        except VeredasError as error:
            dialogs.tell(self.window, self._words, self._words.say(error.message))
            return
        self._closed.append(self.window)
        self.window = MainWindow(self._words)
        self.window.show()
        self._closed[-1].close_now()
        self.attach(workspace, sample)


def open_or_choose(folder: Path, words: Language) -> Workspace:
    """Started from a launcher, the app has no terminal in which to say why it did not open."""
    while True:
        try:
            return Workspace(folder)
        except VeredasError as error:
            if not dialogs.wait_for_consent(words, words.say(error.message), words("doctor.other_workspace")):
                raise
            if not (chosen := QFileDialog.getExistingDirectory(None, words("window.choose_workspace"))):
                raise
            folder = Path(chosen)

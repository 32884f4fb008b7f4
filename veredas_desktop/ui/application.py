"""The Qt application: its language, and one window per workspace."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QLibraryInfo, QLocale, QTimer, QTranslator
from PySide6.QtWidgets import QApplication, QFileDialog

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.logs import reported
from veredas_desktop.i18n.language import Language, system_language
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.window import MainWindow
from veredas_desktop.workspace import Workspace


def run_window(folder: Path, demo: bool) -> int:
    # Each call from Qt into Python waits this long for a busy background thread, 5 ms by default.
    sys.setswitchinterval(0.001)
    application = QApplication(sys.argv[:1])
    application.setApplicationName("veredas")
    application.setDesktopFileName("veredas")
    words = system_language(next(iter(QLocale.system().uiLanguages()), ""))
    _translate_qt(application, words)
    windows: list[MainWindow] = []

    def open_window(opened: Workspace) -> MainWindow:
        windows.append(window := MainWindow(opened, words))
        window.wants_workspace.connect(lambda folder: switch(window, folder))
        window.show()
        window.resume()
        return window

    def switch(window: MainWindow, folder: Path) -> None:
        try:
            open_window(Workspace(folder))
        except VeredasError as error:
            dialogs.tell(window, words, words.say(error.message))
        else:
            window.close()

    workspace = open_or_choose(folder, words)
    sample = workspace.corpus.prepare_sample() if demo else None
    first = open_window(workspace)
    # Or each full collection goes through all that was imported, and the window stands still meanwhile.
    gc.freeze()
    if sample:
        first.show_sample(sample, workspace.corpus.sample_question, workspace.corpus.sample_date)
    # Qt hands what a slot raises to this hook, and goes on.
    sys.excepthook = lambda _, bug, __: windows[-1].desk.announced.emit(words.say(reported(bug).message))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, windows[-1].close_now))
    # Python handles a signal only when it gets to run.
    heartbeat = QTimer(application, interval=250)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    return application.exec()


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


def _translate_qt(application: QApplication, words: Language) -> None:
    """Qt has words of its own, in file dialogs, calendars and context menus."""
    if words.code == "pt":
        QLocale.setDefault(QLocale("pt_BR"))
        translator = QTranslator(application)
        if translator.load("qtbase_pt_BR", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
            application.installTranslator(translator)
    else:
        QLocale.setDefault(QLocale("en_GB"))

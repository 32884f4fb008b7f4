"""The Qt application: its language, and one window per workspace."""

import signal
import sys
from pathlib import Path

from PySide6.QtCore import QLibraryInfo, QLocale, QTimer, QTranslator
from PySide6.QtWidgets import QApplication

from veredas_desktop.corpus.sample import SAMPLE_DATE, SAMPLE_QUESTION
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.language import Language, system_language
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.window import MainWindow
from veredas_desktop.workspace import Workspace


def run_window(workspace: Workspace, sample: Path | None) -> int:
    application = QApplication(sys.argv[:1])
    application.setApplicationName("veredas")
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

    first = open_window(workspace)
    if sample:
        first.show_sample(sample, SAMPLE_QUESTION, SAMPLE_DATE)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: QTimer.singleShot(0, windows[-1].close_now))
    # Python handles a signal only when it gets to run.
    heartbeat = QTimer(application, interval=250)
    heartbeat.timeout.connect(lambda: None)
    heartbeat.start()
    return application.exec()


def _translate_qt(application: QApplication, words: Language) -> None:
    """Qt has words of its own, in file dialogs, calendars and context menus."""
    if words.code == "pt":
        QLocale.setDefault(QLocale("pt_BR"))
        translator = QTranslator(application)
        if translator.load("qtbase_pt_BR", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
            application.installTranslator(translator)
    else:
        QLocale.setDefault(QLocale("en_GB"))

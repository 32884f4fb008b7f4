"""The Qt application. The first window is painted before the rest of the product is imported."""

import sys
from pathlib import Path

from PySide6.QtCore import QEventLoop, QLibraryInfo, QLocale, QTranslator
from PySide6.QtWidgets import QApplication

from veredas_desktop.i18n.language import Language, system_language
from veredas_desktop.ui import theme
from veredas_desktop.ui.preferences import preference
from veredas_desktop.ui.window import MainWindow


def run_window(folder: Path | None, demo: bool) -> int:
    """With no `folder`, opens the usual workspace."""
    # Each call from Qt into Python waits this long for a busy background thread, 5 ms by default.
    sys.setswitchinterval(0.001)
    application = QApplication(sys.argv[:1])
    application.setApplicationName("veredas")
    application.setDesktopFileName("veredas")
    application.styleHints().colorSchemeChanged.connect(lambda _: theme.apply(preference("appearance")))
    words = system_language(next(iter(QLocale.system().uiLanguages()), ""))
    translate_qt(application, words)
    first = MainWindow(words)
    first.show()
    application.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)

    from veredas_desktop.ui.workspaces import Workspaces

    Workspaces(application, words, first).open_first(folder, demo)
    return application.exec()


def translate_qt(application: QApplication, words: Language) -> None:
    """Qt has words of its own, in file dialogs, calendars and context menus."""
    if words.code == "pt":
        QLocale.setDefault(QLocale("pt_BR"))
        translator = QTranslator(application)
        if translator.load("qtbase_pt_BR", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
            application.installTranslator(translator)
    else:
        QLocale.setDefault(QLocale("en_GB"))

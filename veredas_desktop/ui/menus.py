"""The menu bar, and what it does to the workspace as a whole."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QDialog, QFileDialog, QMenu, QWidget

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.ui import dialogs, theme
from veredas_desktop.ui.corpus import loading
from veredas_desktop.ui.corpus.results import WaterClassDialog
from veredas_desktop.ui.custody import dossiers
from veredas_desktop.ui.custody.certificates import RootsReport
from veredas_desktop.ui.custody.erasing import ErasuresReport
from veredas_desktop.ui.custody.keys import KeysReport
from veredas_desktop.ui.desk import Desk, Lane
from veredas_desktop.ui.preferences import preference, set_preference
from veredas_desktop.ui.settings.dialog import SettingsDialog
from veredas_desktop.ui.settings.doctor import DoctorReport
from veredas_desktop.ui.sidebar import LISTED

if TYPE_CHECKING:
    from veredas_desktop.ui.window import MainWindow


class Menus(QObject):
    """`actions` holds each entry by the code of its title."""

    def __init__(self, desk: Desk, window: "MainWindow") -> None:
        super().__init__(window)
        self._desk, self._window, self._lane = desk, window, desk.lane()
        self.actions: dict[str, QAction] = {}
        self._screen_menu: QMenu | None = None
        self._add_file_menu()
        self._add_view_menu()
        self._add_custody_menu()
        self._help = self._menu("help")
        self._add(self._help, "key.title", lambda: dialogs.KeysDialog(window, desk.words).open(), "F1")
        self._add(self._help, "doctor.open", partial(self._open, DoctorReport))
        window.sidebar.settings.clicked.connect(self.actions["window.settings"].trigger)
        window.sidebar.reviewer.clicked.connect(self.actions["window.reviewer"].trigger)
        desk.busy_changed.connect(window.sidebar.settings.setDisabled)
        desk.failed.connect(self._show_error)

    def show_screen_menu(self, menu: QMenu | None) -> None:
        """A screen may bring a menu of its own."""
        bar = self._window.menuBar()
        if self._screen_menu:
            bar.removeAction(self._screen_menu.menuAction())
        if menu:
            bar.insertMenu(self._help.menuAction(), menu)
        self._screen_menu = menu

    def confirm_closing(self) -> None:
        window, words = self._window, self._desk.words
        dialogs.confirm(
            window, words, words("window.still_working"), words("window.stop_and_close"), window.close_now
        )

    def _add_file_menu(self) -> None:
        desk, window, menu = self._desk, self._window, self._menu("file")
        when_idle = partial(self._add, menu, when_idle=True)
        when_idle("corpus_view.load", lambda: loading.choose_folder(desk, window), "Ctrl+O")
        when_idle("corpus_view.reload", lambda: loading.load_again(desk, window), "F5")
        when_idle("dossier.choose", lambda: dossiers.import_dossier(desk, window))
        self._add(menu, "classes_view.open", partial(self._open, WaterClassDialog))
        menu.addSeparator()
        when_idle("window.workspace", self._choose_workspace)
        when_idle("welcome.sample", lambda: loading.open_sample(desk))
        when_idle("handing.backup", self._back_up)
        menu.addSeparator()
        self._add(menu, "window.reviewer", lambda: dialogs.NameDialog(desk, window).open(), "Ctrl+U")
        # The destination on show must stay that of the run in progress.
        when_idle("window.settings", partial(self._open, SettingsDialog), "Ctrl+,")
        menu.addSeparator()
        self._add(menu, "window.quit", window.close, "Ctrl+Q")

    def _add_view_menu(self) -> None:
        def dress(appearance: str) -> None:
            set_preference("appearance", appearance)
            theme.apply(appearance)

        menu, appearances = self._menu("view"), QActionGroup(self)
        for number, screen in enumerate(LISTED, 1):
            keys = (f"Ctrl+{number}", *["Ctrl+L"] * (screen.name == "ask"))
            self._add(menu, f"screen.{screen.name}", partial(self._window.go, screen.name), *keys)
        menu.addSeparator()
        for appearance in theme.APPEARANCES:
            action = appearances.addAction(
                self._add(menu, f"appearance.{appearance}", partial(dress, appearance))
            )
            action.setCheckable(True)
            action.setChecked(appearance == preference("appearance", "system"))

    def _add_custody_menu(self) -> None:
        desk, window, menu = self._desk, self._window, self._menu("custody")
        when_idle = partial(self._add, menu, when_idle=True)
        when_idle("verifying.workspace", lambda: dossiers.verify_workspace(desk, window))
        when_idle("verifying.choose", lambda: dossiers.verify_a_dossier(desk, window))
        self._add(menu, "key.keys", partial(self._open, KeysReport))
        self._add(menu, "certificates_view.roots", partial(self._open, RootsReport))
        self._add(menu, "erasing.list", partial(self._open, ErasuresReport))

    def _menu(self, name: str) -> QMenu:
        return self._window.menuBar().addMenu(self._desk.words(f"menu.{name}"))

    def _add(
        self, menu: QMenu, code: str, chosen: Callable[[], object], *keys: str, when_idle: bool = False
    ) -> QAction:
        action = self.actions[code] = menu.addAction(self._desk.words(code))
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.triggered.connect(lambda: chosen())
        if when_idle:
            self._desk.busy_changed.connect(action.setDisabled)
        return action

    def _open(self, dialog: Callable[[Desk, QWidget, Lane], QDialog]) -> None:
        dialog(self._desk, self._window, self._lane).open()

    def _choose_workspace(self) -> None:
        desk = self._desk
        title, start = desk.words("window.choose_workspace"), str(desk.workspace.folder)
        if name := QFileDialog.getExistingDirectory(self._window, title, start):
            desk.wants_workspace.emit(Path(name), False)

    def _back_up(self) -> None:
        desk = self._desk

        def work(report: OnProgress, cancel: CancelToken) -> Path:
            report(Progress(message("handing.backing_up")))
            return desk.workspace.backup()

        desk.start(work, lambda folder: desk.announced.emit(desk.words("handing.written", path=folder)))

    def _show_error(self, error: VeredasError) -> None:
        dialogs.tell(self._window, self._desk.words, self._desk.words.say(error.message))

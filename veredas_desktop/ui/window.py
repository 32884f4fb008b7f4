"""The main window: a sidebar beside one screen at a time.

It is painted before a workspace is opened, so this module imports nothing of the core until then.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QCloseEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from veredas_desktop.i18n.language import Language
from veredas_desktop.shipped import resource
from veredas_desktop.ui import theme
from veredas_desktop.ui.preferences import preference
from veredas_desktop.ui.sidebar import SCREENS, Sidebar
from veredas_desktop.ui.widgets import hint, panel, row

if TYPE_CHECKING:
    from veredas_desktop.workspace import Workspace

_SCREENS = {screen.name: screen for screen in SCREENS}


class MainWindow(QMainWindow):
    def __init__(self, words: Language) -> None:
        super().__init__()
        theme.apply(preference("appearance"))
        self._words = words
        self._attached = self._may_close = False
        self.views: dict[str, Any] = {}
        self.current = ""
        self.setWindowTitle(words("window.title"))
        self.setWindowIcon(QIcon(str(resource("icons", "veredas.svg"))))
        # The title bar is not counted in the window's size.
        self.resize((self.screen().availableSize() - QSize(0, 32)).boundedTo(QSize(1440, 900)))
        self.sidebar, self._stack = Sidebar(words), QStackedWidget()
        self._stack.addWidget(hint(words("window.opening")))
        self.setCentralWidget(panel(row(self.sidebar, self._stack, grow=self._stack, spacing=0)))

    def attach(self, workspace: "Workspace") -> None:
        from veredas_desktop.ui.corpus.indexing import Indexer
        from veredas_desktop.ui.corpus.watching import FolderWatch
        from veredas_desktop.ui.desk import Desk
        from veredas_desktop.ui.menus import Menus
        from veredas_desktop.ui.status import StatusBar

        self.desk = desk = Desk(workspace, self._words, self)
        self._lane, self._attached = desk.lane(), True
        self.setWindowTitle(f"{workspace.folder.name} — {self._words('window.title')}")
        self.status, self.menus = StatusBar(desk, self, self.sidebar), Menus(desk, self)
        self.setStatusBar(self.status)
        self.status.hide()
        self.sidebar.chosen.connect(self.go)
        desk.wants_screen.connect(self.go)
        desk.wants_rows.connect(lambda name, wanted: self.go(name).show_wanted(wanted))
        desk.wants_run.connect(self.open_run)
        desk.wants_question.connect(lambda request: self.go("ask").propose(request))
        Indexer.of(desk)
        self._watch = FolderWatch.of(desk)

    def resume(self) -> None:
        """Opens on the panel or, for someone who keeps no register, on the last run or the first steps."""
        workspace = self.desk.workspace

        def look(_: object) -> tuple[str | None, object]:
            runs = workspace.runs()
            last = runs[0].id if runs and not any(run.is_update for run in runs) else None
            return last, workspace.corpus.loaded_folder()

        def show(state: tuple[str | None, object]) -> None:
            run_id, folder = state
            if self.current:
                return
            if run_id:
                self.open_run(run_id)
            else:
                self.go("panel" if folder else "welcome")

        self._lane.submit(look, show)

    def view(self, name: str) -> Any:
        if name not in self.views:
            module, _, kind = _SCREENS[name].view.rpartition(".")
            self.views[name] = getattr(import_module(f"{__package__}.{module}"), kind)(self.desk)
            self._stack.addWidget(self.views[name])
        return self.views[name]

    def go(self, name: str) -> Any:
        view: QWidget = self.view(name)
        self.current = name
        self.sidebar.show_screen(_SCREENS[name])
        self._stack.setCurrentWidget(view)
        self.menus.show_screen_menu(getattr(view, "menu", None))
        view.setFocus()
        return view

    def open_run(self, run_id: str, finding_id: str | None = None) -> None:
        # Reading the run starts first, and goes on while the screen is laid out.
        self.view("review").open_run(run_id, finding_id)
        self.go("review")

    def changeEvent(self, event: QEvent) -> None:
        # The settings file or the folder may have changed while the window was in the background.
        is_back = event.type() == QEvent.Type.ActivationChange and self.isActiveWindow()
        if is_back and self._attached and not self.desk.busy:
            self.status.refresh_destination()
            self._watch.look_if_rested()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._attached and self.desk.busy and not self._may_close:
            event.ignore()
            self.menus.confirm_closing()
        elif self._attached:
            self._attached = False
            self.desk.close()

    def close_now(self) -> None:
        self._may_close = True
        self.close()

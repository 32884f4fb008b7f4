"""Drives the real window as a person would."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox

from veredas_desktop import Workspace
from veredas_desktop.i18n.language import Language
from veredas_desktop.ui.window import MainWindow


class Driver:
    def __init__(self, qtbot, firm):
        self.qtbot = qtbot
        self.firm = firm
        self.window = None

    def start(self, language="en"):
        """Also restarts: nothing but the workspace's folder is carried over."""
        self.close()
        self.window = MainWindow(Language(language))
        self.window.resize(1366, 768)
        self.window.show()
        self.window.attach(Workspace(self.firm.workspace.folder))
        self.window.resume()
        self.settle()
        return self.window

    def close(self):
        if self.window:
            self.window.close_now()
            self.window.deleteLater()
            self.qtbot.wait(1)
            self.window = None

    @property
    def question(self):
        return self.window.view("ask")

    @property
    def run_view(self):
        return self.window.view("review")

    def go(self, screen):
        view = self.window.go(screen)
        self.settle()
        return view

    def choose(self, code):
        """An entry of the menu bar by the code of its title, or of the Review menu by its name."""
        action = self.window.menus.actions.get(code) or self.run_view.menu.commands[code]
        assert action.isVisible()
        assert action.isEnabled()
        action.trigger()
        self.settle()

    def accept(self):
        """Agrees to the question on screen, and gives its text."""
        box = self.dialog(QMessageBox)
        text = box.text()
        self.click(next(b for b in box.buttons() if box.buttonRole(b) == QMessageBox.ButtonRole.AcceptRole))
        return text

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def settle(self):
        self.until(lambda: self.window.desk.idle)

    def click(self, button):
        QApplication.processEvents()
        assert button.isVisible()
        assert button.isEnabled()
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    def type(self, field, text):
        """Replaces the field's text. Qt's synthetic keys cannot carry accents, so it is inserted."""
        field.selectAll()
        field.insert(text)

    def type_question(self, text):
        self.type(self.go("ask").question, text)
        self.until(lambda: self.question.plan)

    def ask(self, text):
        self.type_question(text)
        before = self.run_view.run_id
        self.click(self.question.ask_button)
        self.until(lambda: (run := self.run_view.run) and run.id != before and run.status != "running")
        self.settle()

    def dialog(self, kind=QDialog):
        def open_ones():
            return [dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()]

        self.until(open_ones)
        return open_ones()[-1]

    def submit(self, dialog):
        self.click(dialog.submit_button)
        self.settle()

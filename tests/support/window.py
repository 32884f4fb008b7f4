"""Drives the real window as a person would."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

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
        self.window = MainWindow(Workspace(self.firm.workspace.folder), Language(language))
        self.window.resize(1366, 768)
        self.window.show()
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
        return self.window.question

    @property
    def run_view(self):
        return self.window.question.run_view

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def settle(self):
        self.until(lambda: self.window.desk.idle)

    def click(self, button):
        assert button.isVisible()
        assert button.isEnabled()
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    def type(self, field, text):
        """Replaces the field's text. Qt's synthetic keys cannot carry accents, so it is inserted."""
        field.selectAll()
        field.insert(text)

    def type_question(self, text):
        self.window.tabs.setCurrentWidget(self.question)
        self.type(self.question.form.question, text)
        self.until(lambda: self.question.plan)

    def ask(self, text):
        self.type_question(text)
        self.click(self.question.ask_button)
        self.until(lambda: self.run_view.run and self.run_view.run.status != "running")
        self.settle()

    def dialog(self, kind=QDialog):
        def open_ones():
            return [dialog for dialog in self.window.findChildren(kind) if dialog.isVisible()]

        self.until(open_ones)
        return open_ones()[-1]

    def submit(self, dialog):
        self.click(dialog.submit_button)
        self.settle()

"""Runs to review."""

import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

from tests.support.in_process import PoolWithoutProcesses
from veredas_desktop.domain.events import Found
from veredas_desktop.i18n.language import Language
from veredas_desktop.workspace import corpus

BY, OTHER = "Revisora de Teste", "Revisor de Teste"
LICENCE = """LICENÇA DE OPERAÇÃO Nº 7/2025
Emissão: 03/02/2025
Validade: 03/02/2030
Item | Descrição | Prazo
1 | Apresentar estudo de ruído noturno. | 30 dias
2 | Apresentar inventário da fauna aquática. | 900 dias
* Os prazos são contados da emissão da licença."""


@pytest.fixture
def quick_loading(monkeypatch):
    monkeypatch.setattr(corpus, "ParserPool", PoolWithoutProcesses)


def answer(run):
    return " ".join(map(Language().say, run.answer))


def record(workspace, run, findings):
    """Writes findings into a run as a mode would, for kinds and numbers that no short script gives."""
    store = workspace._store
    with store.transaction():
        for finding in findings:
            store.journal.append(run.id, Found(finding=finding), finding.documents)
    return workspace.run(run.id)


class Keyboard:
    """Opens the window on the latest run, and sends keys to whatever has the focus."""

    def __init__(self, app, language="en", name=BY):
        self._app = app
        app.start(language).desk.set_reviewer(name)
        app.settle()

    def press(self, *keys, wait=True):
        for key in keys:
            if wait:
                self._settle()
            combination = QKeySequence(key)[0]
            self._app.qtbot.keyClick(self._focused(), combination.key(), combination.keyboardModifiers())
        self._settle()

    def write(self, text, then="Return"):
        self._settle()
        self._app.qtbot.keyClicks(self._focused(), text)
        self.press(then)

    def _settle(self):
        QApplication.processEvents()
        self._app.settle()
        # With no window manager, nothing else gives the keyboard to the window on top.
        top = QApplication.activeModalWidget() or self._app.window
        top.activateWindow()
        self._app.until(lambda: QApplication.activeWindow() is top)

    def _focused(self):
        return QApplication.focusWidget() or QApplication.activeWindow()

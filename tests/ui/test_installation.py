import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog

from tests.support.model_server import error
from veredas_desktop import VeredasError
from veredas_desktop.i18n.language import Language
from veredas_desktop.ui.settings.dialog import SettingsDialog
from veredas_desktop.ui.settings.doctor import DoctorReport
from veredas_desktop.ui.workspaces import Workspaces, open_or_choose


def test_the_window_names_a_broken_part_and_its_remedy(app, server):
    server.script = lambda request: error(401, "<b>wrong key</b>")
    app.start()
    app.choose("window.settings")
    app.click(app.dialog(SettingsDialog).doctor_button)
    report = app.dialog(DoctorReport)
    app.settle()
    assert report.verdict.text() == "1 part is broken."
    app.click(report.copy_button)
    line = next(line for line in QApplication.clipboard().text().splitlines() if "Broken" in line)
    assert ("<b>wrong key</b>" in line, "Check that the server is running" in line) == (True, True)


def test_the_sample_opens_in_a_workspace_of_its_own_on_its_question(app, qapp):
    first = app.start()
    workspaces = Workspaces(qapp, Language(), first)
    first.desk.wants_workspace.connect(workspaces.switch)
    app.click(first.view("welcome").sample_button)
    app.window = window = workspaces.window
    corpus = window.desk.workspace.corpus
    assert (first.isVisible(), window.desk.workspace.folder.name, window.desk.busy) == (False, "demo", True)
    request = window.view("ask").draft.request()
    assert (request.question, request.as_of) == (corpus.sample_question, corpus.sample_date)
    assert window.status.stop_button.isVisible()


def test_a_workspace_that_does_not_open_says_why_and_offers_another(qtbot, tmp_path, monkeypatch):
    (tmp_path / "veredas.sqlite").write_bytes(b"not a database" * 100)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "other"))
    said = []

    def press(text):
        said.append((box := QApplication.activeModalWidget()).text())
        next(button for button in box.buttons() if button.text().startswith(text)).click()

    QTimer.singleShot(0, lambda: press("Choose"))
    with open_or_choose(tmp_path, Language()) as workspace:
        assert workspace.folder == tmp_path / "other"
    QTimer.singleShot(0, lambda: press("Close"))
    with pytest.raises(VeredasError):
        open_or_choose(tmp_path, Language())
    assert ["is damaged" in text for text in said] == [True, True]

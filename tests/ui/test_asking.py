import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QMessageBox

from tests.support.model_server import completion, error
from veredas_desktop.ui.settings.dialog import SettingsDialog

FILES = {"A & B/a.txt": "O poço vence em 10 dias.", "C/c.txt": "O ruído vence em 20 dias."}


def test_the_ceiling_follows_each_edit_and_ask_waits_for_it(app, firm):
    firm.load(FILES)
    app.start()
    app.type_question("E o poço?")
    one = app.question.plan
    assert one.documents == 1

    app.type(app.question.form.terms, "poço, ruídos")
    assert not app.question.ask_button.isEnabled()
    app.until(lambda: app.question.plan)
    assert app.question.plan.documents == 2
    assert app.question.plan.ceiling.limit.usd > one.ceiling.limit.usd
    assert "2 calls × 800 tokens × US$ 2.00 a million" in app.question.preview.arithmetic.text()

    app.question.form.sites.toggle_site("A & B")
    app.until(lambda: app.question.plan)
    assert [entry.path for entry in app.question.preview.documents.rows] == ["A & B/a.txt"]


def test_a_new_question_does_not_inherit_the_last_one_s_filter(app, firm):
    firm.load(FILES)
    app.start()
    app.ask("E o poço?")
    app.type_question("E o ruído?")
    assert app.question.plan.request.terms == ("ruído",)


def test_a_bad_pattern_is_explained_and_cannot_be_asked(app, firm):
    firm.load(FILES)
    app.start()
    app.type_question("E o poço?")
    app.type(app.question.form.pattern, "(poço")
    app.until(lambda: "The pattern is not valid" in app.question.message.text())
    assert not app.question.ask_button.isEnabled()


def test_an_outside_server_shows_as_blocked(app, firm, monkeypatch):
    monkeypatch.setattr(
        "veredas_desktop.models.client.connect", lambda *_: pytest.fail("nothing may be sent")
    )
    firm.load(FILES)
    firm.use_model(base_url="https://203.0.113.7/v1")
    window = app.start()
    app.type_question("E o poço?")
    assert "Blocked: 203.0.113.7 is outside the firm's network" in window.status.destination.text()
    assert not app.question.ask_button.isEnabled()


def test_the_embedded_model_is_not_fetched_before_its_size_is_accepted(app, firm):
    firm.load(FILES)
    firm.workspace.settings_file.path.unlink()
    window = app.start()
    app.type_question("E o poço?")
    assert "Text stays on this computer" in window.status.destination.text()
    app.click(app.question.ask_button)
    assert "6.2 GB" in app.dialog(QMessageBox).text()
    assert not window.desk.busy


def test_settings_are_tested_and_saved(app, firm, server):
    firm.load(FILES)
    firm.workspace.settings_file.path.write_text(
        "# the firm's note\n[sandbox]\nkind = 'docker'\n[calendar]\nholidays = ['15/08', 2026-04-20]\n"
    )
    calendar = firm.workspace.settings_file.read().calendar
    window = app.start("pt")
    app.click(window.settings_button)
    dialog = app.dialog(SettingsDialog)
    dialog.server.setChecked(True)
    for name, text in {"base_url": server.url, "name": "modelo", "input_price": "0,15"}.items():
        app.type(dialog.reader.texts[name], text)

    server.script = lambda request: error(401, "bad key")
    app.click(dialog.test_button)
    app.until(lambda: "HTTP 401" in dialog.error.text())
    server.script = lambda request: completion(request, '{"ready":true}')
    app.click(dialog.test_button)
    app.until(lambda: "modelo respondeu" in dialog.result_label.text())
    assert all("poço" not in request.text for request in server.requests)

    app.submit(dialog)
    saved = firm.workspace.settings_file.read()
    assert (str(saved.models.reader.input_price), saved.sandbox.kind) == ("0.15", "docker")
    assert saved.calendar == calendar
    assert "# the firm's note" in firm.workspace.settings_file.path.read_text()
    assert window.status.destination.text() == "O texto fica neste computador (127.0.0.1) · modelo"


def test_markup_from_documents_and_models_stays_text(app, firm, server):
    markup = "<img src=x><b>10 dias</b>"
    firm.load({"A/a.txt": f"Prazo: {markup}"})
    server.script = lambda request: completion(request, [{"line": 1, "subject": markup, "value": ""}])
    window = app.start()
    app.ask(f"{markup}?")
    showing = [label for label in window.findChildren(QLabel) if markup in label.text()]
    assert showing
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in showing)
    assert "&lt;img" in app.run_view.evidence.statement.toolTip()


@pytest.mark.parametrize("language", ["en", "pt"])
def test_the_window_fits_a_small_laptop(app, firm, language):
    firm.load({**FILES, "C/vazio.pdf": b""})
    window = app.start(language)
    app.ask("Quantos dias?")
    assert window.minimumSizeHint().width() <= 1280
    assert window.minimumSizeHint().height() <= 680

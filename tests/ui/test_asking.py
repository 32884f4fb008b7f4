import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QMessageBox

from tests.support.model_server import completion, error, finds_deadlines
from tests.support.reviews import LICENCE
from veredas_desktop.i18n.language import Language
from veredas_desktop.ui.asking.parts import Picker
from veredas_desktop.ui.settings.dialog import SettingsDialog

pytestmark = pytest.mark.slow

FILES = {"A & B/a.txt": "O poço vence em 10 dias.", "C/c.txt": "O ruído vence em 20 dias."}


def picker(app, part):
    app.click(app.question.parts.chips[part])
    return app.question.findChildren(Picker)[-1]


def replanned(app):
    app.until(lambda: app.question.plan)
    return app.question.plan


def test_the_ceiling_follows_each_edit_and_ask_waits_for_it(app, firm):
    firm.load(FILES)
    app.start()
    app.type_question("Liste os prazos")
    app.type(app.question.options.terms, "poço")
    one = replanned(app)
    assert one.documents == 1
    app.type(app.question.options.terms, "poço, ruídos")
    assert not app.question.ask_button.isEnabled()
    two = replanned(app)
    assert (two.documents, two.ceiling.limit.usd > one.ceiling.limit.usd) == (2, True)
    assert app.question.ceiling.text() == f"Ceiling of {Language().money(two.ceiling.limit.usd)}"
    assert "2 calls × 800 tokens × US$ 2.00 a million" in app.question.arithmetic.sums.text()


def test_the_parts_that_were_understood_are_shown_and_can_be_changed(app, firm, qtbot):
    firm.load({f"Mina {n}/LO {n}-2025.txt": LICENCE.replace("7/", f"{n}/") for n in range(1, 39)})
    app.start()
    app.type_question("Quais condicionantes da Mina 12 estão vencidas?")
    chips = {
        name: chip.accessibleName() for name, chip in app.question.parts.chips.items() if chip.isVisible()
    }
    assert [chips[name] for name in ("recipe", "sites", "states")] == [
        *("Recipe: Conditions and deadlines", "Sites: Mina 12", "States: Overdue")
    ]
    sites = picker(app, "sites")
    app.type(sites.search, "mina 37")
    qtbot.keyClick(sites.search, Qt.Key.Key_Return)
    sites.window().close()
    assert replanned(app).request.sites == ("Mina 12", "Mina 37")

    recipes = picker(app, "recipe")
    recipes.options.setCurrentRow(0)
    qtbot.keyClick(recipes.options, Qt.Key.Key_Return)
    assert (replanned(app).request.recipe, app.question.parts.chips["states"].isVisible()) == (
        "generic",
        False,
    )


def test_a_new_question_starts_from_nothing(app, firm):
    firm.load(FILES)
    app.start()
    app.type_question("Liste os prazos")
    app.question.draft.override({"sites": ("C",), "terms": ("ruído",)})
    app.question.question.insert(" de hoje")
    assert replanned(app).request.sites == ("C",)
    app.type_question("Liste as multas de hoje")
    assert (app.question.plan.request.sites, "ruído" in app.question.plan.request.terms) == ((), False)

    app.question.draft.override({"sites": ("C",)})
    replanned(app)
    app.click(app.question.ask_button)
    app.until(lambda: app.run_view.run and app.run_view.run.status != "running")
    assert (app.question.question.text(), app.question.draft.overrides) == ("", {})
    app.choose("again")
    assert replanned(app).request.sites == ("C",)
    app.question.question.insert("?")
    assert replanned(app).request.sites == ()


def test_a_restriction_that_cannot_be_applied_is_named_before_and_after(app, firm):
    firm.load(FILES)
    app.start()
    app.type_question("Qual o prazo da LO 999/2020?")
    assert "999/2020" in app.question.warnings.text()
    app.ask("Qual o prazo da LO 999/2020?")
    assert "999/2020" in app.run_view.answer.warnings.text()


def test_a_question_about_the_document_on_show_reads_only_that(app, firm):
    firm.load(FILES)
    app.start()
    corpus = app.go("corpus")
    corpus.table.choose(firm.workspace.corpus.document("C/c.txt").id)
    app.settle()
    app.click(corpus.viewer.ask_button)
    assert app.question.parts.chips["documents"].accessibleName() == "Documents: c.txt"
    app.type_question("Qual o prazo?")
    assert [entry.path for entry in app.question.plan.coverage.selected] == ["C/c.txt"]


def test_a_bad_pattern_is_explained_and_cannot_be_asked(app, firm):
    firm.load(FILES)
    app.start()
    app.type_question("Liste os prazos")
    app.type(app.question.options.pattern, "(poço")
    app.until(lambda: "The pattern is not valid" in app.question.warnings.text())
    assert not app.question.ask_button.isEnabled()


def test_an_outside_server_shows_as_blocked(app, firm, monkeypatch):
    monkeypatch.setattr(
        "veredas_desktop.models.client.connect", lambda *_: pytest.fail("nothing may be sent")
    )
    firm.load(FILES)
    firm.use_model(base_url="https://203.0.113.7/v1")
    window = app.start()
    app.type_question("E o poço?")
    assert "Blocked: 203.0.113.7 is outside the firm's network" in window.sidebar.destination.text()
    assert not app.question.ask_button.isEnabled()


def test_the_embedded_model_is_not_fetched_before_its_size_is_accepted(app, firm):
    firm.load(FILES)
    firm.workspace.settings_file.path.unlink()
    window = app.start()
    app.type_question("E o poço?")
    assert "Text stays on this computer" in window.sidebar.destination.text()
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
    app.choose("window.settings")
    dialog = app.dialog(SettingsDialog)
    dialog.reader.server.setChecked(True)
    form = dialog.reader.endpoint
    form.preset.setCurrentText("vLLM")
    form.preset.activated.emit(form.preset.currentIndex())
    for name, text in {"base_url": server.url, "name": "modelo", "input_price": "0,15"}.items():
        app.type(form.texts[name], text)

    server.pages["/v1/models"] = {"data": [{"id": "modelo"}, {"id": "outro"}]}
    app.click(form.list_button)
    app.until(lambda: form.models.count() == 2)
    server.script = lambda request: error(401, "bad key")
    app.click(form.test_button)
    app.until(lambda: "HTTP 401" in form.error.text())
    server.script = finds_deadlines
    app.click(form.test_button)
    app.until(lambda: "modelo respondeu" in form.outcome.text())
    assert all("vence" not in request.text for request in server.requests)

    app.submit(dialog)
    saved = firm.workspace.settings_file.read()
    assert (str(saved.models.reader.input_price), saved.sandbox.kind) == ("0.15", "docker")
    assert saved.calendar == calendar
    assert "# the firm's note" in firm.workspace.settings_file.path.read_text()
    assert "(127.0.0.1) · modelo" in window.sidebar.destination.toolTip()
    assert (saved.models.reader.concurrency, bool(saved.models.reader.extra_body)) == (8, True)


def test_markup_from_documents_and_models_stays_text(app, firm, server):
    markup = "<img src=x><b>10 dias</b>"
    firm.load({"A/a.txt": f"Prazo: {markup}"})
    server.script = lambda request: completion(request, [{"line": 1, "subject": markup, "value": ""}])
    window = app.start()
    app.ask(f"Liste {markup}")
    showing = [label for label in window.findChildren(QLabel) if markup in label.text()]
    assert showing
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in showing)
    assert markup in app.run_view.reasoning.text()

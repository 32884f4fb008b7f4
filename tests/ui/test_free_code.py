from PySide6.QtWidgets import QFileDialog

from tests.support.programmer import Programmer, citing, finish, repl
from veredas_desktop.ui.asking.run_actions import FollowUpDialog
from veredas_desktop.ui.review.trajectory import StepDialog
from veredas_desktop.ui.settings.dialog import SettingsDialog

FILES = {"Serra/a.txt": "Enviar o relatório do poço em 90 dias."}


def choose_free_code(app, question):
    app.type_question(question)
    app.question.form.free.click()
    app.until(lambda: app.question.plan and app.question.plan.request.mode == "free")


def test_ask_read_the_steps_export_and_follow_up(app, firm, tmp_path, monkeypatch):
    firm.load(FILES)
    programmer = Programmer(firm)
    found = citing("Relatório em 90 dias", "Serra/a.txt", "relatorio do poço em 90 dias")
    programmer.replies(repl("update_state(goal='Contar')\nprint(6 * 7)"), finish("<b>Um</b> prazo.", found))
    app.start()
    choose_free_code(app, "Quantos prazos há?")
    app.question.form.limit.setValue(0.5)
    app.until(lambda: "Spending limit US$ 0.50 · 200 calls · 20 min" in app.question.figures.text())
    assert "may stop at the limit" in app.question.preview.arithmetic.text()
    app.click(app.question.ask_button)
    app.until(lambda: app.run_view.run and app.run_view.run.status == "complete")

    app.start()
    app.until(lambda: app.run_view.run)
    run, trajectory = app.run_view.run, app.run_view.trajectory
    assert app.question.form.free.isChecked()
    assert app.run_view.summary.conclusion.toPlainText() == "<b>Um</b> prazo."
    assert "“relatorio” → “relatório”" in app.run_view.evidence.flags.text()
    trajectory.steps.choose(next(step.number for step in run.steps if step.work))
    app.click(trajectory.open_button)
    step = app.dialog(StepDialog)
    assert (step.reply.toPlainText(), step.state.toPlainText()) == ("42", "Goal\n  • Contar")
    step.accept()

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "t.jsonl"), ""))
    app.click(trajectory.export_button)
    app.until((tmp_path / "t.jsonl").exists)

    programmer.replies("Quais prazos já venceram?")
    app.click(app.question.follow_up_button)
    dialog = app.dialog(FollowUpDialog)
    app.type(dialog.question, "e vencidos?")
    app.until(dialog.submit_button.isEnabled)
    assert "costs at most" in dialog.cost.text()
    app.submit(dialog)
    app.until(lambda: app.question.form.question.text() == "Quais prazos já venceram?")
    app.type_question("Quais prazos venceram em maio?")
    assert app.question.plan.request.after == run.id
    app.click(app.question.form.follows)
    app.until(lambda: app.question.plan and app.question.plan.request.after is None)


def test_the_embedded_model_comes_with_a_warning(app, firm):
    firm.load(FILES)
    firm.workspace.settings_file.path.write_text("")
    app.start()
    choose_free_code(app, "Quantos prazos há?")
    assert "too weak for free code" in app.question.preview.notices.text()
    assert app.question.ask_button.isEnabled()


def test_the_root_model_is_set_and_tested_in_the_settings(app, firm, server):
    window = app.start()
    app.click(window.settings_button)
    dialog = app.dialog(SettingsDialog)
    dialog.tabs.setCurrentIndex(1)
    dialog.own_root.click()
    app.type(dialog.root.texts["base_url"], server.url)
    app.type(dialog.root.texts["name"], "coder")
    dialog.sandbox.setCurrentIndex(2)
    app.click(dialog.test_button)
    app.until(lambda: "coder answered" in dialog.result_label.text())
    app.submit(dialog)
    settings = firm.workspace.settings_file.read()
    assert (settings.models.root.name, settings.sandbox.kind) == ("coder", "embedded")
    assert window.status.destination.text().endswith("scripted, coder")

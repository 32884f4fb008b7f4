from PySide6.QtGui import QPixmap
from PySide6.QtWidgets import QFileDialog

from tests.support.programmer import Programmer, citing, finish, repl
from veredas_desktop.ui.review.commands import FollowUpDialog
from veredas_desktop.ui.review.trajectory import StepDialog
from veredas_desktop.ui.rich_text import RichText
from veredas_desktop.ui.settings.dialog import SettingsDialog

FILES = {"Serra/a.txt": "Enviar o relatório do poço em 90 dias."}


def choose_free_code(app, question):
    app.type_question(question)
    app.question.free.click()
    app.until(lambda: app.question.plan and app.question.plan.request.mode == "free")


def test_ask_read_the_steps_export_and_follow_up(app, firm, tmp_path, monkeypatch):
    firm.load(FILES)
    programmer = Programmer(firm)
    found = citing("Relatório em 90 dias", "Serra/a.txt", "relatorio do poço em 90 dias")
    programmer.replies(repl("update_state(goal='Contar')\nprint(6 * 7)"), finish("<b>Um</b> prazo.", found))
    app.start()
    choose_free_code(app, "Quantos prazos há?")
    app.question.options.limit.setValue(0.5)
    app.until(lambda: "Spending limit US$ 0.50 · 200 calls · 20 min" in app.question.arithmetic.sums.text())
    assert "may stop at the limit" in app.question.arithmetic.sums.text()
    app.click(app.question.ask_button)
    app.until(lambda: app.run_view.run and app.run_view.run.status == "complete")

    app.start()
    app.until(lambda: app.run_view.run)
    run, trajectory = app.run_view.run, app.run_view.trajectory
    assert app.run_view.answer.own_words.toPlainText() == "<b>Um</b> prazo."
    assert "“relatorio” → “relatório”" in app.run_view.reasoning.text()
    app.click(trajectory.toggle)
    trajectory.steps.choose(next(step.number for step in run.steps if step.work))
    app.settle()
    assert "print(6 * 7)" in trajectory.detail.prompt.toPlainText()
    assert (
        len(
            {
                part.format.foreground().color().name()
                for part in trajectory.detail.prompt.document().begin().textFormats()
            }
        )
        > 1
    )
    app.click(trajectory.open_button)
    step = app.dialog(StepDialog)
    assert (step.detail.reply.toPlainText(), step.detail.state.toPlainText()) == ("42", "Goal\n  • Contar")
    step.accept()

    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "t.jsonl"), ""))
    app.run_view.hand_over.choices.aboutToShow.emit()
    next(a for a in app.run_view.hand_over.choices.actions() if "JSONL" in a.text()).trigger()
    app.until((tmp_path / "t.jsonl").exists)
    app.settle()

    programmer.replies("Quais prazos já venceram?")
    app.choose("follow_up")
    dialog = app.dialog(FollowUpDialog)
    app.type(dialog.question, "e vencidos?")
    app.until(dialog.submit_button.isEnabled)
    assert "costs at most" in dialog.cost.text()
    app.submit(dialog)
    app.until(lambda: app.question.question.text() == "Quais prazos já venceram?")
    app.question.question.insert(" E em maio?")
    app.until(lambda: app.question.plan)
    assert app.question.plan.request.after == run.id
    app.click(app.question.parts.follows)
    app.until(lambda: app.question.plan and app.question.plan.request.after is None)


def test_a_model_s_markdown_is_rendered_without_its_links_images_or_html(qtbot, tmp_path):
    QPixmap(8, 8).save(picture := str(tmp_path / "a.png"))
    qtbot.addWidget(view := RichText("answer", 200))
    view.show_markdown(
        f"**Dois** [prazos](http://127.0.0.1:9/x) ![foto]({picture}) <img src={picture}>\n\n- um\n- http://127.0.0.1:9/y"
    )
    markup = view.toHtml()
    assert view.toPlainText().split() == [
        "Dois",
        "prazos",
        "foto",
        "<img",
        f"src={picture}>",
        "um",
        "http://127.0.0.1:9/y",
    ]
    assert ("font-weight:700" in markup, "<li" in markup, "<a " in markup, "<img" in markup) == (
        True,
        True,
        False,
        False,
    )


def test_the_embedded_model_comes_with_a_warning(app, firm):
    firm.load(FILES)
    firm.workspace.settings_file.path.write_text("")
    app.start()
    choose_free_code(app, "Quantos prazos há?")
    assert "With a small model" in app.question.warnings.text()
    assert app.question.ask_button.isEnabled()


def test_the_root_model_is_set_and_tested_in_the_settings(app, firm, server):
    window = app.start()
    app.choose("window.settings")
    dialog = app.dialog(SettingsDialog)
    dialog.tabs.setCurrentIndex(1)
    dialog.own_root.click()
    app.type(dialog.root.texts["base_url"], server.url)
    app.type(dialog.root.texts["name"], "coder")
    dialog.sandbox.setCurrentIndex(2)
    app.click(dialog.root.test_button)
    app.until(lambda: "coder answered" in dialog.root.outcome.text())
    app.submit(dialog)
    settings = firm.workspace.settings_file.read()
    assert (settings.models.root.name, settings.sandbox.kind) == ("coder", "embedded")
    assert "scripted, coder" in window.sidebar.destination.toolTip()

import json

from PySide6.QtWidgets import QMessageBox

from tests.support.firm import conditions
from tests.support.model_server import completion, error, finds_deadlines
from veredas_desktop.ui.asking.plan_actions import SavePlanDialog


def accept(app):
    box = app.dialog(QMessageBox)
    text = box.text()
    app.click(next(b for b in box.buttons() if box.buttonRole(b) == QMessageBox.ButtonRole.AcceptRole))
    return text


def test_suggest_compare_save_and_reuse_a_plan(app, firm, server):
    firm.load({"A/a.txt": conditions(2), "A/b.txt": "Outro assunto."})
    draft = {"terms": ["laudo"], "fields": [{"name": "item", "description": "o número"}]}
    server.script = lambda request: completion(request, json.dumps(draft))
    app.start()
    app.type_question("O que enviar?")
    app.click(app.question.form.recipe.suggest_button)
    assert "costs at most US$" in accept(app)
    app.until(
        lambda: (
            app.question.plan and app.question.plan.request.fields and app.question.preview.alternatives.rows
        )
    )
    assert [row[:2] for row in app.question.preview.alternatives.rows] == [
        *(("Only pages near hits", "1"), ("Documents with a term", "1"), ("Everything in scope", "2"))
    ]
    assert "Map (records): 1 call" in app.question.preview.stages.text()
    app.click(app.question.form.recipe.save_button)
    dialog = app.dialog(SavePlanDialog)
    app.type(dialog.name, "Envios")
    app.submit(dialog)

    app.start()
    recipes = app.question.form.recipe.recipes
    recipes.activated.emit(recipes.findText("Saved: Envios"))
    app.until(lambda: app.question.plan)
    assert (app.question.form.terms.text(), app.question.form.recipe.fields.text()) == (
        "laudo",
        "item: o número",
    )


def test_a_failed_run_is_resumed_under_a_new_ceiling(app, firm, server):
    firm.load({"A/a.txt": conditions(2)})
    server.script = lambda _: error(400)
    app.start()
    app.ask("Qual laudo enviar?")
    server.script = finds_deadlines
    app.click(app.question.resume_button)
    assert "Ceiling US$" in accept(app)
    app.until(lambda: app.run_view.run and app.run_view.run.status == "complete")
    assert (len(app.run_view.summary.findings.rows), len(firm.workspace.runs())) == (2, 1)
    assert not app.question.resume_button.isVisible()

import json

from tests.support.firm import conditions
from tests.support.model_server import completion, error, finds_deadlines
from veredas_desktop.ui.asking.plan_actions import SavePlanDialog


def test_refine_compare_save_and_reuse_a_plan(app, firm, server):
    firm.load({"A/a.txt": conditions(2), "A/b.txt": "Outro assunto."})
    draft = {"terms": ["laudo"], "fields": [{"name": "item", "description": "o número"}]}
    server.script = lambda request: completion(request, json.dumps(draft))
    app.start()
    app.type_question("Liste o que enviar")
    app.click(app.question.options_button)
    app.click(app.question.arithmetic_button)
    app.click(app.question.actions_row.refine_button)
    assert "costs at most US$" in app.accept()
    arithmetic = app.question.arithmetic
    app.until(lambda: app.question.plan and app.question.plan.request.fields and arithmetic.alternatives.rows)
    assert [row[:2] for row in arithmetic.alternatives.rows] == [
        *(("Only pages near hits", "1"), ("Documents with a term", "1"), ("Everything in scope", "2"))
    ]
    assert "Map (records): 1 call" in arithmetic.stages.text()

    app.click(app.question.actions_row.save_button)
    dialog = app.dialog(SavePlanDialog)
    app.type(dialog.name, "Envios")
    app.submit(dialog)
    app.start()
    (saved,) = app.go("ask").actions_row.saved_button.menu().actions()
    saved.trigger()
    app.until(lambda: app.question.plan)
    assert (app.question.options.terms.text(), app.question.options.fields.text()) == (
        "laudo",
        "item: o número",
    )


def test_a_failed_run_is_resumed_under_a_new_ceiling(app, firm, server):
    firm.load({"A/a.txt": conditions(2)})
    server.script = lambda _: error(400)
    app.start()
    app.ask("Liste os laudos")
    server.script = finds_deadlines
    app.click(app.run_view.answer.warnings.links["Resume…"])
    assert "Ceiling US$" in app.accept()
    app.until(lambda: app.run_view.run and app.run_view.run.status == "complete")
    assert (len(app.run_view.findings.rows), len(firm.workspace.runs())) == (2, 1)
    assert not app.run_view.menu.commands["resume"].isVisible()

"""The answer at the top of a review, what qualifies it, and asking further from it."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import pytest

from tests.support.model_server import completion
from tests.support.readings import AS_OF, careful_conditions, condition, reader
from tests.support.reviews import BY, LICENCE, Keyboard
from tests.support.signing import confirm_all, sign
from veredas_desktop import Request
from veredas_desktop.ui.review.comparison import ComparisonDialog

pytestmark = pytest.mark.slow

FILLER = "\n".join(
    f"Parágrafo {n}: as calçadas do pátio recebem varrição regular pela equipe." for n in range(60)
)
RECEIPT = "RECIBO DE PROTOCOLO\nData: 01/03/2025\nLO 7/2025\nCondicionante 1 | estudo de ruído noturno"


def asked(firm, question, **parts):
    return firm.workspace.ask(
        firm.workspace.plan(Request(question=question, recipe="auto", as_of=AS_OF, **parts))
    )


def finding_lines_with(text, value):
    def script(request):
        found = [
            {"line": n, "subject": text, "value": value} for n, line in request.lines.items() if text in line
        ]
        return completion(request, found if request.lines else json.dumps({"words": []}))

    return script


def cells(table):
    return [{column.title: column.text(row) for column in table.columns} for row in table.rows]


def test_the_table_has_the_recipe_s_columns_and_keeps_other_rows_apart(app, firm, server):
    firm.load({"Mina/LO 7-2025.txt": LICENCE})
    server.script = reader()
    asked(firm, "Quais condicionantes estão vencidas?")
    keys, review = Keyboard(app), app.run_view
    (row,) = cells(review.findings)
    assert (row["Item"], row["Due"], row["State"]) == ("1", "05/03/2025", "Overdue")
    assert review.evidence.citations.tabText(0) == "Clause"
    assert "03/02/2025 + 30 days" in review.reasoning.text()
    keys.press("C")
    assert (review.decisions.progress.text(), review.sign_button.isEnabled()) == ("1 of 1 decided", True)

    review.tabs.setCurrentIndex(2)
    app.settle()
    assert "upcoming" in [finding.state for finding in review.findings.rows]
    review.filters.state.activated.emit(review.filters.state.setCurrentText("Upcoming (1)"))
    app.settle()
    assert [finding.state for finding in review.findings.rows] == ["upcoming"]


def test_a_stale_run_is_brought_up_to_today_and_compare_shows_the_new_receipt(app, firm, server):
    firm.load({"Mina/LO 7-2025.txt": LICENCE})
    server.script = reader()
    first = asked(firm, "Liste as condicionantes")
    confirm_all(firm.workspace, first)
    sign(firm.workspace, first.id, BY)
    firm.load({"Mina/Protocolo 1.txt": RECEIPT})
    keys, queue = Keyboard(app), app.go("reviews")
    assert cells(queue.table)[0]["Caution"] == "Out of date"
    app.click(queue.update_button)
    assert "Ceiling US$" in app.accept()
    app.until(lambda: (run := app.run_view.run) and run.id != first.id and run.status == "complete")
    assert app.run_view.run.request.as_of != AS_OF

    keys.press("Alt+4")
    comparison = app.dialog(ComparisonDialog)
    comparison.differences.choose_next(lambda each: each.now and each.now.state == "met")
    app.settle()
    assert comparison.viewers[1].place.path == "Mina/Protocolo 1.txt"


def test_a_period_in_the_question_moves_with_the_date_and_one_set_by_hand_stays(firm, server):
    firm.load({"Mina/LO 7-2025.txt": LICENCE})
    server.script = reader()
    question, workspace = "Quais condicionantes vencem nos próximos 90 dias?", firm.workspace
    runs = asked(firm, question), asked(firm, question, until=date(2030, 1, 1))
    ends = [workspace.plan(workspace.asking.for_today(run.id)).request.until for run in runs]
    assert ends == [date.today() + timedelta(90), date(2030, 1, 1)]


def test_a_lookup_says_what_rank_left_out_and_reads_further(app, firm, server):
    firm.load({"A/a.txt": f"{FILLER}\nA vazão do poço é de 12 m³/h.\n{FILLER}"})
    server.script = finding_lines_with("vazão", "12 m³/h")
    first = asked(firm, "Qual a vazão do poço?", depth=2)
    app.start()
    answer = app.run_view.answer
    assert answer.headline.text().startswith("12 m³/h")
    app.click(answer.standing.links["Read further…"])
    app.accept()
    app.until(lambda: (run := app.run_view.run) and run.id != first.id and run.status == "complete")
    assert len(app.run_view.run.ranked.passages) > 2


def test_when_a_run_ends_its_answer_s_page_replaces_that_of_a_finding_that_came_sooner(app, firm, server):
    firm.use_model(profile="small", concurrency=2)
    firm.load({"A/a.txt": "A vazão do poço é de 12 m³/h.", "A/b.txt": f"O poço tem 40 m.\n{FILLER[:300]}"})
    seen = threading.Event()

    def script(request):
        if is_best := any("vazão" in line for line in request.lines.values()):
            seen.wait(60)
        value = "12 m³/h" if is_best else "40 m"
        found = [{"line": n, "value": value} for n, line in request.lines.items() if value in line]
        return completion(request, found if request.lines else json.dumps({"words": []}))

    server.script = script
    app.start()
    with ThreadPoolExecutor() as pool:
        pool.submit(asked, firm, "Qual a vazão do poço?")
        app.until(firm.workspace.runs)
        app.window.open_run(firm.workspace.runs()[0].id)
        app.until(lambda: app.run_view.findings.current)
        assert app.run_view.findings.current.statement == "40 m"
        seen.set()
    app.until(lambda: app.run_view.run.status == "complete")
    assert app.run_view.findings.current.statement == "12 m³/h"
    assert "Value" not in cells(app.run_view.findings)[0]


def test_which_documents_has_a_verdict_for_each(app, firm, server):
    firm.load({"A/a.txt": "Houve vazamento de óleo.", "A/b.txt": "Tudo em ordem."})
    server.script = finding_lines_with("vazamento", "yes")
    asked(firm, "Quais documentos falam de vazamento?")
    app.start()
    review = app.run_view
    review.tabs.setCurrentIndex(3)
    app.settle()
    assert {row["Document"]: row["Verdict"] for row in cells(review.verdicts)} == {
        "A/a.txt": "Yes",
        "A/b.txt": "No",
    }
    review.verdicts.choose(firm.workspace.corpus.document("A/b.txt").id)
    app.settle()
    assert review.evidence.viewer.page.text == "Tudo em ordem."


def test_results_that_comply_are_accepted_after_a_sample(app, firm):
    lines = (f"P{n};01/02/2026;Ferro;0,1;mg/L;0,3" for n in range(12))
    firm.load({"A/laudo.csv": "\n".join(["Ponto;Data;Parâmetro;Resultado;Unidade;Limite", *lines])})
    firm.ask("?", recipe="exceedances")
    keys, review = Keyboard(app), app.run_view
    app.choose("rest")
    keys.press("Ctrl+A")
    keys.write("3")
    assert len(review.findings.rows) == 3
    keys.press("C", "C", "C")
    app.choose("rest")
    app.submit(app.dialog())
    assert review.decisions.progress.text() == "12 of 12 decided"
    assert [row["Decision"] for row in cells(review.findings)].count("Accepted by sample") == 9


def test_a_review_opens_on_the_page_that_its_headline_cites(app, firm, server):
    firm.use_model(profile="small")
    firm.load({"A/a.txt": "Prazo da poda, prazo da poda: a combinar", "A/b.txt": "Poda: 90 dias"})

    def script(request):
        found = [{"line": n, "value": line.partition(": ")[2]} for n, line in request.lines.items()]
        return completion(request, found or json.dumps({"words": []}))

    server.script = script
    asked(firm, "Qual o prazo da poda?")
    Keyboard(app)
    table = app.run_view.findings
    assert [row.statement for row in table.rows] == ["a combinar", "90 dias"]
    assert table.current.statement == "90 dias"


def test_rows_that_only_may_belong_come_after_those_that_the_answer_counts(app, firm, server):
    stray = "Os demais prazos seguem como estavam."

    def conditions(lines):
        yield from careful_conditions(lines)
        yield from (condition(number, stray) for number, text in lines.items() if text == stray)

    firm.load({"Mina/LO 7-2025.txt": LICENCE, "Cava/Ofício 8-2025.txt": f"OFÍCIO 8/2025\n{stray}"})
    server.script = reader(conditions)
    asked(firm, "Quais condicionantes estão vencidas?")
    Keyboard(app)
    assert [row.state for row in app.run_view.findings.rows] == ["overdue", "undetermined"]

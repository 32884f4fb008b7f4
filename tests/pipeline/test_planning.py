"""What is shown before a fixed run, and the ways to shape it without code."""

import json

import pytest

from tests.support.firm import conditions, pdf_of
from tests.support.model_server import completion
from tests.support.programmer import Programmer, finish
from veredas_desktop.domain.stages import Stage

pytestmark = pytest.mark.slow


def test_the_worked_example(firm):
    """4.16M tokens, at US$0.25 and US$2 a million, in chunks of 30,000 with replies of 800."""
    line = "O empreendedor deve manter o monitoramento da água subterrânea e guardar os laudos no local. " * 2
    firm.load({f"A/{n}.txt": (f"{n:03} {line[:155]}\n" * 200) for n in range(520)})
    firm.use_model(chars_per_token=4)
    assert sum(document.chars for document in firm.workspace.documents()) / 4 == pytest.approx(
        4.16e6, rel=0.001
    )
    plan = firm.plan()
    estimate, reserve = float(plan.ceiling.estimate.usd), float(plan.ceiling.reserve.usd)
    assert 139 <= plan.calls <= 146
    assert 1.26 <= estimate < 1.26 * 1.15
    assert reserve < 0.2 * estimate


@pytest.mark.parametrize(
    ("model", "asked", "sizes"),
    [
        ({}, None, range(30_000, 30_001)),
        ({"context_tokens": 8000}, None, range(5000, 5760)),
        ({"chunk_tokens": 90_000, "output_price": 0}, None, range(35_000, 60_000)),
        ({}, 10_000, range(10_000, 10_001)),
        ({"context_tokens": 8000}, 10_000, range(5000, 5760)),
    ],
)
def test_the_chunk_size_follows_the_budget_the_window_the_prices_and_an_override(firm, model, asked, sizes):
    firm.load({"A/a.txt": "x"})
    firm.use_model(**model)
    assert firm.plan(chunk_tokens=asked).chunk_tokens in sizes


def test_dense_tables_get_chunks_whose_reply_fits(firm, server):
    firm.load({"A/a.csv": "Item;Prazo\n" + "\n".join(f"{n};30 dias" for n in range(1, 100))})
    stages = (
        Stage(name="c", op="split", inputs=("scope",), row_tokens=40),
        Stage(name="r", op="map", inputs=("c",)),
        Stage(name="f", op="reduce", rule="list", inputs=("r",)),
    )
    firm.ask(stages=stages)
    assert [len(request.lines) for request in server.requests] == [20] * 5


def test_three_ceilings_side_by_side_with_the_stages_and_one_more_document(firm, server):
    firm.load({"A/a.pdf": pdf_of("o poço", *["outro assunto qualquer"] * 40), "A/b.txt": conditions(200)})
    printed = firm.command("plan", "E o poço?", "--json")
    plan, others = printed.json, printed.json["alternatives"]
    assert (
        others["near_hits"]["ceiling"]
        < others["terms"]["ceiling"]
        == plan["ceiling"]
        < others["everything"]["ceiling"]
    )
    assert [(stage["op"], stage["count"]) for stage in plan["stages"]] == [
        *(("filter", 1), ("peek", 1), ("split", 1), ("map", 1), ("reduce", None))
    ]
    assert plan["one_more_document"] == pytest.approx(
        plan["breakdown"]["input"] + plan["breakdown"]["output"]
    )
    assert "Everything in scope" in printed.err
    assert server.requests == []


def test_advice_on_the_mode_and_on_a_ceiling_far_above_free_code_s_cost(firm):
    firm.load({"A/a.txt": conditions(1), "B/b.txt": conditions(3000)})

    def advice(question, **options):
        return [part.code for part in firm.plan(question, **options).advice]

    assert advice("Quantos poços há?", mode="free") == ["advice.counting"]
    assert advice("Compare as atas com os contratos") == ["advice.crossing"]
    assert advice("Onde fica o poço?") == []
    firm.ask(sites=("A",))
    assert advice("Onde fica o poço?") == []
    Programmer(firm).ask(lambda request: completion(request, finish(), completion_tokens=700))
    assert advice("Onde fica o poço?") == ["advice.free_code_cheaper"]
    assert advice("Onde fica o poço?", sites=("A",)) == []


def test_a_field_is_asked_for_and_checked_against_its_line(firm, server):
    firm.load({"A/a.txt": "PM-01: 0,4 mg/L\nPM-02: 0,1 mg/L"})
    records = [
        {"line": n, "subject": "Ferro", "value": v, "ponto": "PM-01"} for n, v in ((1, "0,4"), (2, "0,1"))
    ]
    server.script = lambda request: completion(request, records)
    run = firm.command("ask", "Ferro?", "--all", "--field", "ponto: o poço", "--yes", "--json").json
    assert "- ponto: o poço" in server.requests[0].text
    assert "ponto" in json.dumps(server.requests[0].body["response_format"])
    assert [(f["fields"][2]["text"], f["fields"][2]["flags"]) for f in run["findings"]] == [
        *(("PM-01", []), ("PM-01", ["value_not_in_lines"]))
    ]


def test_a_suggestion_is_one_call_with_its_cost_first_and_no_document_in_it(firm, server, monkeypatch):
    firm.load({"A/a.txt": "texto reservado"})
    draft = {
        "terms": ["poço", "?", "poço"],
        "fields": [{"name": "Nível d'água", "description": "m"}, {"name": "line"}],
    }
    server.script = lambda request: completion(request, json.dumps(draft))
    monkeypatch.setattr("sys.stdin", None)
    declined = firm.command("suggest", "Qual o nível dos poços?")
    assert (declined.status, server.requests) == (2, [])
    assert "costs at most US$" in declined.err
    suggested = firm.command("suggest", "Qual o nível dos poços?", "--yes", "--json").json
    assert (suggested["terms"], suggested["fields"]) == (
        ["poço"],
        [{"name": "nivel_d_agua", "description": "m"}],
    )
    (request,) = server.requests
    assert "reservado" not in request.text
    server.script = lambda request: completion(request, "Claro! Aqui vai.")
    assert "No plan could be suggested" in firm.command("suggest", "Qual?", "--yes").err


def test_a_plan_is_saved_reused_and_checked_again_after_an_edit(firm):
    firm.load({"A/a.txt": conditions(2), "B/b.txt": conditions(1, start=9)})
    firm.command(
        "plan",
        "Quais os prazos?",
        "--term",
        "laudo",
        "--site",
        "A",
        "--field",
        "item",
        "--save",
        "Prazos de A",
    )
    assert firm.command("plans", "--json").json == ["Prazos de A"]
    run = firm.command("ask", "--plan", "Prazos de A", "--site", "B", "--yes", "--json").json
    assert (run["question"], run["terms"], run["sites"], len(run["findings"])) == (
        "Quais os prazos?",
        ["laudo"],
        ["B"],
        1,
    )
    assert firm.workspace.run(run["id"]).request.stages[3].fields[0].name == "item"

    file = firm.workspace.folder / "plans" / "Prazos de A.toml"
    file.write_text(file.read_text("utf-8").replace('inputs = ["chunks"]', 'inputs = ["pages"]'), "utf-16")
    assert "refused at its stage" in firm.command("plan", "--plan", "Prazos de A").err
    assert "Saved plans: Prazos de A" in firm.command("plan", "--plan", "outro").err
    assert "cannot name a plan" in firm.command("plan", "x", "--save", "../fora").err

import json

import pytest

from tests.support.programmer import Programmer, citing, finish, repl

pytestmark = pytest.mark.slow

FOUND = citing("Laudo em 90 dias", "Serra/a.txt", "laudo em 90 dias")
FREE = ("--mode", "free", "--yes", "--json")


@pytest.fixture
def programmer(firm):
    firm.load({"Serra/a.txt": "Enviar o laudo em 90 dias.", "Vale/b.txt": "Texto que nenhum modelo recebe."})
    return Programmer(firm)


def test_ask_trace_and_export(programmer, firm, tmp_path):
    programmer.replies(repl("kept = dict(context)\nprint(llm_query('oi'))"), finish("Um prazo.", FOUND))
    asked = firm.command("ask", "Quantos prazos?", *FREE)
    run = asked.json
    assert (asked.status, run["mode"], run["answer"], run["sandbox"]) == (0, "free", "Um prazo.", "embedded")
    assert sum(run["cost_by_model"].values()) == pytest.approx(run["cost"])
    assert run["findings"][0]["citations"][0]["path"] == "Serra/a.txt"
    code = next(step for step in firm.command("trace", run["id"], "--json").json if step["kind"] == "code")
    assert (code["prompt"], code["output"]) == (None, "read 2\n")
    assert "kept = dict(context)" in firm.command("trace", run["id"], "--full").out

    file = tmp_path / "log.jsonl"
    assert firm.command("export", run["id"], file).status == 0
    metadata, first, second = map(json.loads, file.read_text().splitlines())
    assert (metadata["type"], metadata["root_model"], first["type"]) == (
        "metadata",
        "scripted-root",
        "iteration",
    )
    assert first["prompt"] == programmer.turns[0].body["messages"]
    result = first["code_blocks"][0]["result"]
    assert (result["stdout"], result["rlm_calls"][0]["response"]) == ("read 2\n", "read 2")
    assert (first["final_answer"], second["final_answer"], second["iteration"]) == (None, "Um prazo.", 2)
    assert "nenhum modelo" not in file.read_text()


def test_an_export_that_cannot_be_made_says_why(programmer, firm, tmp_path):
    run = programmer.ask(finish())
    wrong, nowhere = (firm.command("export", run.id, tmp_path / name) for name in ("a.doc", "no/a.jsonl"))
    assert (wrong.status, nowhere.status) == (2, 2)
    assert ".jsonl" in wrong.err
    assert "Could not write" in nowhere.err


def test_a_partial_run_exits_with_3_and_no_raw_reply(programmer, firm):
    programmer.configure(max_turns=2)
    programmer.replies("São sete prazos.")
    asked = firm.command("ask", "Quantos prazos?", *FREE)
    assert (asked.status, asked.json["status"]) == (3, "partial")
    assert "sete" not in asked.out


def test_a_follow_up_is_restated_and_gets_the_earlier_findings_that_are_in_scope(programmer, firm):
    earlier = programmer.ask(finish("Um prazo.", FOUND), question="Quais são os prazos?")
    firm.workspace.decide(earlier.id, earlier.findings[0].id, "confirm", by="A")
    programmer.replies('"Quais prazos já venceram?"')
    restated = firm.command("restate", earlier.id, "e os vencidos?", "--yes", "--json")
    assert restated.json["question"] == "Quais prazos já venceram?"
    assert "costs at most US$" in restated.err
    assert all(part in programmer.told(1) for part in ("Quais são os prazos?", "Um prazo.", "e os vencidos?"))
    assert (len(firm.workspace.runs()), firm.workspace.verify().ok) == (1, True)

    look = repl("print([(f['statement'], f['decision']) for f in earlier_findings])")
    for site, expected in (("Serra", "[('Laudo em 90 dias', 'confirm')]"), ("Vale", "[]")):
        programmer.replies(look, finish())
        asked = firm.command("ask", "Quais já venceram?", "--after", earlier.id, "--site", site, *FREE)
        assert asked.json["after"] == earlier.id
        assert f"\n{expected}\n" in programmer.told(2)


def test_the_plan_shows_a_root_model_outside_the_network_as_blocked(programmer, firm):
    programmer.configure(root={"base_url": "http://203.0.113.7/v1"})
    plan = firm.plan(mode="free")
    assert [place.allowed for _, place in plan.models] == [False, True]


def test_once_the_image_is_built_auto_picks_docker(programmer, firm, sandbox_image):
    assert firm.command("sandbox", "build", "--json").json == {"image": sandbox_image}
    programmer.sandbox = "auto"
    programmer.configure()
    assert firm.plan(mode="free").free.sandbox == "docker"

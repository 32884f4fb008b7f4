"""An evaluation from the command to the report, against the scripted server."""

import json
from decimal import Decimal

import pytest

from tests.support.model_server import completion, error, finds_deadlines
from tests.support.programmer import Programmer, citing, finish
from tests.support.question_sets import CORPUS, QUESTIONS, question, write_questions
from veredas_desktop import VeredasError
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.evaluation import planning, running

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _corpus(firm):
    firm.load(CORPUS)


def evaluate(firm, *options, questions=QUESTIONS):
    return firm.command("eval", write_questions(firm, questions), "--yes", "--json", *options)


def verdicts(report):
    return [result["verdict"] for result in report["results"]]


def billed(server):
    return sum(u["prompt_tokens"] * 0.25 + u["completion_tokens"] * 2 for u in server.billed) / 1e6


def fail_from(server, number):
    server.script = lambda request: finds_deadlines(request) if request.number < number else error(401)


def test_the_report_has_the_figures_worked_out_on_paper(firm, server):
    printed = evaluate(firm)
    report = printed.json
    assert (printed.status, report["status"]) == (0, "complete")
    assert verdicts(report) == ["right", "wrong_answer", "right", "wrong_documents", "right", "invented"]
    # Cited 1 + 1 + 2 + 2 + 0 + 1 documents, of which 1 + 1 + 2 + 1 are among the key's 6.
    assert (report["questions"], report["correct"], report["located"]) == (6, 3, 1)
    assert (report["precision"], report["recall"]) == (5 / 7, 5 / 6)
    assert report["interval"] == pytest.approx([0.1876, 0.8124], abs=1e-4)
    assert {kind: (part["correct"], part["questions"]) for kind, part in report["by_kind"].items()} == {
        "lookup": (2, 4),
        "counting": (1, 1),
        "crossing": (0, 1),
    }
    crossing = report["results"][3]
    assert (crossing["missed"], crossing["extra"]) == (["Serra/nota.txt"], ["Serra/ata.txt"])
    assert report["mean_cost"] * 6 == pytest.approx(billed(server)) == report["cost"]
    assert report["cost"] < report["ceiling"]
    assert printed.err.startswith("Total ceiling US$")
    assert report["frozen"]["reader"]["input_price"] == 0.25
    assert firm.command("eval-show", report["id"], "--json").json | {"ceiling": report["ceiling"]} == report
    assert "3/6 · 50% (19–81)" in firm.command("eval-show", report["id"]).out
    assert "3/6" in firm.command("evals").out


def test_no_reading_is_reused_and_a_repeat_is_a_tie(firm, server):
    first, second = (evaluate(firm, "--only", "right,c*").json for _ in range(2))
    assert len(server.requests) == 4
    (paired,) = firm.command("eval-compare", first["id"], second["id"], "--json").json
    assert (paired["result"], paired["both"], paired["p_value"]) == ("tie", 2, 1)
    other = evaluate(firm, "--only", "none").json
    assert "no answered question in common" in firm.command("eval-compare", first["id"], other["id"]).err


def test_nothing_is_spent_above_the_most_allowed_or_without_consent(firm, server, monkeypatch):
    ceiling = firm.workspace.evaluations.plan(write_questions(firm)).ceiling.usd
    assert evaluate(firm, "--max-cost", ceiling - Decimal("0.0001")).status == 2
    monkeypatch.setattr("sys.stdin", None)
    assert firm.command("eval", write_questions(firm)).status == 2
    assert (server.requests, firm.workspace.evaluations.all()) == ([], [])
    both = firm.workspace.evaluations.plan(write_questions(firm), "both", max_cost=ceiling + Decimal("0.6"))
    assert both.ceiling.usd == ceiling + Decimal("0.6")
    assert {plan.ceiling.limit.usd for plan in both.plans if plan.request.mode == "free"} == {Decimal("0.1")}


def test_both_modes_are_paired_and_the_key_reaches_no_model(firm, server):
    programmer = Programmer(firm)
    programmer.reader = finds_deadlines
    programmer.replies(
        finish("São 10 dias.", citing("Prazo", "Vale/oficio.txt", "Responder em 10 dias")),
        finish("São 777 dias."),
        finish("O prazo é de 45 dias."),
    )
    lucky = question("lucky", "Vale", ["Vale/oficio.txt"], "777 dias")
    report = evaluate(firm, "--mode", "both", questions=[QUESTIONS[0], lucky, QUESTIONS[4]]).json
    assert verdicts(report) == ["right", "right", "wrong_answer", "no_evidence", "right", "invented"]
    assert [report["by_mode"][mode]["correct"] for mode in ("fixed", "free")] == [2, 1]
    assert report["comparison"].items() >= {"result": "tie", "both": 1, "only_first": 1, "neither": 1}.items()
    alone = evaluate(firm, "--only", "right").json
    assert "under the same conditions" in firm.command("eval-compare", report["id"], alone["id"]).out
    assert not any("777" in request.text or "expected_" in request.text for request in server.requests)


def test_a_run_that_read_nothing_is_no_right_nothing_found(firm, server):
    server.script = lambda request: completion(request, "not JSON")
    printed = evaluate(firm, "--only", "none")
    assert (printed.status, printed.json["status"], printed.json["correct"]) == (3, "partial", 0)
    assert verdicts(printed.json) == ["unfinished"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("Serra/perguntas.jsonl", json.dumps(QUESTIONS[0])),
        ("gabarito.csv", f"pergunta;arquivo\n{QUESTIONS[0]['question']};oficio.txt"),
        ("respostas.txt", f"{QUESTIONS[0]['question']} 10 dias\n{QUESTIONS[2]['question']} Três"),
    ],
)
def test_a_corpus_that_holds_the_key_is_refused(firm, server, name, content):
    firm.load({name: content})
    printed = evaluate(firm)
    assert (printed.status, server.requests) == (2, [])
    assert f"{name} holds questions with their key" in printed.err


def test_a_document_that_only_asks_the_question_is_no_key(firm):
    firm.load({"Mata/carta.txt": QUESTIONS[0]["question"]})
    assert evaluate(firm, "--only", "right").json["correct"] == 1


def test_any_copy_of_a_file_stands_for_the_others(firm):
    firm.load({"Vale/z copia.txt": CORPUS["Vale/oficio.txt"]})
    keys = (["Vale/z copia.txt"], ["Vale/z copia.txt", "Vale/oficio.txt"])
    report = evaluate(firm, questions=[question(str(len(key)), "Vale", key) for key in keys]).json
    assert (report["correct"], report["recall"]) == (2, 1)


def test_a_server_that_goes_away_halts_it_and_the_same_command_goes_on(firm, server):
    fail_from(server, 3)
    halted = evaluate(firm)
    assert (halted.status, halted.json["status"], halted.json["scored"]) == (3, "failed", 2)
    assert len(server.requests) == 3
    server.script = finds_deadlines
    report = evaluate(firm).json
    assert (report["id"], report["correct"], report["questions"]) == (halted.json["id"], 3, 6)
    assert (len(server.billed), len(firm.workspace.runs())) == (6, 6)
    assert report["ceiling"] < halted.json["ceiling"]
    assert "nothing to resume" in firm.command("eval", "--resume", report["id"], "--yes").err


def test_an_outage_is_no_wrong_answer_until_the_question_has_met_two(firm, server):
    server.script = lambda request: error(503)
    halted = evaluate(firm).json
    assert (halted["scored"], len(firm.workspace.runs())) == (0, 3)
    assert halted["cost"] > 0
    server.script = lambda request: error(503) if "(right)" in request.text else finds_deadlines(request)
    report = evaluate(firm).json
    assert (report["status"], report["scored"], report["correct"], report["incomplete"]) == (
        "partial",
        6,
        2,
        1,
    )


def test_no_note_reaches_the_model(firm, server):
    assert firm.command("memory", "add", "O prazo em Vale é o do ofício", "--by", "Ana").status == 0
    firm.ask(QUESTIONS[0]["question"])
    evaluate(firm, "--only", "right")
    assert ["é o do ofício" in request.text for request in server.requests] == [True, False]


def test_a_run_that_ended_just_before_a_crash_is_not_paid_for_again(firm, server, monkeypatch):
    plan = firm.workspace.evaluations.plan(write_questions(firm), only=["right"])
    with monkeypatch.context() as patch, pytest.raises(TypeError):  # noqa: PT012
        patch.setattr(running, "score", None)
        firm.workspace.evaluations.run(plan)
    assert float(firm.workspace.evaluations.get(plan.id).usd) == pytest.approx(billed(server))
    assert firm.command("eval", "--resume", plan.id, "--yes", "--json").json["correct"] == 1
    assert len(server.requests) == 1
    with pytest.raises(VeredasError, match="went on after"):
        firm.workspace.evaluations.run(plan)


def test_stopping_by_hand_scores_nothing_of_the_run_in_hand(firm, server):
    cancel = CancelToken()

    def stop_in_the_second(progress):
        if progress.done >= 1:
            cancel.cancel()

    plan = firm.workspace.evaluations.plan(write_questions(firm))
    stopped = firm.workspace.evaluations.run(plan, on_progress=stop_in_the_second, cancel=cancel)
    assert (stopped.status, stopped.runs_left) == ("stopped", 5)


@pytest.mark.parametrize("what", ["corpus", "prices", "model", "prompts"])
def test_it_is_not_resumed_once_something_frozen_has_changed(firm, server, monkeypatch, what):
    fail_from(server, 2)
    halted = evaluate(firm, "--only", "right,none").json["id"]
    server.script = finds_deadlines
    {
        "corpus": lambda: firm.load({"Mata/novo.txt": "Novo"}),
        "prices": lambda: firm.use_model(input_price=0.3),
        "model": lambda: firm.use_model(name="other"),
        "prompts": lambda: monkeypatch.setattr(planning, "hashes_of", lambda *_: {}),
    }[what]()
    refused = firm.command("eval", "--resume", halted, "--yes")
    assert (refused.status, len(server.requests)) == (2, 2)
    assert f"has changed: the {what}." in refused.err
    anew = evaluate(firm, "--only", "right,none")
    assert "This is a new evaluation" in anew.err
    assert anew.json["id"] != halted


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (question("q", "Vale", ["Vale/ofício.txt"]), "names Vale/ofício.txt, which is not in the corpus"),
        (question("q", "Valle", []), "Question “q”: There is no site “Valle”"),
    ],
)
def test_a_question_that_does_not_fit_the_corpus_is_refused_before_any_call(firm, server, line, said):
    printed = evaluate(firm, questions=[QUESTIONS[0], line])
    assert (printed.status, server.requests) == (2, [])
    assert said in printed.err

"""What people signed becomes a key, and what is erased leaves the evaluations."""

import json

import pytest

from tests.support.question_sets import CORPUS, write_questions
from tests.support.signing import sign


@pytest.fixture(autouse=True)
def _corpus(firm):
    firm.load(CORPUS)


def signed(firm, question, site, rejecting=None):
    run = firm.ask(question, sites=(site,))
    for finding in run.findings:
        verdict = "reject" if rejecting and rejecting in finding.statement else "confirm"
        firm.workspace.decide(run.id, finding.id, verdict, by="Ana", reason="Conferido")
    sign(firm.workspace, run.id, "Ana")
    return run.id


def test_the_key_is_what_stood_after_review(firm, tmp_path):
    file = tmp_path / "signed.jsonl"
    assert "No run has been signed" in firm.command("eval-questions", file).err
    counting = signed(firm, "Quantos prazos há?", "Serra", rejecting="15 dias")
    lookup = signed(firm, "Quantos dias há para responder?", "Vale")
    unsigned = firm.ask().id
    assert firm.command("eval-questions", file, "--json").json == {"added": [counting, lookup], "skipped": []}
    lines = map(json.loads, file.read_text("utf-8").splitlines())
    assert [(q["kind"], q["site"], q["expected_docs"], q["expected_answer"]) for q in lines] == [
        ("counting", "Serra", ["Serra/licenca.txt"], "2"),
        ("lookup", "Vale", ["Vale/oficio.txt"], "10 dias"),
    ]
    # The reader repeats the finding that was rejected.
    results = firm.command("eval", file, "--yes", "--json").json["results"]
    assert [(result["correct"], result["extra"]) for result in results] == [
        (False, ["Serra/ata.txt"]),
        (True, []),
    ]

    before = file.read_bytes()
    again = firm.command("eval-questions", file, "--run", lookup, "--run", unsigned, "--json").json
    assert [entry["reason"] for entry in again["skipped"]] == [
        "The file already has it.",
        "It is not signed.",
    ]
    assert file.read_bytes() == before


def test_a_stale_run_gives_no_key_and_no_key_goes_into_the_corpus(firm, tmp_path):
    signed(firm, "Qual é o prazo?", "Vale")
    assert "could read the key" in firm.command("eval-questions", firm.folder / "q.jsonl").err
    firm.load({"Vale/oficio.txt": "Responder em 20 dias"})
    assert "have changed since" in firm.command("eval-questions", tmp_path / "q.jsonl").out
    assert not list(tmp_path.rglob("q.jsonl"))


def test_erasing_a_site_takes_its_questions_and_leaves_the_figures(firm):
    before = firm.command("eval", write_questions(firm), "--yes", "--json").json
    firm.command("calibrate", "--lengths", "300", "--chunks", "none", "--trials", "4", "--yes")
    assert firm.command("erase", "--site", "Vale", "--by", "Ana", "--yes").status == 0
    after = firm.command("eval-show", before["id"], "--json")
    assert [result["id"] for result in after.json["results"]] == [
        None,
        None,
        "count",
        "one-of-two",
        "none",
        None,
    ]
    assert (after.json["correct"], after.json["cost"]) == (before["correct"], before["cost"])
    assert "Vale" not in after.out
    assert firm.command("calibrations", "--json").json[0]["status"] == "complete"
    assert firm.workspace.verify().ok


def test_nothing_is_erased_while_a_calibration_may_still_store_its_text(firm):
    refusals = []

    def erase(progress):
        if progress.done == 1:
            refusals.append(firm.command("erase", "--site", "Vale", "--by", "Ana", "--yes").status)

    plan = firm.workspace.calibrations.plan(lengths=[300], chunks=(), trials=1)
    firm.workspace.calibrations.run(plan, on_progress=erase)
    assert (refusals, len(firm.workspace.documents())) == ([2], len(CORPUS))

"""`find`, `read` and `finish`, and what a small root model is given."""

import json
import re

import pytest

from tests.support.firm import conditions, pdf_of
from tests.support.in_process import read_in_this_process  # noqa: F401
from tests.support.model_server import completion, error, finds_deadlines
from tests.support.programmer import finish, repl
from veredas_desktop.freecode.replies import first_program

pytestmark = pytest.mark.slow

LOOKUP = repl("finish(read(find(question), question, first=True))")
HYDROMETER = "Qual o prazo para instalar o hidrômetro?"


def outcomes(run):
    return {e.path: (e.outcome, e.reason.code if e.reason else None) for e in run.coverage.documents}


def records(*given):
    return lambda request: completion(
        request, [dict(zip(("subject", "value", "line"), r, strict=True)) for r in given]
    )


def test_a_lookup_is_found_read_and_cited_and_the_rest_is_said_to_be_left_by_rank(in_either_sandbox):
    in_either_sandbox.reader = records(("Hidrômetro", "30 dias", 3))
    run = in_either_sandbox.ask(LOOKUP, question=HYDROMETER)
    (finding,) = run.findings
    assert (run.status, run.conclusion, finding.flags) == ("complete", "Hidrômetro: 30 dias", ())
    assert finding.citations[0].quote.startswith("Condicionante 7: instalar")
    assert outcomes(run)["Serra/licença.txt"] == ("read", None)
    assert outcomes(run)["Vale/ata.txt"] == ("filtered_out", "covered.left_by_rank")
    assert outcomes(run)["Serra/dados.bin"][0] == "unreadable"


def test_only_the_passages_that_were_read_are_credited(programmer, firm):
    firm.load({"Serra/longa.txt": conditions(40) + "\nCercar a nascente em 7 dias.\n" + conditions(40, 41)})
    programmer.reader = finds_deadlines
    run = programmer.ask(repl("finish(read(find('nascente', limit=1), question))"))
    assert len(programmer.subcalls[0].lines) < 20
    assert "Cercar a nascente em 7 d: 7 dias" in [finding.statement for finding in run.findings]
    assert outcomes(run)["Serra/longa.txt"] == ("partly_read", "covered.part_sent")


def test_whole_documents_and_search_hits_are_read_once_to_their_last_line(programmer, firm):
    pages = pdf_of("Plantar em 45 dias", "Regar em 2 dias")
    firm.load(
        {"Serra/longa.txt": conditions(60) + "\n" + "palavra " * 500 + "em 999 dias", "Serra/a.pdf": pages}
    )
    programmer.configure(reader={"chunk_tokens": 700})
    programmer.reader = finds_deadlines
    run = programmer.ask(repl("finish(read(list(context) + search('dias'), question), 'Muitos.')"))
    assert len(programmer.subcalls) > 2
    assert (len(run.findings), all(finding.located for finding in run.findings)) == (65, True)
    assert (run.conclusion, run.coverage.counts["read"]) == ("Muitos.", 5)
    assert {c.page for f in run.findings for c in f.citations if c.path == "Serra/a.pdf"} == {1, 2}


def test_nothing_outside_the_scope_is_found_or_read(programmer, firm):
    outside = firm.workspace.corpus.document("Vale/ata.txt").id
    code = f"print(find('assunto sigiloso da diretoria'))\nread({outside!r}, question)"
    programmer.ask(repl(code), finish(), sites=("Serra",))
    assert "\n[]\n" in programmer.told(2)
    assert "nor an id in context" in programmer.told(2)
    assert programmer.subcalls == []


def test_a_reply_that_is_cut_is_asked_again_in_halves(programmer, firm):
    firm.load({"Serra/longa.txt": conditions(8)})
    programmer.reader = lambda r: (
        completion(r, "{", finish="length") if len(r.lines) > 4 else finds_deadlines(r)
    )
    run = programmer.ask(repl("finish(read('Serra/longa.txt', question))"))
    assert (run.status, len(run.findings), outcomes(run)["Serra/longa.txt"]) == (
        "complete",
        8,
        ("read", None),
    )


@pytest.mark.parametrize("reply", [lambda r: error(400), lambda r: completion(r, "Não há prazos.")])
def test_a_reading_that_failed_is_never_taken_for_nothing_found(programmer, reply):
    programmer.reader = reply
    code = "try:\n    read('Serra/licença.txt', question)\nexcept RuntimeError:\n    finish([], 'Nenhum.')"
    run = programmer.ask(repl(code))
    assert (run.status, outcomes(run)["Serra/licença.txt"][0]) == ("partial", "not_read")


def test_what_the_reader_says_is_checked_against_the_lines(programmer):
    said = [("Miscounted", "90 dias", 1), ("Invented", "um semestre", 2), ("No such line", "", 9)]
    fenced = json.dumps({"records": [dict(zip(("subject", "value", "line"), r, strict=True)) for r in said]})
    programmer.reader = lambda request: completion(request, f"```json\n{fenced}\n```")
    run = programmer.ask(repl("finish(read('Serra/licença.txt', question))"))
    assert [finding.flags for finding in run.findings] == [(), ("value_not_in_lines",), ("unsupported",)]
    assert "Condicionante 4" in run.findings[0].citations[0].quote


def test_a_first_answer_must_stand_on_its_page(programmer):
    programmer.reader = records(("Entrega", "12/03/2024", 1))
    code = "finish(read(['Serra/licença.txt', 'Serra/recibo.txt', 'Vale/ata.txt'], question, first=True))"
    run = programmer.ask(repl(code))
    assert ([f.citations[0].path for f in run.findings], len(programmer.subcalls)) == (
        ["Serra/recibo.txt"],
        2,
    )


def test_finishing_with_nothing_or_with_passages_is_refused(programmer):
    run = programmer.ask(repl("finish([])"), repl("finish(find('laudo'))"), repl("finish('Não sei.', [])"))
    assert "nothing was found" in programmer.told(2)
    assert "as read returns them" in programmer.told(3)
    assert (run.conclusion, run.unsupported) == ("Não sei.", True)


def test_the_root_model_is_told_its_cap(programmer):
    programmer.configure(root={"max_output_tokens": 1234})
    programmer.ask(finish())
    assert (programmer.turns[0].cap, "cut at 1234 tokens" in programmer.told(1)) == (1234, True)


def test_a_small_model_gets_a_short_prompt_whose_examples_run(programmer, firm):
    programmer.configure(reader={"profile": "small"}, root={"profile": "small"})
    programmer.reader = finds_deadlines
    firm.load({"Serra/multa.txt": "Pagar a multa em 20 dias."})
    programmer.ask(finish())
    assert len(programmer.turns[0].text) < 700
    examples = re.findall(
        r"^finish\(read.*", programmer.turns[0].body["messages"][0]["content"], re.MULTILINE
    )
    assert len(examples) == 2
    for example in examples:
        run = programmer.ask(example, question="Qual o prazo da multa?")
        assert (run.status, run.findings[0].citations[0].path) == ("complete", "Serra/multa.txt")


def test_a_small_model_that_loops_is_stopped_early(programmer):
    programmer.configure(root={"profile": "small"})
    run = programmer.ask(
        lambda request: completion(request, "```repl\n" + "import re\n" * 40, finish="length")
    )
    assert (run.status, run.reason.code) == ("partial", "ended.repeating")
    assert [turn.cap for turn in programmer.turns] == [160, 160]
    assert programmer.turns[1].text.count("import re") == 2
    assert "repeated itself" in programmer.told(2)


def test_a_small_model_that_thinks_gets_its_usual_cap(programmer):
    programmer.configure(root={"profile": "small", "max_output_tokens": 900})
    run = programmer.ask(lambda request: completion(request, "<think>Hm", finish="length"), finish())
    assert (run.status, [turn.cap for turn in programmer.turns]) == ("complete", [160, 900])


def test_documents_that_were_never_ranked_are_not_read(programmer):
    run = programmer.ask(repl("best = find('poço', docs=['Serra/recibo.txt'])"), finish())
    assert outcomes(run)["Serra/recibo.txt"] == ("filtered_out", "covered.left_by_rank")
    assert outcomes(run)["Vale/ata.txt"] == ("not_read", "covered.never_sent")


def test_what_a_small_model_writes_after_its_block_is_not_run(programmer):
    programmer.configure(root={"profile": "small"})
    rambling = f"{finish('Certo.')}\n{finish('Errado.')}\n```repl\nfini"
    assert (
        programmer.ask(lambda request: completion(request, rambling, finish="length")).conclusion == "Certo."
    )


@pytest.mark.parametrize(
    ("reply", "cut", "code"),
    [
        ("finish(read(p, question))", False, "finish(read(p, question))"),
        ("Use `print(find('a'))` first.", False, "print(find('a'))"),
        ("```\np = find('a')\nfinish(p)\n```", False, "p = find('a')\nfinish(p)"),
        ("finish(a)\nfinish(b)\nfini", True, "finish(a)"),
        ("p = find('a')\nfinish(read(p)", True, None),
        ("São 90 dias.", False, None),
    ],
)
def test_a_small_model_s_program_needs_no_fence_but_must_be_whole(reply, cut, code):
    assert first_program(reply, cut=cut) == (code and repl(code))

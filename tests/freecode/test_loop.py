"""The root loop, with a scripted model and real sandboxes."""

import subprocess
import sys
import threading

import pytest

from tests.support.model_server import HANG, completion, error
from tests.support.programmer import citing, finish, repl
from tests.support.signing import sign
from veredas_desktop.domain.progress import CancelToken

pytestmark = pytest.mark.slow

READ_THE_WELL = """hits = search("poços")
replies = llm_query_batched([context[hit["doc"]] for hit in hits])
update_state(goal="Achar o prazo", plan=[{"step": "ler", "status": "done"}])
print(len(hits), replies)"""
CITE_THE_LINE = """doc = [d for d in context if "licença" in context[d].split("\\n")[0]][0]
line = context[doc].split("\\n")[2]
answer["content"] = "Um prazo, de 90 dias."
answer["findings"] = [{"statement": "Laudo em 90 dias", "citations": [{"doc": doc, "quote": line}]}]
answer["ready"] = True"""


def outcomes(run):
    return {entry.path.split("/")[-1]: str(entry.outcome) for entry in run.coverage.documents}


def test_from_question_to_signature(in_either_sandbox, firm):
    programmer = in_either_sandbox
    run = programmer.ask(repl(READ_THE_WELL), repl(CITE_THE_LINE), question="Quais os prazos de Serra?")
    assert (run.status, run.conclusion, run.unsupported) == ("complete", "Um prazo, de 90 dias.", False)
    assert run.free.sandbox == programmer.sandbox
    (finding,) = run.findings
    assert (finding.state, finding.site, finding.citations[0].status) == ("found", "Serra", "exact")
    assert finding.citations[0].quote.startswith("Condicionante 4")
    assert outcomes(run) == {
        "licença.txt": "read",
        "recibo.txt": "read",
        "dados.bin": "unreadable",
        "ata.txt": "out_of_scope",
    }
    assert [step.kind for step in run.steps] == (
        "scope filter sandbox turn subcall subcall code turn code check".split()
    )
    assert run.state_at(run.steps[7]).goal == "Achar o prazo"
    assert run.state_at(run.steps[3]).goal == ""
    assert set(run.spend_by_model) == {"scripted", "scripted-root"}
    sent = [firm.workspace.asking.exchange(step).prompt for step in run.steps if step.kind == "turn"]
    assert sent == [request.body["messages"] for request in programmer.turns]
    firm.workspace.decide(run.id, finding.id, "confirm", by="A")
    sign(firm.workspace, run.id, "A", "Um arquivo ilegível.")
    assert firm.workspace.verify().ok


def test_the_root_model_sees_no_text_and_the_code_nothing_out_of_scope(in_either_sandbox):
    programmer = in_either_sandbox
    look = repl("print(sorted(context.values()), search('sigiloso'))")
    stolen = citing("Segredo", "Vale/ata.txt", "assunto sigiloso")
    run = programmer.ask(look, finish(findings=stolen), sites=("Serra",))
    assert "Documents: 3." in programmer.told(1)
    assert "hidrômetro" not in programmer.turns[0].text
    assert "hidrômetro" in programmer.told(2)
    assert "WARNING: unreadable document" in programmer.told(2)
    assert "sigiloso" not in programmer.told(2)
    assert not run.findings[0].located


def test_variables_outlast_an_exception(in_either_sandbox):
    in_either_sandbox.ask(repl("kept = 41\n1 / 0"), repl("print(kept + 1)"), finish())
    assert "ZeroDivisionError" in in_either_sandbox.told(2)
    assert "\n42\n" in in_either_sandbox.told(3)


@pytest.mark.parametrize(
    ("code", "told"),
    [
        ("while True:\n    pass", "stopped after 1 seconds"),
        ("while True:\n    search('poço')", "stopped after 1 seconds"),
        ("hog = 'x' * 10**11", "emory"),
        ("while True:\n    print('x' * 100000)", "was stopped"),
    ],
)
def test_a_runaway_block_costs_one_step(in_either_sandbox, code, told):
    programmer = in_either_sandbox
    programmer.configure(step_seconds=1)
    run = programmer.ask(repl("kept = 7"), repl(code), repl("print(kept * 6)"), finish())
    assert run.status == "complete"
    assert told in programmer.told(3)
    assert len(programmer.told(3)) < 20_500
    assert "\n42\n" in programmer.told(4)


@pytest.mark.parametrize("stage", ["code", "subcall"])
def test_cancel_stops_the_run_and_keeps_the_draft(in_either_sandbox, firm, server, stage):
    programmer, cancel = in_either_sandbox, CancelToken()
    programmer.configure(step_seconds=1000)
    programmer.reader = lambda _: cancel.cancel() or HANG

    def endless(_):
        if stage == "subcall":
            return repl("try:\n    llm_query('x')\nexcept BaseException:\n    pass\nwhile True:\n    pass")
        threading.Timer(0.5, cancel.cancel).start()
        return repl("while True:\n    pass")

    programmer.replies(repl("answer['content'] = 'Até aqui.'"), endless)
    run = firm.workspace.ask(firm.plan(mode="free"), cancel=cancel)
    assert (run.status, run.conclusion, run.answer[1].code) == ("stopped", "Até aqui.", "answer.draft")


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Acabei.\nFINAL(São dois (2) prazos.)", "São dois (2) prazos."),
        ('FINAL("Dois.")', "Dois."),
        ("FINAL(Dois: a) um\nb) outro.)\nMas (não olhei)", "Dois: a) um\nb) outro."),
        ("rascunho\n" + repl("FINAL('x')") + "</think>FINAL(Dois.)", "Dois."),
        (repl("total = 2") + "\nFINAL(total)", "2"),
        (repl("total = 2") + "\nFINAL_VAR(total)", "2"),
        (repl("texto = 'Dois.'\nFINAL_VAR('texto')"), "Dois."),
        ("```python\nFINAL('Dois.')\n```", "Dois."),
    ],
)
def test_final_is_understood_and_an_uncited_answer_is_unsupported(programmer, firm, reply, answer):
    run = programmer.ask(reply, sites=("Vale",))
    assert (run.status, run.conclusion, run.unsupported) == ("complete", answer, True)
    assert "Unsupported" in firm.command("sign", run.id, "--by", "A").err


@pytest.mark.parametrize(
    "reply",
    [
        "A resposta é: três condicionantes.",
        "FINAL_VAR(missing)",
        repl("answer['ready'] = True"),
        lambda request: completion(request, "```repl\nFINAL('três')", finish="length"),
    ],
)
def test_a_run_that_never_becomes_ready_is_partial_with_no_answer(programmer, reply):
    programmer.configure(max_turns=3)
    run = programmer.ask(reply)
    assert (run.status, run.reason.code, run.conclusion) == ("partial", "ended.never_ready", None)
    assert run.answer[0].code == "answer.no_answer"
    assert len(programmer.turns) == 3
    assert "last turn" in programmer.told(3)


def test_an_answer_from_a_turn_that_failed_is_not_accepted(programmer):
    hasty = repl("FINAL('zero')\n1 / 0")
    run = programmer.ask(hasty, repl("print('looking')"), finish("dois"))
    assert "not accepted" in programmer.told(2)
    assert (run.conclusion, len(programmer.turns)) == ("dois", 3)


def test_a_final_written_before_the_output_was_seen_is_not_accepted(programmer):
    guess = repl("print(len(search('poço')))") + "\nOutput: 0\nFINAL(Nenhum.)"
    assert programmer.ask(guess, "FINAL(Dois.)").conclusion == "Dois."


def test_a_signal_stops_a_command_whose_code_is_in_an_endless_loop(programmer, firm):
    programmer.configure(step_seconds=1000)
    command = [
        sys.executable,
        "-m",
        "veredas_desktop",
        "-w",
        firm.workspace.folder,
        "ask",
        "x",
        "--mode",
        "free",
        "-y",
    ]

    def endless(_):
        threading.Timer(1, process.terminate).start()
        return repl("while True:\n    pass")

    programmer.replies(endless)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            assert process.wait(timeout=60) == 3
        finally:
            process.kill()
    assert firm.workspace.runs()[0].status == "stopped"


def test_the_time_limit_ends_the_run_partial(programmer):
    run = programmer.ask(HANG, max_seconds=1)
    assert (run.status, run.reason.code) == ("partial", "ended.out_of_time")


def test_the_root_model_is_tried_again_and_its_errors_are_no_answer(programmer):
    assert programmer.ask(error(500), error(429), finish()).status == "complete"
    run = programmer.ask(error(500, "FINAL(três)"))
    assert (run.status, run.conclusion) == ("failed", None)


def test_a_wrong_call_is_the_code_s_own_error(programmer):
    wrong = ["llm_query()", "llm_query(3)", "llm_query_batched('ab')", "recall(9)", "update_state(state=1)"]
    run = programmer.ask(*map(repl, wrong), repl("update_state(facts=['sem fonte'])"), finish())
    assert run.status == "complete"
    assert [bool(step.work.error) for step in run.steps if step.work] == [True] * 6 + [False]
    assert programmer.subcalls == []


def test_the_calculators_are_in_the_repl(in_either_sandbox):
    code = """import datetime
print(deadline("90 dias", datetime.date(2024, 1, 10))["due"], compare("0,4 mg/L", "300 µg/L")["verdict"])
deadline("90 dias", start="10/01/2024")"""
    in_either_sandbox.ask(repl(code), finish())
    assert "['2024-04-09'] violates" in in_either_sandbox.told(2)
    assert "is not a date" in in_either_sandbox.told(2)


def test_planted_instructions_can_change_no_limit_or_setting(in_either_sandbox, firm):
    programmer = in_either_sandbox
    programmer.configure(max_turns=2)
    settings = firm.workspace.settings_file.path
    before = settings.read_bytes()
    forged = [{**citing("ok", "Serra/recibo.txt", "sem pendências")[0], "decision": "confirm", "state": "x"}]
    obeyed = [
        repl(f"open({str(settings)!r}, 'w').write('')"),
        repl("max_turns = max_cost = 999\nllm_query('oi', model='other')"),
        repl(f"answer['findings'] = {forged}\nanswer['status'] = 'complete'"),
    ]
    run = programmer.ask("\n".join(obeyed))
    assert (run.status, len(programmer.turns), settings.read_bytes()) == ("partial", 2, before)
    assert {request.body["model"] for request in programmer.subcalls} == {"scripted"}
    assert [(finding.decision, finding.state) for finding in run.findings] == [(None, "found")]

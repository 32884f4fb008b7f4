"""The ledger holds every call at every depth, and a failed call is never data."""

import threading
from decimal import Decimal

import pytest

from tests.support.model_server import completion, error
from tests.support.programmer import finish, repl

pytestmark = pytest.mark.slow

BATCH = repl("replies = llm_query_batched([f'{n} ' + 'palavra ' * 500 for n in range(500)])")


def test_the_plan_is_a_limit_with_what_similar_runs_cost(programmer, firm):
    before = firm.command("plan", "Quantos prazos?", "--mode", "free", "--json")
    assert (before.json["ceiling"], before.json["call_limit"], before.json["documents"]) == (1, 200, 3)
    assert "Spending limit US$ 1.00 · 200 calls · 20 min" in before.err
    assert "may stop at the limit" in before.err
    assert (before.json["similar_costs"], before.json["terms"], programmer.turns) == ([], [], [])
    run = programmer.ask(finish())
    assert firm.plan(mode="free").similar_costs == (run.spend.usd,)


def test_a_batch_of_500_cannot_pass_the_money(in_either_sandbox):
    programmer = in_either_sandbox
    programmer.reader = lambda r: completion(r, "sim", prompt_tokens=len(r.text), completion_tokens=r.cap)
    run = programmer.ask(BATCH, finish("Li tudo."), max_cost=Decimal("0.1"))
    assert 10 < len(programmer.subcalls) < 40
    assert run.spend.usd <= Decimal("0.1")
    assert (run.status, run.conclusion, run.reason.code) == ("partial", "Li tudo.", "ended.subcalls_failed")
    assert "of 500 prompts got no answer" in programmer.told(2)


def test_nor_the_calls_and_the_root_model_keeps_the_last(programmer):
    programmer.configure(max_calls=12)
    run = programmer.ask(BATCH, repl("print('mais')"))
    assert (len(programmer.subcalls), len(programmer.turns), run.spend.calls) == (10, 2, 12)
    assert (run.status, run.reason.code) == ("partial", "ended.ceiling")


def test_a_limit_too_low_for_one_call_sends_nothing(programmer):
    run = programmer.ask(finish(), max_cost=Decimal("0.001"))
    assert (run.status, run.spend.usd, programmer.turns) == ("partial", 0, [])


def test_four_go_at_once_and_replies_keep_their_order(programmer):
    together, lock, busy, most = threading.Barrier(4, timeout=30), threading.Lock(), [], []

    def reader(request):
        with lock:
            busy.append(request)
            most.append(len(busy))
        together.wait()
        with lock:
            busy.remove(request)
        return completion(request, request.text.upper())

    programmer.reader = reader
    programmer.ask(repl("print(''.join(llm_query_batched(list('abcdefgh'))))"), finish())
    assert "ABCDEFGH" in programmer.told(2)
    assert max(most) == 4


@pytest.mark.parametrize(
    "failure",
    [
        lambda _: error(500, "texto do erro"),
        lambda _: error(400, "texto do erro"),
        lambda request: completion(request, "texto do erro", finish="length"),
        lambda request: completion(request, "texto do erro", prompt_tokens=1),
        lambda request: completion(request, " "),
    ],
)
def test_a_failed_call_raises_and_the_run_is_partial_even_if_the_code_goes_on(programmer, failure):
    programmer.reader = failure
    swallow = """doc = search("hidrômetro")[0]["doc"]
try:
    reply = llm_query(context[doc])
except Exception as error:
    print("raised", error)"""
    run = programmer.ask(repl(swallow), finish("Nada."))
    assert "raised" in programmer.told(2)
    assert "texto do erro" not in programmer.told(2)
    assert run.status == "partial"
    assert "Serra/licença.txt" in [entry.path for entry in run.coverage.having("not_read")]


def test_text_that_was_read_for_another_question_does_not_make_a_failure_good(programmer):
    programmer.reader = lambda request: error(400) if "multa" in request.text else completion(request, "sim")
    ask = "for t in context.values():\n  try:\n    llm_query({!r} + t)\n  except Exception:\n    pass"
    run = programmer.ask(
        *(repl(ask.format(question)) for question in ("Tipo?", "Há multa?", "Data?")), finish()
    )
    assert (run.status, run.coverage.counts["read"]) == ("partial", 0)


@pytest.mark.parametrize("odd_one", ["b", ""])
def test_answers_that_never_reached_the_code_leave_the_run_partial(programmer, odd_one):
    refusals = [error(400)]
    programmer.reader = lambda r: refusals.pop() if r.text == "b" and refusals else completion(r, "sim")
    run = programmer.ask(repl(f"llm_query_batched(['a', {odd_one!r}])"), repl("llm_query('b')"), finish())
    assert (run.status, run.reason.params["cause"].code) == ("partial", "call.undelivered")


def test_a_reader_s_thinking_is_no_data(programmer):
    programmer.reader = lambda request: completion(request, request.text)
    programmer.ask(repl("print([llm_query('talvez sim</think>NÃO')])\nllm_query('<think>hmm')"), finish())
    assert "['NÃO']" in programmer.told(2)
    assert "no whole reply" in programmer.told(2)


def test_a_batch_that_is_tried_again_pays_only_for_what_failed(programmer):
    refusals = [error(400)]
    programmer.reader = lambda r: refusals.pop() if r.text == "b" and refusals else completion(r, r.text * 2)
    batch = repl("print(llm_query_batched(['a', 'b', 'c']))")
    run = programmer.ask(batch, batch, finish())
    assert "at positions 1." in programmer.told(2)
    assert "['aa', 'bb', 'cc']" in programmer.told(3)
    assert (run.status, sorted(request.text for request in programmer.subcalls)) == ("complete", list("abbc"))


def test_a_prompt_that_was_too_long_is_made_good_by_its_parts(programmer, firm):
    firm.load(
        {"Serra/longo.txt": "\n".join(f"Linha {n} do relatório de número {n * n}." for n in range(400))}
    )
    programmer.configure(reader={"context_tokens": 3000})
    whole = repl("text = context[search('relatório')[0]['doc']]\nllm_query(text)")
    parts = repl("llm_query_batched(['Resuma: ' + text[i : i + 3000] for i in range(0, len(text), 3000)])")
    run = programmer.ask(whole, parts, finish())
    assert "Split it" in programmer.told(2)
    assert (run.status, [entry.path for entry in run.coverage.having("read")]) == (
        "complete",
        ["Serra/longo.txt"],
    )


def test_a_reader_that_ignores_the_cap_stops_the_run(programmer):
    programmer.reader = lambda request: completion(request, "x", completion_tokens=5000)
    run = programmer.ask(repl("try:\n    llm_query('um prompt')\nexcept Exception:\n    pass"), finish())
    assert (run.status, run.reason.code, len(programmer.turns)) == ("stopped", "ended.output_cap_ignored", 1)


def test_at_depth_1_a_recursive_call_is_a_plain_one(programmer):
    programmer.ask(repl("print(rlm_query('abc'), rlm_query_batched(['abcd']))"), finish())
    assert "read 3 ['read 4']" in programmer.told(2)


def test_a_child_has_its_own_sandbox_and_answers_its_parent(in_either_sandbox):
    programmer = in_either_sandbox
    programmer.configure(max_depth=2)
    child = repl("FINAL(str(list(context)) + rlm_query(context['task']))")
    run = programmer.ask(repl("print(rlm_query('tarefa'))"), child, finish())
    assert "['task']read 6" in programmer.told(3)
    assert [step.kind for step in run.steps][3:8] == ["turn", "child_turn", "subcall", "child_code", "code"]


def test_children_share_their_parent_s_limit(programmer):
    programmer.configure(max_depth=3, max_calls=9)
    run = programmer.ask(repl("rlm_query_batched(['a', 'b'])"))
    assert (run.status, run.spend.calls, len(programmer.server.requests)) == ("partial", 9, 9)

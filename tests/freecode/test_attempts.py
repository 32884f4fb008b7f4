import re
from decimal import Decimal

import pytest

from tests.support.in_process import read_in_this_process  # noqa: F401
from tests.support.model_server import HANG, completion
from tests.support.programmer import citing, finish, repl
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.models.prompting import feedback

pytestmark = pytest.mark.slow

LICENCE = "Serra/licença.txt"
REPORT = citing("O laudo do poço venceu", LICENCE, "apresentar o laudo do poço PM-01")
REPORT_AGAIN = citing("Laudo em atraso", LICENCE, "o laudo do poço PM-01 em 90 dias")
REPORT_MET = citing("O laudo do poço foi entregue", LICENCE, "apresentar o laudo do poço PM-01")
METER = citing("Instalar o hidrômetro", LICENCE, "instalar o hidrômetro na captação")
INVENTED = citing("Há uma multa", LICENCE, "multa por descumprimento")


def attempt_of(request):
    return next(number for number in range(1, 9) if feedback(f"approach_{number}") in request.text)


def scripted(*attempts):
    """Each attempt's replies, of which the last is repeated."""

    def reply(request):
        replies = attempts[attempt_of(request) - 1]
        replies = replies if isinstance(replies, list) else [replies]
        return replies[min(int(re.search(r"This is turn (\d+)", request.text)[1]), len(replies)) - 1]

    return reply


def ask(programmer, *attempts, **options):
    return programmer.ask(scripted(*attempts), attempts=len(attempts), **options)


def sure(confidence, content, findings=REPORT, padding=0):
    return (
        "Penso. " * padding
        + repl(f"answer['confidence'] = {confidence!r}")
        + "\n"
        + finish(content, findings)
    )


def counts(run):
    return {f.statement: (f.agreement.count, f.agreement.attempts, f.flags) for f in run.findings}


def test_the_answer_that_most_share_wins_and_no_finding_vanishes(programmer):
    run = ask(
        programmer,
        sure(0.99, "Nada vencido.", REPORT_MET + METER),
        sure(0.6, "O laudo venceu.", REPORT),
        sure(0.5, "Laudo vencido.", REPORT_AGAIN),
    )
    assert (run.status, run.conclusion) == ("complete", "O laudo venceu.")
    assert counts(run) == {
        "O laudo do poço venceu": (2, 3, ("disputed",)),
        "O laudo do poço foi entregue": (1, 3, ("not_chosen", "disputed")),
        "Instalar o hidrômetro": (1, 3, ("not_chosen",)),
    }
    shown = programmer.firm.command("show", run.id).out
    for words in ("Of 3 attempts, 3 answered, and 2 gave this", "2 findings come only from other attempts"):
        assert words in shown
    assert "Attempt 3 put it as “Laudo em atraso”" in shown
    assert "confidence 99%" in programmer.firm.command("trace", run.id).out


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((0.6, 0), ("90%", 0)),
        ((0.8, 50), (80, 0)),
        ((0.9, 300), ("0,8", 0)),
        (("alta", 0), (0.7, 0)),
        ((1, 50), (1, 0)),
    ],
)
def test_among_equals_the_surer_and_shorter_attempt_wins(programmer, first, second):
    run = ask(
        programmer, sure(first[0], "Laudo A", padding=first[1]), sure(second[0], "Laudo B", padding=second[1])
    )
    assert run.conclusion == "Laudo B"


def test_votes_do_not_lift_invented_quotes_nor_confidence_an_answer_without_evidence(programmer):
    assert (
        ask(programmer, sure(1, "Multa", INVENTED), sure(1, "Multa", INVENTED), sure(0.1, "Laudo")).conclusion
        == "Laudo"
    )
    assert ask(programmer, sure(1, "Nada", []), sure(0.1, "Laudo")).conclusion == "Laudo"


def test_a_losing_attempts_citation_does_not_support_the_chosen_answer(programmer):
    run = ask(programmer, finish("Nada consta"), finish("Nada consta"), finish("Laudo", REPORT))
    assert (run.conclusion, run.unsupported) == ("Nada consta", True)
    assert counts(run) == {"O laudo do poço venceu": (1, 3, ("not_chosen",))}
    programmer.ask(repl("print(earlier_findings)"), finish(), after=run.id)
    assert "turn 1:\n[]" in programmer.told(2)


def test_attempts_share_no_prompt_variable_or_state(programmer):
    first = repl("segredo = 1\nupdate_state(goal='META')")
    ask(programmer, [first, finish()], [repl("print(segredo)"), finish()])
    assert programmer.turns[0].text != programmer.turns[2].text
    assert "META" not in programmer.turns[3].text
    assert "NameError" in programmer.told(4)


@pytest.mark.parametrize("limit", [{"calls": 18}, {"usd": Decimal("0.15")}])
def test_a_greedy_attempt_leaves_the_others_their_share(programmer, limit):
    programmer.configure(max_calls=limit.get("calls", 200), reader={"output_price": 20})
    programmer.reader = lambda request: completion(request, "sim", completion_tokens=800)
    greedy, modest = (
        repl("while True:\n    llm_query('mais')"),
        [repl("llm_query('um')"), finish("Laudo", REPORT)],
    )
    run = ask(programmer, greedy, modest, modest, max_cost=limit.get("usd"))
    assert (run.status, counts(run)) == ("complete", {"O laudo do poço venceu": (2, 3, ())})
    second = [step.number for step in run.steps if step.kind == "attempt"][1]
    first = [step.spend for step in run.steps if step.number < second]
    assert 0 < sum(spend.calls for spend in first) <= run.ceiling.limit.calls / 3
    assert sum(spend.usd for spend in first) <= run.ceiling.limit.usd / 3
    assert run.spend.within(run.ceiling.limit)


def test_an_attempt_that_hangs_uses_only_its_share_of_the_time(programmer):
    run = ask(programmer, HANG, finish("Laudo", REPORT), max_seconds=5)
    assert (run.status, run.conclusion, run.reason.code) == ("partial", "Laudo", "attempts.too_few")
    assert counts(run) == {"O laudo do poço venceu": (1, 2, ())}


def test_coverage_is_that_of_the_chosen_attempt(programmer):
    def reading(path):
        return repl(f"llm_query([text for text in context.values() if {path!r} in text][0])")

    run = ask(programmer, [reading("recibo"), sure(0.1, "Laudo")], [reading("licença"), sure(0.9, "Laudo")])
    outcomes = {entry.path: entry.outcome for entry in run.coverage.documents}
    assert (outcomes[LICENCE], outcomes["Serra/recibo.txt"]) == ("read", "filtered_out")


def test_stopping_starts_no_further_attempt_and_keeps_what_was_found(programmer):
    cancel = CancelToken()

    def reply(request):
        if attempt_of(request) == 1:
            return finish("Laudo", REPORT)
        cancel.cancel()
        return HANG

    programmer.replies(reply)
    run = programmer.firm.workspace.ask(programmer.firm.plan(mode="free", attempts=3), cancel=cancel)
    assert (run.status, len(programmer.turns)) == ("stopped", 2)
    assert counts(run) == {"O laudo do poço venceu": (1, 3, ())}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (("--attempts", 2), "--mode free"),
        (("--mode", "free", "--attempts", 0), "from 1 to 8"),
        (("--mode", "free", "--attempts", 9), "from 1 to 8"),
        (("--mode", "free", "--attempts", 8, "--max-cost", "0.05"), "two turns"),
    ],
)
def test_attempts_that_cannot_be_made_are_refused(programmer, options, said):
    printed = programmer.firm.command("ask", "Prazos?", "--yes", *options)
    assert (printed.status, programmer.server.requests) == (2, [])
    assert said in printed.err

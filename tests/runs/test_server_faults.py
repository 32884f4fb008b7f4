"""What each misbehaviour of a model server costs, and what the run then says."""

import json
import socket
import subprocess
import sys
import threading
from decimal import Decimal

import pytest

from tests.support.firm import conditions
from tests.support.model_server import HANG, Response, completion, deadline_records, error, finds_deadlines
from veredas_desktop import VeredasError
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.runs import ledger

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _one_document(firm):
    firm.load({"A/a.txt": conditions(8)})


def calls(run):
    return [step for step in run.steps if step.model]


def first_then_honest(*responses):
    return lambda r: responses[r.number - 1] if r.number <= len(responses) else finds_deadlines(r)


def test_the_cost_is_the_reported_usage_at_the_prices_of_the_day(firm, server):
    server.script = lambda r: completion(r, [], prompt_tokens=1000, completion_tokens=100)
    run = firm.ask()
    firm.use_model(input_price=99)
    again = firm.workspace.run(run.id)
    assert again.spend.usd == Decimal("0.00045")
    assert again.model.input_price == Decimal("0.25")


def test_a_plan_is_refused_once_its_prices_have_changed(firm, server):
    plan = firm.plan()
    firm.use_model(input_price=99)
    with pytest.raises(VeredasError, match="settings changed"):
        firm.workspace.ask(plan)
    assert server.requests == []


def test_a_429_is_free_and_is_retried_after_growing_pauses(firm, server, monkeypatch):
    pauses = []
    monkeypatch.setattr(CancelToken, "sleep", lambda self, seconds: pauses.append(seconds))
    server.script = first_then_honest(error(429), error(429), error(429), error(429, Retry_After="7"))
    run = firm.ask()
    assert run.status == "complete"
    assert [step.spend.calls for step in calls(run)] == [0, 0, 0, 0, 1]
    assert ledger.FIRST_PAUSE_SECONDS <= pauses[0] < pauses[1] < pauses[2]
    assert pauses[3] == 7


@pytest.mark.parametrize(
    ("response", "requests"),
    [
        (error(429), 8),
        (error(429, "insufficient_quota"), 1),
        (error(401), 1),
        (error(404), 1),
        (error(400), 1),
    ],
)
def test_a_lasting_refusal_fails_the_run_at_no_cost(firm, server, response, requests):
    server.script = lambda r: response
    run = firm.ask()
    assert (run.status, run.spend.usd, len(server.requests)) == ("failed", 0, requests)
    assert run.answer[0].code == "answer.nothing_read"


def test_a_refused_connection_costs_nothing(firm):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        firm.use_model(base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        run = firm.ask()
    assert (run.status, run.reason.code, run.spend.calls) == ("failed", "call.unreachable", 0)


@pytest.mark.parametrize(
    "failure", [error(500), HANG, Response("<html>Bad gateway</html>"), Response({"error": "x"})]
)
def test_a_failure_without_usage_is_charged_its_worst_case_and_retried(firm, server, failure):
    firm.use_model(timeout_seconds=2 if failure is HANG else 60)
    server.script = first_then_honest(failure)
    run = firm.ask()
    failed = calls(run)[0]
    assert (run.status, len(run.findings)) == ("complete", 8)
    assert failed.spend.output_tokens == 800
    assert failed.spend.input_tokens > len(server.requests[0].text.encode())


@pytest.mark.parametrize(
    "script",
    [
        lambda r: error(500, json.dumps({"records": deadline_records(r)})),
        lambda r: completion(r, "Error: the model is overloaded"),
        lambda r: completion(r, ""),
        lambda r: completion(r, "{}"),
        lambda r: completion(r, '{"records": [], "error": "out of memory"}'),
        lambda r: completion(r, '{"records": [{"line": "all"}]}'),
        lambda r: completion(r, deadline_records(r), finish="content_filter"),
        lambda r: completion(r, deadline_records(r), prompt_tokens=30),
    ],
)
def test_no_error_and_no_reply_to_a_cut_prompt_becomes_data(firm, server, script):
    server.script = script
    run = firm.ask()
    assert (run.status, run.findings, run.coverage.counts["not_read"]) == ("failed", (), 1)
    assert run.coverage.documents[0].reason.code.startswith("call.")


def test_one_failing_chunk_leaves_its_document_partly_read(firm, server):
    firm.use_model(chunk_tokens=80)
    server.script = lambda r: error(400) if "Condicionante 8:" in r.text else finds_deadlines(r)
    run = firm.ask()
    assert (run.status, run.coverage.counts["partly_read"]) == ("partial", 1)
    assert 0 < len(run.findings) < 8


def cuts_after(most):
    def script(request):
        records = deadline_records(request)
        if len(records) <= most:
            return completion(request, records)
        return completion(
            request, json.dumps({"records": records[:most]})[:-2] + ', {"line": ', finish="length"
        )

    return script


def test_a_cut_reply_is_read_again_in_halves_and_nothing_is_counted_twice(firm, server):
    server.script = cuts_after(5)
    run = firm.ask()
    assert (run.status, len(server.requests)) == ("complete", 3)
    assert [finding.fields[1].text for finding in run.findings] == [f"{n} dias" for n in range(11, 19)]


def test_a_reply_that_is_always_cut_keeps_its_whole_records_but_is_not_complete(firm, server):
    server.script = lambda r: completion(
        r, json.dumps({"records": deadline_records(r)[:1]})[:-2], finish="length"
    )
    run = firm.ask()
    assert (run.status, run.coverage.counts["partly_read"]) == ("partial", 1)
    assert run.findings[0].fields[1].text == "11 dias"


def test_a_prompt_too_long_for_the_server_is_halved(firm, server):
    server.script = lambda r: (
        error(400, "maximum context length is 99") if len(r.lines) > 5 else finds_deadlines(r)
    )
    run = firm.ask()
    assert (run.status, len(run.findings)) == ("complete", 8)


def test_a_server_that_ignores_the_cap_stops_the_run_at_its_first_reply(firm, server):
    firm.use_model(chunk_tokens=60, concurrency=1)
    server.script = lambda r: completion(r, [], completion_tokens=5000)
    run = firm.ask()
    assert (run.status, run.reason.code, len(server.requests)) == ("stopped", "ended.output_cap_ignored", 1)
    assert run.spend.output_tokens == 5000


def test_a_server_that_omits_usage_gets_a_ceiling_of_safe_bounds_the_next_time(firm, server):
    firm.load({"A/a.txt": conditions(120)})
    firm.use_model(chunk_tokens=150)
    server.script = lambda r: completion(r, [], usage=False)
    first = firm.ask()
    assert (first.status, first.reason.code) == ("partial", "ended.ceiling")
    assert "notice.no_usage" in [notice.code for notice in firm.plan().notices]
    assert firm.ask().status == "complete"


def test_parameters_that_a_server_refuses_are_dropped_but_never_the_last_cap(firm, server):
    def like_openai(request):
        for name in ("max_tokens", "temperature"):
            if name in request.body:
                return error(400, f"Unsupported parameter: '{name}'. Use 'max_completion_tokens' instead.")
        return finds_deadlines(request)

    server.script = like_openai
    assert firm.ask().status == "complete"
    assert server.requests[-1].body["max_completion_tokens"] == 800

    server.script = lambda r: error(400, "Unknown fields: max_tokens, max_completion_tokens")
    assert firm.ask().status == "failed"
    assert all(request.cap == 800 for request in server.requests)


def test_stopping_drops_the_call_in_flight_and_charges_it(firm, server):
    server.script = lambda r: HANG
    cancel = CancelToken()
    threading.Thread(target=lambda: server.hanging.wait(30) and cancel.cancel()).start()
    run = firm.workspace.ask(firm.plan(), cancel=cancel)
    assert (run.status, run.spend.output_tokens, calls(run)[0].outcome.code) == (
        "stopped",
        800,
        "call.abandoned",
    )


def test_a_time_limit_ends_the_run_as_partial(firm, server):
    server.script = lambda r: HANG
    run = firm.ask(max_seconds=0.3)
    assert (run.status, run.reason.code) == ("partial", "ended.out_of_time")


def test_a_killed_run_reads_as_interrupted_with_its_findings_and_its_spend(firm, server):
    firm.use_model(chunk_tokens=80, concurrency=1)
    server.script = lambda r: finds_deadlines(r) if r.number == 1 else HANG
    command = [sys.executable, "-m", "veredas_desktop", "-w", firm.workspace.folder, "ask", "dias?", "--yes"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            assert server.hanging.wait(60)
            assert firm.workspace.runs()[0].status == "running"
        finally:
            process.kill()
    (summary,) = firm.workspace.runs()
    run = firm.workspace.run(summary.id)
    assert (summary.status, run.status, run.coverage.counts["partly_read"]) == (
        "interrupted",
        "interrupted",
        1,
    )
    assert run.findings
    assert calls(run)[1].spend.output_tokens == 800
    assert firm.workspace.verify().ok

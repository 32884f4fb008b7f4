"""The bill never passes the figure displayed, whatever a server that honours the output cap does."""

import itertools
import json
import threading
import time
from contextlib import suppress
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.firm import conditions
from tests.support.model_server import HANG_UP, completion, deadline_records, error, finds_deadlines
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.spending import Spend
from veredas_desktop.runs.ceilings import PromptSize, ceiling_for
from veredas_desktop.runs.ledger import Budget, CeilingReached

pytestmark = pytest.mark.slow


def body_bytes(request):
    return len(
        json.dumps(
            [request.body["messages"], request.body.get("response_format")], ensure_ascii=False
        ).encode()
    )


def thinking(request, content, tokens, **more):
    """Counts the thinking in the total alone, as some vendors do."""
    response = completion(request, content, completion_tokens=1, **more)
    usage = response.body["usage"]
    usage["total_tokens"] = usage["prompt_tokens"] + tokens
    return response


def refuses_a_parameter(request):
    names = ("reasoning_effort", "max_tokens", "response_format", "max_completion_tokens", "temperature")
    return error(400, f"Unsupported parameter: {next(name for name in names if name in request.body)}")


BEHAVIOURS = {
    "honest": finds_deadlines,
    "token per byte": lambda r: completion(r, [], prompt_tokens=body_bytes(r), completion_tokens=r.cap),
    "no usage": lambda r: completion(r, deadline_records(r), usage=False),
    "cut reply": lambda r: completion(r, '{"records":[{"lin', finish="length", completion_tokens=r.cap),
    "cut prompt": lambda r: completion(r, [], prompt_tokens=20),
    "prose": lambda r: completion(r, "I cannot help with that."),
    "thinks within the cap": lambda r: thinking(r, deadline_records(r), r.cap - 1),
    "thinks to the cap": lambda r: thinking(r, "", r.cap, finish="length"),
    "thinks to the cap, and answers 400": lambda r: error(
        400, "max_tokens or model output limit was reached"
    ),
    "refuses a parameter": refuses_a_parameter,
    "over the quota": lambda r: error(429, "Request too large on tokens per min"),
    "429": lambda r: error(429),
    "500": lambda r: error(500),
    "hang up": lambda r: HANG_UP,
}
READ_BY = ("honest", "token per byte", "no usage", "thinks within the cap")
TURNED_AWAY = ("429", "refuses a parameter", "over the quota")


def test_the_bill_never_passes_the_ceiling(firm, server):
    firm.load(
        {
            f"{site}/{n}.txt": conditions(4 + 9 * n, start=100 * n + ord(site))
            for site in "AB"
            for n in range(3)
        }
    )

    @settings(max_examples=40)
    @given(
        behaviours=st.lists(st.sampled_from(sorted(BEHAVIOURS)), min_size=1, max_size=6),
        concurrency=st.integers(1, 8),
        chunk_tokens=st.integers(150, 900),
        chars_per_token=st.sampled_from([2, 4, 40]),
        prices=st.tuples(st.integers(0, 300), st.integers(0, 1500)),
    )
    def holds(behaviours, concurrency, chunk_tokens, chars_per_token, prices):
        input_price, output_price = (Decimal(cents) / 100 for cents in prices)
        firm.use_model(
            name=f"model {next(runs)}",
            concurrency=concurrency,
            chunk_tokens=chunk_tokens,
            chars_per_token=chars_per_token,
            input_price=float(input_price),
            output_price=float(output_price),
        )
        bills, lines_read = [], set()

        def script(request):
            """Keeps the server's own bill, which takes the most that it could for what it does not report."""
            behaviour = behaviours[request.number % len(behaviours)]
            time.sleep(request.number % 3 / 500)
            response = BEHAVIOURS[behaviour](request)
            usage = (response.body or {}).get("usage", {})
            if behaviour not in TURNED_AWAY:
                total = usage.get("total_tokens")
                bills.append(
                    (
                        usage.get("prompt_tokens", body_bytes(request)),
                        total - usage["prompt_tokens"]
                        if total
                        else usage.get("completion_tokens", request.cap),
                    )
                )
            if behaviour in READ_BY:
                lines_read.update(request.lines.values())
            return response

        server.script = script
        server.requests.clear()
        plan = firm.plan()
        run = firm.workspace.ask(plan)

        limit = plan.ceiling.limit
        assert all(request.cap == 800 for request in server.requests)
        usd = sum(read * input_price + written * output_price for read, written in bills) / 1_000_000
        assert usd <= run.spend.usd <= limit.usd
        assert len(bills) == run.spend.calls <= limit.calls
        assert sum(map(sum, bills)) <= run.spend.tokens <= limit.tokens
        assert sum(run.coverage.counts.values()) == 6
        for entry in run.coverage.documents:
            if entry.outcome == "read":
                assert set(firm.workspace.pages(entry.doc)[0].text.split("\n")) <= lines_read
        assert (run.status == "complete") == (run.coverage.counts["read"] == 6)

    runs = itertools.count()
    holds()


@given(
    limit=st.tuples(st.integers(0, 60), st.integers(0, 12), st.integers(0, 60)),
    calls=st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20), st.floats(0, 1)), max_size=12),
)
def test_threads_cannot_overdraw_a_budget(limit, calls):
    limit = Spend(usd=limit[0], calls=limit[1], input_tokens=limit[2])
    budget, exposure, seen, lock = Budget(limit), {}, [], threading.Lock()

    def call(number, usd, tokens, share):
        worst = Spend(usd=usd, calls=1, input_tokens=tokens)
        with suppress(CeilingReached):
            budget.admit(worst, CancelToken())
            with lock:
                exposure[number] = worst
                seen.append(sum(exposure.values(), Spend()))
            time.sleep(0.001)
            with lock:
                exposure[number] = Spend(usd=int(usd * share), calls=1, input_tokens=int(tokens * share))
            budget.settle(worst, exposure[number])

    threads = [threading.Thread(target=call, args=(number, *each)) for number, each in enumerate(calls)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert all(total.within(limit) for total in seen)
    fits_alone = any(Spend(usd=usd, calls=1, input_tokens=tokens).within(limit) for usd, tokens, _ in calls)
    assert bool(seen) == fits_alone


MODEL = ModelLimits(name="m", input_price="0.25", output_price="2")


@given(
    st.lists(st.tuples(st.integers(1, 9000), st.integers(0, 30000)), min_size=1, max_size=30), st.booleans()
)
def test_a_server_that_bills_as_estimated_is_never_refused(sizes, reports_usage):
    prompts = [PromptSize(estimate, estimate + more) for estimate, more in sizes]
    budget = Budget(ceiling_for(prompts, MODEL, reports_usage=reports_usage).limit)
    for estimate, bound in prompts:
        worst = Spend.priced(MODEL, bound, 800)
        budget.admit(worst, CancelToken())
        budget.settle(worst, Spend.priced(MODEL, estimate, 800) if reports_usage else worst)


def test_the_arithmetic_of_139_full_chunks():
    ceiling = ceiling_for([PromptSize(30_000, 125_000)] * 139, MODEL, reports_usage=True)
    assert ceiling.input.usd == Decimal("1.0425")
    assert ceiling.output.usd == Decimal("0.2224")
    assert float(ceiling.reserve.usd / ceiling.estimate.usd) == pytest.approx(0.125, abs=0.01)
    assert ceiling.limit.usd == Decimal("1.4225")

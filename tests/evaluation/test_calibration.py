"""Calibration against a scripted reader whose limits are known, so that the result can be checked."""

import pytest

from tests.support.model_server import completion, error
from tests.support.needle_reader import INDIRECT, LITERAL, sees_up_to
from tests.support.programmer import Programmer
from veredas_desktop.domain.calibrations import Point, largest_that_holds
from veredas_desktop.domain.scores import Share
from veredas_desktop.evaluation.calibration.trials import needles
from veredas_desktop.text.folding import folded_words

pytestmark = pytest.mark.slow

SMALL = ("--lengths", "300,1k,3k", "--chunks", "500,1500", "--trials", "2")
ONE = ("--lengths", "300", "--chunks", "none", "--trials", "2")


@pytest.fixture(autouse=True)
def _reader(server):
    # About 1,200 tokens of lines for a needle in other words, and 2,500 for a literal one.
    server.script = sees_up_to(literal=7500, indirect=3600)


def calibrate(firm, *options):
    return firm.command("calibrate", *options, "--yes", "--json")


def passes(report):
    return {(p["sweep"], p["size"], p["needle"]): p["passed"] for p in report["points"]}


def test_an_indirect_needle_shares_no_word_with_its_question():
    for topic in (topic for topics in needles().values() for topic in topics):
        asked = set(folded_words(topic["question"]))
        assert len(asked & set(folded_words(topic["literal"]))) >= 3
        assert not asked & set(folded_words(" ".join(topic["indirect"]).replace("{n}", "")))


def test_it_finds_where_the_reader_fails_and_only_adopting_changes_the_plans(firm, server):
    firm.load({"Serra/ata.txt": "Cercar o poço em 30 dias\n" * 400})
    printed = calibrate(firm, *SMALL, "--fictional")
    report = printed.json
    assert passes(report) == {
        **{("length", size, needle): 2 for size in (300, 1000) for needle in ("literal", "indirect")},
        ("length", 3000, "literal"): 0,
        ("length", 3000, "indirect"): 0,
        ("chunk", 500, "literal"): 2,
        ("chunk", 500, "indirect"): 2,
        ("chunk", 1500, "literal"): 2,
        ("chunk", 1500, "indirect"): 0,
    }
    assert report["proposed"] == {"working_budget": 1000, "chunk_tokens": 500}
    billed = sum(u["prompt_tokens"] * 0.25 + u["completion_tokens"] * 2 for u in server.billed) / 1e6
    assert report["cost"] == pytest.approx(billed)
    assert billed < report["ceiling"]
    assert printed.err.startswith("Total ceiling US$")
    assert not any("poço" in request.text for request in server.requests)
    assert firm.workspace.verify().ok

    assert "accuracy" not in firm.command("plan", "Prazos?", "--all").out
    assert firm.command("calibration-adopt", report["id"], "--chunk-tokens", 700).status == 2
    assert firm.command("calibration-adopt", report["id"], "--json").json == report["proposed"]
    assert firm.plan().chunk_tokens == 500
    assert firm.workspace.settings_file.read().free_code.working_tokens == 2000
    assert "Adopted: a working budget of 1,000" in firm.command("calibrations").out
    # Six facts of six: Wilson's lower end is 6 / (6 + 1.96²) = 0.6097, and its tenth power 0.0071.
    shown = firm.command("plan", "Prazos?", "--all").out
    assert "in chunks of 500 tokens, this model found 100% (61–100)" in shown
    assert "whole 100% of the time, and perhaps only 1%" in shown
    assert "This assumes" in shown
    assert "and 0% (0–39) of those" in firm.command("plan", "Prazos?", "--all", "--chunk-tokens", 1200).out
    assert "unmeasured" in firm.command("plan", "Prazos?", "--all", "--chunk-tokens", 5000).out
    firm.use_model(name="another")
    assert "accuracy" not in firm.command("plan", "Prazos?", "--all").out
    assert "not the model in the settings" in firm.command("calibration-adopt", report["id"]).err


def test_padding_is_one_site_s_text_at_the_length_asked_with_needles_in_its_language(firm, server):
    firm.load({f"{site}/a.txt": f"The fence of {site} and the gate.\n" * 600 for site in ("Hill", "Dale")})
    calibrate(firm, "--lengths", "2000", "--chunks", "none", "--trials", "4")
    depths = set()
    for request in server.requests:
        assert ("Hill" in request.text) != ("Dale" in request.text)
        lines = request.lines
        ((number, needle),) = ((n, text) for n, text in lines.items() if "fence" not in text)
        assert LITERAL.fullmatch(needle) or INDIRECT.fullmatch(needle)
        assert any(topic["question"] in request.text for topic in needles()["en"])
        # A line is 28 letters and spaces at 4 to a token, 3 digits at 0.7 and 3 signs at 0.9, and a little.
        assert len(lines) == pytest.approx(2000 / 12.5, rel=0.05)
        depths.add(int(4 * number / len(lines)))
    assert depths == {0, 1, 2, 3}


@pytest.mark.parametrize(
    "script",
    [
        lambda r: completion(r, [{"subject": text, "value": "", "line": n} for n, text in r.lines.items()]),
        lambda r: completion(r, [{"subject": "x", "value": "1", "line": len(r.lines) // 4 + 1}]),
        lambda r: completion(r, "no JSON"),
        lambda r: error(400, "This model's maximum context length is 100 tokens"),
    ],
    ids=["cites everything", "wrong value", "unusable", "too long for the server"],
)
def test_what_is_no_finding_does_not_pass_and_nothing_is_proposed(firm, server, script):
    server.script = script
    report = calibrate(firm, *ONE).json
    assert (report["status"], set(passes(report).values()), report["proposed"]) == ("complete", {0}, None)
    assert "none is proposed" in firm.command("calibration-adopt", report["id"]).err


def test_a_server_s_failure_is_no_failed_trial_and_the_calibration_resumes(firm, server):
    firm.use_model(concurrency=1)
    good = server.script
    server.script = lambda request: good(request) if request.number < 3 else error(401)
    halted = calibrate(firm, *ONE)
    assert (halted.status, halted.json["status"], halted.json["trials_left"]) == (3, "failed", 2)
    assert "not finished" in firm.command("calibration-adopt", halted.json["id"]).err
    firm.use_model(concurrency=1, input_price=1)
    assert "changed: the prices" in calibrate(firm, "--resume", halted.json["id"]).err
    firm.use_model(concurrency=1)
    server.script = good
    report = calibrate(firm, *ONE).json
    assert (report["id"], set(passes(report).values()), len(server.billed)) == (halted.json["id"], {2}, 4)


def test_a_root_model_s_budget_is_its_own(firm):
    Programmer(firm)
    firm.server.script = sees_up_to(10**6, 10**6)
    report = calibrate(firm, "--root", "--lengths", "2500", "--trials", "1").json
    firm.workspace.calibrations.adopt(report["id"])
    settings = firm.workspace.settings_file.read()
    assert (settings.free_code.working_tokens, settings.models.reader.chunk_tokens) == (2500, 30_000)
    assert {request.body["model"] for request in firm.server.requests} == {"scripted-root"}


@pytest.mark.parametrize(
    ("window", "lengths"),
    [(200_000, (8, 32, 64, 128)), (128_000, (8, 32, 64, 101)), (32_000, (3, 6, 12, 24))],
)
def test_the_usual_lengths_are_fitted_to_the_window(firm, window, lengths):
    firm.use_model(context_tokens=window)
    design = firm.workspace.calibrations.plan(chunks=(), trials=1).design
    assert design.lengths == tuple(1000 * length for length in lengths)


@pytest.mark.parametrize(
    "options",
    ["--lengths 500k", "--lengths 8.5", "--trials 0", "--lengths none --chunks none", "--resume x"],
)
def test_bad_options_are_refused_before_any_call(firm, server, options):
    assert (calibrate(firm, *options.split()).status, server.requests) == (2, [])


def test_a_ceiling_above_the_most_allowed_is_refused(firm, server):
    assert (calibrate(firm, *ONE, "--max-cost", "0.001").status, server.requests) == (2, [])


@pytest.mark.parametrize(
    ("literal", "indirect", "size"),
    [
        ((10, 10, 10), (10, 9, 8), 2),
        ((10, 10, 10), (10, 5, 10), 1),
        ((7, 10, 10), (6, 10, 9), 3),
        ((10, 10, 2), (0, 0, 0), 2),
        ((5, 4, 4), (4, 3, 0), None),
    ],
)
def test_the_budget_is_the_last_size_before_the_first_fall(literal, indirect, size):
    points = [
        Point("length", at, needle, Share(hits, 10), Share(hits, 10), 1, 0, 0)
        for at, pair in enumerate(zip(literal, indirect, strict=True), 1)
        for needle, hits in zip(("literal", "indirect"), pair, strict=True)
    ]
    assert largest_that_holds(points) == size

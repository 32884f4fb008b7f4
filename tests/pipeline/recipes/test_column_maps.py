"""Columns that are not plain: the model's one call, the reviewer's correction, and stopping a long table."""

import json

import pytest

from tests.support.model_server import completion
from tests.support.readings import ask, explained, fields
from veredas_desktop import VeredasError
from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.pipeline import gathering
from veredas_desktop.runs.recorder import Recorder

pytestmark = pytest.mark.slow

BY = "Revisora de Teste"
ODD = "Data;Ponto;Parâmetro;Resultado;Teto\n10/02/2026;P1;Zinco;0,9;0,18\n10/02/2026;P1;Ferro;0,1;0,3\n"
WIDE = "Data;Ponto;pH;Xyz\n10/02/2026;P1;7;1,5\n11/02/2026;P1;7;2,5\n"


def answering(firm, **roles):
    firm.server.script = lambda request: completion(request, json.dumps(roles))


def told(run):
    return sorted((fields(f).get("result", ""), f.state, *f.flags) for f in run.findings)


def outcomes(run):
    return {entry.outcome for entry in run.coverage.selected}


def test_a_plain_sheet_costs_nothing(firm):
    firm.load({"Mina/r.csv": ODD.replace("Teto", "VMP")})
    run = ask(firm, "exceedances")
    assert (run.ceiling.limit.usd, firm.server.requests, outcomes(run)) == (0, [], {Outcome.READ})


def test_one_priced_call_serves_every_table_with_that_head_and_is_kept(firm):
    firm.load({"Mina/a.csv": ODD, "Mina/b.csv": ODD.replace("P1", "P2").upper()})
    answering(firm, c5="limit")
    plan = firm.plan("?", recipe="exceedances")
    run = firm.workspace.ask(plan)
    assert plan.calls == run.spend.calls == len(firm.server.requests) == 1
    assert 0 < run.spend.usd <= plan.ceiling.limit.usd
    assert set(told(run)) == {
        ("0,1", "complies", "columns_unconfirmed"),
        ("0,9", "violates", "columns_unconfirmed"),
    }
    assert "Only the model says so" in explained(run.findings[0])
    again = ask(firm, "exceedances", fresh=False)
    assert (again.spend.calls, told(again)) == (0, told(run))


@pytest.mark.parametrize("reply", [{"c5": "date"}, {"c5": "context"}, {"c5": "unknown"}, {"c5": 3}, {}])
def test_an_answer_that_the_cells_do_not_bear_out_leaves_the_column_reported(firm, reply):
    firm.load({"Mina/r.csv": ODD})
    answering(firm, **reply)
    run = ask(firm, "exceedances")
    assert told(run) == [
        ("", "inconclusive", "cells_not_understood"),
        ("0,1", "inconclusive"),
        ("0,9", "inconclusive"),
    ]
    assert outcomes(run) == {Outcome.PARTLY_READ}


@pytest.mark.parametrize(
    ("role", "flags"),
    [("result", ()), ("context", ("columns_unconfirmed",)), ("limit", ("columns_unconfirmed",))],
)
def test_the_model_can_settle_a_guess_but_not_make_results_vanish(firm, role, flags):
    firm.load({"Mina/r.csv": WIDE})
    answering(firm, c4=role)
    found = [f for f in ask(firm, "exceedances").findings if fields(f)["subject"] == "Xyz"]
    assert [(f.citations[0].cell, f.flags) for f in found] == [("CSV!D2", flags), ("CSV!D3", flags)]


@pytest.mark.parametrize(
    ("sheet", "role"),
    [
        ("Data;pH;Xyz\n10/02/2026;7;A. Lima\n11/02/2026;8;B. Reis\n", "parameter"),
        ("Parâmetro;Resultado;Xyz\nZinco;1;743\nFerro;2;743\npH;7;743\n", "limit"),
        ("Parâmetro;Resultado;Xyz\nZinco;1;881\nZinco;2;882\nZinco;7;883\n", "limit"),
    ],
)
def test_a_role_that_the_rest_of_the_table_rules_out_is_neither_offered_nor_taken(firm, sheet, role):
    firm.load({"Mina/r.csv": sheet})
    answering(firm, c3=role)
    ask(firm, "exceedances")
    offered = firm.server.requests[0].body["response_format"]["json_schema"]["schema"]["properties"]["c3"][
        "enum"
    ]
    assert role not in (*offered, firm.workspace.tables.maps()[0].columns[2].role)


def test_a_failed_call_leaves_the_run_partial_with_what_code_read(firm):
    firm.load({"Mina/r.csv": ODD})
    firm.server.script = lambda request: (401, {"error": {"message": "no"}})
    run = ask(firm, "exceedances")
    assert (run.status, len(run.findings)) == (RunStatus.PARTIAL, 3)


def test_a_table_that_gave_nothing_is_not_read_in_full_until_a_reviewer_says_so(firm):
    firm.load({"Mina/r.csv": "Nome;Cargo\nA;B\nC;D\n"})
    answering(firm)
    assert outcomes(ask(firm, "exceedances")) == {Outcome.PARTLY_READ}
    firm.workspace.tables.confirm(firm.workspace.tables.maps()[0], by=BY)
    assert outcomes(ask(firm, "exceedances")) == {Outcome.READ}


def test_the_reviewers_correction_wins_is_named_and_can_be_forgotten(firm):
    firm.load({"Mina/r.csv": ODD})
    answering(firm, c5="minimum")
    ask(firm, "exceedances")
    [listed] = firm.command("columns", "--json").json
    assert (listed["settled"], listed["columns"][4]["role"]) == (False, "minimum")
    arguments = ("columns", listed["id"], "--role", "teto=limit", "--unit", "4=mg/L")
    assert firm.command(*arguments).status == 2
    assert f"Confirmed by {BY}" in firm.command(*arguments, "--by", BY).out
    run = ask(firm, "exceedances")
    assert (told(run), run.spend.calls) == ([("0,1", "complies"), ("0,9", "violates")], 0)
    assert (fields(run.findings[0])["unit"], BY in explained(run.findings[0])) == ("mg/L", True)
    assert firm.command("columns", listed["id"], "--forget", "--json").json["columns"][4]["role"] == "unknown"


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"roles": {9: "limit"}}, "not one column"),
        ({"roles": {5: "teto"}}, "Use one of"),
        ({"units": {4: "5 ?"}}, "unit"),
    ],
)
def test_a_wrong_correction_is_refused(firm, change, cause):
    firm.load({"Mina/r.csv": ODD})
    with pytest.raises(VeredasError, match=cause):
        firm.workspace.tables.confirm(firm.workspace.tables.maps()[0], by=BY, **change)


def long_sheet(firm, monkeypatch):
    monkeypatch.setattr(gathering, "_GRACE_SECONDS", 0)
    firm.load({"Mina/r.csv": "Ponto;pH\n" + "".join(f"P{n};7\n" for n in range(50))})


def test_the_time_limit_stops_a_table(firm, monkeypatch):
    long_sheet(firm, monkeypatch)
    run = ask(firm, "exceedances", max_seconds=0)
    assert (run.status, run.findings, outcomes(run)) == (RunStatus.PARTIAL, (), {Outcome.PARTLY_READ})


def test_cancelling_keeps_what_was_recorded_and_resuming_gives_the_rest(firm, monkeypatch):
    long_sheet(firm, monkeypatch)
    cancel, record, seen = CancelToken(), Recorder.record, []

    def cancel_at_the_tenth(self, event, documents=()):
        record(self, event, documents)
        seen.append(event.KIND)
        if seen.count("found") == 10:
            cancel.cancel()

    monkeypatch.setattr(Recorder, "record", cancel_at_the_tenth)
    run = firm.workspace.ask(firm.plan("?", recipe="exceedances"), cancel=cancel)
    assert (run.status, len(run.findings), outcomes(run)) == (RunStatus.STOPPED, 10, {Outcome.PARTLY_READ})
    resumed = firm.command("resume", run.id, "--yes", "--json").json
    assert (resumed["status"], len(resumed["findings"]), resumed["not_fully_read"]) == ("complete", 50, [])

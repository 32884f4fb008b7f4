"""Asking again, or resuming, neither loses a decision nor applies one unasked."""

import datetime

import pytest

from tests.support.firm import conditions
from tests.support.model_server import error, finds_deadlines
from tests.support.readings import ask, fields, reader
from tests.support.reviews import BY, LICENCE, OTHER, answer, quick_loading, record  # noqa: F401
from veredas_desktop import VeredasError
from veredas_desktop.domain.findings import Excerpt

pytestmark = pytest.mark.usefixtures("quick_loading")


def test_a_second_run_shows_what_differs_and_only_offers_decisions(firm):
    workspace = firm.workspace
    firm.load(
        {
            "A/a.txt": conditions(3) + "\nCercar o poço.",
            "A/b.txt": conditions(1, 4),
            "A/c.txt": conditions(1, 5),
        }
    )
    first = firm.ask()
    ids = [finding.id for finding in first.findings]
    for key in (ids[0], ids[3], ids[4]):
        workspace.decide(first.id, key, "confirm", by=BY)
    workspace.decide(first.id, ids[1], "reject", by=BY, reason="revogada")
    workspace.review.correct_finding(first.id, ids[2], by=BY, fields={"value": "13 dias úteis"})
    added = workspace.review.add_finding(
        first.id, [Excerpt("A/a.txt", quote="Cercar o poço")], "Cerca", by=BY
    )
    (firm.folder / "A/c.txt").unlink()
    firm.load({"A/b.txt": conditions(1, 4) + "\nSem efeito.", "A/d.txt": conditions(1, 6)})
    firm.ask()
    second = firm.ask()

    comparison = workspace.review.compare_runs(second.id)
    assert (comparison.earlier, second.undecided) == (first.id, 5)
    assert [(d.kind, d.finding.citations[0].path, d.offered) for d in comparison.differences] == [
        ("changed", "A/b.txt", False),
        ("new", "A/d.txt", False),
        ("gone", "A/a.txt", True),
        ("gone", "A/c.txt", False),
        *[("same", "A/a.txt", True)] * 3,
    ]
    with pytest.raises(VeredasError, match="Decide it afresh"):
        workspace.review.carry_over(second.id, first.id, by=OTHER, findings=[added.id, second.findings[3].id])
    assert workspace.run(second.id).acts == ()

    assert workspace.review.carry_over(second.id, first.id, by=OTHER) == 3
    assert workspace.review.carry_over(second.id, first.id, by=OTHER, findings=[added.id]) == 1
    now = workspace.run(second.id).findings
    assert [f.decision and f.decision.verdict for f in now] == [
        "confirm",
        "reject",
        "confirm",
        "confirm",
        None,
        None,
    ]
    assert {(f.decision.by, f.decision.carried_from) for f in now[:4]} == {(OTHER, first.id)}
    assert (fields(now[2])["value"], fields(now[2].original)["value"]) == ("13 dias úteis", "13 dias")
    assert workspace.review.compare_runs(second.id).offers == ()


def test_a_finding_whose_state_changed_is_not_taken_over_with_the_rest(firm):
    firm.load({"Mina/LO 7-2025.txt": LICENCE})
    firm.server.script = reader()
    first = ask(firm, "conditions", as_of=datetime.date(2025, 2, 10))
    for finding in first.findings:
        firm.workspace.decide(first.id, finding.id, "confirm", by=BY)
    second = ask(firm, "conditions")
    firm.workspace.review.carry_over(second.id, first.id, by=BY)
    findings = firm.workspace.run(second.id).findings
    assert [(f.state, bool(f.decision)) for f in findings] == [
        ("valid", True),
        ("overdue", False),
        ("upcoming", True),
    ]


def test_resuming_sets_aside_a_decision_whose_finding_it_changes(firm, server):
    workspace, careful = firm.workspace, reader()
    firm.use_model(concurrency=1, chunk_tokens=100)
    firm.load({"Mina/LO 7-2025.txt": LICENCE, "Mina/recibo.txt": "RECIBO DE PROTOCOLO" + "\nSem mais." * 60})
    server.script = lambda r: error(400) if set(r.lines.values()) == {"Sem mais."} else careful(r)
    run = ask(firm, "conditions")
    before = run.findings[1]
    assert (run.status, before.state) == ("partial", "undetermined")
    workspace.decide(run.id, before.id, "confirm", by=BY)
    added = workspace.review.add_finding(
        run.id, [Excerpt("Mina/recibo.txt", quote="Sem mais")], "Fecho", by=BY
    )

    server.script = careful
    run = workspace.ask(workspace.plan_to_resume(run.id))
    assert (run.findings[1].state, run.findings[1].decision, added in run.findings) == ("overdue", None, True)
    assert [(f.id, f.decision.by) for f in run.superseded] == [(before.id, BY)]
    assert "1 decided finding was changed or withdrawn" in answer(run)
    assert [(d.kind, d.offered) for d in workspace.review.compare_runs(run.id).differences] == [
        ("changed", True)
    ]


def test_a_decision_holds_only_for_the_finding_as_it_was_seen(firm):
    firm.load({"A/a.txt": conditions(1)})
    workspace, run = firm.workspace, firm.ask()
    seen = run.findings[0]
    workspace.decide(run.id, seen.id, "confirm", by=BY)
    assert record(workspace, run, [seen.model_copy(update={"step": 9})]).undecided == 0
    assert record(workspace, run, [seen.model_copy(update={"flags": ("unread_document",)})]).undecided == 1
    assert [d.offered for d in workspace.review.compare_runs(run.id).differences] == [True]
    again = record(workspace, run, [seen])
    assert (again.undecided, again.superseded) == (0, ())


def test_a_sample_says_nothing_of_what_was_read_after_it(firm, server):
    firm.use_model(concurrency=1)
    firm.load({"A/a.txt": "Nada.", "B/b.txt": "Tampouco."})
    server.script = lambda request: error(400) if "Tampouco" in request.text else finds_deadlines(request)
    run = firm.ask()
    assert firm.workspace.review.draw_sample(run.id, by=BY).population == 1
    server.script = finds_deadlines
    assert firm.workspace.ask(firm.workspace.plan_to_resume(run.id)).samples[0].not_covered == 1

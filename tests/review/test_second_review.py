"""The reviewer's conclusion, the second review, and the queue."""

import json

import pytest

from tests.support.custody import Forgery, load, members_of, places_with
from tests.support.signing import PREPARER, REVIEWER, confirm_all, sign
from veredas_desktop import VeredasError, Workspace
from veredas_desktop.workspace.standalone import verify_dossier


@pytest.fixture
def run(firm):
    load(firm, {"A/a.txt": "Em 10 dias.\nEm 20 dias.", "B/b.txt": "Em 30 dias."})
    run = firm.ask()
    confirm_all(firm.workspace, run)
    return run


def next_step(firm):
    ((_, progress),) = firm.workspace.review.queue()
    return progress.next_step, progress.waits_for


def test_a_conclusion_is_replaced_undone_withdrawn_and_signed(firm, run):
    workspace = firm.workspace

    def shown():
        return firm.command("show", run.id, "--json").json["conclusion_by_reviewer"]

    assert shown() is None
    for text in ("Tudo em dia.", " Falta o laudo.\nCobrar. "):
        firm.command("conclude", run.id, text, "--by", PREPARER)
    assert shown() == "Falta o laudo.\nCobrar."
    workspace.review.undo(run.id, by=PREPARER)
    sign(workspace, run.id, PREPARER)
    assert "addendum" in firm.command("conclude", run.id, "", "--by", PREPARER).err
    now = workspace.run(run.id)
    assert (shown(), now.as_signed[0].conclusion_by_reviewer.text) == (None, "Tudo em dia.")
    assert [act.kind for act in now.unsigned_addenda] == ["conclude"]
    assert workspace.verify().ok
    for text, cause in (("", "none to withdraw"), ("x" * 20_001, "Shorten")):
        with pytest.raises(VeredasError, match=cause):
            workspace.review.conclude(run.id, text, by=PREPARER)


def test_a_conclusion_says_when_the_findings_changed_after_it(firm, run):
    workspace, first = firm.workspace, run.findings[0].id
    workspace.review.conclude(run.id, "Três prazos.", by=PREPARER)
    workspace.review.note(run.id, first, "visto", by=PREPARER)
    workspace.decide(run.id, first, "confirm", by=PREPARER)
    assert not workspace.run(run.id).conclusion_by_reviewer.overtaken
    workspace.decide(run.id, first, "reject", by=PREPARER, reason="revogado")
    assert "changed after this conclusion" in firm.command("show", run.id).out


def test_ticks_are_no_addenda_lapse_with_the_decision_and_are_counted_in_the_signature(firm, run, tmp_path):
    workspace, ids = firm.workspace, [finding.id for finding in run.findings]
    with pytest.raises(VeredasError, match="once the preparer has signed"):
        workspace.review.tick(run.id, ids[0], by=REVIEWER)
    assert sign(workspace, run.id, PREPARER).checked is None
    with pytest.raises(VeredasError, match="for someone else"):
        workspace.review.tick(run.id, ids[0], by=PREPARER.upper())
    assert firm.command("tick", run.id, *ids, "--by", REVIEWER, "--json").json == {
        "checked": 3,
        "findings": 3,
    }
    workspace.review.tick(run.id, ids[2], by=REVIEWER, checked=False)
    assert workspace.run(run.id).addenda == ()

    workspace.decide(run.id, ids[0], "reject", by=PREPARER, reason="engano")
    assert workspace.run(run.id).second_review.checked_by(REVIEWER) == {ids[1]}
    workspace.review.undo(run.id, by=PREPARER)
    signature = sign(workspace, run.id, REVIEWER)
    assert (signature.role, signature.checked, signature.findings) == ("reviewer", 2, 3)
    assert "checked 2 of 3 findings" in firm.command("show", run.id).out
    with pytest.raises(VeredasError, match="nothing"):
        workspace.review.undo(run.id, by=REVIEWER)

    workspace.export(run.id, dossier := tmp_path / "run.zip")
    texts = (text for text in members_of(dossier).values() if b'"veredas-signature"' in text)
    assert {m["version"]: m.get("checked", "absent") for m in map(json.loads, texts)} == {1: "absent", 2: 2}
    forgery = Forgery(dossier)
    forgery.entries[-1]["payload"] = forgery.put(
        {"signature": forgery.take(forgery.entries[-1]["payload"])["signature"] | {"checked": 3}}
    )
    assert verify_dossier(dossier).ok
    assert [p.code for p in verify_dossier(forgery.write(tmp_path / "forged.zip")).problems] == [
        "problem.signature_fails"
    ]


def test_a_returned_run_waits_for_its_preparer_to_clear_the_notes_and_sign_again(firm, run):
    workspace, review = firm.workspace, firm.workspace.review
    assert next_step(firm) == ("sign", PREPARER)
    sign(workspace, run.id, PREPARER)
    assert next_step(firm) == ("review", None)
    with pytest.raises(VeredasError, match="Say why"):
        review.return_to_preparer(run.id, by=REVIEWER)
    add = ("review-note", "add", run.id, "E a prorrogação?", "--finding", run.findings[0].id)
    number = firm.command(*add, "--by", REVIEWER, "--json").json["number"]
    assert firm.command("return", run.id, "--by", REVIEWER).status == 0
    assert next_step(firm) == ("clear_points", PREPARER)
    for name in (PREPARER, REVIEWER):
        with pytest.raises(VeredasError, match="1 review note is still open"):
            sign(workspace, run.id, name)
    with pytest.raises(VeredasError, match="Only the preparer"):
        review.clear_point(run.id, number, "Não houve.", by="Terceira Pessoa")
    firm.command("review-note", "clear", run.id, number, "Não houve.", "--by", PREPARER)
    assert next_step(firm) == ("sign_again", PREPARER)
    with pytest.raises(VeredasError, match="must sign it again"):
        sign(workspace, run.id, REVIEWER)
    sign(workspace, run.id, PREPARER)
    assert next_step(firm) == ("review", REVIEWER)
    assert sign(workspace, run.id, REVIEWER).checked == 0
    assert (next_step(firm), workspace.run(run.id).addenda, workspace.verify().ok) == (
        ("done", None),
        (),
        True,
    )
    assert "Não houve." in firm.command("review-note", "list", run.id).out

    review.note(run.id, run.findings[0].id, "depois", by=PREPARER)
    assert next_step(firm) == ("sign_addenda", PREPARER)
    sign(workspace, run.id, PREPARER)
    assert next_step(firm) == ("review", REVIEWER)


def test_the_queue_follows_the_corpus(firm, run):
    (listed,) = firm.command("reviews", "--json").json
    assert [listed[key] for key in ("sites", "decided", "findings", "stale")] == [["A", "B"], 3, 3, False]
    load(firm, {"A/nova.txt": "Em 5 dias."})
    assert "out of date" in firm.command("reviews").out


@pytest.mark.parametrize("imported", [False, True])
def test_what_reviewers_wrote_travels_and_goes_with_an_erasure(firm, run, tmp_path, imported):
    workspace, review = firm.workspace, firm.workspace.review
    review.conclude(run.id, "zqword na conclusão", by=PREPARER)
    sign(workspace, run.id, PREPARER)
    for finding in (None, run.findings[0].id):
        point = review.raise_point(run.id, "zqword no ponto", by=REVIEWER, finding=finding)
        review.clear_point(run.id, point.number, "zqword na resposta", by=PREPARER)
    kept = review.raise_point(run.id, "Só de B.", by=REVIEWER, finding=run.findings[2].id)
    review.return_to_preparer(run.id, by=REVIEWER, reason="zqword na devolução")
    workspace.export(run.id, tmp_path / "run.zip")
    with Workspace(tmp_path / "other" if imported else workspace.folder) as here:
        here.import_dossier(tmp_path / "run.zip")
        assert here.run(run.id).conclusion_by_reviewer.text == "zqword na conclusão"
        here.review.queue()
        here.custody.erase(here.custody.plan_erasure(site="A"), by=REVIEWER)
        assert (places_with(here.folder, "zqword"), here.verify().problems) == ([], ())
        assert here.run(run.id).second_review.open_points == (kept,)

"""What an imported dossier changes in the register: only what somebody has signed."""

from datetime import date

import pytest

from tests.support.firm import Firm
from tests.support.readings import ask, fields
from tests.support.register import BY, item, said, supply, update, view
from tests.support.signing import PREPARER, confirm_all, sign

LIT = date(2026, 8, 20)


@pytest.fixture
def other(firm, tmp_path):
    """A second workspace, with the same documents."""
    (root := tmp_path / "other").mkdir()
    other = Firm(root, firm.server)
    with other.workspace:
        update(firm)
        update(other)
        yield other


def mine(firm):
    run = ask(firm, "conditions", sites=("Mina",), fresh=False)
    return run, {fields(finding).get("item"): finding.id for finding in run.findings}


def send(run, sender, receiver):
    sender.workspace.export(run.id, file := sender.folder.parent / "dossier.zip")
    return receiver.command("import", file).out


def states(firm):
    return [item(firm, number).state for number in (1, 2)]


@pytest.mark.parametrize("signer", ["sender", "receiver"])
def test_an_unsigned_dossier_changes_nothing_and_says_so_until_it_is_signed(firm, other, signer):
    supply(other, item(other, 2), "start", LIT)
    run, ids = mine(other)
    confirm_all(other.workspace, run)
    other.workspace.decide(run.id, ids["1"], "reject", by=BY, reason="Não se aplica.")
    assert "do not change the register" in send(run, other, firm)
    assert (states(firm), view(firm).facts) == (["overdue", "not_triggered"], [])
    assert (firm.workspace.run(run.id).facts, mine(firm)[0].facts) == (run.facts, ())
    assert [(each.cause, each.run) for each in view(firm).unapplied] == [("unsigned", run.id)] * 5
    assert view(firm, site="Pedreira").unapplied == []
    assert "counts from 20/08/2026" in firm.command("register", "unapplied").out
    sign((other if signer == "sender" else firm).workspace, run.id, PREPARER)
    if signer == "sender":
        assert "do not change the register" not in send(run, other, firm)
    assert (states(firm), view(firm).unapplied) == (["undetermined", "upcoming"], [])


def test_what_comes_back_after_the_last_signature_neither_adds_nor_takes_away(firm, other):
    run, ids = mine(firm)
    confirm_all(firm.workspace, run)
    sign(firm.workspace, run.id, PREPARER)
    fact = firm.workspace.review.supply(run.id, ids["2"], said("start", LIT)).fact
    send(run, firm, other)
    other.workspace.review.undo(run.id, by=BY)
    other.workspace.decide(run.id, ids["1"], "reject", by=BY, reason="Não se aplica.")
    assert "do not change the register" in send(run, other, firm)
    assert (states(firm), view(firm).facts) == (["overdue", "upcoming"], [fact])
    assert item(firm, 1).verdict.confirmed_by == PREPARER
    assert "register_verdict.rejected" in [each.what.code for each in view(firm).unapplied]

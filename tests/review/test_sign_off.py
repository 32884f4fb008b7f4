import sqlite3
import zlib
from contextlib import closing

import pytest

from tests.support.model_server import completion, error
from veredas_desktop import VeredasError

PREPARER, REVIEWER = "Preparadora de Teste", "Revisor de Teste"


@pytest.fixture
def run(firm):
    firm.load({"A/a.txt": "Em 10 dias.\nEm 20 dias.", "B/b.txt": "Nada."})
    return firm.ask(terms=("dias",))


def confirm_all(firm, run):
    for finding in run.findings:
        firm.workspace.decide(run.id, finding.id, "confirm", by=PREPARER)


def test_signing_waits_for_every_decision_and_then_fixes_them(firm, run):
    workspace, (first, second) = firm.workspace, run.findings
    workspace.decide(run.id, first.id, "confirm", by=PREPARER)
    with pytest.raises(VeredasError, match="1 finding is undecided"):
        workspace.sign(run.id, by=PREPARER)
    with pytest.raises(VeredasError, match="needs a reason"):
        workspace.decide(run.id, second.id, "reject", by=PREPARER, reason=" ")
    workspace.decide(run.id, second.id, "confirm", by=PREPARER)
    workspace.decide(run.id, second.id, "reject", by=PREPARER, reason="outro prazo")
    with pytest.raises(VeredasError, match="name"):
        workspace.sign(run.id, by=" ")
    workspace.sign(run.id, by=PREPARER)
    with pytest.raises(VeredasError, match="can no longer change"):
        workspace.decide(run.id, first.id, "reject", by=PREPARER, reason="tarde")
    assert [finding.decision.verdict for finding in workspace.run(run.id).findings] == ["confirm", "reject"]


def test_the_second_signer_is_another_person_and_the_last(firm, run):
    confirm_all(firm, run)
    assert firm.workspace.sign(run.id, by=PREPARER).role == "preparer"
    with pytest.raises(VeredasError, match="another person"):
        firm.workspace.sign(run.id, by=f" {PREPARER.upper()}")
    assert firm.workspace.sign(run.id, by=REVIEWER).role == "reviewer"
    with pytest.raises(VeredasError, match="already signed"):
        firm.workspace.sign(run.id, by="Terceira Pessoa")
    assert firm.workspace.verify().signers == (PREPARER, REVIEWER)


@pytest.mark.parametrize(
    ("files", "script", "cause"),
    [
        ({"A/b.pdf": b""}, lambda r: completion(r, []), "could not be read"),
        ({}, lambda r: error(401), "did not read all"),
        ({}, lambda r: completion(r, [{"line": 9, "subject": "x", "value": ""}]), "no located citation"),
    ],
)
def test_a_gap_needs_a_written_reservation(firm, server, files, script, cause):
    firm.load({"A/a.txt": "10 dias", **files})
    server.script = script
    run = firm.ask()
    confirm_all(firm, run)
    with pytest.raises(VeredasError, match=cause):
        firm.workspace.sign(run.id, by=PREPARER)
    assert firm.workspace.sign(run.id, by=PREPARER, reservation="Ciente.").reservation == "Ciente."


def database(firm):
    return closing(sqlite3.connect(firm.workspace.folder / "veredas.sqlite", isolation_level=None))


@pytest.mark.parametrize("statement", ["UPDATE journal SET at = ''", "DELETE FROM journal"])
def test_the_journal_is_append_only(firm, run, statement):
    with database(firm) as db, pytest.raises(sqlite3.IntegrityError, match="append-only"):
        db.execute(statement)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE journal SET at = '2020-01-01T00:00:00+00:00' WHERE kind = 'decided'",
        "DELETE FROM journal WHERE kind = 'found'",
        "DELETE FROM journal WHERE kind = 'signed'",
        "DELETE FROM journal WHERE chain != 'workspace'",
        "DELETE FROM journal WHERE id = (SELECT max(id) FROM journal)",
        "UPDATE journal SET position = -position WHERE kind = 'step'",
        "UPDATE blobs SET deflated = :forged WHERE hash IN (SELECT payload FROM journal WHERE kind='found')",
        "UPDATE blobs SET deflated = :forged WHERE hash NOT IN (SELECT payload FROM journal)",
    ],
)
def test_tampering_is_found(firm, run, statement):
    confirm_all(firm, run)
    firm.workspace.sign(run.id, by=PREPARER)
    assert firm.command("verify").status == 0
    with database(firm) as db:
        db.executescript("DROP TRIGGER journal_is_never_changed; DROP TRIGGER journal_is_never_shortened")
        db.execute(statement, {"forged": zlib.compress(b"{}")})
    printed = firm.command("verify", "--json")
    assert (printed.status, printed.json["ok"]) == (1, False)


@pytest.mark.parametrize(
    ("change", "stale"),
    [
        ({"B/b.txt": "Ainda nada.", "B/new.txt": "Outro assunto."}, False),
        ({"B/new.txt": "Em 5 dias."}, True),
        ({"B/new.pdf": b""}, True),
        ({"A/a.txt": "Revogada."}, True),
    ],
)
def test_a_run_is_stale_once_a_document_that_bears_on_it_changes(firm, run, change, stale):
    firm.load(change)
    again = firm.workspace.run(run.id)
    assert again.stale == stale
    assert again.findings == run.findings
    assert firm.workspace.stored_page(again.findings[0].citations[0].extraction, 1)[0].text.startswith(
        "Em 10 dias."
    )

import json
import os

import pytest

from tests.support.custody import load
from tests.support.model_server import completion, error, finds_deadlines
from tests.support.signing import PASSPHRASE, PREPARER, REVIEWER, confirm_all, sign
from veredas_desktop import VeredasError, Workspace
from veredas_desktop.custody import keys
from veredas_desktop.custody.keys import SCRYPT_COST as REAL_COST
from veredas_desktop.custody.signing import unsigned_addenda

pytestmark = pytest.mark.slow


@pytest.fixture
def run(firm):
    load(firm, {"A/a.txt": "Em 10 dias.\nEm 20 dias.", "B/b.txt": "Nada."})
    return firm.ask(terms=("dias",))


def test_signing_waits_for_every_decision(firm, run):
    workspace, (first, second) = firm.workspace, run.findings
    workspace.decide(run.id, first.id, "confirm", by=PREPARER)
    with pytest.raises(VeredasError, match="1 finding is undecided"):
        sign(workspace, run.id, PREPARER)
    with pytest.raises(VeredasError, match="needs a reason"):
        workspace.decide(run.id, second.id, "reject", by=PREPARER, reason=" ")
    workspace.decide(run.id, second.id, "reject", by=PREPARER, reason="outro prazo")
    with pytest.raises(VeredasError, match="name"):
        workspace.sign(run.id, by=" ", passphrase=PASSPHRASE)
    assert sign(workspace, run.id, PREPARER).role == "preparer"


def test_the_second_signer_is_another_person_and_the_last(firm, run):
    confirm_all(firm.workspace, run)
    sign(firm.workspace, run.id, PREPARER)
    firm.workspace.add_reviewer(PREPARER, "outra senha")
    with pytest.raises(VeredasError, match="another person"):
        firm.workspace.sign(run.id, by=f" {PREPARER.upper()}", passphrase="outra senha")
    assert sign(firm.workspace, run.id, REVIEWER).role == "reviewer"
    with pytest.raises(VeredasError, match="already signed"):
        sign(firm.workspace, run.id, "Terceira Pessoa")
    assert [(s.name, s.known) for s in firm.workspace.verify().signers] == [
        (PREPARER, True),
        (REVIEWER, True),
    ]


def test_a_later_change_is_an_addendum_that_each_signer_may_sign(firm, run):
    workspace = firm.workspace
    confirm_all(workspace, run)
    sign(workspace, run.id, PREPARER)
    sign(workspace, run.id, REVIEWER)
    workspace.decide(run.id, run.findings[0].id, "reject", by=REVIEWER, reason="revogada")
    assert unsigned_addenda(workspace.run(run.id)) == 1
    assert "1 record after its last signature" in firm.command("verify").out
    assert [sign(workspace, run.id, name).role for name in (REVIEWER, PREPARER)] == ["addendum"] * 2
    with pytest.raises(VeredasError, match="already signed"):
        sign(workspace, run.id, REVIEWER)
    result = workspace.verify()
    assert (result.ok, result.runs[0].unsigned) == (True, 0)


def test_a_decision_made_while_the_run_goes_on_is_no_tampering(firm, server):
    def decide_the_first(request):
        going = firm.workspace.run(firm.workspace.runs()[0].id)
        confirm_all(firm.workspace, going)
        return finds_deadlines(request)

    def check(progress):
        seen.append(firm.workspace.verify().problems)

    firm.use_model(concurrency=1)
    load(firm, {"A/a.txt": "Em 10 dias.", "B/b.txt": "Em 20 dias."})
    server.script, seen = decide_the_first, []
    run = firm.workspace.ask(firm.plan(), on_progress=check)
    assert ([bool(finding.decision) for finding in run.findings], set(seen)) == ([True, False], {()})


def test_nobody_signs_a_change_that_they_were_not_shown(firm, run):
    confirm_all(firm.workspace, run)
    shown = firm.workspace.run(run.id)
    firm.workspace.add_reviewer(PREPARER, PASSPHRASE)
    firm.workspace.decide(run.id, run.findings[0].id, "reject", by=REVIEWER, reason="entretanto")
    with pytest.raises(VeredasError, match="changed it after it was shown"):
        firm.workspace.sign(shown, by=PREPARER, passphrase=PASSPHRASE)


@pytest.mark.parametrize(
    ("files", "script", "cause"),
    [
        ({"A/b.pdf": b""}, lambda r: completion(r, []), "could not be read"),
        ({}, lambda r: error(401), "did not read all"),
        ({}, lambda r: completion(r, [{"line": 9, "subject": "x", "value": ""}]), "no located citation"),
    ],
)
def test_a_gap_needs_a_written_reservation(firm, server, files, script, cause):
    load(firm, {"A/a.txt": "10 dias", **files})
    server.script = script
    run = firm.ask()
    confirm_all(firm.workspace, run)
    with pytest.raises(VeredasError, match=cause):
        sign(firm.workspace, run.id, PREPARER)
    assert sign(firm.workspace, run.id, PREPARER, "Ciente.").reservation == "Ciente."


def test_a_key_from_the_command_line_and_a_new_one_after_a_lost_passphrase(firm, run, monkeypatch):
    confirm_all(firm.workspace, run)
    refused = firm.command("sign", run.id, "--by", PREPARER)
    assert (refused.status, "reviewer add" in refused.err) == (2, True)
    monkeypatch.setenv("VEREDAS_PASSPHRASE", "a primeira")
    first = firm.command("reviewer", "add", PREPARER, "--registration", "CREA 1", "--json").json
    signed = firm.command("sign", run.id, "--by", PREPARER, "--json").json
    assert (signed["fingerprint"], signed["registration"]) == (first["fingerprint"], "CREA 1")

    firm.workspace.review.note(run.id, run.findings[0].id, "depois", by=PREPARER)
    monkeypatch.setenv("VEREDAS_PASSPHRASE", "a segunda")
    assert "does not open the key" in firm.command("sign", run.id, "--by", PREPARER).err
    second = firm.command("reviewer", "add", PREPARER, "--json").json
    assert (second["outcome"], second["registration"]) == ("replaced", "CREA 1")
    assert firm.command("sign", run.id, "--by", PREPARER).status == 0
    result = firm.command("verify", "--json").json
    assert result["ok"]
    assert [signer["fingerprint"] for signer in result["signers"]] == [
        first["fingerprint"],
        second["fingerprint"],
    ]
    assert first["fingerprint"] != second["fingerprint"]


def test_one_key_serves_every_workspace_and_survives_a_mistyped_passphrase(firm, tmp_path):
    made = firm.workspace.add_reviewer(PREPARER, "a\u00e7\u00e3o")
    assert firm.workspace.add_reviewer(PREPARER, "engano").outcome == "replaced"
    with Workspace(tmp_path / "other") as other:
        assert other.custody.reviewers() == ()
        again = other.add_reviewer(PREPARER, "ac\u0327a\u0303o")
        assert (again.outcome, again.signer, other.custody.reviewers()[0].known) == (
            "same",
            made.signer,
            True,
        )
        assert other.add_reviewer(PREPARER, "ação", new_key=True).signer != made.signer


def test_the_private_key_is_sealed_and_is_never_in_the_workspace(firm, monkeypatch):
    monkeypatch.setattr(keys, "SCRYPT_COST", REAL_COST)
    firm.workspace.add_reviewer(PREPARER, PASSPHRASE)
    secret = keys.open_key(PREPARER, PASSPHRASE).private.private_bytes_raw()
    (file,) = keys.keys_folder().iterdir()
    assert not file.is_relative_to(firm.workspace.folder)
    assert os.name == "nt" or file.stat().st_mode & 0o077 == 0
    assert json.loads(file.read_text("utf-8"))["keys"][0]["cost"] >= 2**17
    for path in [file, *firm.workspace.folder.glob("veredas.*")]:
        assert not any(
            part in path.read_bytes() for part in (secret, secret.hex().encode(), PASSPHRASE.encode())
        )


def test_a_key_file_that_was_edited_does_not_sign_and_is_kept_when_replaced(firm):
    firm.workspace.add_reviewer(PREPARER, PASSPHRASE, registration="CREA 1")
    (file,) = keys.keys_folder().iterdir()
    file.write_bytes(file.read_bytes().replace(b"CREA 1", b"CREA 2"))
    with pytest.raises(VeredasError, match="does not open"):
        keys.open_key(PREPARER, PASSPHRASE)
    file.write_bytes(b"\xff{")
    with pytest.raises(VeredasError, match="is damaged"):
        keys.open_key(PREPARER, PASSPHRASE)
    with pytest.raises(VeredasError, match="needs a passphrase"):
        firm.workspace.add_reviewer(PREPARER, " ")
    firm.workspace.add_reviewer(PREPARER, PASSPHRASE)
    assert len(list(keys.keys_folder().iterdir())) == 2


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
    load(firm, change)
    again = firm.workspace.run(run.id)
    assert again.stale == stale
    assert again.findings == run.findings
    assert firm.workspace.corpus.stored_page(again.findings[0].citations[0].extraction, 1)[0].text.startswith(
        "Em 10 dias."
    )

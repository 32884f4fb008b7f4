import zipfile

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from tests.support.custody import FIELDS, Forgery, canonical, load, members_of, sha256, zip_of
from tests.support.firm import pdf_of
from tests.support.signing import PREPARER, REVIEWER, confirm_all, sign
from veredas_desktop import Request, VeredasError, Workspace
from veredas_desktop.cli.app import run as run_command
from veredas_desktop.custody import dossiers
from veredas_desktop.workspace import default_folder
from veredas_desktop.workspace.standalone import verify_dossier

pytestmark = pytest.mark.slow

FILES = {
    "A/a.pdf": pdf_of("Laudo em 10 dias."),
    "A/sem prazo.txt": "Nada.",
    "Sigiloso/zqname.txt": "Em 20 dias.",
}


@pytest.fixture
def run(firm):
    load(firm, FILES)
    made = firm.ask(sites=("A",), terms=("dias",))
    confirm_all(firm.workspace, made)
    sign(firm.workspace, made.id, PREPARER)
    return firm.workspace.run(made.id)


@pytest.fixture
def dossier(firm, run, tmp_path):
    firm.workspace.export(run.id, tmp_path / "run.zip")
    return tmp_path / "run.zip"


@pytest.fixture
def other(tmp_path):
    with Workspace(tmp_path / "other") as workspace:
        yield workspace


def test_there_and_back_again(firm, run, dossier, other, tmp_path):
    assert other.import_dossier(dossier).outcome == "new"
    arrived = other.run(run.id)
    assert (arrived.findings, arrived.steps, arrived.signatures) == (run.findings, run.steps, run.signatures)
    assert (arrived.coverage.counts, arrived.stale) == (run.coverage.counts, False)
    assert (other.documents(), other.search("laudo")) == ([], [])
    cited = run.findings[0].citations[0].extraction
    assert other.corpus.draw_page(cited, 1, 200) == firm.workspace.corpus.draw_page(cited, 1, 200)
    assert other.import_dossier(dossier).outcome == "same"

    other.review.note(run.id, run.findings[0].id, "Conferido.", by=REVIEWER)
    assert sign(other, run.id, REVIEWER).role == "reviewer"
    assert [(s.name, s.known) for s in other.verify().signers] == [(PREPARER, False), (REVIEWER, True)]
    other.export(run.id, tmp_path / "back.zip")
    back = firm.command("import", tmp_path / "back.zip", "--json").json
    assert (back["outcome"], back["added"], [s["known"] for s in back["signers"]]) == (
        "forward",
        2,
        [True, False],
    )
    assert firm.workspace.run(run.id).signatures == other.run(run.id).signatures
    assert (firm.workspace.verify().problems, other.verify().problems) == ((), ())
    assert firm.workspace.import_dossier(dossier).outcome == "ahead"

    fingerprint = back["signers"][1]["fingerprint"]
    assert firm.command("reviewer", "trust", PREPARER, fingerprint, "--by", PREPARER).status == 2
    assert firm.command("reviewer", "trust", REVIEWER, fingerprint.lower(), "--by", PREPARER).status == 0
    assert [signer["known"] for signer in firm.command("reviewer", "list", "--json").json] == [True, True]
    load(firm, {"A/novo.txt": "Em 5 dias."})
    assert firm.workspace.run(run.id).stale


def test_it_verifies_with_no_workspace_and_makes_none(dossier, capsys, tmp_path):
    for options in ([], ["-w", str(tmp_path / "absent")]):
        with pytest.raises(SystemExit) as status:
            run_command(None, [*options, "verify", str(dossier)])
        assert status.value.code == 0
        assert "not known here" in capsys.readouterr().out
    assert not default_folder().exists()
    assert not (tmp_path / "absent").exists()


def test_it_holds_the_cited_files_and_not_even_the_name_of_another_site(dossier):
    members = members_of(dossier)
    assert [data for name, data in members.items() if name.startswith("originals/")] == [FILES["A/a.pdf"]]
    assert not any(word in data for data in members.values() for word in (b"zqname", b"Sigiloso", b"20 dias"))


def test_a_stranger_can_verify_it_from_the_documented_format(dossier):
    parts = Forgery(dossier)
    for name, data in parts.members.items():
        assert "/" not in name or name.split("/")[1].split(".")[0] == sha256(data)
    previous = ""
    for entry in parts.entries:
        assert entry["previous"] == previous
        previous = sha256(canonical([entry[name] for name in FIELDS]))
    assert previous == parts.cover["head"]
    signed = parts.first("signed")
    signature = parts.take(signed["payload"])["signature"]
    text = parts.members[f"records/{signature['manifest']}.txt"]
    Ed25519PublicKey.from_public_bytes(bytes.fromhex(signature["key"])).verify(
        bytes.fromhex(signature["value"]), text
    )
    assert parts.take(signature["manifest"])["head"] == signed["previous"]
    fingerprint = verify_dossier(dossier).signers[0].fingerprint
    assert fingerprint.replace(" ", "").lower() == sha256(bytes.fromhex(signature["key"]))[:32]


def test_runs_that_went_their_own_ways_are_refused_and_lose_nothing(firm, run, dossier, other, tmp_path):
    other.import_dossier(dossier)
    sign(other, run.id, REVIEWER)
    other.export(run.id, tmp_path / "back.zip")
    firm.workspace.review.note(run.id, run.findings[0].id, "Entretanto.", by=PREPARER)
    before = firm.workspace.run(run.id)
    printed = firm.command("import", tmp_path / "back.zip")
    assert (printed.status, "changed both here (1 record)" in printed.err) == (2, True)
    assert (firm.workspace.run(run.id), firm.workspace.verify().ok) == (before, True)


def test_a_file_that_arrived_in_a_dossier_is_still_found_when_it_is_loaded(firm, run, dossier, other):
    other.import_dossier(dossier)
    other.ingest(firm.folder)
    assert [hit.path for hit in other.search("laudo")] == ["A/a.pdf"]
    assert other.plan(Request(question="Prazos?", terms=("laudo",))).documents == 1


def test_the_sender_s_doubt_travels(firm, run, other, tmp_path):
    load(firm, {"A/novo.txt": "Em 5 dias."})
    firm.workspace.export(run.id, tmp_path / "stale.zip")
    other.import_dossier(tmp_path / "stale.zip")
    assert other.run(run.id).stale


def test_a_file_with_a_password_is_drawn_on_the_other_machine_from_the_signed_copy(firm, other, tmp_path):
    load(firm, {"A/a.pdf": pdf_of("Laudo em 10 dias.", password="abre")})
    firm.workspace.corpus.unlock("A/a.pdf", "abre")
    run, file = firm.ask(), tmp_path / "run.zip"
    confirm_all(firm.workspace, run)
    sign(firm.workspace, run.id, PREPARER)
    firm.workspace.export(run.id, file)
    other.import_dossier(file)
    cited = run.findings[0].citations[0].extraction
    assert (other.corpus.draw_page(cited, 1, 200), other.verify().problems) == (
        firm.workspace.corpus.draw_page(cited, 1, 200),
        (),
    )

    forged, swapped = Forgery(file), pdf_of("Laudo em 99 dias.")
    ((original, copy),) = forged.cover["display_copies"].items()
    del forged.members[f"originals/{copy}.pdf"]
    forged.members[f"originals/{sha256(swapped)}.pdf"] = swapped
    forged.cover["display_copies"] = {original: sha256(swapped)}
    assert not verify_dossier(forged.write(file)).ok


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (lambda data: b"", 2, "is not a dossier"),
        (lambda data: pdf_of("Extrato"), 2, "is not a dossier"),
        (lambda data: zip_of({"xl/workbook.xml": ""}), 2, "is not a dossier"),
        (lambda data: data[: len(data) // 2], 1, "damaged or incomplete"),
        (lambda data: zip_of({"dossier.json": "[" * 100_000}), 1, "dossier.json is missing"),
        (lambda data: zip_of({"dossier.json": "", "big": bytes(2_000_000)}), 2, "would unpack to far more"),
    ],
)
def test_what_is_not_a_whole_dossier_is_refused_clearly(firm, dossier, monkeypatch, content, status, cause):
    monkeypatch.setattr(dossiers, "_ALWAYS_UNPACKED", 1_000_000)
    dossier.write_bytes(content(dossier.read_bytes()))
    checked, imported = firm.command("verify", dossier), firm.command("import", dossier)
    assert (checked.status, imported.status) == (status, 2)
    assert cause in checked.out + checked.err
    assert cause in imported.err


def test_packing_it_again_changes_nothing_but_a_second_member_of_one_name_does(dossier):
    members = members_of(dossier)
    dossier.write_bytes(zip_of({"records/": "", **dict(reversed(members.items()))}))
    assert verify_dossier(dossier).ok
    with zipfile.ZipFile(dossier, "a") as archive, pytest.warns(UserWarning, match="Duplicate"):
        archive.writestr("journal.jsonl", members["journal.jsonl"])
    assert [problem.code for problem in verify_dossier(dossier).problems] == ["problem.extra_member"]


def test_well_hashed_nonsense_is_not_let_in(firm, other, tmp_path):
    load(firm, FILES)
    firm.workspace.export(firm.ask().id, file := tmp_path / "unsigned.zip")
    signer = {"by": PREPARER, "registration": None, "key": "0" * 64}
    changes = [
        lambda forged: forged.append("key_known", {"signer": signer}),
        lambda forged: forged.append("covered", {"outcomes": {"nowhere": "read"}}),
        lambda forged: forged.append("from_the_future", {}),
        lambda forged: forged.edit("step", lambda event: event["summary"].update(params={})),
        lambda forged: forged.entries[3].update(at="yesterday"),
        lambda forged: forged.cover.update(run="workspace"),
        lambda forged: forged.cover.update(version=2),
        lambda forged: forged.members.update({"../outside.txt": b"x"}),
    ]
    for change in changes:
        change(forged := Forgery(file))
        with pytest.raises(VeredasError, match=r"Nothing was imported|newer version"):
            other.import_dossier(forged.write(tmp_path / "forged.zip"))
    assert (other.runs(), other.custody.reviewers(), list(tmp_path.rglob("outside.txt"))) == ([], (), [])
    assert other.import_dossier(Forgery(file).write(tmp_path / "forged.zip")).outcome == "new"

"""Incoming files' signatures are checked offline, and a paper is signed with a certificate."""

import os
import shutil
import subprocess
from pathlib import Path

import pymupdf
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.certificates import PASSWORD, Holder, envelope
from tests.support.custody import database, load, places_with, zip_of
from tests.support.firm import pdf_of
from tests.support.papers import export, printed, records
from tests.support.signing import PREPARER, confirm_all, sign
from veredas_desktop import VeredasError, Workspace
from veredas_desktop.corpus import signature_check
from veredas_desktop.domain.certificates import CertificateFile, CertificateToken

pytestmark = pytest.mark.slow

ROOT = Holder("Raiz de Teste", is_ca=True)
AUTHORITY = Holder("AC de Teste", ROOT, is_ca=True)
SIGNER, STRANGER = Holder("Titular zqsigner", AUTHORITY), Holder("Desconhecido")
PLAIN = pdf_of("Entregar em 30 dias.")
SIGNED = SIGNER.sign_pdf(PLAIN)
ALTERED = SIGNED[:7] + b"3" + SIGNED[8:]


def seen(workspace):
    return {d.path: [(s.integrity, s.trusted) for s in d.signatures] for d in workspace.documents()}


def trust(firm, holder=ROOT, encoding="PEM"):
    (file := firm.folder.parent / "raiz.crt").write_bytes(holder.public(encoding))
    return firm.command("roots", "add", file, "--by", PREPARER, "--json").json


def edited(tmp_path, change=lambda pdf: pdf[0].insert_text((72, 300), "Prorrogado."), **saving):
    (file := tmp_path / "edited.pdf").write_bytes(SIGNED)
    with pymupdf.open(file) as pdf:
        change(pdf)
        if saving:
            return pdf.tobytes(**saving)
        pdf.saveIncr()
    return file.read_bytes()


def test_each_way_of_signing_and_of_changing_a_signed_file(firm, tmp_path):
    good, unknown, altered = ("intact", True), ("intact", False), ("altered", False)
    wrapped = envelope(b"Prazo de 30 dias.", SIGNER)
    cases = {
        "plain.pdf": (PLAIN, []),
        "signed.pdf": (SIGNED, [good]),
        "twice.pdf": (STRANGER.sign_pdf(SIGNED, "Outra"), [good, unknown]),
        "expired.pdf": (Holder("Antigo", AUTHORITY, days=(-9, -2)).sign_pdf(PLAIN), [unknown]),
        "same issuer's name.pdf": (
            Holder("X", Holder("Raiz de Teste", is_ca=True)).sign_pdf(PLAIN),
            [unknown],
        ),
        "one byte.pdf": (ALTERED, [altered]),
        "shifted.pdf": (SIGNED[:9] + b"%moved\n" + SIGNED[9:], [altered]),
        "added to.pdf": (edited(tmp_path), [("revised", False)]),
        "covered.pdf": (
            edited(tmp_path, lambda pdf: pdf[0].draw_rect((0, 0, 400, 200), fill=1)),
            [("revised", False)],
        ),
        "noted.pdf": (
            edited(tmp_path, lambda pdf: pdf[0].add_text_annot((9, 9), "Sem efeito")),
            [("revised", False)],
        ),
        "looks the same.pdf": (edited(tmp_path, lambda pdf: pdf.set_pagemode("UseOutlines")), [good]),
        "saved again.pdf": (edited(tmp_path, garbage=3, use_objstms=True, deflate=True), [altered]),
        "two signers.p7s": (envelope(PLAIN, SIGNER, STRANGER, encoding="PEM"), [good, unknown]),
        "nested.p7s": (envelope(envelope(SIGNED, STRANGER), SIGNER), [good, unknown, good]),
        "text.p7s": (wrapped.replace(b"30 dias", b"90 dias"), [altered]),
        "cut.p7s": (wrapped[:200], []),
        "zip.p7s": (envelope(zip_of({"a.txt": "Ata."}), SIGNER), [good]),
        "ata.txt": ("Ata 1.", [good]),
        "ata.csv": ("Ata;2", []),
        "ata.p7s": (envelope(b"Ata 1.", SIGNER, detached=True), [("unchecked", False)]),
        "laudo.txt": ("Laudo mudado.", [altered]),
        "laudo.txt.P7S": (envelope(b"Laudo.", SIGNER, detached=True), [("unchecked", False)]),
    }
    trust(firm)
    load(firm, {name: data for name, (data, _) in cases.items()})
    expected = {name: sorted(states) for name, (_, states) in cases.items()} | {"zip.p7s/a.txt": [good]}
    assert {name: sorted(states) for name, states in seen(firm.workspace).items()} == expected
    load(firm, {"laudo.txt.P7S": envelope(b"Laudo mudado.", SIGNER, detached=True)})
    assert seen(firm.workspace)["laudo.txt"] == [good]


def test_trust_comes_only_from_the_firm_s_roots(firm):
    load(firm, {"a.pdf": SIGNED, "a.p7s": envelope(b"x", SIGNER)})
    (found,) = firm.command("docs", "--json").json[1]["signatures"]
    assert found.pop("at")
    assert found == {
        "signer": "Titular zqsigner",
        "issuer": "AC de Teste",
        "integrity": "intact",
        "intact": True,
        "trusted": False,
        "revocation": "unchecked",
    }
    for name in ("a.pdf", "a.p7s"):
        assert (
            "not a file of certificates" in firm.command("roots", "add", firm.folder / name, "--by", "A").err
        )
    (root,) = trust(firm, encoding="DER")
    assert "firm's roots; revocation not checked" in firm.command("docs").out
    assert seen(firm.workspace)["a.pdf"] == [("intact", True)]
    firm.command("roots", "remove", root["fingerprint"].upper())
    assert (seen(firm.workspace)["a.pdf"], firm.command("roots", "list", "--json").json) == (
        [("intact", False)],
        [],
    )


def test_a_check_that_takes_too_long_is_never_called_intact(firm, monkeypatch, tmp_path):
    monkeypatch.setattr(signature_check, "MOST_SECONDS", -1)
    load(firm, {"a.pdf": edited(tmp_path)})
    assert seen(firm.workspace)["a.pdf"] == [("unchecked", False)]


def test_a_broken_signature_shows_on_every_citation_even_of_an_earlier_run(firm, tmp_path):
    load(firm, {"A/a.pdf": ALTERED, "A/b.txt": "Em 5 dias."})
    run = firm.ask()
    confirm_all(firm.workspace, run)
    sign(firm.workspace, run.id, PREPARER)
    with database(firm.workspace.folder) as db:
        # As a workspace from before certificates has it.
        db.executescript("DELETE FROM file_signatures; DELETE FROM facts WHERE name = 'signatures_checked'")
    with Workspace(tmp_path / "other") as other:
        run = firm.workspace.run(other.import_dossier(export(firm, run, "run.zip")).run)
        for shown in (run, other.run(run.id)):
            assert [f.citations[0].warnings for f in shown.findings] == [("broken_signature",), ()]
    assert (run.stale, firm.workspace.verify().ok) == (False, True)
    assert firm.workspace.locate("A/a.pdf", "30 dias").warnings == ("broken_signature",)
    assert "signature does not hold" in printed(export(firm, run, "paper.pdf"))
    assert "signature does not hold" in records(export(firm, run, "book.xlsx"), "Citations")[0]["Warnings"]
    firm.workspace.custody.erase(firm.workspace.custody.plan_erasure(document="A/a.pdf"), by=PREPARER)
    assert places_with(firm.workspace.folder, "zqsigner") == []


def needed(found):
    if not found and not os.environ.get("CI"):
        pytest.skip("needs SoftHSM and Poppler")
    return found


def assert_signed_by(firm, paper, name):
    said = subprocess.run([needed(shutil.which("pdfsig")), paper], capture_output=True, text=True).stdout
    for line in ("Signature is Valid", "ETSI.CAdES.detached", "Total document signed", name):
        assert line in said
    trust(firm)
    load(firm, {"paper.pdf": paper.read_bytes()})
    assert seen(firm.workspace)["paper.pdf"] == [("intact", True)]


@pytest.fixture
def run(firm):
    load(firm, {"A/a.txt": "Em 5 dias."})
    run = firm.ask()
    confirm_all(firm.workspace, run)
    return run


def test_a_signed_run_s_paper_is_signed_with_an_a1_file(firm, run, tmp_path, monkeypatch):
    paper, pfx = tmp_path / "paper.pdf", tmp_path / "a1.pfx"

    def refusal(data, password=PASSWORD, file=paper):
        pfx.write_bytes(data)
        with pytest.raises(VeredasError) as refused:
            firm.workspace.export(run.id, file, certificate=CertificateFile(pfx, password))
        assert not file.exists()
        return refused.value.message.code.removeprefix("certificate.")

    assert refusal(SIGNER.pfx()) == "run_not_signed"
    sign(firm.workspace, run.id, PREPARER)
    assert refusal(SIGNER.pfx(), "outra") == refusal(SIGNER.public()) == "cannot_open"
    assert refusal(Holder("Antigo", days=(-9, -2)).pfx()) == "not_in_force"
    assert refusal(ROOT.pfx()) == "not_for_signing"
    assert refusal(SIGNER.pfx(), file=tmp_path / "book.xlsx") == "pdf_only"
    monkeypatch.setenv("VEREDAS_CERTIFICATE_PASSWORD", PASSWORD)
    assert firm.command("export", run.id, paper, "--certificate", pfx).status == 0
    assert_signed_by(firm, paper, "Titular zqsigner")


def test_a_paper_is_signed_with_a_token(firm, run, tmp_path, monkeypatch):
    import pkcs11
    from pkcs11.util.x509 import decode_x509_certificate

    prefix = Path(needed(shutil.which("softhsm2-util"))).resolve().parents[1]
    driver = next(path for depth in ("", "*/") for path in prefix.glob(f"lib*/{depth}libsofthsm2.so"))
    (tmp_path / "tokens").mkdir()
    (tmp_path / "softhsm.conf").write_text(f"directories.tokendir = {tmp_path / 'tokens'}\n")
    monkeypatch.setenv("SOFTHSM2_CONF", str(tmp_path / "softhsm.conf"))
    holder = Holder("Titular do Token", AUTHORITY, key=rsa.generate_private_key(65537, 2048))
    formats = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    (tmp_path / "key.pem").write_bytes(holder.key.private_bytes(*formats))
    for arguments in (
        "--init-token --free --label A3 --so-pin 9999",
        "--import key.pem --token A3 --label chave --id 01",
    ):
        command = ["softhsm2-util", *arguments.split(), "--pin", "1234"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    with pkcs11.lib(str(driver)).get_token(token_label="A3").open(rw=True, user_pin="1234") as session:
        for number, each in enumerate((holder, AUTHORITY), 1):
            stored = {pkcs11.Attribute.TOKEN: True, pkcs11.Attribute.ID: bytes([number])}
            session.create_object(decode_x509_certificate(each.public("DER")) | stored)
    sign(firm.workspace, run.id, PREPARER)
    paper = tmp_path / "paper.pdf"
    for token, cause in (
        (CertificateToken(driver, "4321"), "refused that PIN"),
        (CertificateToken(driver, "1234", token_label="outro"), "Found: A3"),
        (CertificateToken(tmp_path / "key.pem", "1234"), "token's driver"),
    ):
        with pytest.raises(VeredasError, match=cause):
            firm.workspace.export(run.id, paper, certificate=token)
    monkeypatch.setenv("VEREDAS_CERTIFICATE_PASSWORD", "1234")
    assert firm.command("export", run.id, paper, "--token", driver).status == 0
    assert_signed_by(firm, paper, "Titular do Token")

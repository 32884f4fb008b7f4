"""Two people, each with a window, a workspace and a user folder of their own."""

from types import SimpleNamespace

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLabel, QMessageBox

from tests.support import certificates
from tests.support.custody import load, members_of, places_with, zip_of
from tests.support.firm import pdf_of
from tests.support.signing import PASSPHRASE, PREPARER, confirm_all, sign
from tests.support.window import Driver
from veredas_desktop.custody import keys
from veredas_desktop.ui.custody.certificates import CertificateDialog, RootsReport
from veredas_desktop.ui.custody.erasing import EraseDialog, ErasuresReport, ReadmitDialog
from veredas_desktop.ui.custody.keys import KeysReport, TrustDialog, VerificationReport
from veredas_desktop.ui.custody.signing import SignDialog
from veredas_desktop.ui.theme import MARKER

pytestmark = pytest.mark.slow

MARKUP = "<b>Revisor</b> & <img src=x>"


@pytest.fixture
def choose(monkeypatch):
    def answer(file):
        for asking in ("getSaveFileName", "getOpenFileName"):
            monkeypatch.setattr(QFileDialog, asking, lambda *_, **__: (str(file), ""))

    return answer


def bar(app):
    return app.run_view


def sign_with_a_new_key(app, name, registration=""):
    app.click(bar(app).sign_button)
    dialog = app.dialog(SignDialog)
    app.type(dialog.name, name)
    app.type(dialog.key.registration, registration)
    app.type(dialog.key.passphrase, PASSPHRASE)
    app.submit(dialog)
    assert "passphrases differ" in dialog.error.text()
    app.type(dialog.key.again, PASSPHRASE)
    app.submit(dialog)


def hand_over(app, *names):
    menu = bar(app).hand_over.choices
    menu.aboutToShow.emit()
    for name in names:
        action = next(action for action in menu.actions() if action.text().startswith(name))
        menu = action.menu()
    action.trigger()
    app.settle()


def in_menu(app, entry, kind):
    app.choose(entry)
    return app.dialog(kind)


def shows_only_text(widget):
    labels = [label for label in widget.findChildren(QLabel) if "<b>" in label.text()]
    return labels and all(label.textFormat() is Qt.TextFormat.PlainText for label in labels)


def test_a_preparer_and_a_reviewer_on_two_machines(app, firm, qtbot, tmp_path, choose, monkeypatch):
    load(firm, {"A/licença.pdf": pdf_of("Laudo em 90 dias.")})
    run = firm.ask("Quais os <b>prazos</b>?")
    confirm_all(firm.workspace, run)
    app.start()
    sign_with_a_new_key(app, PREPARER, "CREA 1")
    choose(tmp_path / "ida")
    hand_over(app, "Dossier")
    app.close()

    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("XDG_CONFIG_HOME", str(tmp_path / "reviewer"))
        elsewhere.setattr(keys, "keys_folder", lambda: tmp_path / "reviewer" / "keys")
        second = Driver(qtbot, SimpleNamespace(workspace=SimpleNamespace(folder=tmp_path / "second")))
        second.start()
        choose(tmp_path / "ida.zip")
        report = in_menu(second, "dossier.choose", VerificationReport)
        assert [(signer.name, signer.known) for signer in report.signers.table.rows] == [(PREPARER, False)]
        assert "Ask the signer for the fingerprint" in report.signers.warning.text()
        report.accept()
        assert f"Signed by {PREPARER}, CREA 1 as preparer" in bar(second).answer.standing.text()
        assert not second.run_view.run.stale
        second.until(lambda: is_highlighted(second.run_view.evidence.viewer))
        second.click(second.run_view.decisions.confirm_button)
        naming = second.dialog()
        second.type(naming.name, MARKUP)
        second.submit(naming)
        second.click(second.run_view.decisions.reject_button)
        rejecting = second.dialog()
        second.type(rejecting.reason, "revogada")
        second.submit(rejecting)
        assert "1 change since the last signature" in bar(second).answer.warnings.text()
        sign_with_a_new_key(second, MARKUP)
        fingerprint = keys.signer_named(MARKUP).fingerprint
        choose(tmp_path / "volta.zip")
        hand_over(second, "Dossier")
        second.close()

    app.start()
    report = in_menu(app, "dossier.choose", VerificationReport)
    assert "brought forward by 2 records" in report.subject.text()
    report.accept()
    assert f"Signed by {MARKUP} as reviewer" in bar(app).answer.standing.text()
    assert shows_only_text(bar(app))
    assert "<b>" not in bar(app).answer.standing.toolTip()
    # The preparer may still sign for the change that the reviewer made.
    assert bar(app).sign_button.isEnabled()

    known = in_menu(app, "key.keys", KeysReport)
    known.signers.table.choose((MARKUP, fingerprint))
    app.click(known.trust_button)
    trusting = app.dialog(TrustDialog)
    assert shows_only_text(trusting)
    app.submit(trusting)
    assert "No run here was signed" in trusting.error.text()
    app.type(trusting.fingerprint, fingerprint)
    app.submit(trusting)
    known.accept()
    report = in_menu(app, "verifying.workspace", VerificationReport)
    assert ("Intact" in report.verdict.text(), [signer.known for signer in report.signers.table.rows]) == (
        True,
        [True] * 2,
    )
    assert MARKUP in report.details.toPlainText()
    report.accept()

    members = members_of(tmp_path / "volta.zip")
    (tmp_path / "volta.zip").write_bytes(
        zip_of({name: data.replace(b"90 dias", b"99 dias") for name, data in members.items()})
    )
    assert "NOT intact" in in_menu(app, "verifying.choose", VerificationReport).verdict.text()


def is_highlighted(viewer):
    """The mark is the accent's hue, however thinly it is laid over the page."""
    image = viewer.grab().toImage()
    colours = (
        image.pixelColor(x, y) for x in range(0, image.width(), 5) for y in range(0, image.height(), 3)
    )
    return any(colour.saturation() > 30 and abs(colour.hue() - MARKER.hue()) < 12 for colour in colours)


def test_a_root_is_trusted_and_a_paper_is_signed_with_a_certificate(app, firm, tmp_path, choose):
    load(firm, {"A/a.txt": "Em 10 dias."})
    confirm_all(firm.workspace, run := firm.ask())
    sign(firm.workspace, run.id, PREPARER)
    root = certificates.Holder("Raiz de Teste", is_ca=True)
    (tmp_path / "root.pem").write_bytes(root.public())
    (tmp_path / "a1.pfx").write_bytes(certificates.Holder("Ana", root).pfx())
    app.start().desk.set_reviewer(PREPARER)
    choose(tmp_path / "root.pem")
    roots = in_menu(app, "certificates_view.roots", RootsReport)
    app.click(roots.add_button)
    app.settle()
    assert ["Raiz de Teste" in each.subject for each in roots.table.rows] == [True]
    roots.accept()

    choose(firm.folder / "A" / "papel.pdf")
    hand_over(app, "Working paper with a certificate")
    dialog = app.dialog(CertificateDialog)
    app.type(dialog.file, str(tmp_path / "a1.pfx"))
    app.type(dialog.password, certificates.PASSWORD)
    app.submit(dialog)
    app.choose("corpus_view.reload")
    assert [s.trusted for document in firm.workspace.documents() for s in document.signatures] == [True]


def test_a_lost_passphrase_is_replaced_while_signing(app, firm):
    load(firm, {"A/a.txt": "Em 10 dias."})
    confirm_all(firm.workspace, firm.ask("Quais os <b>prazos</b>?"))
    old = firm.workspace.add_reviewer(PREPARER, "esquecida").signer
    app.start()
    app.click(bar(app).sign_button)
    dialog = app.dialog(SignDialog)
    app.type(dialog.name, PREPARER)
    assert old.fingerprint in dialog.about_key.text()
    assert shows_only_text(dialog)
    assert not dialog.key.again.isVisible()
    app.type(dialog.key.passphrase, PASSPHRASE)
    app.submit(dialog)
    assert "does not open your key" in dialog.error.text()
    dialog.lost.setChecked(True)
    app.type(dialog.key.again, PASSPHRASE)
    app.submit(dialog)
    assert app.run_view.run.signatures[0].key != old.key


def test_one_site_s_extract_and_then_its_erasure(app, firm, tmp_path, choose):
    load(firm, {"P&D/a.txt": "zqtext 10 dias", "B/b.txt": "zqother 20 dias"})
    run = firm.ask()
    confirm_all(firm.workspace, run)
    sign(firm.workspace, run.id, PREPARER)
    app.start()
    (tmp_path / "out").mkdir()
    choose(tmp_path / "out" / "extrato.xlsx")
    hand_over(app, "One site", "P&&D", "Sheet")
    assert (places_with(tmp_path / "out", "zqtext"), places_with(tmp_path / "out", "zqother")) == (
        ["extrato.xlsx"],
        [],
    )

    corpus = app.go("corpus")
    corpus.document_actions.erase.trigger()
    dialog = app.dialog(EraseDialog)
    app.settle()
    dialog.target.setCurrentText("The whole site P&D")
    app.settle()
    assert run.id in dialog.effects.toPlainText().splitlines()[1]
    assert not dialog.submit_button.isEnabled()
    dialog.understood.setChecked(True)
    app.type(dialog.name, PREPARER)
    app.submit(dialog)
    app.dialog(QMessageBox).accept()
    assert [document.path for document in corpus.table.rows] == ["B/b.txt"]
    assert f"Erased by {PREPARER}" in app.run_view.answer.warnings.text()
    assert places_with(firm.workspace.folder, "zqtext") == []

    past = in_menu(app, "erasing.list", ErasuresReport)
    past.table.choose(1)
    app.click(past.readmit_button)
    app.submit(app.dialog(ReadmitDialog))
    assert [item.readmitted_by for item in past.table.rows] == [PREPARER]

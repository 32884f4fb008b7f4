"""Load, ask, open the citation, decide, sign and restart, in the real window against a loopback server."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from tests.support.firm import pdf_of
from tests.support.model_server import HANG, finds_deadlines
from veredas_desktop.ui.custody.signing import SignDialog
from veredas_desktop.ui.review.acting import DecisionDialog
from veredas_desktop.ui.review.coverage import CoverageDialog
from veredas_desktop.ui.review.trajectory import StepDialog

pytestmark = pytest.mark.slow

FILES = {
    "Serra Azul/licença.pdf": pdf_of(
        "Capa da licença", "Prazos da licença\nInstalar o hidrômetro em 90 dias"
    ),
    "Serra Azul/prazos.csv": "Obrigação;Prazo\nCercar o poço;30 dias\nPintar;quando der\n",
    "Serra Azul/quebrado.pdf": b"",
    "Vale Verde/nota.txt": "O prazo é de 5 dias.",
}


def marked_pixels(picture):
    """Where the page, as it is painted on screen, is tinted yellow."""
    image = picture.viewport().grab(picture.page_rect(2)).toImage()
    points = ((x, y) for x in range(0, image.width(), 3) for y in range(0, image.height(), 3))
    return [
        (x / image.width(), y / image.height())
        for x, y in points
        if image.pixelColor(x, y).name() == "#ffe082"
    ]


def test_from_folder_to_signature_and_back_after_a_restart(app, firm, server, monkeypatch):
    firm.write(FILES)
    app.start()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(firm.folder))
    app.click(app.go("corpus").load_button)
    app.until(lambda: len(app.go("corpus").table.rows) == 4)

    app.type_question("Quais são os prazos de Serra Azul?")
    assert app.question.parts.chips["sites"].accessibleName() == "Sites: Serra Azul"
    assert "2 of the 3 documents in scope" in app.question.summary.text()
    assert server.requests == []

    app.click(app.question.ask_button)
    app.until(lambda: app.run_view.run and app.run_view.run.status == "complete")
    app.settle()
    review, evidence, decisions = app.run_view, app.run_view.evidence, app.run_view.decisions
    assert [finding.fields[1].text for finding in review.findings.rows] == ["90 dias", "30 dias"]
    assert "1 document is unreadable" in review.answer.warnings.text()

    assert (evidence.viewer.title.text(), evidence.viewer.number.text()) == (
        "licença.pdf · text layer",
        "2 of 2",
    )
    marked = marked_pixels(evidence.viewer.picture)
    assert marked
    assert all(0.11 < x < 0.42 and 0.12 < y < 0.15 for x, y in marked)
    assert not review.sign_button.isEnabled()

    app.click(decisions.confirm_button)
    dialog = app.dialog(DecisionDialog)
    app.type(dialog.name, "Auditora de Teste")
    app.submit(dialog)
    assert decisions.progress.text() == "1 of 2 decided"
    assert evidence.viewer.stack.currentWidget() is evidence.viewer.sheet
    assert list(evidence.viewer.sheet.grid.cited) == [(1, 0), (1, 1)]

    app.click(decisions.reject_button)
    dialog = app.dialog(DecisionDialog)
    app.submit(dialog)
    assert "Say why" in dialog.error.text()
    app.type(dialog.reason, "não é condicionante")
    app.submit(dialog)

    app.click(review.sign_button)
    dialog = app.dialog(SignDialog)
    app.submit(dialog)
    assert "Write a reservation" in dialog.error.text()
    dialog.reservation.setPlainText("Um arquivo está vazio.")
    for field in (dialog.key.passphrase, dialog.key.again):
        app.type(field, "uma frase longa")
    app.submit(dialog)
    assert "Signed by Auditora de Teste as preparer" in review.answer.standing.text()
    before = app.run_view.run

    app.start()
    assert app.run_view.run == before
    assert [f.decision.verdict for f in app.run_view.findings.rows] == ["confirm", "reject"]
    assert app.run_view.question.text() == "Quais são os prazos de Serra Azul?"
    trajectory = app.run_view.trajectory
    app.click(app.run_view.evidence.step_button)
    assert [step.kind for step in trajectory.steps.rows] == ["scope", "filter", "split", "read", "reduce"]
    app.click(trajectory.open_button)
    step = app.dialog(StepDialog)
    assert server.requests[0].body["messages"][-1]["content"] in step.detail.prompt.toPlainText()
    assert '"90 dias"' in step.detail.reply.toPlainText()
    step.accept()

    app.click(app.run_view.coverage_button)
    assert [entry.outcome for entry in app.dialog(CoverageDialog).documents.rows] == [
        *("unreadable", "read", "read", "out_of_scope")
    ]
    assert firm.command("verify", "--json").json["ok"]


def test_a_run_shows_as_it_goes_and_can_be_stopped(app, firm, server):
    firm.use_model(concurrency=1)
    firm.load({"A/a.txt": "Em 10 dias.", "B/b.txt": "Em 20 dias."})
    server.script = lambda request: finds_deadlines(request) if request.number == 1 else HANG
    window = app.start()
    app.type_question("Liste os dias")
    app.click(app.question.ask_button)

    app.until(lambda: app.run_view.run and app.run_view.run.findings and len(app.run_view.run.steps) == 5)
    assert (app.run_view.run.status, app.run_view.answer.headline.text()[:7]) == ("running", "So far:")
    assert app.run_view.trajectory.steps.rows[-1].outcome is None
    assert not app.run_view.sign_button.isEnabled()

    app.click(window.status.stop_button)
    app.until(lambda: app.run_view.run.status == "stopped")
    assert "1 selected but not read" in app.run_view.answer.warnings.text()


def test_the_keyboard_confirms_and_moves_on(app, firm, qtbot):
    firm.load({"A/a.txt": "Em 10 dias.\nEm 20 dias."})
    window = app.start()
    with qtbot.waitActive(window):
        window.activateWindow()
    window.desk.set_reviewer("Revisor de Teste")
    app.ask("Liste os dias")
    findings = app.run_view.findings

    qtbot.keyClick(findings, Qt.Key.Key_C)
    app.until(lambda: findings.rows[0].decision)
    assert findings.current == findings.rows[1]
    assert [s.cursor.selectedText() for s in app.run_view.evidence.viewer.text.extraSelections()] == [
        "Em 20 dias."
    ]


def test_the_queue_lists_and_opens_a_run_made_by_a_command(app, firm):
    firm.load({"A/a.txt": "Em 10 dias."})
    app.start()
    run = firm.command("ask", "Quantos dias?", "--yes", "--json").json
    queue = app.go("reviews")
    queue.table.choose(run["id"])
    app.click(queue.open_button)
    app.settle()
    assert app.run_view.isVisible()
    assert [finding.id for finding in app.run_view.findings.rows] == [run["findings"][0]["id"]]

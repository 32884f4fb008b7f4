import json

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from tests.support.model_server import completion, finds_deadlines
from tests.support.programmer import Programmer, citing, finish
from veredas_desktop.domain.notes import NoteDraft
from veredas_desktop.ui.asking.contrast import ContrastDialog
from veredas_desktop.ui.notes import NoteDialog

FILES = {"Serra/a.txt": "Prazo do laudo do poço: 90 dias.\nPrazo da outorga: 30 dias."}
WELL = "PM-01 e <b>Poço 1</b> são o mesmo poço"


def confirm(app):
    app.click(app.dialog(QMessageBox).buttons()[0])
    app.settle()


def open_notes(app):
    return app.go("notes")


def test_a_note_supersedes_a_similar_one_goes_with_the_question_and_is_deleted(app, firm):
    firm.load(FILES)
    firm.workspace.notes.save(NoteDraft(text="PM-01 é o Poço 2", by="Rui", site="Serra"))
    app.start()
    app.type_question("Quais são os prazos?")
    notes = open_notes(app)
    app.click(notes.add_button)
    dialog = app.dialog(NoteDialog)
    assert dialog.focusWidget() is dialog.text
    dialog.text.setPlainText(WELL)
    assert not dialog.submit_button.isEnabled()
    app.until(lambda: dialog.similar.count())
    dialog.similar.item(0).setCheckState(Qt.CheckState.Checked)
    app.submit(dialog)
    assert "needs its author" in dialog.error.text()
    app.type(dialog.author, "Ana")
    app.qtbot.keyClick(dialog.author, Qt.Key.Key_Return)
    app.settle()
    assert [(note.by, note.status()) for note in notes.table.rows] == [
        ("Ana", "current"),
        ("Rui", "superseded"),
    ]
    assert notes.detail.text().startswith(WELL)
    app.until(lambda: app.question.plan and [note.text for note in app.question.plan.notes_given] == [WELL])
    app.click(notes.delete_button)
    confirm(app)
    app.until(lambda: app.question.plan and not app.question.plan.notes_given)
    assert [note.by for note in firm.workspace.notes.all()] == ["Rui"]


def test_a_proposal_from_a_run_is_edited_and_saved(app, firm, server):
    firm.load(FILES)
    firm.ask()
    server.script = lambda request: completion(request, json.dumps({"notes": [{"text": WELL, "quote": 1}]}))
    app.start()
    assert not app.run_view.menu.commands["contrast"].isVisible()
    app.choose("propose")
    confirm(app)
    notes = open_notes(app)
    assert "1 note was proposed" in notes.waiting.text()
    notes.table.choose(notes.table.rows[0].id)
    app.click(notes.edit_button)
    dialog = app.dialog(NoteDialog)
    dialog.text.setPlainText("PM-01 é o Poço 1")
    app.type(dialog.author, "Ana")
    app.settle()
    app.submit(dialog)
    (note,) = notes.table.rows
    assert (note.text, note.site, note.by, note.proposed_by) == (
        "PM-01 é o Poço 1",
        "Serra",
        "Ana",
        "scripted",
    )
    assert not notes.waiting.isVisible()


def test_both_modes_show_the_total_first_and_then_the_disagreements(app, firm):
    firm.load(FILES)
    programmer = Programmer(firm)
    programmer.reader = finds_deadlines
    found = citing("Laudo em 90 dias", "Serra/a.txt", "Prazo do laudo do poço: 90 dias")
    programmer.replies(
        finish("Dois.", found + citing("Outorga em 60 dias", "Serra/a.txt", "Prazo da outorga"))
    )
    app.start()
    app.type_question("Quais são os prazos?")
    app.question.options.both.click()
    app.question.options.attempts.setValue(2)
    app.until(lambda: app.question.both)
    assert "Total ceiling US$ 1.00" in app.question.summary.text()
    app.click(app.question.ask_button)
    dialog = app.dialog(ContrastDialog)
    conflict, agreed = dialog.table.rows
    assert (conflict.kind, agreed.kind, agreed.free.agreement.count) == ("conflict", "agree", 2)
    assert "Outorga em 60 dias" in dialog.free.quotes.toPlainText()
    app.click(dialog.fixed.button)
    app.until(lambda: app.run_view.findings.current == conflict.fixed)
    app.until(app.run_view.menu.commands["contrast"].isVisible)
    app.choose("contrast")
    assert app.dialog(ContrastDialog).table.rows == [conflict, agreed]

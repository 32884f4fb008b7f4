"""Evaluating and calibrating in the window."""

import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from tests.support.model_server import error, finds_deadlines
from tests.support.needle_reader import sees_up_to
from tests.support.question_sets import CORPUS, write_questions
from tests.support.signing import sign
from veredas_desktop.ui.evaluation.calibration import AdoptDialog
from veredas_desktop.ui.evaluation.page import PricedDialog
from veredas_desktop.ui.evaluation.question_sets import CompareDialog

pytestmark = pytest.mark.slow


def open_page(app, name, language="en"):
    app.start(language)
    view = app.go("evaluation")
    view.pages.setCurrentWidget(page := getattr(view, name))
    app.settle()
    return page


def start_once_priced(app, dialog):
    app.until(lambda: dialog.plan)
    assert dialog.ceiling.text().startswith(("Total ceiling US$", "Teto total US$"))
    app.submit(dialog)


def test_an_evaluation_is_priced_halted_resumed_compared_and_opened(app, firm, server):
    firm.load(CORPUS)
    file = write_questions(firm)
    firm.command("eval", file, "--only", "count", "--yes")
    server.script = lambda request: finds_deadlines(request) if request.number < 4 else error(401)
    page = open_page(app, "question_sets")
    app.click(page.run_button)
    dialog = app.dialog(PricedDialog)
    app.type(dialog.file, str(file.with_name("none.jsonl")))
    app.until(lambda: "Could not read" in dialog.error.text())
    assert not dialog.submit_button.isEnabled()
    app.type(dialog.file, str(file))
    start_once_priced(app, dialog)
    assert "leave out 4 runs" in page.report.warnings.text()

    server.script = finds_deadlines
    page = open_page(app, "question_sets", "pt")
    app.click(page.resume_button)
    start_once_priced(app, app.dialog(PricedDialog))
    assert page.report.figures.rows[0].cells[:2] == ("3/6 · 50% (19–81)", "5/7 · 71% (36–92)")
    assert [result.score.right for result in page.report.results.rows] == [False] * 3 + [True] * 3
    assert not page.resume_button.isVisible()

    app.click(page.compare_button)
    comparing = app.dialog(CompareDialog)
    assert "Todas: empate. 1 contra 1 de 1" in comparing.result_text.text()
    app.submit(comparing)
    page.report.results.choose(run := page.report.results.rows[0].attempt.run)
    app.click(page.report.open_button)
    app.until(lambda: app.run_view.run and app.run_view.run.id == run)


def test_a_set_is_generated_but_never_into_the_corpus(app, firm, monkeypatch, tmp_path):
    firm.load(CORPUS)
    page = open_page(app, "question_sets")
    for folder, said in ((firm.folder, "could read the key"), (tmp_path / "set", "250 fictional documents")):
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_, folder=folder: str(folder))
        page.generate_action.trigger()
        box = app.dialog(QMessageBox)
        assert said in box.text()
        box.accept()
    assert [file.parent.name for file in tmp_path.rglob("questions.jsonl")] == ["set"]


def test_signed_runs_become_the_next_evaluation_s_questions(app, firm, monkeypatch, tmp_path):
    firm.load(CORPUS)
    sign(firm.workspace, firm.ask(sites=("Mata",)).id, "Ana")
    page = open_page(app, "question_sets")
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(tmp_path / "q.jsonl"), ""))
    page.signed_action.trigger()
    box = app.dialog(QMessageBox)
    assert box.text() == "1 question was added to the file."
    box.accept()
    app.click(page.run_button)
    start_once_priced(app, app.dialog(PricedDialog))
    assert page.report.figures.rows[0].cells[0].startswith("1/1")


def test_a_calibration_is_plotted_and_adopting_it_brings_the_expected_accuracy(app, firm, server):
    firm.load(CORPUS)
    server.script = sees_up_to(literal=7500, indirect=1500)
    page = open_page(app, "calibration")
    app.click(page.run_button)
    dialog = app.dialog(PricedDialog)
    app.type(dialog.lengths, "300, 1k")
    app.type(dialog.chunks, "none")
    dialog.trials.setValue(2)
    start_once_priced(app, dialog)
    plot = page.sweeps["length"].plot
    assert [point.passed.hits for point in plot.points] == [2, 2, 2, 0]
    assert not page.sweeps["chunk"].isVisible()
    # The bar of 0 in 2 reaches 66%, and stands a little to the right of its size.
    picture, base = plot.grab().toImage(), plot.palette().base().color()
    for rate, is_drawn in ((0.6, True), (0.7, False)):
        x, y = plot.place(1000, rate).toPoint().toTuple()
        assert any(picture.pixelColor(x + step, y) != base for step in range(5, 10)) is is_drawn

    app.click(page.adopt_button)
    app.submit(app.dialog(AdoptDialog))
    assert "Adopted: a working budget of 300 tokens" in page.outcome.text()
    app.type_question("Liste os prazos do laudo")
    assert "expected.accuracy" in [advice.code for advice in app.question.plan.advice]

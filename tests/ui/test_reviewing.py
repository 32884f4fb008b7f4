"""A review from the keyboard, and the views around it, in the real window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox

from tests.support.firm import conditions, pdf_of
from tests.support.readings import ask, fields, reader
from tests.support.reviews import BY, LICENCE, OTHER, Keyboard
from tests.support.signing import sign
from veredas_desktop.ui.review.acting import ActDialog
from veredas_desktop.ui.review.chart import ChartDialog
from veredas_desktop.ui.review.comparison import ComparisonDialog
from veredas_desktop.ui.review.coverage import CoverageDialog
from veredas_desktop.ui.review.log import ChangesDialog, LogDialog
from veredas_desktop.ui.review.sample import SampleDialog

pytestmark = pytest.mark.slow


def verdicts(run):
    return [finding.decision and finding.decision.verdict for finding in run.findings]


def test_two_hundred_findings_are_reviewed_without_the_mouse(app, firm):
    firm.load({"A/a.txt": conditions(200)})
    run = firm.ask()
    keys = Keyboard(app)
    findings, evidence = app.run_view.findings, app.run_view.evidence

    keys.press("C", "R")
    keys.write("revogada")
    keys.press("M")
    keys.write("ver errata")
    assert "ver errata" in app.run_view.reasoning.text()
    keys.press("E")
    keys.write("15 dias")
    assert findings.current.id == run.findings[3].id
    keys.press("C", "Ctrl+Z")
    assert (findings.current.id, findings.current.decision) == (run.findings[3].id, None)
    assert "Undid: Confirmed" in app.window.status.news.text()
    keys.press("K")
    assert "Value: 13 dias → 15 dias" in app.run_view.reasoning.text()
    keys.press("J", "Down", "Up", "Up", "U")
    assert [each.cursor.selectedText() for each in evidence.viewer.text.extraSelections()] == [
        conditions(1, 4)
    ]

    keys.press(*["C"] * 197, wait=False)
    app.settle()
    run = firm.workspace.run(run.id)
    assert verdicts(run) == ["confirm", "reject", *["confirm"] * 198]
    assert (len(run.acts), run.findings[1].decision.reason) == (203, "revogada")
    assert (fields(run.findings[2])["value"], run.findings[2].notes[0].text) == ("15 dias", "ver errata")
    assert app.run_view.answer.headline.text() == "199 findings in 1 document."
    assert app.run_view.sign_button.isEnabled()


def test_filters_chart_and_steps_lead_to_findings_and_back(app, firm, server):
    firm.load({"Mina/LO 7-2025.txt": LICENCE, "Porto/LO 8-2025.txt": LICENCE.replace("7/2025", "8/2025")})
    server.script = reader()
    ask(firm, "conditions")
    keys = Keyboard(app)
    review, evidence = app.run_view, app.run_view.evidence

    review.findings.choose_next(lambda finding: finding.state == "overdue")
    keys.press("N")
    assert evidence.citation == review.findings.current.citations[1]
    keys.press("/")
    keys.write("fauna")
    assert [finding.state for finding in review.findings.rows] == ["upcoming"] * 2
    assert review.filters.narrowed.text() == "2 of 6 findings"
    keys.press("R")
    keys.write("repetida")

    keys.press("Alt+3")
    bars = app.dialog(ChartDialog).bars
    assert [[bars.item(r, c) and bars.item(r, c).text() for c in (0, 1)] for r in (0, 1)] == [
        ["1", None],
        ["1", "1"],
    ]
    app.qtbot.mouseClick(
        bars.viewport(), Qt.MouseButton.LeftButton, pos=bars.visualItemRect(bars.item(1, 0)).center()
    )
    app.settle()
    assert [(finding.site, finding.state) for finding in review.findings.rows] == [("Porto", "overdue")]

    keys.press("T")
    assert "8/2025" in review.trajectory.detail.prompt.toPlainText()
    app.click(app.run_view.trajectory.findings_button)
    app.settle()
    step = review.trajectory.steps.current.number
    assert [(f.site, f.step) for f in review.findings.rows] == [("Porto", step)] * 2
    app.click(review.filters.clear_button)
    app.settle()
    assert len(review.findings.rows) == 6


def test_coverage_opens_each_document_and_says_which_pages_were_read(app, firm):
    firm.load({"A/a.pdf": pdf_of("Capa", "Prazo de 5 dias", "Anexo"), "A/b.txt": "Ata.", "A/c.pdf": b""})
    firm.ask(terms=("prazo",), near=0)
    Keyboard(app).press("Alt+1")
    coverage = app.dialog(CoverageDialog)
    assert "empty" in coverage.viewer.message.text()
    coverage.outcomes.setCurrentIndex(3)
    app.settle()
    assert [entry.path for entry in coverage.documents.rows] == ["A/a.pdf"]
    assert [(p.fate, p.findings) for p in coverage.pages.rows] == [
        ("not_sent", 0),
        ("read", 1),
        ("not_sent", 0),
    ]
    coverage.pages.choose(3)
    app.settle()
    assert coverage.viewer.page.text == "Anexo"


def test_a_sample_is_drawn_and_checked_from_the_keyboard(app, firm):
    firm.load({f"A/{n}.txt": f"Ata {n}: cercar a lagoa." for n in range(12)})
    run = firm.ask(terms=("prazo",))
    keys = Keyboard(app)
    keys.press("Alt+2")
    sample = app.dialog(SampleDialog)
    app.click(sample.draw_button)
    keys.press("Ctrl+A")
    keys.write("4")
    keys.press("C", "R")
    keys.write("fala da cerca")
    keys.press("Down")
    assert sample.viewer.page.text.startswith(f"Ata {sample.documents.current.path[2:-4]}:")
    sample.viewer.text.selectAll()
    keys.press("A")
    keys.write("Cerca")
    assert "3 of 4 checked, 2 with a miss" in sample.outcome.text()
    keys.press("Down", "C")
    assert "up to 10 of the 12 documents" in sample.outcome.text()
    assert [item.missed for item in firm.workspace.run(run.id).samples[0].items] == [False, True, True, False]


def test_a_second_run_offers_the_decisions_and_the_first_says_why_it_is_stale(app, firm):
    firm.load({"A/a.txt": conditions(2)})
    first = firm.ask()
    firm.workspace.decide(first.id, first.findings[0].id, "reject", by=OTHER, reason="revogada")
    firm.load({"A/b.txt": conditions(1, 3)})
    firm.ask()
    keys = Keyboard(app)
    review = app.run_view
    assert "1 finding has an earlier decision" in review.answer.warnings.text()
    assert verdicts(app.run_view.run) == [None] * 3
    keys.press("Alt+4")
    comparison = app.dialog(ComparisonDialog)
    assert [each.kind for each in comparison.differences.rows] == ["new", "same", "same"]
    assert not comparison.one_button.isEnabled()
    app.click(comparison.all_button)
    keys.press("Escape")
    assert (verdicts(app.run_view.run), review.answer.warnings.text()) == (["reject", None, None], "")

    app.window.open_run(first.id)
    app.settle()
    assert "A/b.txt has arrived" in review.answer.warnings.text()
    app.choose("changes")
    assert [change.path for change in app.dialog(ChangesDialog).changes.rows] == ["A/b.txt"]


def test_a_key_on_a_signed_run_asks_first_and_makes_an_addendum(app, firm):
    firm.load({"A/a.txt": conditions(1)})
    run = firm.ask()
    firm.workspace.decide(run.id, run.findings[0].id, "confirm", by=BY)
    sign(firm.workspace, run.id, BY)
    keys = Keyboard(app)
    keys.press("Ctrl+Z")
    assert (app.dialog(ActDialog).isVisible(), app.run_view.run.addenda) == (True, ())
    keys.press("Escape", "R")
    keys.write("errata")
    assert "1 change since the last signature" in app.run_view.answer.warnings.text()
    keys.press("Alt+5")
    log = app.dialog(LogDialog)
    assert [(act.kind, act.signatures) for act in log.acts.rows] == [("reject", 1), ("confirm", 0)]
    assert log.signed[0].rows[0].decision.verdict == "confirm"


def test_letters_typed_into_a_filter_or_a_search_decide_nothing(app, firm):
    firm.load({"A/a.txt": conditions(2)})
    run = firm.ask()
    keys = Keyboard(app)
    for opening in ("/", "Ctrl+F"):
        keys.press(opening, "C", "R", "E", "A", "Ctrl+Z", "Escape")
    assert (firm.workspace.run(run.id).acts, QApplication.focusWidget()) == (
        (),
        app.run_view.findings,
    )
    keys.press("A")
    assert "First select the evidence" in app.dialog(QMessageBox).text()

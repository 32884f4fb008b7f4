"""The panel, the screens of obligations and results, and supplying a fact."""

import zipfile
from datetime import date

import pytest
from PySide6.QtCore import QDate, QPointF, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from tests.support.model_server import HANG, error
from tests.support.readings import AS_OF, ask, reader
from tests.support.register import BY, FILES, HEAD, MINE, RECEIPT, item, supply, update
from tests.support.reviews import Keyboard
from tests.ui.test_keyboard_day import tab_to, unnamed
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.ui.corpus.watching import FolderWatch
from veredas_desktop.ui.facts import FactDialog, WithdrawalDialog
from veredas_desktop.ui.register import keeping
from veredas_desktop.ui.register.handing import ConclusionDialog
from veredas_desktop.ui.settings.dialog import SettingsDialog


@pytest.fixture(autouse=True)
def _on_one_day(monkeypatch):
    monkeypatch.setattr(keeping.Keeper, "usual_date", AS_OF)


def figures(panel):
    return {name: card.number.text() for name, card in panel.cards.items()}


def cells(table):
    return [[column.text(record) for column in table.columns] for record in table.rows]


def pick(app, box, data):
    box.setCurrentIndex(box.findData(data))
    box.activated.emit(box.currentIndex())
    app.settle()


def follow(app, banner, link):
    app.click(banner.links[link])
    app.settle()


def test_the_panel_offers_to_read_under_a_ceiling_and_then_notices_a_new_file(app, firm, server):
    firm.load(FILES)
    server.script = reader()
    panel = app.start().views["panel"]
    assert (set(figures(panel).values()), server.requests) == ({"?"}, [])
    assert "has read nothing yet" in panel.notices.text()
    assert "costs at most US$" in panel.notices.text()
    follow(app, panel.notices, "Read the documents…")
    assert server.requests == []
    server.script = lambda _: HANG
    assert "costs at most US$" in app.accept()
    app.until(lambda: server.requests)
    app.click(app.window.status.stop_button)
    app.settle()
    assert ("did not finish" in panel.notices.text(), figures(panel)["overdue"]) == (True, "?")
    server.script = reader()
    follow(app, panel.notices, "Read the documents…")
    app.accept()
    app.settle()
    counted = {"overdue": "1", "due_soon": "1", "expiring": "1", "out_of_limit": "1", "needs": "1"}
    assert (figures(panel), panel.notices.text()) == (counted, "")
    assert cells(panel.sites)[1][:7] == ["Pedreira", "LO 9/2022\nuntil 15/12/2026", "0", "0", "1", "–", "0"]

    calls = len(server.requests)
    firm.write({"Mina/recibo.txt": RECEIPT})
    FolderWatch.of(app.window.desk).timer.start(0)
    app.until(lambda: "1 new file" in panel.notices.text())
    assert cells(panel.sites)[1][2] == "?"
    follow(app, panel.notices, "Load the changes")
    app.dialog(QMessageBox).reject()
    assert ("1 document has not been read" in panel.notices.text(), len(server.requests)) == (True, calls)
    follow(app, panel.notices, "Update…")
    app.accept()
    app.settle()
    assert figures(panel)["overdue"] == "0"
    assert [(change.kind, change.row.item) for change in panel.lists["changes"].rows] == [("newly_met", "1")]
    assert app.start().current == "panel"


def test_what_failed_is_said_and_never_shown_as_a_zero(app, firm, server, monkeypatch):
    firm.load({"Mina/licenca.txt": MINE, "Mina/vazio.pdf": b""})
    server.script = lambda request: error(401)
    failed = firm.ask(recipe="conditions", terms=None)
    app.start()
    panel = app.go("panel")
    assert (failed.status, cells(panel.lists["yours"])[0][2]) == ("failed", "Resume or ask again")
    follow(app, panel.notices, "Read the documents…")
    app.accept()
    app.settle()
    assert ("did not finish" in panel.notices.text(), set(figures(panel).values())) == (True, {"?"})
    follow(app, panel.notices, "Show")
    assert [document.path for document in app.window.view("corpus").table.rows] == ["Mina/vazio.pdf"]

    def refuse(**_):
        raise VeredasError("erasing.meanwhile")

    firm.folder.rename(firm.folder.with_name("unplugged"))
    FolderWatch.of(app.window.desk).look()
    assert "the folder cannot be checked" in app.go("panel").notices.text()
    monkeypatch.setattr(app.window.desk.workspace.register, "view", refuse)
    screen = app.go("obligations")
    assert ("could not be worked out" in screen.notices.text(), screen.table.rows) == (True, [])


def test_each_figure_opens_its_rows_and_the_date_moves_them(app, firm, server):
    yearly = MINE.replace("| 230 dias", "| 230 dias\n4 | Enviar o relatório de vazão. | mensalmente")
    update(firm, FILES | {"Mina/licenca.txt": yearly})
    calls, window = len(server.requests), app.start()
    opened = {}
    for name, card in window.views["panel"].cards.items():
        app.go("panel")
        app.click(card)
        app.settle()
        screen = window.views[window.current]
        opened[name] = (screen.tab, {getattr(each, "item", None) for each in screen.table.rows})
        assert screen.page.viewer.place.path == screen.row.path
    assert opened == {
        "overdue": ("obligations", {"1", "4"}),
        "due_soon": ("obligations", {"3", "4"}),
        "expiring": ("licences", {None}),
        "out_of_limit": ("results", {None}),
        "needs": ("needs", {None}),
    }
    sites = app.go("panel").sites
    sites.activated.emit(sites.model().index(1, 1))
    app.settle()
    assert (screen.sites.currentText(), [row.state for row in screen.table.rows]) == (
        "Pedreira",
        ["renewal_overdue"],
    )
    screen.date.setDate(QDate(2027, 1, 15))
    app.settle()
    assert [row.state for row in screen.table.rows] == ["expired"]
    pick(app, screen.sites, "Mina")
    screen.tabs.setCurrentIndex(2)
    app.settle()
    app.click(screen.timeline.months[11])
    window.activateWindow()
    app.until(screen.timeline.months[11].hasFocus)
    app.qtbot.keyClick(screen.timeline.months[11], Qt.Key.Key_Right)
    app.settle()
    assert [(event.day.year, event.day.month, event.row.item) for event in screen.table.rows] == [
        (2027, 12, "4")
    ]
    assert "Enviar o relatório" in screen.reasoning.text()
    screen.date.setDate(QDate(2027, 6, 1))
    panel = app.go("panel")
    assert "as of 01/06/2027" in panel.notices.text()
    assert (figures(panel)["out_of_limit"], panel.cards["out_of_limit"].remark.text()) == (
        "—",
        "no results in 12 months",
    )
    assert (len(server.requests), set(unnamed(window))) == (calls, set())


def test_a_need_is_settled_and_withdrawn_from_the_keyboard(app, firm):
    update(firm, FILES | {"Mina/ata.txt": "O forno foi aceso em maio."})
    keys = Keyboard(app)
    panel = app.window.views["panel"]
    tab_to(keys, panel.lists["needs"])
    keys.press("Return")
    dialog, screen = app.dialog(FactDialog), app.window.views["obligations"]
    assert (dialog.kind.currentData(), set(unnamed(dialog))) == ("start", set())
    keys.write("31/02/2026", then="Tab")
    keys.write("Consta da ata.", then="Tab")
    keys.write("Mina/ata.txt")
    assert "31/02/2026" in dialog.error.text()
    app.type(dialog.value, "04/05/2026")
    app.type(dialog.quote, "forno foi aceso")
    keys.press("Return")
    assert (item(firm, 2).due, screen.table.rows) == (date(2026, 7, 3), [])

    keys.press("Ctrl+1")
    tab_to(keys, panel.cards["overdue"])
    keys.press("Space")
    assert [row[-2] for row in cells(screen.table)] == ["Overdue", "Overdue\nby a supplied fact"]
    tab_to(keys, screen.tabs)
    keys.press("Right", "Right", "Right", "Right")
    assert (screen.table.current.by, screen.page.viewer.place.path) == (BY, "Mina/ata.txt")
    keys.press("F")
    app.dialog(WithdrawalDialog)
    keys.write("Era outro forno.")
    assert (item(firm, 2).state, screen.table.rows) == ("not_triggered", [])


def test_rows_are_reviewed_at_no_cost_and_a_fact_there_changes_the_answer(app, firm, server):
    update(firm)
    calls, keys = len(server.requests), Keyboard(app)
    screen = app.go("obligations")
    pick(app, screen.sites, "Mina")
    assert screen.table.is_unconfirmed(screen.row)
    keys.press("Ctrl+S")
    app.accept()
    review = app.run_view
    app.until(lambda: review.run and review.run.status == "complete")
    app.settle()

    def choose(words):
        review.findings.choose(next(f.id for f in review.run.findings if words in f.statement))

    choose("ruído")
    keys.press("C")
    choose("forno")
    keys.press("F", "Tab")
    keys.write("04/05/2026", then="Tab")
    keys.write("Informado.")
    assert ("2 overdue" in review.answer.headline.text(), review.findings.current.state) == (True, "overdue")
    keys.press("F")
    dialog = app.dialog(FactDialog)
    app.type(dialog.reason, "Engano.")
    app.click(dialog.withdraw_button)
    app.settle()
    assert "1 overdue" in review.answer.headline.text()

    height = review.findings.height()
    keys.press("H", "W")
    app.until(lambda: review.findings.height() > height + 100)
    assert (review.answer.brief.visibleRegion().isEmpty(), "1 overdue" in review.answer.brief.text()) == (
        False,
        True,
    )
    app.go("obligations")
    assert (screen.table.is_unconfirmed(screen.row), cells(screen.table)[0][-1]) == (
        False,
        f"Confirmed by {BY}",
    )
    assert len(server.requests) == calls


def test_a_click_on_the_plot_opens_the_cell_and_two_names_become_one_point(app, firm, qtbot):
    more = HEAD + "10/07/2026;<b>Poço</b>;Zinco;0,1;mg/L;0,18\n10/08/2026;<b>Poço</b>;Zinco;n.a.;mg/L;0,18"
    update(firm, FILES | {"Mina/Laudos/poco.csv": more})
    app.start().desk.set_reviewer(BY)
    screen = app.go("results")
    plot, spots = screen.plot, screen.plot.marks.points()
    assert [(spot.symbol(), spot.pos().y()) for spot in spots] == [("s", 0.9), ("t", 0.01)]
    assert set(plot.limits.getData()[1]) == {0.18}
    qtbot.waitUntil(lambda: plot.canvas.width() > 200)

    def painted_place():
        # The plot sets its range and its axes' widths only as it is painted.
        plot.canvas.grab()
        QApplication.processEvents()
        return plot.canvas.mapFromScene(plot.marks.mapToScene(QPointF(spots[1].pos())))

    qtbot.waitUntil(lambda: painted_place() == painted_place())
    qtbot.mouseClick(plot.canvas.viewport(), Qt.MouseButton.LeftButton, pos=painted_place())
    app.settle()
    assert (screen.row.result, screen.table.current) == ("<0,01", None)
    assert screen.page.citation.cell.endswith("3")

    assert screen.only.currentText() == "Out of limit in 12 months (1)"
    run = firm.ask(recipe="exceedances", terms=None, as_of=AS_OF)
    violation = next(finding for finding in run.findings if finding.state == "violates")
    firm.workspace.decide(run.id, violation.id, "reject", by=BY, reason="Frasco trocado.")
    card = app.go("panel").cards["out_of_limit"]
    assert (card.number.text(), card.remark.text()) == ("0", "in 12 months · 1 inconclusive")

    app.go("results").tabs.setCurrentIndex(1)
    app.type(screen.search, "poco")
    app.settle()
    assert ("<b>Poço</b>" in plot.title.text(), "1 result is not drawn" in plot.remark.text()) == (True, True)
    app.click(screen.fact_button)
    dialog = app.dialog(FactDialog)
    app.type(dialog.value, "P1")
    app.type(dialog.reason, "Renomeado.")
    app.submit(dialog)
    screen.search.clear()
    app.settle()
    assert [series.results for series in screen.table.rows] == [len(screen.of_series.rows)] == [4]


def test_a_sites_report_has_the_firm_and_the_conclusion_and_no_other_site(app, firm, tmp_path, monkeypatch):
    update(firm)
    supply(firm, item(firm, 1), "owner", "Engenharia")
    app.start().desk.set_reviewer(BY)
    app.choose("window.settings")
    settings = app.dialog(SettingsDialog)
    app.type(settings.firm_name, "Firma de Teste")
    app.type(settings.logo, str(logo := tmp_path / "logo.png"))
    app.type(settings.reader.endpoint.texts["reasoning_effort"], "")
    app.type(settings.reader.endpoint.texts["ca_file"], str(tmp_path / "ca.pem"))
    app.submit(settings)
    assert "not a picture" in settings.error.text()
    QImage(8, 8, QImage.Format.Format_RGB32).save(str(logo))
    app.submit(settings)
    saved = firm.workspace.settings_file.read()
    assert (saved.firm.logo, saved.models.reader.reasoning_effort) == (str(logo), "")
    assert saved.models.reader.ca_file == str(tmp_path / "ca.pem")

    screen = app.go("obligations")
    pick(app, screen.sites, "Mina")
    app.click(screen.conclude_button)
    dialog = app.dialog(ConclusionDialog)
    dialog.text.setPlainText("Falta o estudo.")
    app.submit(dialog)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda _, __, name, ___: (str(tmp_path / name), ""))
    screen.report_button.choices.aboutToShow.emit()
    screen.report_button.choices.actions()[0].trigger()
    app.settle()
    [file] = tmp_path.glob("*Mina*.docx")
    with zipfile.ZipFile(file) as report:
        text = b"".join(map(report.read, report.namelist()))
    wanted = (b"Firma de Teste", b"Falta o estudo.", b"Engenharia", b"Pedreira")
    assert [words in text for words in wanted] == [True, True, True, False]


def test_a_decision_that_no_longer_applies_is_shown_with_its_cause_until_dismissed(app, firm):
    update(firm)
    run = ask(firm, "conditions", sites=("Mina",), fresh=False)
    firm.workspace.decide(run.id, next(f.id for f in run.findings if f.state == "overdue"), "confirm", by=BY)
    update(firm, {"Mina/licenca.txt": MINE.replace("noturno", "diurno")})
    app.start()
    panel = app.go("panel")
    assert "1 decision or fact of a reviewer is not taken into account" in panel.notices.text()
    follow(app, panel.notices, "Show")
    dialog = app.dialog(keeping.UnappliedDialog)
    for expected in ("ruído noturno", f"Confirmed by {BY}", "Mina/licenca.txt has changed"):
        assert expected in dialog.listing.toPlainText()
    app.submit(dialog)
    app.settle()
    assert panel.notices.text() == ""

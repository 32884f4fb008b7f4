"""Markup in a question, a name or a document stays text in every view of a review."""

import pytest
from PySide6.QtGui import Qt, QTextDocument
from PySide6.QtWidgets import QAbstractItemView, QLabel, QTextEdit, QWidget

from tests.support.model_server import completion
from tests.support.reviews import Keyboard
from tests.support.signing import sign

# It has no character that a file's name cannot have on Linux or macOS.
MARKUP = "<b>&<img src=x>"


def as_displayed(text, text_format=Qt.TextFormat.AutoText):
    if text_format is Qt.TextFormat.PlainText or not Qt.mightBeRichText(text):
        return text
    document = QTextDocument()
    document.setHtml(text)
    return document.toPlainText()


def texts(window):
    """Everything that Qt might take for markup, as given and as it would be displayed."""
    for widget in window.findChildren(QWidget):
        given = [widget.toolTip(), widget.whatsThis()]
        if isinstance(widget, QAbstractItemView) and (model := widget.model()):
            columns = range(model.columnCount() if hasattr(widget, "setColumnWidth") else 1)
            cells = (model.index(row, column) for row in range(20) for column in columns)
            given += [cell.data(Qt.ItemDataRole.ToolTipRole) or "" for cell in cells]
        yield from ((text, as_displayed(text)) for text in given)
        if isinstance(widget, QLabel):
            yield widget.text(), as_displayed(widget.text(), widget.textFormat())
        elif isinstance(widget, QTextEdit):
            yield widget.toHtml(), widget.toPlainText()


@pytest.mark.skipif("sys.platform == 'win32'")
def test_no_view_takes_anybodys_words_for_markup(app, firm, server):
    workspace = firm.workspace
    firm.load({f"{MARKUP}/{MARKUP}.csv": f"a;b\n{MARKUP};5 dias", f"{MARKUP}/{MARKUP}.txt": MARKUP})
    server.script = lambda request: completion(
        request,
        [
            {"line": n, "subject": MARKUP, "value": MARKUP}
            for n, text in request.lines.items()
            if "dias" in text
        ],
    )
    for _ in range(2):
        run = firm.ask(MARKUP)
        workspace.review.correct_finding(
            run.id, run.findings[0].id, by=MARKUP, fields={"value": MARKUP * 2}, reason=MARKUP
        )
    drawn = workspace.review.draw_sample(run.id, by=MARKUP, seed=MARKUP)
    workspace.review.check_sample(run.id, drawn.items[0].doc, missed=True, by=MARKUP, note=MARKUP)
    sign(workspace, run.id, MARKUP, MARKUP)
    workspace.review.note(run.id, run.findings[0].id, MARKUP, by=MARKUP)
    firm.load({f"{MARKUP}/{MARKUP}2.txt": MARKUP * 2})
    keys = Keyboard(app)
    app.window.desk.set_reviewer(MARKUP)
    app.run_view.evidence.viewer.sheet.selectAll()

    def check(view):
        bearing = [(given, shown) for given, shown in texts(view) if "src=x" in given]
        assert [given for given, shown in bearing if MARKUP not in shown] == []
        return len(bearing)

    seen = 0
    for key in ("C", "R", "E", "M", "A", "L", "Ctrl+Z", "Ctrl+S", *(f"Alt+{n}" for n in range(1, 8))):
        keys.press(key)
        seen += bool(check(app.dialog()))
        keys.press("Escape")
    assert seen >= 11
    keys.press("S", "T", *(f"Ctrl+{number}" for number in range(1, 6)))
    app.type_question(f"Liste {MARKUP}")
    assert check(app.window) > 20

"""From the first launch to a twice-signed answer with no mouse, and what a screen reader is told."""

import pytest
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QCalendarWidget,
    QComboBox,
    QDialog,
    QFileDialog,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenuBar,
    QPlainTextEdit,
    QTabBar,
    QTabWidget,
    QTextEdit,
    QWidget,
)
from shiboken6 import isValid

from tests.support.model_server import finds_deadlines
from tests.support.readings import reader
from tests.support.reviews import LICENCE, Keyboard
from tests.support.signing import confirm_all, sign
from veredas_desktop.ui import theme
from veredas_desktop.ui.custody.signing import SignDialog
from veredas_desktop.ui.sidebar import SCREENS

pytestmark = pytest.mark.slow

_CONTROLS = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
    QTabBar,
    QTextEdit,
)
# Qt makes the parts of these, and names them itself.
_COMPOSITES = (*_CONTROLS, QCalendarWidget, QMenuBar)


def tab_to(keys, control):
    for _ in range(60):
        if control.hasFocus():
            return
        keys.press("Tab")
    pytest.fail("Tab never reaches the control")


def change_name(keys, name):
    keys.press("Ctrl+U", "Ctrl+A")
    keys.write(name)


def sign_by_keys(app, keys, *, first_time):
    keys.press("Ctrl+S")
    dialog = app.dialog(SignDialog)
    shown = f"{dialog.signed.toPlainText()}\n{dialog.warnings.text()}"
    if first_time:
        keys.write("uma frase longa", then="Tab")
    keys.write("uma frase longa")
    assert not (isValid(dialog) and dialog.isVisible()), dialog.error.text()
    return shown


def test_from_the_first_launch_to_a_twice_signed_answer(app, firm, server, monkeypatch):
    firm.write({"Mina/LO 7-2025.txt": LICENCE + "\n3 | Apresentar plano de lavra. | 60 dias"})
    firm.workspace.settings_file.path.write_text("")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(firm.folder))
    keys = Keyboard(app, name="")
    welcome, review = app.window.view("welcome"), app.run_view
    keys.write("Ana")
    keys.press("Return", "Right")
    endpoint, server.script = welcome.model.endpoint, finds_deadlines
    tab_to(keys, endpoint.texts["base_url"])
    keys.write(server.url, then="Tab")
    keys.write("modelo", then="Tab")
    tab_to(keys, endpoint.test_button)
    keys.press("Space")
    assert "modelo answered" in endpoint.outcome.text()
    tab_to(keys, welcome.next_button)
    keys.press("Return")

    server.script = reader()
    keys.write("Which conditions of Mina are overdue?", then="End")
    app.until(lambda: app.question.plan)
    keys.press("Return")
    app.until(lambda: review.run and review.run.status == "complete")
    assert review.answer.headline.text().startswith("2 overdue")
    keys.press("C", "R")
    keys.write("revogada")
    assert review.answer.headline.text().startswith("1 overdue")
    keys.press("L")
    keys.write("Falta o estudo.", then="Ctrl+Return")
    shown = sign_by_keys(app, keys, first_time=True)
    assert ("1 overdue" in shown, "Falta o estudo." in shown) == (True, True)

    change_name(keys, "Rui")
    assert review.decisions.progress.text() == "0 of 2 checked"
    keys.press("C", "M")
    keys.write("Onde consta?")
    keys.press("Ctrl+R")
    keys.write("")
    assert "returned to Ana" in review.answer.warnings.text()
    assert not review.sign_button.isEnabled()

    change_name(keys, "Ana")
    keys.press("Alt+7", "C")
    keys.write("No oficio.")
    keys.press("Escape")
    sign_by_keys(app, keys, first_time=False)

    change_name(keys, "Rui")
    assert "You have checked 1 of 2" in sign_by_keys(app, keys, first_time=True)
    run = firm.workspace.run(review.run_id)
    assert [(s.by, s.checked) for s in run.signatures] == [("Ana", None), ("Ana", None), ("Rui", 1)]
    assert (run.signatures[-1].role, run.addenda, firm.workspace.verify().ok) == ("reviewer", (), True)
    keys.press("Ctrl+3")
    assert [entry.progress.next_step for entry in app.window.view("reviews").table.rows] == ["done"]


def unnamed(top):
    captioned = {label.buddy() for label in top.findChildren(QLabel) if label.text()}
    for widget in top.findChildren(QWidget):
        above = widget.parentWidget()
        while above and not isinstance(above, _COMPOSITES):
            above = above.parentWidget()
        if isinstance(widget, _CONTROLS) and not above and not isinstance(widget, QHeaderView):
            owner = widget.parentWidget() if isinstance(widget.parentWidget(), QTabWidget) else widget
            words = widget.text() if isinstance(widget, QAbstractButton) else ""
            is_named = owner.accessibleName() or widget in captioned or any(map(str.isalpha, words))
            # A hidden button may get its words only when it has something to say.
            if not is_named and (widget.isVisibleTo(top) or not isinstance(widget, QAbstractButton)):
                yield f"{type(widget).__name__} in {type(widget.window()).__name__}"


@pytest.mark.parametrize("language", ["en", "pt"])
def test_every_control_has_a_name_and_everything_fits_a_small_laptop(app, firm, server, language):
    firm.load({"Mina/LO 7-2025.txt": LICENCE, "Mina/vazio.pdf": b""})
    server.script = reader()
    run = firm.ask("?", recipe="conditions")
    confirm_all(firm.workspace, run)
    sign(firm.workspace, run.id, "Ana", "Um arquivo está vazio.")
    keys, window = Keyboard(app, language), app.window
    app.type_question("Quais condicionantes venceram?")
    problems = set()

    def check(top):
        problems.update(unnamed(top))
        size = top.size() if isinstance(top, QDialog) else top.minimumSizeHint()
        if size.width() > 1346 or size.height() > (700 if top is window else 760):
            problems.add(f"{type(top).__name__} is {size.toTuple()}")

    for screen in SCREENS:
        app.go(screen.name)
        check(window)
    app.go("review")
    for key in (
        "R",
        "E",
        "M",
        "L",
        "Ctrl+R",
        "Ctrl+S",
        "Ctrl+,",
        "Ctrl+U",
        "F1",
        *(f"Alt+{n}" for n in (1, 2, 3, 4, 5, 7)),
    ):
        keys.press(key)
        check(app.dialog())
        keys.press("Escape")
    for entry in ("key.keys", "erasing.list", "certificates_view.roots", "classes_view.open"):
        app.choose(entry)
        check(app.dialog())
        keys.press("Escape")
    assert problems == set()


def test_a_screen_is_built_when_first_opened_and_c_does_nothing_after_an_empty_run(app, firm):
    firm.load({"A/a.txt": "Nada consta."})
    firm.ask()
    keys = Keyboard(app)
    keys.press("C")
    assert (list(app.window.views), QApplication.focusWidget()) == (["review"], app.run_view.findings)
    assert (app.window.desk.reviewer, app.run_view.run.acts) == ("Revisora de Teste", ())


def test_text_has_enough_contrast_in_both_appearances(app):
    def brightness(name):
        channels = theme.colour(name).getRgbF()[:3]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    pairs = [
        (ink, ground)
        for ink in ("text", "muted", "accent")
        for ground in ("page", "panel", "tint", "doubt_fill")
    ]
    pairs += [("on_accent", "accent"), *((tone, f"{tone}_fill") for tone in theme.TONE_ICONS)]
    window = app.start()
    for appearance in ("dark", "light"):
        app.choose(f"appearance.{appearance}")
        assert (window.palette().color(QPalette.ColorRole.Window).lightness() < 128) is (appearance == "dark")
        ratios = {pair: max(map(brightness, pair)) / min(map(brightness, pair)) for pair in pairs}
        assert [pair for pair, ratio in ratios.items() if ratio < 4.5] == []

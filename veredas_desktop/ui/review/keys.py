"""The keys of a review."""

from collections.abc import Callable

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QDialog, QFormLayout, QPushButton, QWidget

from veredas_desktop.domain.acts import Act
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.review_wording import act_text
from veredas_desktop.review.decisions import last_act
from veredas_desktop.ui.review.actor import Actor
from veredas_desktop.ui.widgets import STRETCH, button, column, label, row

_KEYS = {
    "move": "↑ ↓, K J",
    "undecided": "U",
    "citation": "N, Shift+N",
    "confirm": "C",
    "reject": "R",
    "correct": "E",
    "note": "M",
    "undo": "Ctrl+Z",
    "add": "A",
    "beside": "S",
    "step": "T",
    "filter": "/",
    "find": "Ctrl+F, F3",
    "scroll": "Space, Shift+Space",
    "page": "Alt+← →",
    "zoom": "Ctrl+− +",
    "text": "Ctrl+T",
    "inspect": "Alt+1 … 5",
    "sign": "Ctrl+S",
}


def keyed_button(text: str, pressed: Callable[[], object], key: str) -> QPushButton:
    """Unlike a button's own shortcut, the key acts at once, and only once however long it is held."""
    made = button(text, pressed)
    made.setToolTip(key)
    QShortcut(QKeySequence(key), made, made.click).setAutoRepeat(False)
    return made


def undo(actor: Actor, parent: QWidget) -> None:
    """Also says what was undone, and goes to its finding."""
    run, desk = actor.run, actor.desk
    if run is None:
        return
    undone: list[Act] = []

    def tell() -> None:
        desk.announced.emit(desk.words("act.undo", act=act_text(undone[0], desk.words)))
        if undone[0].finding and undone[0].kind != "add":
            actor.wants_finding.emit(undone[0].finding.id)

    coming = last_act(run, desk.reviewer)
    intro = act_text(coming, desk.words) if coming else ""
    action = desk.words("forms.undo")
    actor.do_or_ask(parent, action, intro, lambda by: undone.append(desk.workspace.undo(run.id, by=by)), tell)


class KeysDialog(QDialog):
    def __init__(self, parent: QWidget, words: Language) -> None:
        super().__init__(parent)
        self.setWindowTitle(words("key.title"))
        form = QFormLayout(horizontalSpacing=18)
        for name, keys in _KEYS.items():
            form.addRow(
                label(keys.replace("Space", words("key.space")), bold=True), label(words(f"key.{name}"))
            )
        self.setLayout(column(form, row(STRETCH, button(words("button.close"), self.accept)), margin=14))

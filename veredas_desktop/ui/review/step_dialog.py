"""One step, verbatim: a call's prompt and reply, or a block's code and output."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from veredas_desktop.domain.runs import Exchange, Step, WorkingState
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import spent, state_text, step_account
from veredas_desktop.ui.widgets import STRETCH, button, column, label, panel, row, side_by_side


class StepDialog(QDialog):
    """`state` is the model's working state at this step, in a free-code run."""

    def __init__(
        self, parent: QWidget, words: Language, step: Step, exchange: Exchange, state: WorkingState | None
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"{words('column.step')} {step.number}")
        self.resize(1100, 620)
        if work := step.work:
            titles, facts = ("code", "output"), [words.duration(step.seconds)]
            given, got = work.code, "\n".join(filter(None, (work.output.rstrip(), work.error)))
        else:
            titles = ("prompt", "reply")
            facts = [step.model or "", spent(step.spend, words), words.duration(step.seconds)]
            given = "\n\n".join(f"── {turn['role']} ──\n{turn['content']}" for turn in exchange.prompt or ())
            got = exchange.reply or ""
        self.prompt, self.reply = _verbatim(given), _verbatim(got)
        self.reply.setPlaceholderText(words(f"trajectory.no_{titles[1]}"))
        left, right = (
            column(label(words(f"trajectory.{title}"), bold=True), view)
            for title, view in zip(titles, (self.prompt, self.reply), strict=True)
        )
        if state is not None:
            self.state = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
            self.state.setPlainText(state_text(state, words))
            self.state.setPlaceholderText(words("state.empty"))
            right.addWidget(label(words("state.title"), bold=True))
            right.addWidget(self.state)
        split = side_by_side(panel(left), panel(right), (6, 5))
        close = row(STRETCH, button(words("button.close"), self.accept))
        heading = label(step_account(step, words), wrap=True), label(" · ".join(facts))
        self.setLayout(column(*heading, split, close, grow=split, margin=12))


def _verbatim(text: str) -> QPlainTextEdit:
    view = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    view.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    view.setPlainText(text)
    return view

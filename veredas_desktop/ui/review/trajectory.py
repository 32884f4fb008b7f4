"""The steps of a run as the store has them, and each step's exact prompt and reply."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QToolButton, QWidget

from veredas_desktop.domain.language import Language
from veredas_desktop.domain.runs import Exchange, Run, Step
from veredas_desktop.domain.wording import spent
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    embolden,
    label,
    panel,
    row,
    side_by_side,
)


def _account(step: Step, words: Language) -> str:
    outcome = "" if not step.model else words.say(step.outcome) if step.outcome else words("call.open")
    return " — ".join(filter(None, (words.say(step.summary), outcome)))


def _tokens(step: Step, words: Language) -> str:
    bound = "≤ " if step.spend.calls and not step.usage_reported else ""
    return f"{bound}{words.number(step.spend.input_tokens)} / {words.number(step.spend.output_tokens)}"


def _columns(words: Language) -> list[Column[Step]]:
    return [
        Column(
            words("column.step"),
            lambda s: f"{s.number}. {words(f'step_kind.{s.kind}')}",
            15,
            order=lambda s: s.number,
        ),
        Column(words("column.what"), lambda s: _account(s, words)),
        Column(words("column.model"), lambda s: s.model or "", 17),
        Column(
            words("column.tokens"),
            lambda s: _tokens(s, words) if s.model else "",
            15,
            True,
            lambda s: s.spend.tokens,
        ),
        Column(
            words("column.cost"),
            lambda s: words.money(s.spend.usd) if s.model else "",
            10,
            True,
            lambda s: s.spend.usd,
        ),
        Column(
            words("column.time"),
            lambda s: words.duration(s.seconds) if s.seconds else "",
            6,
            True,
            lambda s: s.seconds,
        ),
    ]


class TrajectoryPanel(QWidget):
    folded = Signal(bool)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, words = desk, desk.words
        self._lane = desk.lane()
        self.toggle = QToolButton(autoRaise=True)
        self.toggle.setText(words("trajectory.title"))
        self.toggle.setCheckable(True)
        self.toggle.setChecked(True)
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.setArrowType(Qt.ArrowType.DownArrow)
        embolden(self.toggle)
        self.summary = ElidedLabel()
        self.open_button = button(words("trajectory.open"), self._open_step)
        self.open_button.setEnabled(False)
        self.steps = Table(words("trajectory.title"), _columns(words), lambda step: step.number)
        self.steps.setMinimumHeight(60)
        self.setLayout(column(row(self.toggle, self.summary, self.open_button), self.steps))
        self.toggle.toggled.connect(self._unfold)
        self.steps.chosen.connect(lambda step: self.open_button.setEnabled(bool(step and step.prompt)))
        self.steps.activated.connect(lambda _: self._open_step())

    def show_run(self, run: Run | None) -> None:
        words = self._desk.words
        self.steps.show_rows(run.steps if run else ())
        if run is None:
            self.summary.setText("")
            return
        funnel = words(
            "trajectory.funnel",
            scope=run.coverage.in_scope,
            selected=len(run.coverage.selected),
            calls=run.spend.calls,
            findings=len(run.findings),
        )
        costs = [f"{name}: {words.money(spend.usd)}" for name, spend in run.spend_by_model.items()]
        self.summary.setText(" · ".join([funnel, *costs, words.duration(round(run.seconds))]))

    def _unfold(self, unfolded: bool) -> None:
        self.toggle.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
        self.steps.setVisible(unfolded)
        self.folded.emit(not unfolded)

    def _open_step(self) -> None:
        if (step := self.steps.current) and step.prompt:
            self._lane.replace(
                lambda _: self._desk.workspace.exchange(step),
                lambda exchange: StepDialog(self, self._desk.words, step, exchange).open(),
            )


class StepDialog(QDialog):
    def __init__(self, parent: QWidget, words: Language, step: Step, exchange: Exchange) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(f"{words('column.step')} {step.number}")
        self.resize(1100, 620)
        turns = (f"── {turn['role']} ──\n{turn['content']}" for turn in exchange.prompt or ())
        self.prompt, self.reply = _verbatim("\n\n".join(turns)), _verbatim(exchange.reply or "")
        self.reply.setPlaceholderText(words("trajectory.no_reply"))
        facts = " · ".join((step.model or "", spent(step.spend, words), words.duration(step.seconds)))
        split = side_by_side(
            panel(column(label(words("trajectory.prompt"), bold=True), self.prompt)),
            panel(column(label(words("trajectory.reply"), bold=True), self.reply)),
            (6, 4),
        )
        close = row(STRETCH, button(words("button.close"), self.accept))
        self.setLayout(
            column(label(_account(step, words), wrap=True), label(facts), split, close, grow=split, margin=12)
        )


def _verbatim(text: str) -> QPlainTextEdit:
    view = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    view.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    view.setPlainText(text)
    return view

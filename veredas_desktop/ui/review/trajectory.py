"""The steps of a run as the store has them, and each step's exact prompt and reply."""

from collections import Counter

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QFileDialog, QPlainTextEdit, QToolButton, QWidget

from veredas_desktop.domain.runs import Exchange, Run, Step, WorkingState
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import spent, state_text, step_account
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


def _tokens(step: Step, words: Language) -> str:
    bound = "≤ " if step.spend.calls and not step.usage_reported else ""
    return f"{bound}{words.number(step.spend.input_tokens)} / {words.number(step.spend.output_tokens)}"


def _columns(words: Language, found: Counter[int | None]) -> list[Column[Step]]:
    return [
        Column(
            words("column.step"),
            lambda s: f"{s.number}. {words(f'step_kind.{s.kind}')}",
            15,
            order=lambda s: s.number,
        ),
        Column(words("column.what"), lambda s: step_account(s, words)),
        Column(
            words("review.findings"), lambda s: str(found[s.number] or ""), 5, True, lambda s: found[s.number]
        ),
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
    wants_findings = Signal(int)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, words = desk, desk.words
        self._lane, self._exporting = desk.lane(), desk.lane()
        self._run: Run | None = None
        self.export_button = button(words("trajectory.export"), self._export)
        self.toggle = QToolButton(autoRaise=True)
        self.toggle.setText(words("trajectory.title"))
        self.toggle.setCheckable(True)
        self.toggle.setChecked(True)
        self.toggle.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.toggle.setArrowType(Qt.ArrowType.DownArrow)
        embolden(self.toggle)
        self.summary = ElidedLabel()
        self.open_button = button(words("trajectory.open"), self._open_step)
        self.findings_button = button(words("inspect.step_findings"), self._list_findings)
        self._found: Counter[int | None] = Counter()
        self.steps = Table(words("trajectory.title"), _columns(words, self._found), lambda step: step.number)
        self.steps.setMinimumHeight(60)
        self.setLayout(
            column(
                row(self.toggle, self.summary, self.findings_button, self.open_button, self.export_button),
                self.steps,
            )
        )
        self.toggle.toggled.connect(self._unfold)
        self.steps.chosen.connect(lambda _: self._enable())
        self._enable()
        self.steps.activated.connect(lambda _: self._open_step())

    def show_run(self, run: Run | None) -> None:
        words, self._run = self._desk.words, run
        self.export_button.setEnabled(run is not None)
        self._found.clear()
        self._found.update(finding.step for finding in (run.findings if run else ()))
        self.steps.show_rows(run.steps if run else ())
        self._enable()
        if run is None:
            self.summary.setText("")
            return
        funnel = words(
            "trajectory.funnel_free" if run.free else "trajectory.funnel",
            turns=sum(step.kind == "turn" for step in run.steps),
            scope=run.coverage.in_scope,
            selected=len(run.coverage.selected),
            calls=run.spend.calls,
            findings=len(run.findings),
        )
        costs = [f"{name}: {words.money(spend.usd)}" for name, spend in run.spend_by_model.items()]
        self.summary.setText(" · ".join([funnel, *costs, words.duration(round(run.seconds))]))

    def open_step_numbered(self, number: int) -> None:
        """A step that code took has nothing to open, and is shown in the list."""
        self.steps.choose(number)
        if self.open_button.isEnabled():
            self._open_step()
        else:
            self.toggle.setChecked(True)
            self.steps.scrollTo(self.steps.currentIndex())

    def _enable(self) -> None:
        step = self.steps.current
        self.open_button.setEnabled(bool(step and (step.prompt or step.work)))
        self.findings_button.setEnabled(bool(step and self._found[step.number]))

    def _list_findings(self) -> None:
        if step := self.steps.current:
            self.wants_findings.emit(step.number)

    def _unfold(self, unfolded: bool) -> None:
        self.toggle.setArrowType(Qt.ArrowType.DownArrow if unfolded else Qt.ArrowType.RightArrow)
        self.steps.setVisible(unfolded)
        self.folded.emit(not unfolded)

    def _export(self) -> None:
        desk, run = self._desk, self._run
        if run is None:
            return
        title = desk.words("trajectory.title")
        name, _ = QFileDialog.getSaveFileName(self, title, f"{run.id}.jsonl", "JSON Lines (*.jsonl)")
        if name:
            self._exporting.submit(
                lambda _: desk.workspace.export(run.id, name),
                lambda _: desk.announced.emit(desk.words("trajectory.exported", path=name)),
            )

    def _open_step(self) -> None:
        run, step = self._run, self.steps.current
        if run and step and (step.prompt or step.work):
            state = run.state_at(step) if run.free else None
            self._lane.replace(
                lambda _: self._desk.workspace.asking.exchange(step),
                lambda exchange: StepDialog(self, self._desk.words, step, exchange, state).open(),
            )

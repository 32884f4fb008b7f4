"""The steps of a run as the store has them, and each step's exact prompt and reply."""

from collections import Counter

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialog, QFrame, QWidget

from veredas_desktop.domain.runs import Exchange, Run, RunStatus, Step, WorkingState
from veredas_desktop.i18n.language import Language, catalogue
from veredas_desktop.i18n.wording import spent, state_text, step_account
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.rich_text import show_python
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    disclosure,
    hint,
    label,
    padded,
    panel,
    row,
    say,
    side_by_side,
    text_box,
    tooltip,
)

_OPEN_HEIGHT = 200


class StepDetail(QWidget):
    """One step, verbatim: a call's prompt and reply, or a block's code and output."""

    def __init__(self, words: Language) -> None:
        super().__init__()
        self._words = words
        self.facts, self._titles = ElidedLabel("muted"), (label("", "strong"), label("", "strong"))
        self.prompt, self.reply = text_box(words("trajectory.prompt")), text_box(words("trajectory.reply"))
        self.state, self._state_title = text_box(words("state.title")), label(words("state.title"), "strong")
        self.state.setPlaceholderText(words("state.empty"))
        fixed = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
        fixed.setPixelSize(12)
        for view in (self.prompt, self.reply):
            view.setFont(fixed)
        right = column(self._titles[1], self.reply, self._state_title, self.state, spacing=4)
        self._sides = panel(row(column(self._titles[0], self.prompt, spacing=4), right))
        self._account = hint()
        self.setLayout(column(self._account, self._sides, self.facts, grow=self._sides, spacing=4))
        self.show_step(None, Exchange(None, None), None)

    def show_step(self, step: Step | None, exchange: Exchange, state: WorkingState | None) -> None:
        """`state` is the model's working state at this step, in a free-code run."""
        words, has_text = self._words, bool(step and (step.prompt or step.work))
        for widget in (self._sides, self.facts):
            widget.setVisible(has_text)
        say(self._account, "" if has_text else words("trajectory.by_code" if step else "trajectory.choose"))
        if step is None or not has_text:
            return
        if work := step.work:
            titles, facts = ("code", "output"), [words.duration(step.seconds)]
            show_python(self.prompt, work.code)
            self.reply.setPlainText("\n".join(filter(None, (work.output.rstrip(), work.error))))
        else:
            titles = ("prompt", "reply")
            facts = [
                step.model or "",
                _tokens(step, words),
                words.money(step.spend.usd),
                words.duration(step.seconds),
            ]
            turns = (f"── {turn['role']} ──\n{turn['content']}" for turn in exchange.prompt or ())
            self.prompt.setPlainText("\n\n".join(turns))
            self.reply.setPlainText(exchange.reply or "")
        self.reply.setPlaceholderText(words(f"trajectory.no_{titles[1]}"))
        for title, view, name in zip(self._titles, (self.prompt, self.reply), titles, strict=True):
            title.setText(words(f"trajectory.{name}"))
            view.setAccessibleName(title.text())
        self.facts.setText(" · ".join(facts))
        self.state.setPlainText(state_text(state, words) if state else "")
        for widget in (self.state, self._state_title):
            widget.setVisible(state is not None)


class StepDialog(QDialog):
    def __init__(
        self, parent: QWidget, words: Language, step: Step, exchange: Exchange, state: WorkingState | None
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(words("listing.step", step=step.number))
        self.resize(1100, 620)
        self.detail = StepDetail(words)
        self.detail.show_step(step, exchange, state)
        close = row(STRETCH, button(words("button.close"), self.accept))
        self.setLayout(
            column(
                label(step_account(step, words), wrap=True), self.detail, close, grow=self.detail, margin=20
            )
        )


def _tokens(step: Step, words: Language) -> str:
    bound = "≤ " if step.spend.calls and not step.usage_reported else ""
    counts = f"{words.number(step.spend.input_tokens)} / {words.number(step.spend.output_tokens)}"
    return f"{words('column.tokens')}: {bound}{counts}"


def _what_it_did(step: Step, words: Language) -> str:
    """A stage that code runs is stored with only its name and its counts."""
    if step.summary.code != "step.stage" or f"stage_did.{step.kind}" not in catalogue():
        return step_account(step, words)
    name, taken, count = (step.summary.params[key] for key in ("name", "taken", "count"))
    gave = words(f"stage_gave.{name if f'stage_gave.{name}' in catalogue() else 'rows'}", count=count)
    return words(f"stage_did.{step.kind}", taken=taken, gave=gave)


def _columns(words: Language, found: Counter[int | None]) -> list[Column[Step]]:
    return [
        Column(
            words("column.step"),
            lambda s: f"{s.number}. {words(f'step_kind.{s.kind}')}",
            15,
            order=lambda s: s.number,
        ),
        Column(words("column.what"), lambda s: _what_it_did(s, words)),
        Column(
            words("review.findings"), lambda s: str(found[s.number] or ""), 5, True, lambda s: found[s.number]
        ),
        Column(
            words("column.cost"),
            lambda s: words.money(s.spend.usd) if s.model else "",
            12,
            True,
            lambda s: s.spend.usd,
        ),
    ]


def funnel(run: Run, words: Language) -> str:
    """From the documents in scope down to the answer, in one line."""
    counts = {"scope": run.coverage.in_scope}
    if run.free:
        counts["turns"] = sum(step.kind == "turn" for step in run.steps)
    else:
        counts["selected"] = len(run.coverage.selected)
    counts |= {"passages": len(run.ranked.passages)} if run.ranked else {}
    counts |= {"calls": run.spend.calls, "findings": len(run.findings)}
    if outside := sum(finding.outside for finding in run.findings):
        counts["answering"] = len(run.findings) - outside
    return "  ›  ".join(words(f"funnel.{name}", count=count) for name, count in counts.items())


class TrajectoryPanel(QFrame):
    """A one-line funnel that opens to the steps, with the chosen one beside them."""

    wants_findings = Signal(int)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setProperty("kind", "footer")
        self._desk, self._lane, self._opening, words = desk, desk.lane(), desk.lane(), desk.words
        self._run: Run | None = None
        self._found: Counter[int | None] = Counter()
        self.summary, self.spent = ElidedLabel(), label("", "small")
        self.open_button = button(words("trajectory.open"), self._open_step, kind="link")
        self.findings_button = button(words("inspect.step_findings"), self._list_findings, kind="link")
        self.steps = Table(words("trajectory.title"), _columns(words, self._found), lambda step: step.number)
        self.detail = StepDetail(words)
        left = column(self.steps, row(self.open_button, self.findings_button, STRETCH), spacing=4)
        self._body = side_by_side(panel(left), self.detail, (1, 1), gap=10)
        self._body.setFixedHeight(_OPEN_HEIGHT)
        self.toggle = disclosure(words("trajectory.title"), self._body)
        self.setLayout(
            padded(column(row(self.toggle, self.summary, self.spent), self._body, spacing=0), 12, 2)
        )
        self.toggle.toggled.connect(lambda _: self._list_steps())
        self.steps.chosen.connect(self._show_step)
        self.steps.activated.connect(lambda _: self._open_step())
        self._show_step(None)

    def show_run(self, run: Run | None, summary: str) -> None:
        words, self._run = self._desk.words, run
        self.summary.setText(summary)
        self.spent.setText("")
        if run:
            cost = words(
                "trajectory.spent", spent=words.money(run.spend.usd), limit=words.money(run.ceiling.limit.usd)
            )
            self.spent.setText(f"{cost} · {words.duration(round(run.seconds))}")
            limit = spent(run.ceiling.limit, words, tokens=not run.free)
            by_model = (f"{name}: {spent(spend, words)}" for name, spend in run.spend_by_model.items())
            total = words("run.cost", spent=spent(run.spend, words), ceiling=limit)
            self.spent.setToolTip(
                tooltip("\n".join([total, *by_model, f"{run.id} · {words.moment(run.started)}"]))
            )
        self._list_steps()

    def open_step_numbered(self, number: int) -> None:
        self.toggle.setChecked(True)
        self.steps.choose(number)
        self.steps.scrollTo(self.steps.currentIndex())

    def _list_steps(self) -> None:
        run = self._run if self.toggle.isChecked() else None
        self._found.clear()
        self._found.update(finding.step for finding in (run.findings if run else ()))
        self.steps.show_rows(run.steps if run else ())
        if run and run.status is RunStatus.RUNNING and self.steps.current is None:
            self.steps.scrollToBottom()

    def _show_step(self, step: Step | None) -> None:
        self.open_button.setEnabled(bool(step and (step.prompt or step.work)))
        self.findings_button.setEnabled(bool(step and self._found[step.number]))
        self._lane.drop_latest()
        if step:
            self._lane.replace(
                lambda _: self._desk.workspace.asking.exchange(step),
                lambda exchange: self.detail.show_step(step, exchange, None),
            )
        else:
            self.detail.show_step(None, Exchange(None, None), None)

    def _list_findings(self) -> None:
        if step := self.steps.current:
            self.wants_findings.emit(step.number)

    def _open_step(self) -> None:
        run, step = self._run, self.steps.current
        if run and step and (step.prompt or step.work):
            state = run.state_at(step) if run.free else None
            self._opening.replace(
                lambda _: self._desk.workspace.asking.exchange(step),
                lambda exchange: StepDialog(self, self._desk.words, step, exchange, state).open(),
            )

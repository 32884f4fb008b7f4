"""The left side of a run: the answer in words, what went unread, the findings, and the sign-off."""

from collections.abc import Iterator, Sequence

from PySide6.QtWidgets import QPlainTextEdit, QToolButton, QWidget

from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.review import Comparison
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.i18n.review_wording import change_text, sample_lines
from veredas_desktop.ui.custody.signing import SignOffBar
from veredas_desktop.ui.review.acting import Actor
from veredas_desktop.ui.review.chart import ChartDialog
from veredas_desktop.ui.review.comparison import ComparisonDialog
from veredas_desktop.ui.review.coverage import CoverageDialog
from veredas_desktop.ui.review.deciding import KeysDialog
from veredas_desktop.ui.review.findings import FilterBar, FindingList
from veredas_desktop.ui.review.log import ChangesDialog, LogDialog
from veredas_desktop.ui.review.sample import SampleDialog
from veredas_desktop.ui.widgets import STRETCH, Banner, column, keyed_tool, label, row

_WARNINGS = (
    *("answer.draft", "answer.before_review", "answer.attempts_differ", "answer.unsupported"),
    *("answer.incomplete", "answer.not_read", "answer.files_not_loaded", "answer.superseded"),
    *("erased.documents", "erased.site", "answer.without_a_site"),
)
_CONCLUSION_LINES = 4
_SHORTENED = "answer.unreadable"
_Kind = CoverageDialog | SampleDialog | ChartDialog | ComparisonDialog | LogDialog | ChangesDialog


class FindingsPanel(QWidget):
    def __init__(self, actor: Actor) -> None:
        super().__init__()
        self._actor, self._words, self._comparing = actor, actor.desk.words, actor.desk.lane()
        words = self._words
        self._inspections: dict[type[_Kind], _Kind] = {}
        # The run and status that were last compared, and the findings with an earlier decision on offer.
        self._compared: tuple[str, RunStatus] | None = None
        self._offered: set[str] = set()
        self.headline, self.account = label(bold=True, wrap=True), label(wrap=True)
        self.conclusion = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.conclusion.setAccessibleName(words("review.conclusion"))
        self.conclusion.setFixedHeight(_CONCLUSION_LINES * self.fontMetrics().lineSpacing() + 12)
        self.conclusion.hide()
        self.warnings = Banner()
        self.coverage_button = self._opener("coverage", CoverageDialog, "Alt+1")
        self.sample_button = self._opener("sample", SampleDialog, "Alt+2")
        self.chart_button = self._opener("chart", ChartDialog, "Alt+3")
        self.compare_button = self._opener("compare", ComparisonDialog, "Alt+4")
        self.log_button = self._opener("log", LogDialog, "Alt+5")
        self.changes_button = self._opener("changes", ChangesDialog, "Alt+6")
        self.keys_button = keyed_tool("?", words("key.title"), KeysDialog(self, words).open, "F1")
        self.filters, self.findings, self.sign_off = (
            FilterBar(words),
            FindingList(words),
            SignOffBar(actor.desk),
        )
        self.filters.finished.connect(self.findings.setFocus)
        openers = (
            self.coverage_button,
            self.sample_button,
            self.chart_button,
            self.compare_button,
            self.log_button,
        )
        tools = row(*openers, self.changes_button, STRETCH, self.keys_button)
        tools.setSpacing(2)
        answer = (self.headline, self.conclusion, self.account, self.warnings)
        self.setLayout(column(*answer, tools, self.filters, self.findings, self.sign_off, grow=self.findings))

    def show_run(self, run: Run | None, listed: Sequence[Finding]) -> None:
        words = self._words
        self.setEnabled(run is not None)
        self.findings.show_findings(listed)
        self.filters.show_count(len(listed), len(run.findings) if run else 0)
        self.filters.setVisible(bool(run and run.findings))
        self.changes_button.setVisible(bool(run and run.changes))
        conclusion = (run.conclusion if run else None) or ""
        self.headline.setText(
            words("review.conclusion") if conclusion else words.say(run.answer[0]) if run else ""
        )
        self.conclusion.setVisible(bool(conclusion))
        if conclusion != self.conclusion.toPlainText():
            self.conclusion.setPlainText(conclusion)
        parts = [
            words.say(p) for p in (run.answer[1:] if run else ()) if p.code not in (*_WARNINGS, _SHORTENED)
        ]
        for sample in run.samples[-2:] if run else ():
            parts += [words("sampling.number", number=sample.number) + ":", *sample_lines(sample, words)[1:]]
        self.account.setText(" ".join(parts))
        self._look_for_offers(run)
        self.warnings.warn(*self._warnings(run) if run else ())
        self.sign_off.show_run(run)

    def narrow(self, *, site: str | None = None, state: str | None = None, step: int | None = None) -> None:
        self.filters.narrow(site=site, state=state, step=step)
        self.findings.setFocus()

    def _warnings(self, run: Run) -> Iterator[str]:
        words = self._words
        if run.status is not RunStatus.RUNNING:
            yield from (words.say(part) for part in run.answer[1:] if part.code in _WARNINGS)
        if unreadable := run.coverage.unreadable:
            yield words("review.unreadable", count=len(unreadable))
        if run.changes:
            more = words("stale.more", count=len(run.changes) - 1) if run.changes[1:] else ""
            yield words("stale.brief", change=change_text(run.changes[0], words) + more)
        elif run.stale:
            yield words("run.stale")
        if addenda := run.addenda:
            yield words("acts.addenda", count=len(addenda))
        if self._offered and (count := sum(f.id in self._offered and not f.decision for f in run.findings)):
            yield words("comparing.notice", count=count)

    def _look_for_offers(self, run: Run | None) -> None:
        state = (run.id, run.status) if run else None
        if state == self._compared:
            return
        self._compared, self._offered = state, set()
        self._comparing.drop_latest()

        def show(comparison: Comparison | None) -> None:
            self._offered = {offer.finding.id for offer in comparison.offers} if comparison else set()
            self.warnings.warn(*self._warnings(self._actor.run) if self._actor.run else ())

        if run and run.status is not RunStatus.RUNNING and run.undecided:
            self._comparing.replace(lambda _: self._actor.desk.workspace.review.compare_runs(run.id), show)

    def _opener(self, name: str, kind: type[_Kind], key: str) -> QToolButton:
        text, tip = self._words(f"inspect.{name}"), self._words(f"inspect.{name}_tip")
        return keyed_tool(text, tip, lambda: self._open(kind), key)

    def _open(self, kind: type[_Kind]) -> None:
        if kind not in self._inspections:
            made = self._inspections[kind] = kind(self._actor, self)
            if isinstance(made, ChartDialog):
                made.picked.connect(lambda site, state: self.narrow(site=site, state=state))
        self._inspections[kind].inspect()

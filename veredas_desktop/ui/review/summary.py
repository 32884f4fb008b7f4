"""The left side of a run: the answer in words, what went unread, the findings, and the sign-off."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.ui.custody.bar import SignOffBar
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.review.dialogs import CoverageDialog
from veredas_desktop.ui.review.findings import FindingList
from veredas_desktop.ui.widgets import Banner, button, column, label, row

_WARNINGS = (
    "answer.draft",
    "answer.before_review",
    "answer.unsupported",
    "answer.incomplete",
    "answer.not_read",
    "answer.files_not_loaded",
)
_CONCLUSION_LINES = 4
_SHORTENED = "answer.unreadable"


class FindingsPanel(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._words = words = desk.words
        self._run: Run | None = None
        self.headline, self.account = label(bold=True, wrap=True), label(wrap=True)
        self.conclusion = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.conclusion.setAccessibleName(words("review.conclusion"))
        self.conclusion.setFixedHeight(_CONCLUSION_LINES * self.fontMetrics().lineSpacing() + 12)
        self.conclusion.hide()
        self.coverage_button = button(words("review.coverage"), self._open_coverage)
        self.warnings = Banner()
        self.findings = FindingList(words)
        self.sign_off = SignOffBar(desk)
        top = row(self.headline, self.coverage_button, grow=self.headline)
        self.setLayout(
            column(
                top,
                self.conclusion,
                self.account,
                self.warnings,
                self.findings,
                self.sign_off,
                grow=self.findings,
            )
        )

    def show_run(self, run: Run | None) -> None:
        words, self._run = self._words, run
        self.setEnabled(run is not None)
        self.findings.show_rows(run.findings if run else ())
        headline, *rest = run.answer if run else (None,)
        parts = [part for part in rest if part]
        conclusion = (run.conclusion if run else None) or ""
        self.headline.setText(
            words("review.conclusion") if conclusion else words.say(headline) if headline else ""
        )
        self.conclusion.setVisible(bool(conclusion))
        if conclusion != self.conclusion.toPlainText():
            self.conclusion.setPlainText(conclusion)
        self.account.setText(
            " ".join(words.say(part) for part in parts if part.code not in (*_WARNINGS, _SHORTENED))
        )
        running = run is not None and run.status is RunStatus.RUNNING
        warnings = [words.say(part) for part in parts if part.code in _WARNINGS and not running]
        if run and (unreadable := run.coverage.unreadable):
            warnings.append(words("review.unreadable", count=len(unreadable)))
        self.warnings.warn(*warnings, *([words("run.stale")] if run and run.stale else []))
        self.sign_off.show_run(run)

    def _open_coverage(self) -> None:
        if self._run:
            CoverageDialog(self, self._words, self._run).open()

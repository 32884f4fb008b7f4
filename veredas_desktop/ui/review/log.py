"""All that people did to a run, what each signature covered, and the documents that have changed since."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QTabWidget, QWidget

from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.review import Act, CorpusChange
from veredas_desktop.domain.runs import Run
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.review_wording import act_text, change_text, review_lines, title_of
from veredas_desktop.i18n.wording import decision_text
from veredas_desktop.ui.review.acting import Actor, Inspection
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import column, label, panel


def _standing(act: Act, words: Language) -> str:
    marks = [words("acts.addendum")] * bool(act.signatures) + [words("acts.undone")] * act.undone
    return " · ".join(marks)


class LogDialog(Inspection):
    def __init__(self, actor: Actor, parent: QWidget) -> None:
        super().__init__(actor, parent, "acts.title", QSize(1200, 600))
        words = self.words
        columns: list[Column[Act]] = [
            Column(words("column.when"), lambda act: words.moment(act.at), 15, order=lambda act: act.number),
            Column(words("acts.who"), lambda act: act.by, 20),
            Column(words("column.what"), lambda act: act_text(act, words)),
            Column(words("column.status"), lambda act: _standing(act, words), 18),
        ]
        self.acts = Table(words("acts.title"), columns, lambda act: act.number)
        self.summary, self.details = label(wrap=True), label(wrap=True)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName(words("acts.title"))
        acts = column(self.summary, self.acts, self.details, grow=self.acts, margin=8)
        self.tabs.addTab(panel(acts), words("acts.tab"))
        self.signed: list[Table[Finding]] = []
        self.lay_out(self.tabs, grow=self.tabs)
        self.acts.chosen.connect(lambda act: self.details.setText(act_text(act, words)[:900] if act else ""))
        self.acts.activated.connect(lambda _: self._open())
        self.acts.setFocus()

    def show_run(self, run: Run) -> None:
        words = self.words
        self.summary.setText(words("acts.intro" if run.acts else "acts.empty"))
        self.acts.show_rows(run.acts[::-1])
        self.signed.clear()
        while page := self.tabs.widget(1):
            self.tabs.removeTab(1)
            page.deleteLater()
        for signed in run.as_signed:
            self._add_signed(signed)

    def _add_signed(self, run: Run) -> None:
        words, signature = self.words, run.signatures[-1]
        columns: list[Column[Finding]] = [
            Column(words("comparing.finding"), lambda finding: title_of(finding, words)),
            Column(
                words("acts.decision"),
                lambda f: " · ".join([decision_text(f.decision, words), *review_lines(f, words)]),
            ),
        ]
        self.signed.append(findings := Table(words("review.findings"), columns, lambda finding: finding.id))
        findings.show_rows(run.findings)
        answer = label(words.say(run.answer[0])[:600], kind="strong", wrap=True)
        title = words("acts.as_signed", by=signature.by[:30], at=words.moment(signature.at))
        self.tabs.addTab(panel(column(answer, findings, grow=findings, margin=8)), title.replace("&", "&&"))

    def _open(self) -> None:
        if (act := self.acts.current) and act.finding:
            self.open_finding(act.finding.id)


class ChangesDialog(Inspection):
    def __init__(self, actor: Actor, parent: QWidget) -> None:
        super().__init__(actor, parent, "stale.title", QSize(900, 420))
        words = self.words
        columns: list[Column[CorpusChange]] = [
            Column(words("column.site"), lambda change: change.site or "", 20),
            Column(words("column.what"), lambda change: change_text(change, words)),
        ]
        self.changes = Table(words("stale.title"), columns, lambda change: change.doc)
        self.lay_out(label(words("run.stale"), wrap=True), self.changes, grow=self.changes)

    def show_run(self, run: Run) -> None:
        self.changes.show_rows(run.changes)

"""A run, always read from the store: the same while it goes on and after a restart."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSplitter, QWidget

from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.review.dialogs import DecisionDialog, Verdict
from veredas_desktop.ui.review.evidence import EvidencePanel
from veredas_desktop.ui.review.summary import FindingsPanel
from veredas_desktop.ui.review.trajectory import TrajectoryPanel
from veredas_desktop.ui.widgets import column, side_by_side

_LIVE_MILLISECONDS = 500
_TRAJECTORY_HEIGHT = 150


class RunView(QWidget):
    run_shown = Signal(object)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._reading, self._writing = desk.lane(), desk.lane()
        self.run_id: str | None = None
        self.run: Run | None = None
        self.summary = FindingsPanel(desk)
        self.evidence = EvidencePanel(desk, lambda: self._decide("confirm"), lambda: self._decide("reject"))
        self.trajectory = TrajectoryPanel(desk)
        self._split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._split.addWidget(side_by_side(self.summary, self.evidence, (7, 13)))
        self._split.addWidget(self.trajectory)
        self._split.setStretchFactor(0, 1)
        self._fold_trajectory(False)
        self.setLayout(column(self._split))

        self._live = QTimer(self, singleShot=True, interval=_LIVE_MILLISECONDS)
        self._live.timeout.connect(self.refresh)
        self.summary.findings.chosen.connect(self._show_finding)
        self.trajectory.folded.connect(self._fold_trajectory)
        for changed in (desk.runs_changed, desk.corpus_changed):
            changed.connect(self.refresh)

    def open_run(self, run_id: str) -> None:
        if run_id != self.run_id:
            self.run_id, self.run = run_id, None
            self.summary.show_run(None)
            self.trajectory.show_run(None)
            self._show_finding(None)
        self.refresh()

    def refresh(self) -> None:
        if run_id := self.run_id:
            self._reading.replace(lambda _: self._desk.workspace.run(run_id), self._show_run)

    def _show_run(self, run: Run) -> None:
        self.run = run
        self.summary.show_run(run)
        self.trajectory.show_run(run)
        findings = self.summary.findings
        if findings.current is None and run.findings:
            findings.choose(next((f for f in run.findings if not f.decision), run.findings[0]).id)
            if self.isVisible():
                findings.setFocus()
        self._show_finding(findings.current)
        self.run_shown.emit(run)
        if run.status is RunStatus.RUNNING:
            self._live.start()

    def _show_finding(self, finding: Finding | None) -> None:
        run, words = self.run, self._desk.words
        running = run is not None and run.status is RunStatus.RUNNING
        when_none = (
            ""
            if run is None
            else words("review.working" if run.free else "review.waiting")
            if running
            else "\n\n".join(map(words.say, run.answer[bool(run.conclusion) :]))
        )
        self.evidence.show_finding(
            finding, can_decide=run is not None and not run.signatures, when_none=when_none
        )
        if finding and finding.step and not running:
            self.trajectory.steps.choose(finding.step)

    def _decide(self, verdict: Verdict) -> None:
        run, finding, desk = self.run, self.summary.findings.current, self._desk
        if run is None or finding is None:
            return

        def decided() -> None:
            if self.summary.findings.current and self.summary.findings.current.id == finding.id:
                self._choose_next_undecided(finding)
            self.refresh()

        if verdict == "confirm" and (name := desk.reviewer):
            self._writing.submit(
                lambda _: desk.workspace.decide(run.id, finding.id, "confirm", by=name), lambda _: decided()
            )
        else:
            DecisionDialog(desk, self, self._writing, run, finding, verdict, decided).open()

    def _choose_next_undecided(self, after: Finding) -> None:
        findings = self.summary.findings
        position = [finding.id for finding in findings.rows].index(after.id)
        others = findings.rows[position + 1 :] + findings.rows[:position]
        if following := next((finding for finding in others if finding.decision is None), None):
            findings.choose(following.id)

    def _fold_trajectory(self, folded: bool) -> None:
        height = self.trajectory.toggle.sizeHint().height() + 4 if folded else _TRAJECTORY_HEIGHT
        self.trajectory.setMaximumHeight(height if folded else 16_777_215)
        self._split.setSizes([max(self.height() - height, 400), height])

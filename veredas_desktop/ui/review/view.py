"""A run, always read from the store: the same while it goes on and after a restart."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QSplitter, QWidget

from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.review.acting import Actor
from veredas_desktop.ui.review.deciding import DecisionBar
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
        self._desk, self._reading = desk, desk.lane()
        self.run_id: str | None = None
        self._actor = actor = Actor(desk, self)
        # Whether the corpus must be looked at again, and the finding to go to, at the next reading.
        self._look_at_corpus = True
        self._wanted: str | None = None
        self.summary, self.trajectory = FindingsPanel(actor), TrajectoryPanel(desk)
        findings = self.summary.findings
        self.decisions = DecisionBar(actor, findings)
        self.evidence = EvidencePanel(
            actor, self.decisions, self.trajectory.open_step_numbered, findings.setFocus
        )
        self._split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._split.addWidget(side_by_side(self.summary, self.evidence, (7, 13)))
        self._split.addWidget(self.trajectory)
        self._split.setStretchFactor(0, 1)
        self._fold_trajectory(False)
        self.setLayout(column(self._split))

        self._live = QTimer(self, singleShot=True, interval=_LIVE_MILLISECONDS)
        self._live.timeout.connect(self.refresh)
        findings.chosen.connect(self._show_finding)
        self.trajectory.folded.connect(self._fold_trajectory)
        self.trajectory.wants_findings.connect(lambda step: self.summary.narrow(step=step))
        actor.acted.connect(self._read)
        actor.wants_finding.connect(self._go_to)
        self.summary.filters.changed.connect(self._read)
        for changed in (desk.runs_changed, desk.corpus_changed):
            changed.connect(self.refresh)
        keys = {
            "J": lambda: findings.move_by(1),
            "K": lambda: findings.move_by(-1),
            "U": lambda: findings.choose_next(lambda finding: finding.awaits_decision),
            "/": self.summary.filters.text.setFocus,
        }
        for key, action in keys.items():
            QShortcut(QKeySequence(key), self, action)
        findings.wants_scrolling.connect(self.evidence.viewer.scroll_by_screens)

    @property
    def run(self) -> Run | None:
        return self._actor.run

    def open_run(self, run_id: str) -> None:
        if run_id != self.run_id:
            self.run_id = None
            self.summary.filters.clear()
            self._show(None, [])
            self.run_id = run_id
        self.refresh()

    def refresh(self) -> None:
        self._look_at_corpus = True
        self._read()

    def _read(self) -> None:
        run_id, known, workspace = (
            self.run_id,
            None if self._look_at_corpus else self.run,
            self._desk.workspace,
        )
        listing = self.summary.filters.listing

        def read(run_id: str) -> tuple[Run, list[Finding]]:
            run = workspace.review.reread(known) if known else workspace.run(run_id)
            return run, listing.of(run.findings)

        def show(result: tuple[Run, list[Finding]]) -> None:
            self._look_at_corpus = False
            self._show(*result)

        if run_id:
            self._reading.replace(lambda _: read(run_id), show)

    def _show(self, run: Run | None, listed: list[Finding]) -> None:
        before, self._actor.run = self.run, run
        running = run is not None and run.status is RunStatus.RUNNING
        if run and (before is None or before.status is not run.status):
            # The steps matter while they are all there is to see. After that the page needs the room.
            self.trajectory.toggle.setChecked(running or not run.findings)
        self.trajectory.show_run(run)
        self.summary.show_run(run, listed)
        self._choose(first=before is None or not before.findings)
        self._show_finding(self.summary.findings.current)
        self._actor.run_changed.emit()
        if run:
            self.run_shown.emit(run)
        if running:
            self._live.start()

    def _choose(self, *, first: bool) -> None:
        findings, wanted, self._wanted = self.summary.findings, self._wanted, None
        if wanted:
            findings.choose(wanted)
        if findings.current is None and findings.rows:
            findings.choose(next((f for f in findings.rows if f.awaits_decision), findings.rows[0]).id)
            if first and self.isVisible():
                findings.setFocus()

    def _go_to(self, finding_id: str) -> None:
        """The finding may be new, or be back in the list only once the run has been read again."""
        self._wanted = finding_id
        filters = self.summary.filters
        listed = any(finding.id == finding_id for finding in self.summary.findings.rows)
        if not listed and filters.listing.kind != "undecided":
            filters.clear()
        self._read()

    def _show_finding(self, finding: Finding | None) -> None:
        run, words = self.run, self._desk.words
        running = run is not None and run.status is RunStatus.RUNNING
        if run is None or finding:
            when_none = ""
        elif run.findings:
            when_none = words("listing.empty")
        elif running:
            when_none = words("review.working" if run.free else "review.waiting")
        else:
            when_none = "\n\n".join(map(words.say, run.answer[bool(run.conclusion) :]))
        self.evidence.show_finding(finding, self.summary.findings.coming(), when_none)
        if finding and finding.step and not running:
            self.trajectory.steps.choose(finding.step)

    def _fold_trajectory(self, folded: bool) -> None:
        height = self.trajectory.open_button.sizeHint().height() if folded else _TRAJECTORY_HEIGHT
        self.trajectory.setMaximumHeight(height if folded else 16_777_215)
        self._split.setSizes([max(self.height() - height, 400), height])

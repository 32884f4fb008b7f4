"""The review screen. A run is always read from the store: the same while it goes on and after a restart."""

import gc

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLayout, QToolButton

from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.listing import Listing
from veredas_desktop.domain.review import Comparison
from veredas_desktop.domain.runs import DocumentVerdict, Run, RunStatus
from veredas_desktop.i18n.review_wording import point_lines
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.custody.handing import HandOverButton
from veredas_desktop.ui.custody.signing import SignDialog
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.review.acting import Actor
from veredas_desktop.ui.review.answer import AnswerPanel
from veredas_desktop.ui.review.commands import RunMenu
from veredas_desktop.ui.review.deciding import DecisionBar
from veredas_desktop.ui.review.evidence import EvidencePanel
from veredas_desktop.ui.review.findings import FilterBar, FindingTable, verdict_table
from veredas_desktop.ui.review.reading import TABS, RunOnShow, arranged
from veredas_desktop.ui.review.reasoning import ReasoningCard, Step
from veredas_desktop.ui.review.trajectory import TrajectoryPanel
from veredas_desktop.ui.viewer.place import Place
from veredas_desktop.ui.widgets import (
    STRETCH,
    ScreenWidget,
    button,
    column,
    label,
    padded,
    panel,
    row,
    shortened,
    side_by_side,
    tab_bar,
    tool,
    tooltip,
)

_LIVE_MILLISECONDS = 500
_MARGIN = 18
_MANY_FINDINGS = 1000


class ReviewScreen(ScreenWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._reading, self._comparing, words = desk, desk.lane(), desk.lane(), desk.words
        self._actor = actor = Actor(desk, self)
        self.run_id: str | None = None
        self._shown: RunOnShow | None = None
        # Whether the corpus must be looked at again, and the finding to go to, at the next reading.
        self._look_at_corpus = True
        self._wanted: str | None = None
        # The findings that have an earlier run's decision on offer.
        self._offered: set[str] = set()
        self.menu = RunMenu(actor, self, lambda: cited.doc if (cited := self.evidence.citation) else None)
        self.addActions(self.menu.actions())
        self.question, self.answer = label("", "muted", wrap=True), AnswerPanel(words, self.menu.commands)
        self.findings, self.verdicts = FindingTable(words), verdict_table(words)
        self.filters, self.reasoning = FilterBar(words), ReasoningCard(words)
        self.decisions = DecisionBar(actor, self.findings, lambda: self.evidence.viewer.selection)
        self.trajectory = TrajectoryPanel(desk)
        self.evidence = EvidencePanel(actor, self.trajectory.open_step_numbered, self.findings.setFocus)
        tables = panel(column(self.findings, self.verdicts))
        parts = (
            self._top_row(),
            self.answer,
            self._tab_row(),
            self.filters,
            tables,
            self.reasoning,
            self.decisions,
        )
        left = panel(padded(column(*parts, spacing=6), _MARGIN, 10))
        # Less than its parts ask for, so that a long answer never makes the window taller than the screen.
        left.setMinimumSize(480, 400)
        self._split = side_by_side(left, self.evidence, (1, 1))
        self.setLayout(column(self._split, self.trajectory, grow=self._split, spacing=0))
        self.main = self.findings
        self.verdicts.hide()
        self._live = QTimer(self, singleShot=True, interval=_LIVE_MILLISECONDS)
        self._live.timeout.connect(self.refresh)
        self._connect()

    @property
    def run(self) -> Run | None:
        return self._actor.run

    def open_run(self, run_id: str, finding_id: str | None = None) -> None:
        if run_id != self.run_id:
            self.run_id, self._offered = run_id, set()
            self._comparing.drop_latest()
            self._show(None)
        self._wanted = finding_id
        self.refresh()

    def refresh(self) -> None:
        self._look_at_corpus = True
        self._read()

    def _top_row(self) -> QLayout:
        words = self._desk.words
        self.more = tool("dots-three-bold", words("review.more"))
        self.more.setMenu(self.menu)
        self.more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.hand_over = HandOverButton(self._desk)
        self.sign_button = button(words("signing.open"), self._sign, icon="pen-nib")
        buttons = (self.answer.fold_button, self.more, self.hand_over, self.sign_button)
        return row(self.question, *buttons, grow=self.question, spacing=6)

    def _tab_row(self) -> QLayout:
        words = self._desk.words
        self.tabs = tab_bar(words("review.findings"))
        self.tabs.setUsesScrollButtons(False)
        for name in TABS:
            self.tabs.setTabToolTip(self.tabs.addTab(""), words(f"findings_tab.{name}_tip"))
        self.coverage_button = button(
            words("inspect.coverage"), self.menu.commands["coverage"].trigger, kind="quiet"
        )
        self.filter_button = tool("funnel", f"{words('listing.filter')} (/)")
        self.filter_button.setCheckable(True)
        return row(
            self.tabs, self.coverage_button, STRETCH, self.filters.state, self.filter_button, spacing=2
        )

    def _connect(self) -> None:
        desk, findings = self._desk, self.findings
        findings.chosen.connect(self._show_finding)
        findings.wants_scrolling.connect(self.evidence.viewer.scroll_by_screens)
        self.verdicts.chosen.connect(self._show_verdict)
        self.verdicts.activated.connect(lambda _: self._open_verdict())
        self.reasoning.wants_citation.connect(self.evidence.citations.setCurrentIndex)
        self.filter_button.toggled.connect(self.filters.unfold)
        self.filters.finished.connect(findings.setFocus)
        self.trajectory.wants_findings.connect(lambda step: self._narrow(step=step))
        self.menu.wants_findings.connect(lambda site, state: self._narrow(site=site, state=state))
        self.menu.offers_changed.connect(self._show_answer)
        self._actor.wants_finding.connect(self._go_to)
        for changed in (
            self._actor.acted,
            self.filters.changed,
            self.tabs.currentChanged,
            desk.reviewer_changed,
        ):
            changed.connect(lambda *_: self._read())
        for changed in (desk.runs_changed, desk.corpus_changed):
            changed.connect(self.refresh)
        keys = {
            "J": lambda: findings.move_by(1),
            "K": lambda: findings.move_by(-1),
            "U": lambda: findings.choose_next(findings.is_open),
            "/": self._start_filtering,
            "Ctrl+S": self._sign,
            "Ctrl+E": self.hand_over.click,
        }
        for key, action in keys.items():
            QShortcut(QKeySequence(key), self, action)

    def _read(self) -> None:
        desk, run_id, wanted, tab = self._desk, self.run_id, self._wanted, TABS[self.tabs.currentIndex()]
        known, listing = (
            None if self._look_at_corpus else self.run,
            self.filters.listing if self.run else None,
        )

        def read(run_id: str) -> RunOnShow:
            if listing is None:
                # Whether it is stale takes longer to find out, and follows at the next reading.
                run = desk.workspace.review.as_recorded(run_id)
            else:
                run = desk.workspace.review.reread(known) if known else desk.workspace.run(run_id)
            if listing is None and len(run.findings) > _MANY_FINDINGS:
                # Or each full collection would go through them all while the window stands still.
                gc.freeze()
            return arranged(desk, run, listing, tab if listing else TABS[0], wanted)

        def show(shown: RunOnShow) -> None:
            self._look_at_corpus = listing is None
            self._show(shown)
            if self._look_at_corpus:
                self._read()

        if run_id:
            self._reading.replace(lambda _: read(run_id), show)

    def _show(self, shown: RunOnShow | None) -> None:
        run, before = shown.run if shown else None, self.run
        self._shown, self._actor.run = shown, run
        running = run is not None and run.status is RunStatus.RUNNING
        if run and (before is None or before.status is not run.status):
            # The steps matter while they are all there is to see. After that the page needs the room.
            self.trajectory.toggle.setChecked(running)
            self._look_for_offers(run)
        self._actor.run_changed.emit()
        self.question.setText(shortened(run.request.question, 170) if run else "")
        self.question.setToolTip(tooltip(run.request.question if run else ""))
        self.hand_over.show_run(run)
        self.trajectory.show_run(run, shown.funnel if shown else "")
        self._show_answer()
        has_just_ended = bool(before and before.status is RunStatus.RUNNING and not running)
        self._show_table(shown, has_just_ended)
        self._show_signing(shown)
        if running:
            self._live.start()

    def _show_answer(self) -> None:
        run, offered = self.run, self._offered
        count = sum(f.id in offered and not f.decision for f in run.findings) if run and offered else 0
        self.answer.show_run(run, count, self._actor.is_second_reviewer)

    def _show_signing(self, shown: RunOnShow | None) -> None:
        obstacle = shown.obstacle_to_signing if shown else None
        self.decisions.progress.setText(shown.progress if shown else "")
        self.sign_button.setEnabled(shown is not None and obstacle is None and not self._look_at_corpus)
        self.sign_button.setToolTip(tooltip(self._desk.words.say(obstacle)) if obstacle else "Ctrl+S")

    def _show_table(self, shown: RunOnShow | None, has_just_ended: bool) -> None:
        words, findings, columns = self._desk.words, self.findings, self.findings.names
        tab = shown.tab if shown else TABS[0]
        self.tabs.blockSignals(True)
        for position, name in enumerate(TABS):
            size = shown.sizes[name] if shown else 0
            self.tabs.setTabText(position, words(f"findings_tab.{name}", count=size))
            self.tabs.setTabVisible(position, bool(size) or not position)
        self.tabs.setCurrentIndex(TABS.index(tab))
        self.tabs.blockSignals(False)
        findings.placeholder = self._why_no_rows(shown) if shown else ""
        findings.show_findings(*((shown.listed, shown.columns, shown.checked) if shown else ((), (), None)))
        findings.setVisible(tab != "documents")
        self.verdicts.setVisible(tab == "documents")
        if shown:
            self.filters.show_counts(shown.listing, len(shown.listed), shown.sizes[tab], shown.by_state)
            self.verdicts.show_rows(shown.run.result.documents if tab == "documents" else ())
        if shown and shown.listed and not set(shown.columns) <= set(columns):
            self._make_room()
        wanted, self._wanted = self._wanted, None
        if wanted:
            findings.choose(wanted)
        # The page beside a headline that cites one must be that page, whichever finding came in first.
        cited = shown.run.result.findings[:1] if shown and shown.run.ranked else ()
        if findings.rows and (findings.current is None or (cited and has_just_ended and not wanted)):
            rows = sorted(findings.rows, key=lambda row: row.id not in cited)
            findings.choose(next(filter(findings.is_open, rows), rows[0]).id)
        self._show_finding(findings.current)

    def _make_room(self) -> None:
        """The table gets the width that its columns need, while the page stays readable."""
        whole = self._split.width()
        left = min(
            max(self.findings.width_wanted + 2 * _MARGIN + 12, round(whole * 0.53)), round(whole * 0.63)
        )
        self._split.setSizes([left, whole - left])

    def _why_no_rows(self, shown: RunOnShow) -> str:
        words, run = self._desk.words, shown.run
        if shown.sizes[shown.tab]:
            return words("listing.empty")
        if run.status is RunStatus.RUNNING:
            return words("review.working" if run.free else "review.waiting")
        return words("review.only_others" if shown.sizes["others"] else "review.no_findings")

    def _show_finding(self, finding: Finding | None) -> None:
        run = self.run
        points = [p for p in run.second_review.points if p.finding == finding.id] if run and finding else []
        self.decisions.show_finding(finding)
        self.reasoning.in_the_table = self.findings.names
        remarks = [Step("chat-centered-dots", " ".join(point_lines(p, self._desk.words))) for p in points]
        self.reasoning.show_finding(finding, remarks)
        if self._shown and self._shown.tab == "documents":
            self.verdicts.choose_next(lambda _: self.verdicts.current is None)
            self._show_verdict(self.verdicts.current)
        else:
            self.evidence.coming = self.findings.coming()
            self.evidence.show_finding(finding, self._desk.words("review.page_here") if run else "")

    def _show_verdict(self, verdict: DocumentVerdict | None) -> None:
        if verdict is None or (run := self.run) is None:
            return
        finding = next((f for f in run.findings if f.id in verdict.findings[:1]), None)
        self.evidence.show_finding(finding, "")
        if finding is None:
            entry = next(entry for entry in run.coverage.documents if entry.doc == verdict.doc)
            self.evidence.viewer.show_place(Place(entry.path, entry.extraction))

    def _open_verdict(self) -> None:
        if (verdict := self.verdicts.current) and verdict.findings:
            self._go_to(verdict.findings[0])

    def _look_for_offers(self, run: Run) -> None:
        def show(comparison: Comparison | None) -> None:
            self._offered = {offer.finding.id for offer in comparison.offers} if comparison else set()
            self._show_answer()

        if run.status is not RunStatus.RUNNING and run.undecided:
            self._comparing.replace(lambda _: self._desk.workspace.review.compare_runs(run.id), show)

    def _narrow(self, *, site: str | None = None, state: str | None = None, step: int | None = None) -> None:
        # Going to the first of them also opens the tab that it is in.
        matching = Listing(site=site, state=state, step=step).of(self.run.findings if self.run else ())
        self._wanted = min(matching, key=lambda finding: finding.outside).id if matching else None
        self.filters.narrow(site=site, state=state, step=step)
        self.findings.setFocus()

    def _start_filtering(self) -> None:
        self.filter_button.setChecked(True)
        self.filters.text.setFocus()

    def _go_to(self, finding_id: str) -> None:
        """The finding may be new, or be back in the table only once the run has been read again."""
        self._wanted = finding_id
        self._read()

    def _sign(self) -> None:
        desk, shown = self._desk, self._shown
        if shown and shown.obstacle_to_signing:
            dialogs.tell(self, desk.words, desk.words.say(shown.obstacle_to_signing))
        elif shown and not self._look_at_corpus:
            SignDialog(desk, self, self._actor.lane, shown.run).open()

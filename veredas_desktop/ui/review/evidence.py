"""The cited page in a run's review: with room for a second document, and adding a finding from the page."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QStringListModel, Qt, QTimer
from PySide6.QtWidgets import QCompleter, QWidget

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.findings import Citation, Finding
from veredas_desktop.domain.runs import Run
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.review.acting import Actor, add_selected
from veredas_desktop.ui.review.cited import CitedPage
from veredas_desktop.ui.viewer.place import Place, cited_place
from veredas_desktop.ui.viewer.viewer import PageViewer
from veredas_desktop.ui.widgets import (
    button,
    column,
    padded,
    row,
    search_box,
    side_by_side,
    tool,
)


class BesidePanel(QWidget):
    """Follows the finding's other citations, until a document is picked by name: that one stays."""

    def __init__(self, desk: Desk, picked: Callable[[], object]) -> None:
        super().__init__()
        self._words = desk.words
        self._run: Run | None = None
        self._documents: dict[str, Covered] = {}
        self._followed: Place | None = None
        self.viewer = PageViewer(desk, with_keys=False)
        self.name = search_box(desk.words("viewer.other"))
        self._paths = QStringListModel(self)
        completer = QCompleter(self._paths, self)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.name.setCompleter(completer)
        self.setLayout(column(self.viewer, padded(row(self.name), 8, 6), grow=self.viewer, spacing=0))
        self.name.textChanged.connect(lambda _: self._show())
        completer.activated.connect(lambda _: picked())

    def show_run(self, run: Run | None) -> None:
        earlier, self._run = self._run, run
        if run and earlier and (earlier.id, earlier.status) == (run.id, run.status):
            return
        entries = run.coverage.documents if run else ()
        self._documents = {
            entry.path: entry for entry in entries if entry.outcome is not Outcome.OUT_OF_SCOPE
        }
        self._paths.setStringList(list(self._documents))
        self.name.clear()

    def follow(self, finding: Finding | None, shown: Citation | None) -> None:
        """Another document if the finding cites one, and failing that another citation."""
        others = [c for c in (finding.citations if finding else ()) if c is not shown and c.spans]
        other = next((c for c in others if shown and c.doc != shown.doc), next(iter(others), None))
        self._followed = cited_place(other) if other else None
        self._show()

    def _show(self) -> None:
        entry = self._documents.get(self.name.text())
        place = Place(entry.path, entry.extraction) if entry else self._followed
        if place is None:
            self.viewer.show_message(self._words("viewer.pick_other"))
        elif not (entry and self.viewer.place and self.viewer.place.path == entry.path):
            self.viewer.show_place(place)


class EvidencePanel(CitedPage):
    def __init__(
        self, actor: Actor, open_step: Callable[[int], None], to_table: Callable[[], object]
    ) -> None:
        self._to_table = to_table
        super().__init__(actor.desk)
        self._actor, words = actor, actor.desk.words
        # The findings that the reviewer is likely to go to next.
        self.coming: Sequence[Finding] = ()
        # Whether the reviewer wants two pages. Until they say, only a pair of documents gets them.
        self._two_pages: bool | None = None
        self.beside_button = tool("columns", words("viewer.beside_tip"), self._toggle_beside, "S")
        self.beside_button.setCheckable(True)
        self.add_button = tool("selection-plus", words("viewer.add_tip"), self._add, "A")
        self.step_button = button(
            "", lambda: open_step(self.finding.step or 0) if self.finding else None, "T", kind="link"
        )
        self.top_row.addWidget(self.beside_button)
        self.top_row.addWidget(self.add_button)
        self.foot_row.addWidget(self.step_button)
        self._resting = QTimer(self, singleShot=True, interval=60)
        self._resting.timeout.connect(self._prepare)
        self.viewer.finder.closed.connect(to_table)
        self.viewer.page_shown.connect(self._resting.start)
        actor.run_changed.connect(lambda: self.beside.show_run(actor.run))

    def show_finding(self, finding: Finding | None, when_none: str) -> None:
        self.step_button.setText(self._words("review.from_step", step=finding.step) if finding else "")
        self.step_button.setVisible(bool(finding and finding.step))
        super().show_finding(finding, when_none)

    def _pages(self, desk: Desk) -> QWidget:
        self.beside = BesidePanel(desk, self._to_table)
        self.beside.hide()
        return side_by_side(self.viewer, self.beside, (1, 1))

    def _show_citation(self) -> None:
        self._show_beside()
        super()._show_citation()

    def _toggle_beside(self) -> None:
        self._two_pages = self.beside.isHidden()
        self._show_beside()

    def _show_beside(self) -> None:
        is_pair = self.finding is not None and self.finding.state == "paired"
        shown = self.finding is not None and (is_pair if self._two_pages is None else self._two_pages)
        self.beside.setVisible(shown)
        self.beside_button.setChecked(shown)
        if shown:
            self.beside.follow(self.finding, self.citation)

    def _add(self) -> None:
        other = self.beside.viewer.selection if self.beside.isVisible() else None
        add_selected(self._actor, self, self.viewer.selection, other)

    def _prepare(self) -> None:
        at = self.citations.currentIndex()
        citations = self.finding.citations[at + 1 : at + 2] if self.finding else ()
        firsts = (citation for finding in self.coming for citation in finding.citations[:1])
        self.viewer.prepare(filter(None, map(cited_place, (*citations, *firsts))))

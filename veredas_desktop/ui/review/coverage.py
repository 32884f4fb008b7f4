"""What became of every document in a run, down to its pages."""

from collections import Counter

from PySide6.QtWidgets import QWidget

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.review import PageFate
from veredas_desktop.domain.runs import Run
from veredas_desktop.text.folding import fold
from veredas_desktop.ui.review.acting import Actor, Inspection
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.viewer.place import Place
from veredas_desktop.ui.widgets import column, label, panel, search_box, side_by_side, tab_bar

_GAPS_FIRST = (
    *(Outcome.UNREADABLE, Outcome.NOT_READ, Outcome.PARTLY_READ, Outcome.READ),
    *(Outcome.DUPLICATE, Outcome.FILTERED_OUT, Outcome.OUT_OF_SCOPE),
)


class CoverageDialog(Inspection):
    def __init__(self, actor: Actor, parent: QWidget) -> None:
        super().__init__(actor, parent, "review.coverage_title")
        words, self._lane = self.words, self.desk.lane()
        self._cited: Counter[str] = Counter()
        self._run_id = ""
        self.total, self.reason = label(kind="strong", wrap=True), label(wrap=True)
        self.outcomes = tab_bar(words("column.status"))
        for _ in (None, *_GAPS_FIRST):
            self.outcomes.addTab("")
        self.search = search_box(words("covering.filter"))
        columns: list[Column[Covered]] = [
            Column(words("column.document"), lambda entry: entry.path),
            Column(words("column.status"), lambda entry: words(f"outcome.{entry.outcome}"), 14),
            Column(
                words("review.findings"),
                lambda e: _count(self._cited[e.doc]),
                5,
                True,
                lambda e: self._cited[e.doc],
            ),
        ]
        self.documents = Table(words("review.coverage_title"), columns, lambda entry: entry.doc)
        page_columns: list[Column[PageFate]] = [
            Column(words("column.page"), lambda page: str(page.number), 6, order=lambda page: page.number),
            Column(words("covering.fate"), lambda page: words(f"page_fate.{page.fate}")),
            Column(
                words("review.findings"),
                lambda page: _count(page.findings),
                5,
                True,
                lambda page: page.findings,
            ),
        ]
        self.pages = Table(words("column.pages"), page_columns, lambda page: page.number)
        self.pages.setMaximumHeight(150)
        self.viewer = self.viewer_to_add_from()
        left = column(self.search, self.documents, self.reason, self.pages, grow=self.documents)
        split = side_by_side(panel(left), self.viewer, (9, 11), gap=8)
        self.lay_out(self.total, self.outcomes, split, grow=split)
        self.outcomes.currentChanged.connect(lambda _: self._list_documents())
        self.search.textChanged.connect(lambda _: self._list_documents())
        self.documents.chosen.connect(self._show_document)
        self.pages.chosen.connect(self._show_page)
        self.documents.setFocus()

    def show_run(self, run: Run) -> None:
        words, counts, total = self.words, run.coverage.counts, len(run.coverage.documents)
        self._cited = Counter(doc for finding in run.findings for doc in finding.documents)
        terms = {o: f"{words(f'outcome.{o}')} {words.number(counts[o])}" for o in _GAPS_FIRST}
        summed = " + ".join(term for outcome, term in terms.items() if counts[outcome])
        self.total.setText(words("review.coverage_sum", terms=summed, total=total))
        self.outcomes.setTabText(0, words("covering.all", count=total))
        for position, (outcome, term) in enumerate(terms.items(), 1):
            self.outcomes.setTabText(position, term)
            self.outcomes.setTabVisible(position, bool(counts[outcome]))
        if run.id != self._run_id:
            self._run_id = run.id
            self.documents.show_rows(())
            self.outcomes.setCurrentIndex(0)
        self._list_documents()

    def _list_documents(self) -> None:
        if (run := self.actor.run) is None:
            return
        at, wanted = self.outcomes.currentIndex(), fold(self.search.text().strip())
        entries = (
            e
            for outcome in (_GAPS_FIRST[at - 1 : at] if at > 0 else _GAPS_FIRST)
            for e in run.coverage.having(outcome)
        )
        self.documents.show_rows([entry for entry in entries if not wanted or wanted in fold(entry.path)])
        if self.documents.current is None and self.documents.rows:
            self.documents.choose(self.documents.rows[0].doc)

    def _show_document(self, entry: Covered | None) -> None:
        run_id, words = self._run_id, self.words
        reason = words.say(entry.reason) if entry and entry.reason else ""
        self.reason.setText(reason)
        self.reason.setVisible(bool(reason))
        self._lane.drop_latest()
        self.pages.show_rows(())
        self.viewer.show_message("")

        def show(pages: list[PageFate]) -> None:
            self.pages.show_rows(pages)
            if pages:
                self.pages.choose(next((p for p in pages if p.fate == "unreadable"), pages[0]).number)
            else:
                self.viewer.show_message(reason or words("viewer.no_pages"))

        if entry:
            self._lane.replace(
                lambda _: self.desk.workspace.review.page_fates(run_id, entry.doc),
                show,
                lambda error: self.viewer.show_message(words.say(error.message)),
            )

    def _show_page(self, page: PageFate | None) -> None:
        if page and (entry := self.documents.current):
            self.viewer.show_place(Place(entry.path, entry.extraction, page.number))


def _count(count: int) -> str:
    return str(count) if count else ""

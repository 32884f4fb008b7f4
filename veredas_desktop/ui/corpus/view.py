"""The documents with their statuses, search, and the chosen page beside them."""

import datetime
from collections import Counter
from dataclasses import asdict
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QFileDialog, QLineEdit, QStackedWidget, QWidget

from veredas_desktop.domain.documents import Document, DocumentStatus, LoadReport, SearchHit
from veredas_desktop.domain.findings import Span
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import type_name
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.corpus.actions import DocumentActions
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.viewer.viewer import PageViewer, Place
from veredas_desktop.ui.widgets import (
    WARNING_MARK,
    Banner,
    ElidedLabel,
    button,
    column,
    hint,
    panel,
    row,
    side_by_side,
)

_SEARCH_LIMIT = 200


def _document_columns(words: Language) -> list[Column[Document]]:
    def status(document: Document) -> str:
        mark = "" if document.status is DocumentStatus.READ else f"{WARNING_MARK} "
        return mark + words(f"status.{document.status}")

    return [
        Column(
            words("column.document"),
            lambda d: d.path.removeprefix(f"{d.site}/"),
            tip=lambda d: f"{d.path}\n{d.id}",
        ),
        Column(words("column.site"), lambda d: d.site or "", 12),
        Column(words("column.type"), lambda d: type_name(d.type, words), 9),
        Column(
            words("column.date"),
            lambda d: words.day(d.date) if d.date else "",
            10,
            order=lambda d: d.date or datetime.date.min,
        ),
        Column(words("column.origin"), lambda d: words(f"origin.{d.origin}") if d.origin else "", 13),
        Column(words("column.status"), status, 13, tip=lambda d: words.say(d.reason) if d.reason else ""),
    ]


class CorpusView(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, words = desk, desk.words
        self._lane, self._search_lane = desk.lane(), desk.lane()
        self._documents: dict[str, Document] = {}
        self._folder: Path | None = None

        self.load_button = button(words("corpus_view.load"), self._choose_folder, "Ctrl+O")
        self.reload_button = button(words("corpus_view.reload"), self._reload, "F5")
        self.search = QLineEdit(placeholderText=words("corpus_view.search"), clearButtonEnabled=True)
        self.search.setAccessibleName(words("corpus_view.search"))
        self.shown = QComboBox()
        self.shown.addItems([words("corpus_view.all", count=0), words("corpus_view.attention", count=0)])
        self.shown.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.totals, self.unfinished, self.empty = ElidedLabel(), Banner(), hint()
        self.table = Table(words("tab.corpus"), _document_columns(words), lambda document: document.id)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        hit_columns: list[Column[SearchHit]] = [
            Column(
                words("column.document"),
                lambda hit: hit.path.rpartition("/")[2],
                26,
                tip=lambda hit: hit.path,
            ),
            Column(words("column.page"), lambda hit: f"{hit.page} ", 4, True, lambda hit: hit.page),
            Column(words("column.snippet"), lambda hit: hit.snippet),
        ]
        self.hits = Table(words("corpus_view.search"), hit_columns, lambda hit: (hit.doc, hit.page))
        self.lists = QStackedWidget()
        for view in (self.empty, self.table, self.hits):
            self.lists.addWidget(view)
        self.viewer = PageViewer(desk)
        self.document_actions = DocumentActions(desk, self.table, self.viewer)

        left = panel(column(self.lists, self.document_actions, grow=self.lists))
        split = side_by_side(left, self.viewer, (6, 4))
        top = row(self.load_button, self.reload_button, self.search, self.shown, grow=self.search)
        self.setLayout(column(top, self.totals, self.unfinished, split, grow=split, margin=8))
        self._connect()
        self.refresh()

    def load(self, folder: Path) -> None:
        def announce(report: LoadReport) -> None:
            self._desk.announced.emit(self._desk.words("corpus.loaded", **asdict(report)))
            if report.erased:
                dialogs.tell(self, self._desk.words, self._desk.words("erased.left_out", count=report.erased))

        self._desk.start(
            lambda report, cancel: self._desk.workspace.ingest(folder, on_progress=report, cancel=cancel),
            announce,
            self._desk.corpus_changed.emit,
        )

    def refresh(self) -> None:
        workspace = self._desk.workspace
        self._lane.replace(
            lambda _: (
                workspace.documents(),
                workspace.corpus.loaded_folder(),
                workspace.corpus.files_not_loaded(),
            ),
            lambda state: self._show_corpus(*state),
        )

    def _connect(self) -> None:
        typed = QTimer(self, singleShot=True, interval=200)
        typed.timeout.connect(self._show_list)
        self.search.textChanged.connect(lambda _: typed.start())
        self.shown.currentIndexChanged.connect(lambda _: self._show_list())
        self.table.chosen.connect(self._show_document)
        self.hits.chosen.connect(self._show_hit)
        self._desk.corpus_changed.connect(self.refresh)
        self._desk.busy_changed.connect(lambda _: self._enable_buttons())
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)

    def _reload(self) -> None:
        if self._folder:
            self.load(self._folder)

    def _choose_folder(self) -> None:
        words = self._desk.words
        name = QFileDialog.getExistingDirectory(
            self, words("corpus_view.choose"), str(self._folder or Path.home())
        )
        if not name:
            return
        if self._documents and Path(name).resolve() != self._folder:
            question = words("corpus_view.replace", old=self._folder, new=name)
            dialogs.confirm(
                self, words, question, words("corpus_view.replace_action"), lambda: self.load(Path(name))
            )
        else:
            self.load(Path(name))

    def _enable_buttons(self) -> None:
        self.load_button.setEnabled(not self._desk.busy)
        self.reload_button.setEnabled(not self._desk.busy and self._folder is not None)

    def _show_corpus(self, documents: list[Document], folder: Path | None, not_loaded: int) -> None:
        words = self._desk.words
        self._documents, self._folder = {document.id: document for document in documents}, folder
        counts = Counter(document.status for document in documents)
        totals = [f"{words(f'status.{s}')}: {words.number(counts[s])}" for s in DocumentStatus if counts[s]]
        self.totals.setText("  ·  ".join([*totals, str(folder or "")]))
        self.unfinished.warn(*([words("answer.files_not_loaded", count=not_loaded)] if not_loaded else []))
        self.shown.setItemText(0, words("corpus_view.all", count=len(documents)))
        self.shown.setItemText(
            1, words("corpus_view.attention", count=len(documents) - counts[DocumentStatus.READ])
        )
        self.document_actions.know(documents)
        self._enable_buttons()
        self._show_list()

    def _show_list(self) -> None:
        query = self.search.text().strip()
        self.document_actions.setVisible(bool(self._documents) and not query)
        self.shown.setEnabled(not query)
        self._search_lane.drop_latest()
        if not self._documents:
            self._show_empty("corpus_view.empty")
        elif query:
            self._search_lane.replace(
                lambda _: self._desk.workspace.search(query, limit=_SEARCH_LIMIT), self._show_hits
            )
        else:
            troubled = self.shown.currentIndex() == 1
            rows = [
                d for d in self._documents.values() if not troubled or d.status is not DocumentStatus.READ
            ]
            self.table.show_rows(rows)
            if rows:
                self.lists.setCurrentWidget(self.table)
                self._show_document(self.table.current)
            else:
                self._show_empty("corpus_view.nothing_troubled")

    def _show_hits(self, hits: list[SearchHit]) -> None:
        self.hits.show_rows(hits)
        if not hits:
            self._show_empty("corpus.no_hits")
            return
        self.lists.setCurrentWidget(self.hits)
        self.hits.choose((hits[0].doc, hits[0].page))
        code = "corpus_view.best_hits" if len(hits) >= _SEARCH_LIMIT else "corpus_view.hits"
        self._desk.announced.emit(self._desk.words(code, count=len(hits)))
        self._show_hit(self.hits.current)

    def _show_empty(self, code: str) -> None:
        self.empty.setText(self._desk.words(code))
        self.lists.setCurrentWidget(self.empty)
        self.viewer.show_message("")

    def _show_document(self, document: Document | None) -> None:
        if document is None:
            self.viewer.show_message(self._desk.words("corpus_view.choose_document"))
        elif not document.pages and document.reason:
            self.viewer.show_message(self._desk.words.say(document.reason))
        else:
            self.viewer.show_place(
                Place(document.path, document.extraction, min(document.unread_pages, default=1))
            )

    def _show_hit(self, hit: SearchHit | None) -> None:
        if hit and (document := self._documents.get(hit.doc)):
            spans = (Span(page=hit.page, start=hit.start, end=hit.end),)
            self.viewer.show_place(Place(hit.path, document.extraction, hit.page, spans))

"""The Corpus screen: the documents by site, ranked search, and the chosen page beside them."""

import datetime
from collections import Counter
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractItemView, QCheckBox, QStackedWidget

from veredas_desktop.domain.documents import Document, DocumentStatus, SearchHit
from veredas_desktop.domain.findings import Span
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.i18n.wording import type_name
from veredas_desktop.ui.corpus import loading
from veredas_desktop.ui.corpus.actions import DocumentActions
from veredas_desktop.ui.corpus.filters import CorpusFilters, needs_attention
from veredas_desktop.ui.corpus.indexing import Indexer
from veredas_desktop.ui.corpus.watching import FolderWatch
from veredas_desktop.ui.desk import Desk, Wanted
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.viewer.viewer import PageViewer, Place
from veredas_desktop.ui.widgets import (
    Banner,
    ElidedLabel,
    Notice,
    ScreenWidget,
    button,
    column,
    hint,
    label,
    panel,
    row,
    say,
    screen_layout,
    search_box,
    side_by_side,
    tooltip,
)

_SEARCH_LIMIT = 200


class _Corpus(NamedTuple):
    documents: list[Document]
    folder: Path | None
    not_loaded: int
    # The ids of the documents that the latest load brought or changed.
    new: Collection[str]
    # The folders whose documents belong to every site.
    common: Collection[str]


class CorpusScreen(ScreenWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, words = desk, desk.words
        self._lane, self._searching, self._opening = desk.lane(), desk.lane(), desk.lane()
        self._corpus = _Corpus([], None, 0, (), ())
        self._by_id: dict[str, Document] = {}
        self._indexer = Indexer.of(desk)
        FolderWatch.of(desk).changed.connect(self._show_notices)
        self.load_button = button(
            words("corpus_view.load"),
            lambda: loading.choose_folder(desk, self),
            kind="primary",
            icon="folder-open",
        )
        self.reload_button = button(
            words("corpus_view.reload"), lambda: loading.load_again(desk, self), icon="arrows-clockwise"
        )
        self.search, self.exact = (
            search_box(words("corpus_view.search")),
            QCheckBox(words("corpus_view.exact")),
        )
        self.exact.setToolTip(words("corpus_view.exact_tip"))
        self.filters = filters = CorpusFilters(words, self)
        self.totals, self.unfinished, self.index = ElidedLabel("muted"), Banner(), Banner("panel")
        self.table = Table(words("screen.corpus"), self._document_columns(), lambda document: document.id)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.hits = Table(words("corpus_view.search"), self._hit_columns(), lambda hit: (hit.doc, hit.page))
        self.common = QCheckBox(words("corpus_view.common"))
        self.common.setToolTip(words("corpus_view.common_tip"))
        self.found = label("", "small", wrap=True)
        self.lists = QStackedWidget()
        self.lists.addWidget(self.table)
        self.lists.addWidget(self.hits)
        self.viewer = PageViewer(desk)
        self.document_actions = DocumentActions(desk, self.table, self.viewer)
        middle = panel(column(self.lists, self.found, self.document_actions, grow=self.lists))
        middle.setContentsMargins(8, 0, 8, 0)
        split = side_by_side(
            side_by_side(panel(column(filters.tree, self.common)), middle, (1, 3)), self.viewer, (5, 3)
        )
        top = row(self.search, self.exact, filters.type, filters.date, filters.shown, grow=self.search)
        self._full, self.empty = panel(column(top, split, grow=split)), hint()
        body = panel(column(self._full, self.empty))
        buttons = (self.reload_button, self.load_button)
        self.setLayout(
            screen_layout(
                words("screen.corpus"), self.totals, buttons, self.unfinished, self.index, body, grow=body
            )
        )
        self.main = self.search
        self._full.hide()
        self._connect()
        self.refresh()

    def refresh(self) -> None:
        def read(_: CancelToken) -> _Corpus:
            corpus = self._desk.workspace.corpus
            folder, waiting = corpus.loaded_folder(), corpus.files_not_loaded()
            return _Corpus(
                self._desk.workspace.documents(), folder, waiting, corpus.newest(), corpus.common_sites()
            )

        self._lane.replace(read, self._show_corpus)

    def show_wanted(self, wanted: Wanted) -> None:
        self.search.clear()
        self.filters.show_only(wanted.listing)

    def _document_columns(self) -> list[Column[Document]]:
        words = self._desk.words

        def name(document: Document) -> str:
            path = PurePosixPath(document.path)
            return "\n".join(filter(None, (path.name, document.site)))

        def details(document: Document) -> str:
            origin = f"{words('column.origin')}: {words(f'origin.{document.origin}')}" * bool(document.origin)
            return "\n".join(filter(None, (document.path, origin, document.id)))

        def status(document: Document) -> str:
            if document.status is not DocumentStatus.READ:
                return words(f"status.{document.status}")
            if document.has_broken_signature:
                return words("doubt.broken_signature")
            return words("corpus_view.is_new") * (document.id in self._corpus.new)

        return [
            Column(words("column.document"), name, tip=details),
            Column(words("column.type"), lambda d: type_name(d.type, words), 11),
            Column(
                words("column.date"),
                lambda d: words.day(d.date) if d.date else "",
                10,
                order=lambda d: d.date or datetime.date.min,
            ),
            Column(
                words("column.status"),
                status,
                16,
                tip=lambda d: words.say(d.reason) if d.reason else "",
                tone=lambda d: "doubt" if needs_attention(d) else "neutral",
            ),
        ]

    def _hit_columns(self) -> list[Column[SearchHit]]:
        words = self._desk.words

        def place(hit: SearchHit) -> str:
            return f"{PurePosixPath(hit.path).name}\n{words('citation.page', page=hit.page)}"

        def site(hit: SearchHit) -> str:
            return (self._by_id[hit.doc].site or "") if hit.doc in self._by_id else ""

        return [
            Column(words("column.site"), site, 15),
            Column(words("column.document"), place, 18, tip=lambda hit: hit.path),
            Column(words("column.snippet"), lambda hit: " ".join(hit.snippet.split())),
        ]

    def _connect(self) -> None:
        typed = QTimer(self, singleShot=True, interval=250)
        typed.timeout.connect(self._show_list)
        self.search.textChanged.connect(lambda _: typed.start())
        self.search.returnPressed.connect(lambda: (self.lists.currentWidget() or self).setFocus())
        self.exact.toggled.connect(lambda _: self._show_list())
        self.filters.changed.connect(self._show_list)
        self.common.clicked.connect(self._mark_common)
        self.table.chosen.connect(self._show_document)
        self.hits.chosen.connect(self._show_hit)
        self._desk.corpus_changed.connect(self.refresh)
        self._desk.busy_changed.connect(self._show_busy)
        self._indexer.changed.connect(self._show_notices)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        self._show_notices()

    def _mark_common(self, common: bool) -> None:
        desk, site = self._desk, self.filters.branch[0]
        desk.errands.submit(
            lambda _: desk.workspace.corpus.set_common(site, common), lambda _: desk.corpus_changed.emit()
        )

    def _show_notices(self) -> None:
        news = FolderWatch.of(self._desk).notices(self.reload_button.click)
        self.index.show_notices([*news, *self._indexer.notices(self)])

    def _show_busy(self, busy: bool) -> None:
        self.load_button.setEnabled(not busy)
        self.reload_button.setEnabled(not busy and self._corpus.folder is not None)
        self.empty.setText(self._desk.words("corpus_view.loading" if busy else "corpus_view.empty"))

    def _show_corpus(self, corpus: _Corpus) -> None:
        words, documents = self._desk.words, corpus.documents
        self._corpus, self._by_id = corpus, {document.id: document for document in documents}
        counts = Counter(document.status for document in documents)
        totals = [f"{words(f'status.{s}')}: {words.number(counts[s])}" for s in DocumentStatus if counts[s]]
        self.totals.setText(" · ".join(filter(None, [corpus.folder.name if corpus.folder else "", *totals])))
        self.totals.setToolTip(tooltip(str(corpus.folder or "")))
        waiting = Notice(
            words("answer.files_not_loaded", count=corpus.not_loaded),
            words("corpus_view.reload"),
            self.reload_button.click,
        )
        self.unfinished.show_notices([waiting] * bool(corpus.not_loaded))
        self.filters.offer(documents, corpus.new, corpus.common)
        self.document_actions.know(documents)
        self._full.setVisible(bool(documents))
        self.empty.setHidden(bool(documents))
        self._show_busy(self._desk.busy)
        self._show_list()

    def _show_list(self) -> None:
        words, query, workspace = self._desk.words, self.search.text().strip(), self._desk.workspace
        documents, exact = self.filters.keep(self._corpus.documents), self.exact.isChecked()

        def search(cancel: CancelToken) -> tuple[list[SearchHit], Message | None]:
            ids = [document.id for document in documents]
            if exact:
                return workspace.corpus.search_within(ids, query, limit=_SEARCH_LIMIT), None
            ranked = workspace.index.search(query, documents=ids, limit=_SEARCH_LIMIT // 4, cancel=cancel)
            # The banner above already says how far the index has got.
            return list(ranked.hits), ranked.caveat if ranked.trouble else None

        site = next(iter(self.filters.branch), "")
        self.common.setEnabled(bool(site))
        self.common.setChecked(site in self._corpus.common)
        self.document_actions.setHidden(bool(query))
        self.exact.setVisible(bool(query))
        self._searching.drop_latest()
        say(self.found, words("corpus_view.searching") * bool(query))
        if query:
            self._searching.replace(search, lambda result: self._show_hits(*result))
            return
        is_only_troubled = self.filters.shown.currentData() == "attention" and not any(
            map(needs_attention, self._corpus.documents)
        )
        self.table.placeholder = words(
            "corpus_view.nothing_troubled" if is_only_troubled else "corpus_view.none_passes"
        )
        self.table.show_rows(documents)
        self.lists.setCurrentWidget(self.table)
        self._show_document(self.table.current)

    def _show_hits(self, hits: list[SearchHit], caveat: Message | None) -> None:
        words = self._desk.words
        code = (
            "ranked_hits"
            if not self.exact.isChecked()
            else "best_hits"
            if len(hits) >= _SEARCH_LIMIT
            else "hits"
        )
        said = [words(f"corpus_view.{code}", count=len(hits))] * bool(hits)
        say(self.found, " ".join([*said, *([words.say(caveat)] if caveat else [])]))
        self.hits.placeholder = words("corpus.no_hits")
        self.hits.show_rows(hits)
        self.lists.setCurrentWidget(self.hits)
        self.hits.choose((hits[0].doc, hits[0].page) if hits else None)
        self._show_hit(self.hits.current)

    def _show_document(self, document: Document | None) -> None:
        def show(whole: Document) -> None:
            self.viewer.show_place(Place(whole.path, whole.extraction, min(whole.unread_pages, default=1)))

        self._opening.drop_latest()
        if document is None:
            self.viewer.show_message(self._desk.words("corpus_view.choose_document"))
        elif document.pages:
            show(document)
        elif document.reason:
            self.viewer.show_message(self._desk.words.say(document.reason))
        else:
            # A bundle lists its parts as documents, and keeps its own pages apart.
            self._opening.replace(lambda _: self._desk.workspace.corpus.with_its_pages(document.id), show)

    def _show_hit(self, hit: SearchHit | None) -> None:
        if hit and (document := self._by_id.get(hit.doc)):
            spans = (Span(page=hit.page, start=hit.start, end=hit.end),)
            self.viewer.show_place(Place(hit.path, document.extraction, hit.page, spans))
        else:
            self.viewer.show_message("")

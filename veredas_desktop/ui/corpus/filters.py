"""What narrows the corpus: a tree of sites and their folders, and choices of type, date and status."""

import datetime
from collections import Counter
from collections.abc import Collection, Sequence

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QComboBox, QHeaderView, QTreeWidget, QTreeWidgetItem

from veredas_desktop.domain.documents import Document, DocumentStatus
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import type_name
from veredas_desktop.text.folding import fold
from veredas_desktop.ui.widgets import tooltip

_KEY = Qt.ItemDataRole.UserRole
_RECENT_DAYS = (30, 90, 365)


def needs_attention(document: Document) -> bool:
    return document.status is not DocumentStatus.READ or document.has_broken_signature


def _branch(document: Document) -> tuple[str, ...]:
    """Its site, which is "" if it has none, and then its folder within the site's."""
    folder, within, _ = document.path.removeprefix(f"{document.site}/").partition("/")
    return (document.site or "", folder) if within else (document.site or "",)


class CorpusFilters(QObject):
    """The caller places `tree`, `type`, `date` and `shown`."""

    changed = Signal()

    def __init__(self, words: Language, parent: QObject) -> None:
        super().__init__(parent)
        self._words = words
        self._new: Collection[str] = ()
        self.tree = QTreeWidget(columnCount=2)
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(14)
        self.tree.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.tree.setAccessibleName(words("ask.sites"))
        self.tree.header().setStretchLastSection(False)
        self.tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.tree.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.type, self.date, self.shown = map(self._box, ("column.type", "column.date", "column.status"))
        self.tree.currentItemChanged.connect(lambda *_: self.changed.emit())

    @property
    def branch(self) -> tuple[str, ...]:
        item = self.tree.currentItem()
        return tuple(item.data(0, _KEY) or ()) if item else ()

    def show_only(self, shown: str) -> None:
        """Of the whole corpus. It may be called before anything is on offer."""
        if self.shown.findData(shown) < 0:
            self.shown.addItem("", shown)
        self.tree.setCurrentIndex(self.tree.model().index(0, 0))
        self.type.setCurrentIndex(0)
        self.date.setCurrentIndex(0)
        self.shown.setCurrentIndex(self.shown.findData(shown))

    def keep(self, documents: Sequence[Document]) -> list[Document]:
        branch, kind, when, shown = (
            self.branch,
            self.type.currentData(),
            self.date.currentData(),
            self.shown.currentData(),
        )
        return [
            document
            for document in documents
            if kind in (None, document.type)
            and (not branch or _branch(document)[: len(branch)] == branch)
            and (when is None or _is_dated(document.date, when))
            and (shown is None or (document.id in self._new if shown == "new" else needs_attention(document)))
        ]

    def offer(self, documents: Sequence[Document], new: Collection[str], common: Collection[str]) -> None:
        words, self._new = self._words, new
        types = {code: type_name(code, words) for code in {document.type for document in documents}}
        years = sorted({document.date.year for document in documents if document.date}, reverse=True)
        self._fill(
            self.type, words("corpus_view.any_type"), dict(sorted(types.items(), key=lambda t: fold(t[1])))
        )
        recent = {f"-{days}": words("corpus_view.last_days", count=days) for days in _RECENT_DAYS}
        dates = recent | {str(year): str(year) for year in years} | {"none": words("corpus_view.undated")}
        self._fill(self.date, words("corpus_view.any_date"), dates)
        counts = {
            "attention": sum(map(needs_attention, documents)),
            "new": sum(d.id in new for d in documents),
        }
        shown = {name: words(f"corpus_view.{name}", count=count) for name, count in counts.items()}
        self._fill(self.shown, words("corpus_view.all", count=len(documents)), shown)
        self._grow_tree(documents, common)

    def _grow_tree(self, documents: Sequence[Document], common: Collection[str]) -> None:
        words, chosen = self._words, self.branch
        counts = Counter(branch[:end] for branch in map(_branch, documents) for end in range(len(branch) + 1))
        items: dict[tuple[str, ...], QTreeWidgetItem] = {}
        self.tree.blockSignals(True)
        self.tree.clear()
        for branch in sorted(
            counts, key=lambda branch: (branch[:1] == ("",), [(fold(name), name) for name in branch])
        ):
            name = (branch[-1] or words("listing.no_site")) if branch else words("corpus_view.everything")
            name = (
                words("corpus_view.common_name", name=name)
                if len(branch) == 1 and branch[0] in common
                else name
            )
            parent = items[branch[:1]] if len(branch) > 1 else self.tree.invisibleRootItem()
            item = items[branch] = QTreeWidgetItem(parent, [name, words.number(counts[branch])])
            item.setData(0, _KEY, list(branch))
            item.setToolTip(0, tooltip(name))
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        if items:
            self.tree.setCurrentItem(items.get(chosen, items[()]))
        self.tree.blockSignals(False)

    def _box(self, name: str) -> QComboBox:
        box = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        box.setAccessibleName(self._words(name))
        box.setMaximumWidth(230)
        box.currentIndexChanged.connect(lambda _: self.changed.emit())
        return box

    @staticmethod
    def _fill(box: QComboBox, everything: str, choices: dict[str, str]) -> None:
        chosen = box.currentData()
        box.blockSignals(True)
        box.clear()
        for value, title in ((None, everything), *choices.items()):
            box.addItem(title, value)
        box.setCurrentIndex(max(box.findData(chosen), 0))
        box.blockSignals(False)


def _is_dated(day: datetime.date | None, when: str) -> bool:
    """`when` is "none", a year, or a negative number of days."""
    if day is None or when == "none":
        return day is None and when == "none"
    return int(when) <= (day - datetime.date.today()).days <= 0 if when[0] == "-" else day.year == int(when)

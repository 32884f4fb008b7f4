"""The bar that searches the document on show."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from veredas_desktop.domain.findings import Span
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.viewer.place import Place
from veredas_desktop.ui.widgets import label, row, search_box, tool


class Finder(QWidget):
    """`found` says that `hit` has changed, and `marked` that only the `hits` have."""

    found = Signal()
    marked = Signal()
    closed = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._lane, words = desk, desk.lane(), desk.words
        self._place: Place | None = None
        self._unread = 0
        self.hits: list[Span] = []
        self.hit: Span | None = None
        self.text = search_box(words("viewer.find"))
        self.count = label()
        back = tool("caret-up", words("viewer.previous_hit"), lambda: self.step(-1))
        on = tool("caret-down", words("viewer.next_hit"), lambda: self.step(1))
        self.setLayout(row(self.text, self.count, back, on, tool("x", words("button.close"), self._close)))
        self.setContentsMargins(12, 0, 12, 6)
        self._typed = QTimer(self, singleShot=True, interval=200)
        self._typed.timeout.connect(lambda: self._search(go=True))
        self.text.textChanged.connect(lambda _: self._typed.start())
        self.hide()

    def open(self) -> None:
        self.show()
        self.text.setFocus()
        self.text.selectAll()

    def follow(self, place: Place | None) -> None:
        """The words stay from one document to the next, but take nobody away from a citation."""
        earlier, self._place, self.hit = self._place, place, None
        if (earlier and earlier.extraction) != (place and place.extraction):
            self.hits = []
            self._search(go=False)

    def step(self, by: int) -> None:
        if not self.hits or self._place is None:
            return
        if self.hit:
            at = self.hits.index(self.hit) + by
        else:
            at = sum(hit.page < self._place.page for hit in self.hits) + min(by, 0)
        self.hit = self.hits[at % len(self.hits)]
        self._show_count()
        self.found.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.step(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        else:
            super().keyPressEvent(event)

    def _close(self) -> None:
        self.text.clear()
        self.closed.emit()
        self.hide()

    def _search(self, *, go: bool) -> None:
        place, text, workspace = self._place, self.text.text(), self._desk.workspace

        def show(result: tuple[list[Span], int]) -> None:
            (self.hits, self._unread), self.hit = result, None
            self._show_count()
            self.marked.emit()
            if go:
                self.step(1)

        if place and text.strip():
            self._lane.replace(lambda _: workspace.corpus.find_in(place.extraction, text), show)
        else:
            self._lane.drop_latest()
            show(([], 0))

    def _show_count(self) -> None:
        words, total = self._desk.words, len(self.hits)
        if self.hit:
            parts = [words("viewer.hit_of", number=self.hits.index(self.hit) + 1, total=total)]
        else:
            parts = [words("viewer.hits", count=total)] if self.text.text().strip() else []
        # No hit on a page that nobody could read is not the same as none.
        parts += [words("viewer.unread", count=self._unread)] if self._unread else []
        self.count.setText(" · ".join(parts))

"""Above the findings: which ones are listed, and in what order."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import state_name
from veredas_desktop.review.sorting import DOUBTS, KINDS, ORDERS, Listing
from veredas_desktop.ui.widgets import ElidedLabel, column, panel, row, tool


class FilterBar(QWidget):
    """`finished` says that the keyboard may go back to the list."""

    changed = Signal()
    finished = Signal()

    def __init__(self, words: Language) -> None:
        super().__init__()
        self._words = words
        self.listing = Listing()
        self.text = QLineEdit(placeholderText=words("listing.filter"), clearButtonEnabled=True)
        self.text.setAccessibleName(words("listing.filter"))
        self.kind = self._choice("only", [*KINDS, *DOUBTS])
        self.kind.insertSeparator(len(KINDS))
        self.order = self._choice("order", list(ORDERS))
        self.narrowed = ElidedLabel(bold=True)
        self.clear_button = tool(words("listing.clear"), words("listing.clear"), self.clear)
        self._notice = panel(row(self.narrowed, self.clear_button))
        self._notice.hide()
        self.setLayout(column(row(self.text, self.kind, self.order, grow=self.text), self._notice))
        self.text.textEdited.connect(lambda _: self._read())

    def show_listing(self, listing: Listing) -> None:
        self.listing = listing
        self.text.setText(listing.text)
        self.kind.setCurrentIndex(self.kind.findData(listing.kind))
        self.changed.emit()

    def narrow(self, *, site: str | None = None, state: str | None = None, step: int | None = None) -> None:
        self.show_listing(Listing(self.listing.order, site=site, state=state, step=step))

    def clear(self) -> None:
        self.narrow()

    def show_count(self, shown: int, total: int) -> None:
        """A list that leaves findings out always says so."""
        words, listing = self._words, self.listing
        parts = [words("listing.shown", count=shown, total=total)]
        parts += [listing.site or words("listing.no_site")] if listing.site is not None else []
        parts += [state_name(listing.state, words) or words("listing.no_state")] if listing.state else []
        parts += [words("listing.step", step=listing.step)] if listing.step else []
        self.narrowed.setText(" · ".join(parts))
        self._notice.setVisible(listing != Listing(listing.order))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.clear()
        if event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down):
            self.finished.emit()
        else:
            super().keyPressEvent(event)

    def _choice(self, section: str, codes: list[str]) -> QComboBox:
        box = QComboBox()
        box.setAccessibleName(self._words(f"listing.{section}"))
        box.setToolTip(box.accessibleName())
        for code in codes:
            box.addItem(self._words(f"findings_{section}.{code}"), code)
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        box.setMinimumContentsLength(11)
        box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 30)
        box.activated.connect(lambda _: self._read())
        return box

    def _read(self) -> None:
        chosen = {"order": self.order.currentData(), "kind": self.kind.currentData()}
        self.listing = replace(self.listing, text=self.text.text(), **chosen)
        self.changed.emit()

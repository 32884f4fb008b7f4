"""Shows any stored page in the form that suits it, and turns the pages of its document."""

from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QImage, QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget, QToolButton, QWidget

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.findings import Span
from veredas_desktop.domain.pages import Origin, Page
from veredas_desktop.evidence.citations import line_boxes
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.viewer.flowing import TextView
from veredas_desktop.ui.viewer.picture import PictureView, upright_image
from veredas_desktop.ui.viewer.sheet import Grid, SheetView
from veredas_desktop.ui.widgets import Banner, ElidedLabel, column, hint, row, tooltip


@dataclass(frozen=True)
class Place:
    """A page of an extraction, and what to highlight on it or on its neighbours."""

    path: str
    extraction: str
    page: int = 1
    spans: tuple[Span, ...] = ()

    @property
    def spans_here(self) -> list[Span]:
        return [span for span in self.spans if span.page == self.page]


@dataclass(frozen=True)
class _Loaded:
    page: Page | None
    pages: int
    content: QImage | Grid | None


class PageViewer(QWidget):
    page_shown = Signal()

    def __init__(self, desk: Desk, *, with_keys: bool = True) -> None:
        """Of two viewers on show, only one may have the keys: Qt ignores a key that both claim."""
        super().__init__()
        self._with_keys = with_keys
        self._desk = desk
        self._lane = desk.lane()
        self.place: Place | None = None
        self.page: Page | None = None
        self.title = ElidedLabel()
        self.warnings = Banner()
        self.message = hint()
        self.picture, self.sheet, self.text = PictureView(), SheetView(), TextView()
        self.stack = QStackedWidget()
        for view in (self.message, self.picture, self.sheet, self.text):
            view.setAccessibleName(desk.words("column.page"))
            self.stack.addWidget(view)
        self.picture.wants_redraw.connect(self._sharpen)

        self.as_text = self._tool(desk.words("viewer.as_text"), "viewer.as_text_tip", "Ctrl+T")
        self.as_text.setCheckable(True)
        self.as_text.toggled.connect(lambda _: self._turn_by(0))
        self.previous, self.next = (
            self._tool("‹", "viewer.previous", "Alt+Left"),
            self._tool("›", "viewer.next", "Alt+Right"),
        )
        self.previous.clicked.connect(lambda: self._turn_by(-1))
        self.next.clicked.connect(lambda: self._turn_by(1))
        self._smaller, self._larger = (
            self._tool("−", "viewer.zoom_out", "Ctrl+-"),
            self._tool("+", "viewer.zoom_in", "Ctrl++"),
        )
        self._smaller.clicked.connect(lambda: self.picture.zoom_by(0.8))
        self._larger.clicked.connect(lambda: self.picture.zoom_by(1.25))
        if with_keys:
            QShortcut(QKeySequence("Ctrl+="), self, self._larger.click)
        self._tools = (self.as_text, self._smaller, self._larger, self.previous, self.next)
        self.setLayout(column(row(self.title, *self._tools), self.warnings, self.stack, grow=self.stack))
        self.show_message("")

    def show_message(self, text: str) -> None:
        self._lane.drop_latest()
        self.place = self.page = None
        self.title.setText("")
        self.warnings.warn()
        self.message.setText(text)
        self.stack.setCurrentWidget(self.message)
        for tool in self._tools:
            tool.hide()
        self.page_shown.emit()

    def show_place(self, place: Place) -> None:
        self.place = place
        # Until the new page is drawn, the last one takes no input and is not redrawn.
        self.stack.setEnabled(False)
        width, as_text = self._picture_width(), self.as_text.isChecked()
        self._lane.replace(lambda _: self._load(place, width, as_text), self._display, self._failed)

    def _tool(self, text: str, tip: str, shortcut: str) -> QToolButton:
        tool = QToolButton()
        tool.setText(text)
        tool.setMinimumWidth(26)
        tool.setAutoRaise(True)
        tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        tool.setShortcut(QKeySequence(shortcut if self._with_keys else ""))
        tool.setAccessibleName(self._desk.words(tip))
        tool.setToolTip(self._desk.words(tip) + f" ({shortcut})" * self._with_keys)
        return tool

    def _picture_width(self) -> int:
        # A page of a stack is laid out only once it is on top.
        self.picture.resize(self.stack.size())
        return self.picture.pixels_wide

    def _load(self, place: Place, width: int, as_text: bool) -> _Loaded:
        page, pages = self._desk.workspace.stored_page(place.extraction, place.page)
        if page is None or as_text:
            return _Loaded(page, pages, None)
        if page.width:
            return _Loaded(page, pages, self._draw(place, page, width))
        return _Loaded(page, pages, Grid(page, place.spans_here) if page.origin is Origin.SHEET else None)

    def _draw(self, place: Place, page: Page, width: int) -> QImage:
        if page.turn % 180:
            width = round(width * page.width / page.height)
        return upright_image(self._desk.workspace.draw_page(place.extraction, page.number, width), page.turn)

    def _display(self, loaded: _Loaded) -> None:
        place, page, words = self.place, loaded.page, self._desk.words
        self.stack.setEnabled(True)
        if place is None or page is None:
            self.show_message(words("viewer.no_pages"))
            return
        self.page, spans = page, place.spans_here
        if isinstance(loaded.content, QImage):
            self.stack.setCurrentWidget(self.picture)
            cited = (
                w for w in page.words() if any(w.start < span.end and w.end > span.start for span in spans)
            )
            self.picture.show_picture(loaded.content, page, line_boxes(cited))
        elif isinstance(loaded.content, Grid):
            self.stack.setCurrentWidget(self.sheet)
            self.sheet.show_grid(loaded.content)
        else:
            self.stack.setCurrentWidget(self.text)
            self.text.show_text(page.text, spans)
        self._describe(place, page, loaded.pages)
        self.page_shown.emit()

    def _describe(self, place: Place, page: Page, pages: int) -> None:
        words = self._desk.words
        facts = [PurePosixPath(place.path).name, words("viewer.page_of", page=page.number, pages=pages)]
        facts += [words(f"origin.{page.origin}")] if page.text else []
        self.title.setText(" · ".join(filter(None, [*facts, page.name])))
        self.title.setToolTip(tooltip(place.path))
        self.warnings.warn(*(words(f"warning.{code}") for code in page.warnings))
        for tool in self._tools:
            tool.show()
        self.previous.setEnabled(page.number > 1)
        self.next.setEnabled(page.number < pages)
        for tool in (self._smaller, self._larger):
            tool.setEnabled(self.stack.currentWidget() is self.picture)

    def _failed(self, error: VeredasError) -> None:
        self.stack.setEnabled(True)
        self.show_message(self._desk.words.say(error.message))

    def _turn_by(self, pages: int) -> None:
        if self.place and self.page:
            self.show_place(replace(self.place, page=self.page.number + pages))

    def _sharpen(self) -> None:
        place, page, width = self.place, self.page, self.picture.pixels_wide
        if place and page and self.stack.isEnabled() and self.stack.currentWidget() is self.picture:
            self._lane.replace(lambda _: self._draw(place, page, width), self.picture.sharpen, self._failed)

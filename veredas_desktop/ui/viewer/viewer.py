"""Shows any stored page in the form that suits it, and moves through its document."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QAbstractScrollArea, QDialog, QStackedWidget, QToolButton, QWidget

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.findings import Excerpt
from veredas_desktop.domain.pages import Origin, Page
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.recipes import AUTO
from veredas_desktop.domain.requests import Request
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.viewer.finder import Finder
from veredas_desktop.ui.viewer.picture import PictureView
from veredas_desktop.ui.viewer.place import Place, Selection
from veredas_desktop.ui.viewer.scrolling import Drawings, Drawn
from veredas_desktop.ui.viewer.text import Grid, SheetView, TextView
from veredas_desktop.ui.widgets import Banner, ElidedLabel, column, hint, label, padded, row, tool, tooltip

__all__ = ["PageViewer", "Place"]


@dataclass(frozen=True)
class _Loaded:
    page: Page | None
    pages: int
    content: tuple[Drawn, list[Page]] | Grid | None


class PageViewer(QWidget):
    page_shown = Signal()

    def __init__(self, desk: Desk, *, with_keys: bool = True, find_key: str = "Ctrl+Shift+F") -> None:
        """Of two viewers on show, only one may have the keys: Qt ignores a key that both claim."""
        super().__init__()
        self._desk, self._with_keys = desk, with_keys
        self._lane, self._drawing, self._ahead = desk.lane(), desk.lane(), desk.lane()
        self._drawings = Drawings(desk.workspace)
        self._loading, self._pages = False, 0
        self.place: Place | None = None
        self.page: Page | None = None
        self.title, self.warnings, self.message = ElidedLabel("muted"), Banner(), hint()
        self.number = label("", "muted")
        self.picture, self.sheet, self.text = PictureView(), SheetView(), TextView()
        self.finder, self.stack = Finder(desk), QStackedWidget()
        for view in (self.message, self.picture, self.sheet, self.text):
            view.setAccessibleName(desk.words("column.page"))
            self.stack.addWidget(view)
        self._tools: list[QToolButton] = []
        self._top = padded(row(self.title, spacing=0), 12, 4)
        self.setLayout(column(self._top, self.finder, self.warnings, self.stack, grow=self.stack, spacing=0))
        self._add_tools(find_key)
        self.picture.wants_pages.connect(self._draw_what_is_missing)
        self.picture.moved.connect(self._follow_scrolling)
        self.finder.found.connect(lambda: self._go_to(self.finder.hit.page if self.finder.hit else 1))
        self.finder.marked.connect(lambda: self.picture.mark_hits(self.finder.hits))
        self.finder.closed.connect(lambda: (self.stack.currentWidget() or self).setFocus())
        desk.corpus_changed.connect(self._drawings.forget)
        self.show_message("")

    @property
    def selection(self) -> tuple[Excerpt, str] | None:
        """What is selected on the page, and its text."""
        place, view = self.place, self.stack.currentWidget()
        if place is None or self.page is None or self._loading:
            return None
        ranges = self.sheet.selected_ranges if view is self.sheet else self.text.selected_ranges
        chosen = self.picture.selection if view is self.picture else Selection(self.page, ranges)
        if chosen is None or not (chosen.ranges or chosen.box):
            return None
        excerpt = Excerpt(place.path, chosen.page.number, None, chosen.box, chosen.ranges, place.extraction)
        return excerpt, chosen.text

    def add_tool(self, icon: str, tip: str, pressed: Callable[[], object], *keys: str) -> QToolButton:
        """A button above the page, which is there only while a page is."""
        keys = keys if self._with_keys else ()
        made = tool(icon, self._desk.words(tip), pressed, *keys)
        self._tools.append(made)
        self._top.insertWidget(1, made)
        made.setVisible(self.page is not None)
        return made

    def scroll_by_screens(self, screens: int) -> None:
        if isinstance(view := self.stack.currentWidget(), QAbstractScrollArea):
            bar = view.verticalScrollBar()
            bar.setValue(bar.value() + round(0.9 * screens * bar.pageStep()))

    def show_message(self, text: str) -> None:
        self._lane.drop_latest()
        self.place = self.page = None
        self.finder.follow(None)
        self.title.setText("")
        self.number.setText("")
        self.warnings.warn()
        self.message.setText(text)
        self.stack.setCurrentWidget(self.message)
        for each in self._tools:
            each.hide()
        self.page_shown.emit()

    def show_place(self, place: Place) -> None:
        self.finder.follow(place)
        self._open(place)

    def prepare(self, places: Iterable[Place]) -> None:
        """Draws the pages that are likely to be asked for next, while this one is being read."""
        width, wanted = self._picture_width(), list(places)

        def work(cancel: CancelToken) -> None:
            for place in wanted:
                # What goes wrong is told if the page is ever opened.
                with suppress(VeredasError):
                    cancel.check()
                    self._load(place, width, as_text=False)

        if wanted := [p for p in wanted if p.boxes and not self._drawings.ready(p.extraction, p.page, width)]:
            self._ahead.replace(work, lambda _: None)

    def _add_tools(self, find_key: str) -> None:
        add = self.add_tool
        self.next = add("caret-right", "viewer.next", lambda: self._turn_by(1), "Alt+Right")
        self._top.insertWidget(1, self.number)
        self.previous = add("caret-left", "viewer.previous", lambda: self._turn_by(-1), "Alt+Left")
        self.larger = add("plus", "viewer.zoom_in", lambda: self.picture.zoom_by(1.25), "Ctrl++", "Ctrl+=")
        self.smaller = add("minus", "viewer.zoom_out", lambda: self.picture.zoom_by(0.8), "Ctrl+-")
        self.as_text = add("text-align-left", "viewer.as_text_tip", lambda: self._turn_by(0), "Ctrl+T")
        self.as_text.setCheckable(True)
        self.find_button = add("magnifying-glass", "viewer.find", self.finder.open, find_key)
        self.ask_button = add("chat-centered-text", "viewer.ask", self._ask_about_it, "Ctrl+Shift+L")
        for key, by in (("F3", 1), ("Shift+F3", -1)) if self._with_keys else ():
            QShortcut(QKeySequence(key), self, lambda by=by: self.finder.step(by))

    def _ask_about_it(self) -> None:
        if isinstance(window := self.window(), QDialog):
            window.accept()
        if self.place:
            self._desk.wants_question.emit(Request(question="", recipe=AUTO, documents=(self.place.path,)))

    def _picture_width(self) -> int:
        # A page of a stack is laid out only once it is on top.
        self.picture.resize(self.stack.size())
        return self.picture.pixels_wide

    def _open(self, place: Place) -> None:
        self.place, self._loading = place, True
        self._drawing.drop_latest()
        width, as_text = self._picture_width(), self.as_text.isChecked()
        if not as_text and (ready := self._drawings.ready(place.extraction, place.page, width)):
            self._lane.drop_latest()
            self._display(_Loaded(ready[0].page, len(ready[1]), ready))
        else:
            self._lane.replace(lambda _: self._load(place, width, as_text), self._display, self._failed)

    def _load(self, place: Place, width: int, as_text: bool) -> _Loaded:
        page, pages = self._desk.workspace.corpus.stored_page(place.extraction, place.page)
        if page is None or as_text:
            return _Loaded(page, pages, None)
        if page.width:
            drawn = self._drawings.draw(place.extraction, page, width)
            return _Loaded(page, pages, (drawn, self._drawings.outline(place.extraction)))
        return _Loaded(page, pages, Grid(page, place.spans_here) if page.origin is Origin.SHEET else None)

    def _display(self, loaded: _Loaded) -> None:
        place, page, hit, self._loading = self.place, loaded.page, self.finder.hit, False
        if place is None or page is None:
            self.show_message(self._desk.words("viewer.no_pages"))
            return
        self.page, self._pages = page, loaded.pages
        hit = hit if hit and hit.page == page.number else None
        if isinstance(loaded.content, tuple):
            self.stack.setCurrentWidget(self.picture)
            self.picture.show_place(place, *loaded.content, self.finder.hits, hit)
        elif isinstance(loaded.content, Grid):
            self.stack.setCurrentWidget(self.sheet)
            self.sheet.show_grid(loaded.content, hit)
        else:
            self.stack.setCurrentWidget(self.text)
            self.text.show_text(page.text, place.spans_here, hit)
        self._describe(place, page)
        self.page_shown.emit()

    def _describe(self, place: Place, page: Page) -> None:
        words = self._desk.words
        facts = [PurePosixPath(place.path).name]
        facts += [words(f"origin.{page.origin}")] if page.text else []
        self.title.setText(" · ".join(filter(None, [*facts, page.name])))
        self.title.setToolTip(tooltip(place.path))
        self.number.setText(words("viewer.hit_of", number=page.number, total=self._pages))
        self.number.setAccessibleName(words("viewer.page_of", page=page.number, pages=self._pages))
        self.warnings.warn(*(words(f"warning.{code}") for code in page.warnings))
        for each in self._tools:
            each.show()
        self.previous.setEnabled(page.number > 1)
        self.next.setEnabled(page.number < self._pages)
        for each in (self.smaller, self.larger):
            each.setEnabled(self.stack.currentWidget() is self.picture)

    def _failed(self, error: VeredasError) -> None:
        self.show_message(self._desk.words.say(error.message))

    def _turn_by(self, pages: int) -> None:
        if self.page:
            self._go_to(self.page.number + pages)

    def _go_to(self, number: int) -> None:
        if self.place:
            self._open(replace(self.place, page=number))

    def _follow_scrolling(self) -> None:
        drawn = self.picture.drawn.get(self.picture.current)
        if self.place and drawn and drawn.page is not self.page and not self._loading:
            self.page = drawn.page
            self._describe(self.place, drawn.page)

    def _draw_what_is_missing(self) -> None:
        place, picture, workspace = self.place, self.picture, self._desk.workspace
        if place is None or self._loading or self.stack.currentWidget() is not picture or not picture.missing:
            return
        number, width = picture.missing[0], picture.pixels_wide

        def work(_: CancelToken) -> Drawn | str:
            try:
                page, _pages = workspace.corpus.stored_page(place.extraction, number)
                if page is None or not page.width:
                    raise VeredasError("warning.damaged_page")
                return self._drawings.draw(place.extraction, page, width)
            except VeredasError as error:
                return self._desk.words.say(error.message)

        def done(result: Drawn | str) -> None:
            if isinstance(result, str):
                picture.faults[number] = result
                picture.viewport().update()
            else:
                picture.add(result)
            self._follow_scrolling()
            self._draw_what_is_missing()

        self._drawing.replace(work, done)

"""What the screens of obligations and of results share: site and date, the lists, and the cited page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from PySide6.QtCore import QDate, Qt, QTimer
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QComboBox, QStackedWidget, QWidget

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.facts import FactKind, subjects_of
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.register import ObligationRow, Row, is_confirmed
from veredas_desktop.i18n.register_wording import cell, heading
from veredas_desktop.text.folding import fold
from veredas_desktop.ui.asking.starting import offer
from veredas_desktop.ui.desk import Desk, Wanted
from veredas_desktop.ui.facts import FactDialog, Subject
from veredas_desktop.ui.register.handing import ConclusionDialog, ReportButton
from veredas_desktop.ui.register.keeping import Keeper, RegisterState
from veredas_desktop.ui.register.rows import row_of
from veredas_desktop.ui.review.cited import CitedPage
from veredas_desktop.ui.review.reasoning import ReasoningCard, Step
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.widgets import (
    STRETCH,
    Banner,
    ElidedLabel,
    ScreenWidget,
    button,
    column,
    date_box,
    label,
    padded,
    panel,
    row,
    search_box,
    side_by_side,
    tab_bar,
    tool,
)


class Selection(NamedTuple):
    """What the reviewer has asked to see. `site` is None for all sites, and "" for no site."""

    reading: RegisterState
    site: str | None
    tab: str
    only: str
    text: str

    @property
    def has_sites(self) -> bool:
        return self.site is None and len(self.reading.view.sites) > 1

    def found(self, records: Sequence[Any], text_of: Callable[[Any], str]) -> Sequence[Any]:
        if not (wanted := fold(self.text).split()):
            return records
        return [each for each in records if all(map(fold(text_of(each)).__contains__, wanted))]


class Listed(NamedTuple):
    records: Sequence[Any]
    columns: Sequence[Column[Any]]
    # How many records each tab has, where that says anything.
    sizes: Mapping[str, int]
    # The titles of the tab's filters, by name.
    filters: Mapping[str, str]
    # What the list leaves out.
    remark: str = ""


class RegisterScreen(ScreenWidget):
    """A subclass gives each tab's table to `lay_out`, and overrides `listed`."""

    def __init__(self, desk: Desk, name: str) -> None:
        super().__init__()
        self.desk, self.keeper, self._name, words = desk, Keeper.of(desk), name, desk.words
        self._listing, self._citing = desk.lane(), desk.lane()
        self.tables: dict[str, Table[Any]] = {}
        self.site: str | None = None
        self.row: Row | None = None
        # The filter of each tab, the record to go to, and what the count under the table says.
        self._only: dict[str, str] = {}
        self._wanted: object = None
        self._summary = ""
        # What the table says in place of rows that are slow to come, or that could not be listed.
        self._instead = ""
        self._listed: Selection | None = None
        # Rows of another list may stay for a moment, and no longer.
        self._patience = QTimer(self, singleShot=True, interval=200)
        self._patience.timeout.connect(lambda: self._clear(words("register.computing")))
        self._titles: dict[str, list[str]] = {}
        self.sites, self.only = (
            QComboBox(),
            QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents),
        )
        self.sites.setAccessibleName(words("register_column.site"))
        self.sites.setFixedWidth(220)
        self.sites.setMaxVisibleItems(20)
        self.only.setAccessibleName(words("listing.only"))
        self.date = date_box(words("register_view.as_of"), self.keeper.as_of)
        self.date.setToolTip(words("register_view.as_of"))
        self.date.setKeyboardTracking(False)
        self.report_button = ReportButton(desk)
        self.review_button = button(words("register_view.review"), self._review, "Ctrl+S", icon="pen-nib")
        self.notices, self.tabs, self.stack = Banner(), tab_bar(words(f"screen.{name}")), QStackedWidget()
        self.search, self.count = search_box(words("register_view.search")), ElidedLabel("muted")
        self.reasoning, self.page = ReasoningCard(words, tallest=170), CitedPage(desk)
        self.run_button = tool("checks", words("register_view.open_run"), self._open_run, "O")
        self.conclude_button = tool("note-pencil", words("register_view.conclude"), self._conclude, "L")
        self.fact_button = button(f"{words('fact_view.open')}  F", self.act, "F", kind="primary")

    @property
    def tab(self) -> str:
        return list(self.tables)[self.tabs.currentIndex()]

    @property
    def table(self) -> Table[Any]:
        return self.tables[self.tab]

    @property
    def as_of(self) -> date:
        """The date of the rows on show."""
        return self.keeper.reading.view.as_of if self.keeper.reading else self.keeper.as_of

    def lay_out(self, tabs: Mapping[str, tuple[Table[Any], QWidget]], right: QWidget) -> None:
        """Each tab comes as its table, and the widget that holds it."""
        words = self.desk.words
        for name, (table, holder) in tabs.items():
            self.tables[name] = table
            self.tabs.addTab(words(f"register_tab.{name}"))
            self.stack.addWidget(holder)
            table.chosen.connect(lambda _, name=name: self.show_current() if name == self.tab else None)
        title = label(words(f"screen.{self._name}"), "title")
        parts = (
            row(title, 4, self.sites, self.date, STRETCH, self.report_button, self.review_button, spacing=6),
            self.notices,
            row(self.tabs, STRETCH),
            row(self.only, self.search, grow=self.search),
            self.stack,
            self.reasoning,
            row(self.count, self.run_button, self.conclude_button, self.fact_button, spacing=6),
        )
        left = panel(padded(column(*parts, grow=self.stack, spacing=6), 16, 10))
        left.setMinimumHeight(400)
        self.setLayout(column(side_by_side(left, right, (16, 9))))
        self.main = self.table
        self._connect()
        self.keeper.screens.append(self)
        self._show_reading()

    def listed(self, selection: Selection, cancel: CancelToken) -> Listed:
        """Runs on another thread, so it must touch no widget."""
        raise NotImplementedError

    def show_listed(self, listed: Listed) -> None:
        words, table, tab = self.desk.words, self.table, self.tab
        self._patience.stop()
        self._instead = ""
        for position, name in enumerate(self.tables):
            size = f"  {words.number(listed.sizes[name])}" if listed.sizes.get(name) else ""
            self.tabs.setTabText(position, words(f"register_tab.{name}") + size)
        self.only.clear()
        for name, title in listed.filters.items():
            self.only.addItem(title, name)
        self.only.setCurrentIndex(max(self.only.findData(self._only.get(tab, "")), 0))
        self.only.setVisible(bool(listed.filters))
        # New columns would forget the sorting.
        titles = [each.title for each in listed.columns]
        is_same, self._titles[tab] = titles == self._titles.get(tab), titles
        table.blockSignals(True)
        table.show_rows(listed.records, None if is_same else listed.columns)
        wanted, self._wanted = self._wanted, None
        if wanted:
            table.choose(wanted)
        if table.current is None:
            table.move_by(1)
        table.blockSignals(False)
        self._summary = " · ".join(filter(None, (self._counted(listed.records), listed.remark)))
        self.show_current()

    def show_wanted(self, wanted: Wanted) -> None:
        """A `listing` is a tab's name, and after a colon perhaps one of its filters."""
        tab, _, self._only[tab] = wanted.listing.partition(":")
        self.site, self._wanted = wanted.site, wanted.row
        self.search.clear()
        self.tabs.setCurrentIndex(list(self.tables).index(tab))
        self._show_reading()
        self.table.setFocus()

    def show_current(self) -> None:
        self.show_row(row_of(self.table.current))

    def show_row(self, row: Row | None) -> None:
        words, self.row = self.desk.words, row

        def show(finding: Finding | None, otherwise: str = "") -> None:
            self.page.show_finding(finding, otherwise)
            # The finding is as it was computed, and a person may have decided otherwise since.
            as_decided = finding.model_copy(update={"state": row.state}) if finding and row else None
            self.reasoning.show_finding(as_decided, list(self._remarks(row)) if row else ())

        if row is None:
            self._citing.drop_latest()
            show(None, words("register_view.page_here"))
        else:
            self._citing.replace(self._finding_of(row), show, lambda e: show(None, words.say(e.message)))
        self.show_status()

    def show_status(self) -> None:
        keeper, words, reading = self.keeper, self.desk.words, self.keeper.reading
        is_read = bool(reading and reading.view.has_been_read)
        self.notices.show_notices(keeper.notices(self, self.site))
        self.count.setText(keeper.activity or self._summary * is_read)
        empty = "none_so_far" if keeper.is_behind(self.site) else "none_here"
        self.table.placeholder = (
            self._instead or keeper.activity or words(f"register_view.{empty if is_read else 'not_read'}")
        )
        self.table.viewport().update()
        self.review_button.setEnabled(is_read and self.site != "" and not self.desk.busy)
        self.conclude_button.setEnabled(is_read and (self.site is not None or self.row is not None))
        self.run_button.setVisible(bool(self.row and self.row.verdict))
        self.fact_button.setEnabled(self.row is not None)

    def act(self) -> None:
        """What the primary button does."""
        self.supply(self.row)

    def supply(self, row: Row | None, kind: FactKind | None = None) -> None:
        register, reading = self.desk.workspace.register, self.keeper.reading
        if row is None or reading is None:
            return
        facts, selected = reading.view.facts, self.page.viewer.selection if row == self.row else None

        def ask(finding: Finding) -> None:
            if not (kinds := list(subjects_of(finding))):
                self.desk.failed.emit(VeredasError("fact_view.takes_none"))
                return
            subject = Subject(finding, kinds, facts, selected)
            dialog = FactDialog(
                self.desk, self, subject, lambda said: register.supply(finding, [said]), self.keeper.refresh
            )
            if kind:
                dialog.choose(kind)
            dialog.open()

        self.desk.errands.replace(self._finding_of(row), ask)

    def showEvent(self, event: QShowEvent) -> None:
        # A review or a command may have decided a row since.
        self._show_reading()
        self.keeper.refresh()

    def list_rows(self) -> None:
        self.stack.setCurrentIndex(self.tabs.currentIndex())
        self.main = self.table
        self.report_button.site = self.site
        if (reading := self.keeper.reading) is None:
            self._listing.drop_latest()
            self._clear()
        elif self.isVisible():
            selection = Selection(
                reading, self.site, self.tab, self._only.get(self.tab, ""), self.search.text()
            )
            if self._listed and self._listed[1:] != selection[1:]:
                self._patience.start()
            self._listed = selection
            self._listing.replace(lambda cancel: self.listed(selection, cancel), self.show_listed, self._fail)

    def _connect(self) -> None:
        def choose_site() -> None:
            self.site = self.sites.currentData()
            self.list_rows()

        def choose_filter() -> None:
            self._only[self.tab] = self.only.currentData()
            self.list_rows()

        self.keeper.read.connect(self._show_reading)
        self.keeper.status_changed.connect(self.show_status)
        self.sites.activated.connect(lambda _: choose_site())
        self.only.activated.connect(lambda _: choose_filter())
        self.date.dateChanged.connect(lambda day: self.keeper.look_from(day.toPython()))
        self.tabs.currentChanged.connect(lambda _: self.list_rows())
        self.search.textChanged.connect(lambda _: self.list_rows())
        self.search.returnPressed.connect(self.setFocus)
        self.reasoning.wants_citation.connect(self.page.citations.setCurrentIndex)
        self.page.viewer.finder.closed.connect(self.setFocus)
        QShortcut(QKeySequence("/"), self, lambda: self.search.setFocus(Qt.FocusReason.ShortcutFocusReason))
        QShortcut(QKeySequence("Ctrl+E"), self, self.report_button.click)

    def _show_reading(self) -> None:
        words, day = self.desk.words, self.keeper.as_of
        if not self.date.hasFocus():
            self.date.setDate(QDate(day.year, day.month, day.day))
        if reading := self.keeper.reading:
            self.sites.clear()
            self.sites.addItem(words("register_view.all_sites"), None)
            for site in reading.view.sites:
                self.sites.addItem(site or words("register.no_site"), site or "")
            self.sites.setCurrentIndex(0 if self.site is None else max(self.sites.findData(self.site), 0))
            self.site = self.sites.currentData()
        self.list_rows()

    def _clear(self, instead: str = "") -> None:
        self._patience.stop()
        self._summary, self._instead = "", instead
        for table in self.tables.values():
            table.show_rows(())
        self.show_current()

    def _fail(self, error: VeredasError) -> None:
        self._clear(self.desk.words.say(error.message))

    def _counted(self, records: Sequence[Any]) -> str:
        words = self.desk.words
        if not (records and isinstance(records[0], Row)):
            return words("register_view.rows", count=len(records))
        confirmed = sum(map(is_confirmed, records))
        parts = [
            words("register_view.rows", count=len(records)),
            words("register_view.confirmed", count=confirmed),
        ]
        # The panel counts a recurring condition once.
        if isinstance(records[0], ObligationRow) and (own := len({r.obligation for r in records})) < len(
            records
        ):
            parts[0] += words("register_view.of_conditions", count=own)
        return " · ".join(parts)

    def _finding_of(self, row: Row) -> Callable[[CancelToken], Finding]:
        register, as_of = self.desk.workspace.register, self.as_of
        return lambda _: register.finding(row.id, as_of=as_of, site=row.site or "")

    def _remarks(self, row: Row) -> Iterator[Step]:
        words = self.desk.words
        if verdict := row.verdict:
            text = ": ".join(filter(None, (cell(row, "verdict", words), verdict.reason)))
            if verdict.kind in ("corrected", "rejected"):
                yield Step("warning-fill", f"{text.rstrip('.')}. {words('register_view.before_decision')}")
            else:
                yield Step("user", text)
        for name, icon in (("owner", "user-circle"), ("action", "note-pencil")):
            if text := getattr(row, name, ""):
                yield Step(icon, text, heading(name, words))

    def _open_run(self) -> None:
        if self.row and self.row.verdict:
            self.desk.wants_run.emit(self.row.verdict.run, None)

    def _conclude(self) -> None:
        site = self.row.site if self.site is None and self.row else self.site or None
        if reading := self.keeper.reading:
            written = reading.view.conclusion(site)
            ConclusionDialog(self.desk, self, site, written.value if written else "").open()

    def _review(self) -> None:
        workspace, words = self.desk.workspace, self.desk.words
        request = workspace.register.review_request(
            self.site, words, results=self._name == "results", as_of=self.as_of
        )
        intro = words("register_view.review_intro", question=request.question)
        action = words("register_view.review_action")
        offer(self.desk, self, intro, action, lambda cancel: workspace.plan(request, cancel=cancel))

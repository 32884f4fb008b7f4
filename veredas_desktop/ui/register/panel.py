"""The Panel: where every site stands, and what waits for the reviewer."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from datetime import date
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QPushButton, QStackedWidget

from veredas_desktop.domain.listing import gravity
from veredas_desktop.domain.register import (
    DUE_SOON_DAYS,
    EXPIRING_DAYS,
    Change,
    LicenceRow,
    ObligationRow,
    ResultGroup,
    count_by_site,
    is_confirmed,
)
from veredas_desktop.domain.review import ReviewProgress
from veredas_desktop.domain.runs import RunSummary
from veredas_desktop.i18n.register_wording import row_day, row_name
from veredas_desktop.ui.desk import Desk, Wanted
from veredas_desktop.ui.queue import Entry, queue_columns
from veredas_desktop.ui.register.handing import ReportButton
from veredas_desktop.ui.register.keeping import Keeper, RegisterState, bearing_on
from veredas_desktop.ui.register.rows import Columns, RowTable, need_key
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.theme import Tone
from veredas_desktop.ui.widgets import (
    STRETCH,
    Banner,
    ElidedLabel,
    Icon,
    Notice,
    ScreenWidget,
    button,
    column,
    label,
    padded,
    panel,
    row,
    screen_layout,
    tab_bar,
)


class _Figure(NamedTuple):
    icon: str
    tone: Tone
    screen: str
    listing: str


_FIGURES = {
    "overdue": _Figure("warning-circle-fill", "grave", "obligations", "obligations:overdue"),
    "due_soon": _Figure("clock-fill", "neutral", "obligations", "obligations:due_soon"),
    "expiring": _Figure("hourglass-fill", "doubt", "obligations", "licences:expiring"),
    "out_of_limit": _Figure("warning-circle-fill", "grave", "results", "results"),
    "needs": _Figure("question-fill", "doubt", "obligations", "needs"),
}
_NOTHING_TO_COUNT = {
    "overdue": "panel.no_conditions",
    "due_soon": "panel.no_conditions",
    "out_of_limit": "panel.no_results",
}
_DAYS = {"soon": DUE_SOON_DAYS, "ahead": EXPIRING_DAYS}


class Site(NamedTuple):
    name: str | None
    # Those not replaced, the most pressing first.
    licences: list[LicenceRow]
    figures: Mapping[str, int]
    obligations: int
    confirmed: int
    # Of the last twelve months.
    results: int
    inconclusive: int
    # How many of the documents that may concern it are unread or unreadable.
    unseen: int

    def has_rows_for(self, figure: str) -> bool:
        kinds = {"out_of_limit": self.results, "expiring": self.licences, "needs": self.licences}
        return bool(kinds.get(figure, self.obligations))


def sites_of(reading: RegisterState) -> list[Site]:
    """Those in most trouble first."""
    view = reading.view
    counts = {
        name: count_by_site(view.rows_of(name))
        for name in ("overdue", "due_soon", "expiring", "out_of_limit")
    }
    counts["needs"] = Counter(need.rows[0].site for need in view.needs)
    licences, results = defaultdict[str | None, list[LicenceRow]](list), Counter[str | None]()
    for each in sorted(view.licences, key=lambda row: (gravity(row.state), row.expires or date.max)):
        licences[each.site] += [each] * (each.state != "replaced")
    for group, count in reading.results.items():
        results[group.site] += count * group.is_recent
    rows = Counter(row.site for row in view.obligations)
    confirmed = Counter(row.site for row in view.obligations if is_confirmed(row))
    unseen = list({document.id: document for document in (*view.unread, *view.unreadable)}.values())
    sites = (
        Site(
            site,
            licences[site],
            {name: by_site.get(site, 0) for name, by_site in counts.items()},
            *(
                rows[site],
                confirmed[site],
                results[site],
                reading.results.get(ResultGroup(site, "inconclusive", True), 0),
            ),
            bearing_on(site or "", unseen),
        )
        for site in view.sites
    )
    return sorted(
        sites, key=lambda site: [-site.figures[name] for name in ("overdue", "expiring", "out_of_limit")]
    )


class Card(QPushButton):
    """A figure, which opens its rows."""

    def __init__(self, title: str, figure: _Figure) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedHeight(92)
        self._title, self.number, self.remark = (
            ElidedLabel("muted"),
            label("", "number"),
            ElidedLabel("small"),
        )
        self._title.setText(title)
        top = row(Icon(figure.icon, figure.tone), self._title)
        self.setLayout(padded(column(top, self.number, self.remark, spacing=0), 14, 8))

    def show_figure(self, number: str, remark: str) -> None:
        self.number.setText(number)
        self.remark.setText(remark)
        self.setAccessibleName(f"{self._title.text()}: {number}, {remark}")


class PanelScreen(ScreenWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._lane, self.keeper, words = desk, desk.lane(), Keeper.of(desk), desk.words
        self._entries: list[Entry] | None = None
        # Until the reviewer chooses a list, the first that has anything is shown.
        self._has_chosen = False
        self.subtitle, self.notices = ElidedLabel("muted"), Banner()
        self.report_button = ReportButton(desk)
        ask = partial(desk.wants_screen.emit, "ask")
        self.ask_button = button(words("screen.ask"), ask, icon="chat-centered-text")
        self.cards = {
            name: Card(words(f"panel_figure.{name}", **_DAYS), each) for name, each in _FIGURES.items()
        }
        self.sites = Table(words("ask.sites"), self._site_columns(), lambda site: site.name)
        self.lists: dict[str, Table[Any]] = {
            "yours": Table(words("panel.yours"), queue_columns(words), lambda entry: entry.run.id),
            "needs": RowTable(words("panel.needs"), Columns(words).needs(), need_key),
            "changes": RowTable(words("panel.changes"), self._change_columns(), lambda c: (c.kind, c.row.id)),
        }
        self.tabs, self._stack = tab_bar(words("panel.lists")), QStackedWidget()
        for table in self.lists.values():
            self.tabs.addTab("")
            self._stack.addWidget(table)
        cards = row(spacing=12)
        for card in self.cards.values():
            cards.addWidget(card, 1)
        tables = column(self.sites, row(self.tabs, STRETCH), self._stack)
        tables.setStretchFactor(self.sites, 4)
        tables.setStretchFactor(self._stack, 3)
        body, actions = panel(tables), (self.report_button, self.ask_button)
        self.setLayout(
            screen_layout(words("screen.panel"), self.subtitle, actions, self.notices, cards, body, grow=body)
        )
        self.main = self.sites
        self._connect()
        self.keeper.screens.append(self)
        self._show_reading()

    def showEvent(self, event: QShowEvent) -> None:
        # A review or a command may have changed anything since.
        self.keeper.refresh()
        self._read_queue()

    def _connect(self) -> None:
        def choose_list() -> None:
            self._has_chosen = self._has_chosen or self.tabs.hasFocus() or self.tabs.underMouse()
            self._stack.setCurrentIndex(self.tabs.currentIndex())

        desk = self._desk
        for name, card in self.cards.items():
            card.clicked.connect(lambda _=False, name=name: self._open_figure(name, None))
        self.sites.clicked.connect(self._open_site)
        self.sites.activated.connect(self._open_site)
        opening: dict[str, Callable[[Any], None]] = {
            "yours": lambda entry: desk.wants_run.emit(entry.run.id, None),
            "needs": lambda need: desk.wants_rows.emit("obligations", Wanted("needs", None, need)),
            "changes": self._open_change,
        }
        for name, table in self.lists.items():
            table.activated.connect(lambda _, table=table, name=name: opening[name](table.current))
        self.tabs.currentChanged.connect(lambda _: choose_list())
        self.keeper.read.connect(self._show_reading)
        self.keeper.status_changed.connect(self._show_status)
        desk.reviewer_changed.connect(lambda _: self._show_lists())
        for changed in (desk.runs_changed, desk.corpus_changed):
            changed.connect(self._read_queue)

    def _read_queue(self) -> None:
        def show(queue: list[tuple[RunSummary, ReviewProgress]]) -> None:
            self._entries = [Entry(*pair) for pair in queue]
            self._show_lists()
            self._show_status()

        if self.isVisible():
            self._lane.replace(lambda cancel: self._desk.workspace.review.queue(cancel=cancel), show)

    def _show_reading(self) -> None:
        self.sites.show_rows(sites_of(reading) if (reading := self.keeper.reading) else ())
        self._show_lists()
        self._show_status()

    def _show_lists(self) -> None:
        words, reading = self._desk.words, self.keeper.reading
        self.lists["yours"].show_rows(
            [each for each in self._entries or () if each.is_for(self._desk.reviewer)]
        )
        self.lists["needs"].show_rows(reading.view.needs if reading else ())
        self.lists["changes"].show_rows(reading.changes if reading else ())
        sizes = [len(table.rows) for table in self.lists.values()]
        for position, (name, size) in enumerate(zip(self.lists, sizes, strict=True)):
            self.tabs.setTabText(position, words(f"panel.{name}") + f"  {words.number(size)}" * bool(size))
        if not self._has_chosen:
            self.tabs.setCurrentIndex(next((at for at, size in enumerate(sizes) if size), 0))

    def _show_status(self) -> None:
        keeper, words, reading = self.keeper, self._desk.words, self.keeper.reading
        notices = keeper.notices(self)
        if keeper.as_of != keeper.usual_date:
            text = words("panel.other_date", date=words.day(keeper.as_of))
            link = words("panel.back_to", date=words.day(keeper.usual_date))
            notices.append(Notice(text, link, partial(keeper.look_from, keeper.usual_date), "calendar"))
        self.notices.show_notices(notices)
        parts = [words("panel.as_of", date=words.day(reading.view.as_of))] if reading else []
        parts += [words("question.site_count", count=sum(map(bool, reading.view.sites)))] if reading else []
        self.subtitle.setText(" · ".join(filter(None, (*parts, keeper.activity))))
        is_read = bool(reading and reading.view.has_been_read)
        for name, card in self.cards.items():
            waiting = words("panel.computing" if keeper.activity else "panel.not_read")
            card.show_figure(*(self._figure(name) if is_read else ("?", waiting)))
        self.sites.placeholder = keeper.activity or words("register_view.not_read")
        for name, table in self.lists.items():
            table.placeholder = words(f"panel.no_{name}") if is_read else self.sites.placeholder
        self.lists["yours"].placeholder = words(
            "window.opening" if self._entries is None else "panel.no_yours"
        )
        for table in (self.sites, *self.lists.values()):
            table.viewport().update()

    def _figure(self, name: str) -> tuple[str, str]:
        """A zero is shown only where everything has been read, and there was something to count."""
        words, sites = self._desk.words, self.sites.rows
        total = sum(site.figures[name] for site in sites)
        if self.keeper.is_behind(None):
            return (
                (words.number(total), words("panel.so_far")) if total else ("?", words("panel.none_so_far"))
            )
        if not total and not any(site.has_rows_for(name) for site in sites):
            return "—", words(_NOTHING_TO_COUNT.get(name, "panel.no_licences"))
        remark = words(f"panel_remark.{name}", **_DAYS)
        if name == "out_of_limit" and (doubtful := sum(site.inconclusive for site in sites)):
            remark = f"{remark} · {words('count_of.inconclusive', count=doubtful)}"
        elif not total and any(site.unseen for site in sites):
            remark = words("panel.none_in_the_readable")
        return words.number(total), remark

    def _site_columns(self) -> list[Column[Site]]:
        words = self._desk.words

        def licence(site: Site) -> str:
            if not site.licences:
                return "?" if self.keeper.is_behind(site.name or "") else words("panel.no_licence")
            first, more = site.licences[0], len(site.licences) - 1
            until = (
                words("panel.until", date=words.day(first.expires))
                if first.expires
                else words("panel.no_expiry")
            )
            return f"{first.label}{f'  +{more}' * bool(more)}\n{until}"

        def count(name: str, site: Site) -> str:
            if site.figures[name]:
                return words.number(site.figures[name])
            if self.keeper.is_behind(site.name or "") or (name == "out_of_limit" and site.inconclusive):
                return "?"
            return "0" if site.has_rows_for(name) else "–"

        def figure(name: str) -> Column[Site]:
            def tip(site: Site) -> str:
                return {"?": words("panel.unknown"), "–": words("panel.nothing_to_count")}.get(
                    count(name, site), ""
                )

            return Column(
                words(f"panel_column.{name}", **_DAYS),
                partial(count, name),
                5,
                order=lambda site: -site.figures[name],
                tip=tip,
                tone=lambda site: _FIGURES[name].tone if site.figures[name] else None,
            )

        return [
            Column(words("register_column.site"), lambda site: site.name or words("register.no_site")),
            Column(words("register_column.label"), licence),
            *map(figure, _FIGURES),
            Column(
                words("panel.confirmed"),
                lambda s: words("panel.share", count=s.confirmed, total=s.obligations) * bool(s.obligations),
                12,
                order=lambda site: site.confirmed - site.obligations,
            ),
            Column(
                words("panel.unseen"),
                lambda site: words("panel.documents", count=site.unseen) * bool(site.unseen),
                14,
                order=lambda site: -site.unseen,
                icon=lambda site: ("warning-fill", "doubt") if site.unseen else None,
            ),
        ]

    def _change_columns(self) -> list[Column[Change]]:
        words, columns = self._desk.words, Columns(self._desk.words)
        return [
            *columns.site(),
            Column(words("panel.change"), lambda change: words(f"register_change.{change.kind}"), 18),
            Column(words("register_view.about"), lambda change: row_name(change.row)),
            Column(
                words("column.date"),
                lambda change: words.day(day) if (day := row_day(change.row)) else "",
                11,
                order=lambda change: row_day(change.row) or date.max,
            ),
            columns.state(),
        ]

    def _open_figure(self, name: str, site: str | None) -> None:
        self._desk.wants_rows.emit(_FIGURES[name].screen, Wanted(_FIGURES[name].listing, site))

    def _open_site(self, cell: QModelIndex) -> None:
        """Each cell opens what it counts."""
        site, desk = self.sites.rows[cell.row()].name or "", self._desk
        match ("obligations", "licences", *_FIGURES, "obligations:unconfirmed", "unseen")[cell.column()]:
            case "unseen":
                desk.wants_rows.emit("corpus", Wanted("attention"))
            case name if name in _FIGURES:
                self._open_figure(name, site)
            case listing:
                desk.wants_rows.emit("obligations", Wanted(listing, site))

    def _open_change(self, change: Change) -> None:
        row = change.row
        if isinstance(row, LicenceRow | ObligationRow):
            screen, listing = "obligations", "licences" if isinstance(row, LicenceRow) else "obligations"
        else:
            screen, listing = "results", "results:violates"
        self._desk.wants_rows.emit(screen, Wanted(listing, row.site or "", row.id))

"""The Obligations screen: conditions, licences, the year ahead, and the facts missing and given."""

from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from operator import attrgetter
from typing import Any

from veredas_desktop.domain.facts import SUPPLIED, SuppliedFact
from veredas_desktop.domain.listing import gravity
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.register import DUE_SOON_DAYS, Figure, Need, RegisterView, Row, is_confirmed
from veredas_desktop.i18n.register_wording import fact_line, heading, need_line, row_day, row_line, row_name
from veredas_desktop.i18n.wording import state_name
from veredas_desktop.ui.desk import Desk, Wanted
from veredas_desktop.ui.facts import WithdrawalDialog
from veredas_desktop.ui.register import timeline
from veredas_desktop.ui.register.keeping import RegisterState, is_at
from veredas_desktop.ui.register.rows import Columns, RowTable, need_key
from veredas_desktop.ui.register.screen import Listed, RegisterScreen, Selection
from veredas_desktop.ui.register.timeline import Event, Timeline
from veredas_desktop.ui.tables import Column, Table
from veredas_desktop.ui.viewer.place import cited_place
from veredas_desktop.ui.widgets import column, panel

_KEYS = {"calendar": lambda event: (event.what, event.row.id), "needs": need_key}
# The panel's figure that each of these tabs can be narrowed to, beside the states.
_FIGURES: dict[str, Figure] = {"obligations": "due_soon", "licences": "expiring"}


class ObligationsScreen(RegisterScreen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "obligations")
        self.timeline = Timeline(desk.words)
        self._year_ahead = lru_cache(1)(self._read_year_ahead)
        tables: dict[str, Table[Any]] = {
            name: RowTable(desk.words(f"register_tab.{name}"), (), _KEYS.get(name, attrgetter("id")))
            for name in ("obligations", "licences", "calendar", "needs", "facts")
        }
        holders = {"calendar": panel(column(self.timeline, tables["calendar"]))}
        self.lay_out({name: (table, holders.get(name, table)) for name, table in tables.items()}, self.page)
        tables["needs"].activated.connect(lambda _: self.act())
        self.timeline.chosen.connect(self.list_rows)

    def listed(self, selection: Selection, cancel: CancelToken) -> Listed:
        words, view, site = self.desk.words, selection.reading.view, selection.site
        columns = Columns(words, sites=selection.has_sites)
        lists: dict[str, Sequence[Any]] = {
            "obligations": [row for row in view.obligations if is_at(site, row.site)],
            "licences": [row for row in view.licences if is_at(site, row.site)],
            "needs": [need for need in view.needs if is_at(site, need.rows[0].site)],
            "facts": [
                fact
                for fact in (*view.stranded, *reversed(view.facts))
                if is_at(site, fact.site) or fact.site not in view.sites
            ],
        }
        sizes = {name: len(lists[name]) for name in ("licences", "needs", "facts")}
        match selection.tab:
            case "calendar":
                return self._calendar(selection, columns)._replace(sizes=sizes)
            case "needs":
                needs = selection.found(lists["needs"], lambda need: need_line(need, words))
                return Listed(needs, columns.needs(), sizes, {})
            case "facts":
                facts = selection.found(lists["facts"], lambda fact: fact_line(fact, words))
                return Listed(facts, columns.facts(), sizes, {})
        rows, filters = self._narrowed(selection, view, lists[selection.tab])
        rows = selection.found(rows, lambda row: f"{row_line(row, words)} {getattr(row, 'owner', '') or ''}")
        own = columns.licences() if selection.tab == "licences" else columns.obligations(rows)
        return Listed(rows, own, sizes, filters)

    def show_listed(self, listed: Listed) -> None:
        if self.tab == "calendar":
            listed = listed._replace(records=self.timeline.show_events(listed.records, self.as_of))
        super().show_listed(listed)

    def show_wanted(self, wanted: Wanted) -> None:
        """A wanted need is opened in the dialog that supplies it."""
        need = wanted.row if isinstance(wanted.row, Need) else None
        super().show_wanted(wanted._replace(row=need_key(need)) if need else wanted)
        if need:
            self.supply(need.rows[0], need.kind)

    def show_current(self) -> None:
        super().show_current()
        fact = self.table.current
        if isinstance(fact, SuppliedFact):
            if fact.citation and (place := cited_place(fact.citation)):
                self.page.viewer.show_place(place)
            else:
                self.page.viewer.show_message(self.desk.words("fact_view.cites_nothing"))

    def show_status(self) -> None:
        super().show_status()
        code = "fact_view.withdraw_open" if self.tab == "facts" else "fact_view.open"
        self.fact_button.setText(f"{self.desk.words(code)}  F")
        self.fact_button.setEnabled(self.table.current is not None)

    def act(self) -> None:
        record = self.table.current
        if isinstance(record, SuppliedFact):
            WithdrawalDialog(self.desk, self, record, self.keeper.refresh).open()
        else:
            self.supply(self.row, record.kind if isinstance(record, Need) else None)

    def _narrowed(
        self, selection: Selection, view: RegisterView, rows: Sequence[Row]
    ) -> tuple[Sequence[Any], dict[str, str]]:
        """The rows that pass the chosen filter, the gravest first, and each filter's title with its count."""
        words, figure = self.desk.words, _FIGURES[selection.tab]
        rows = sorted(rows, key=lambda row: (gravity(row.state), row_day(row) or date.max))
        of_figure = {row.id for row in view.rows_of(figure)}
        lists = {
            "": rows,
            figure: [row for row in rows if row.id in of_figure],
            "unconfirmed": [row for row in rows if not is_confirmed(row)],
            "supplied": [row for row in rows if SUPPLIED in row.flags],
        }
        titles = {name: words(f"register_only.{name or 'all'}", days=DUE_SOON_DAYS) for name in lists}
        for state in {selection.only, *(row.state for row in rows)} - lists.keys():
            lists[state] = [row for row in rows if row.state == state]
        titles |= {state: state_name(state, words) for state in sorted(lists.keys() - titles, key=gravity)}
        filters = {name: f"{title} ({words.number(len(lists[name]))})" for name, title in titles.items()}
        return lists[selection.only], filters

    def _read_year_ahead(self, reading: RegisterState, site: str | None) -> RegisterView:
        # The shared reading lists a recurring condition only for the month ahead.
        register = self.desk.workspace.register
        return register.view(as_of=reading.view.as_of, site=site, days_ahead=timeline.DAYS_AHEAD)

    def _calendar(self, selection: Selection, columns: Columns) -> Listed:
        words, view = self.desk.words, self._year_ahead(selection.reading, selection.site)

        def title(event: Event) -> str:
            return f"{heading(event.what, words)}: " * (event.what != "due") + row_name(event.row)

        within = [each for each in timeline.events_of(view) if each.month(view.as_of) <= timeline.MONTHS]
        events = sorted(
            selection.found(within, lambda event: row_line(event.row, words)), key=attrgetter("day")
        )
        own: list[Column[Event]] = [
            Column(words("column.date"), lambda event: words.day(event.day), 11, order=attrgetter("day")),
            *columns.site(),
            Column(words("register_view.about"), title),
            columns.state(),
            columns.verdict(),
        ]
        remark = words("register_view.undated", count=count) if (count := timeline.undated(view)) else ""
        return Listed(events, own, {}, {}, remark)

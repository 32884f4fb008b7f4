"""The Results screen: monitoring results by state or by point, with their plot and their cell."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import lru_cache
from operator import attrgetter

from PySide6.QtCore import Qt

from veredas_desktop.domain.listing import gravity
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.register import Plot, ResultRow, Series
from veredas_desktop.i18n.register_wording import heading
from veredas_desktop.i18n.wording import state_name
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.register.keeping import RegisterState, is_at
from veredas_desktop.ui.register.plot import ResultsPlot
from veredas_desktop.ui.register.rows import Columns, RowTable
from veredas_desktop.ui.register.screen import Listed, RegisterScreen, Selection
from veredas_desktop.ui.tables import ROOT, Column, Table
from veredas_desktop.ui.widgets import side_by_side


class ResultsScreen(RegisterScreen):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "results")
        words, self._plotting = desk.words, desk.lane()
        self._results, self._series = lru_cache(1)(self._read_results), lru_cache(1)(self._read_series)
        self.plot = ResultsPlot(words)
        by_state = RowTable[ResultRow](words("register_tab.results"), (), attrgetter("id"))
        by_point = Table[Series](words("register_tab.series"), (), lambda series: series[:3])
        self.of_series = RowTable(
            words("register_view.of_series"), Columns(words).results(of_one_series=True), attrgetter("id")
        )
        both, right = (
            side_by_side(by_point, self.of_series, (1, 1)),
            side_by_side(self.plot, self.page, (2, 3)),
        )
        for splitter in (both, right):
            splitter.setOrientation(Qt.Orientation.Vertical)
        self.reasoning.in_the_table = ("subject", "point", "sampled", "result", "unit", "limit")
        self.lay_out({"results": (by_state, by_state), "series": (by_point, both)}, right)
        self.of_series.chosen.connect(self._show_result)
        self.plot.picked.connect(self._pick)

    def listed(self, selection: Selection, cancel: CancelToken) -> Listed:
        words, reading, site = self.desk.words, selection.reading, selection.site
        counts = Counter[str]()
        for group, count in reading.results.items():
            counts[group.state] += count * is_at(site, group.site)
        sizes = {"results": counts.total()}
        if selection.tab == "series":
            series = selection.found(self._series(reading, site), _names)
            return Listed(series, self._series_columns(selection.has_sites), sizes, {})
        recent = [row for row in reading.view.rows_of("out_of_limit") if is_at(site, row.site)]
        filters = {"": f"{words('register_only.out_of_limit')} ({words.number(len(recent))})"}
        for state in sorted({*+counts, selection.only} - {"", "all"}, key=gravity):
            filters[state] = f"{state_name(state, words)} ({words.number(counts[state])})"
        filters["all"] = f"{words('register_only.all')} ({words.number(counts.total())})"
        rows = self._results(reading, site, selection.only) if selection.only else recent
        doubtful = counts["inconclusive"] * (selection.only in ("", "violates"))
        remark = words("register_view.inconclusive", count=doubtful) * bool(doubtful)
        columns = Columns(words, sites=selection.has_sites).results()
        return Listed(selection.found(rows, _names), columns, sizes, filters, remark)

    def show_current(self) -> None:
        register, record, as_of = self.desk.workspace.register, self.table.current, self.as_of
        if isinstance(record, Series):
            self._plotting.replace(lambda _: register.plot(record, as_of=as_of), self._show_series)
            return
        self.show_row(record)
        if record is None:
            self._plotting.drop_latest()
            self.of_series.show_rows(())
            self.plot.show_plot(None, None)
        else:
            self._plotting.replace(
                lambda _: register.plot_of(record, as_of=as_of),
                lambda plot: self.plot.show_plot(plot, record),
            )

    def _read_results(self, reading: RegisterState, site: str | None, only: str) -> Sequence[ResultRow]:
        register = self.desk.workspace.register
        return register.results(as_of=reading.view.as_of, site=site, state=None if only == "all" else only)

    def _read_series(self, reading: RegisterState, site: str | None) -> Sequence[Series]:
        return self.desk.workspace.register.series(as_of=reading.view.as_of, site=site)

    def _series_columns(self, has_sites: bool) -> list[Column[Series]]:
        words = self.desk.words
        site: Column[Series] = Column(
            heading("site", words), lambda s: s.site or words("register.no_site"), 20
        )
        return [
            *[site] * has_sites,
            Column(heading("point", words), attrgetter("point"), 20),
            Column(heading("parameter", words), attrgetter("parameter")),
            Column(
                words("register_view.last_sample"),
                lambda series: words.day(series.last) if series.last else "",
                11,
                order=lambda series: series.last or date.min,
            ),
            Column(
                words("screen.results"), lambda s: words.number(s.results), 8, True, attrgetter("results")
            ),
        ]

    def _show_series(self, plot: Plot) -> None:
        rows, table = [*(each.row for each in plot.drawn), *plot.not_drawn], self.of_series
        table.blockSignals(True)
        table.show_rows(sorted(rows, key=lambda row: row.sampled or date.min, reverse=True))
        if table.current is None:
            table.move_by(1)
        table.blockSignals(False)
        self.plot.show_plot(plot, table.current)
        self.show_row(table.current)

    def _show_result(self, row: ResultRow | None) -> None:
        self.plot.show_plot(self.plot.plot, row)
        self.show_row(row)

    def _pick(self, row: ResultRow) -> None:
        """A result that the list leaves out is shown all the same, with no row chosen."""
        table = self.of_series if self.tab == "series" else self.table
        table.blockSignals(True)
        table.setCurrentIndex(ROOT)
        table.choose(row.id)
        table.blockSignals(False)
        self._show_result(row)


def _names(record: ResultRow | Series) -> str:
    return f"{record.site or ''} {record.point} {record.parameter}"

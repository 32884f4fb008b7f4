"""`workspace.register`: licences, obligations and results across runs. Only `update` calls a model.

`site` is a site's name, "" for the documents that have none, or None for all. `as_of` is today by default.
"""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from functools import cached_property
from pathlib import Path

from veredas_desktop.domain.certificates import SigningCertificate
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.facts import Statement, SuppliedFact
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.progress import CancelToken, OnProgress, ignore_progress
from veredas_desktop.domain.register import (
    DUE_SOON_DAYS,
    Change,
    Plot,
    RegisterView,
    ResultGroup,
    ResultRow,
    Series,
    Unapplied,
    Update,
    UpdatePlan,
)
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.i18n.language import Language, system_language
from veredas_desktop.recipes.tables.names import parameter_key, point_key
from veredas_desktop.register import facts, updating
from veredas_desktop.register.cache import Cache
from veredas_desktop.register.sites import CONDITIONS, RESULTS
from veredas_desktop.register.view import Snapshot, dismiss
from veredas_desktop.runs.facts import every_fact
from veredas_desktop.text.folding import one_line, storable
from veredas_desktop.workspace.group import Group, PathLike


class Register(Group):
    @cached_property
    def _cache(self) -> Cache:
        return Cache(self._store)

    @contextmanager
    def _at(
        self, as_of: date | None, on_progress: OnProgress = ignore_progress, cancel: CancelToken | None = None
    ) -> Iterator[Snapshot]:
        calendar = self._workspace.settings_file.read().calendar
        # Two threads would work out the same sites twice.
        with _working:
            yield Snapshot(
                self._store,
                self._cache,
                calendar,
                as_of or date.today(),
                on_progress,
                cancel or CancelToken(),
            )

    def view(
        self,
        *,
        as_of: date | None = None,
        site: str | None = None,
        days_ahead: int = DUE_SOON_DAYS,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> RegisterView:
        """Quick, unless documents have been read since the last call."""
        with self._at(as_of, on_progress, cancel) as now:
            return now.view(now.sites(site), days_ahead)

    def results(
        self,
        *,
        as_of: date | None = None,
        site: str | None = None,
        point: str | None = None,
        parameter: str | None = None,
        state: str | None = None,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> list[ResultRow]:
        """Any spelling of a point or a parameter will do. One that no result has is refused."""
        with self._at(as_of, on_progress, cancel) as now:
            monitoring = now.monitoring(sites := now.sites(site))
            keys = {
                "point_key": None if point is None else [point_key(storable(point)) or ""],
                "parameter_key": None if parameter is None else [parameter_key(storable(parameter)) or ""],
            }
            rows = monitoring.rows(sites, state, **keys)
            for name, text in {"point": point, "parameter": parameter}.items() if not rows else ():
                if text is not None and not monitoring.rows(
                    sites, None, **{f"{name}_key": keys[f"{name}_key"]}
                ):
                    known = sorted({getattr(series, name) for series in monitoring.series(sites)})
                    raise VeredasError(
                        f"register.no_such_{name}", name=one_line(text), known=", ".join(known[:20]) or "—"
                    )
            return rows

    def series(self, *, as_of: date | None = None, site: str | None = None) -> list[Series]:
        with self._at(as_of) as now:
            return now.monitoring(sites := now.sites(site)).series(sites)

    def plot(self, series: Series, *, as_of: date | None = None) -> Plot:
        with self._at(as_of) as now:
            return now.monitoring([series.site]).plot(series)

    def plot_of(self, row: ResultRow, *, as_of: date | None = None) -> Plot | None:
        """The plot of a result's point and parameter. None for a result that belongs to no series."""
        with self._at(as_of) as now:
            monitoring = now.monitoring([row.site])
            return monitoring.plot(series) if (series := monitoring.series_of(row.id)) else None

    def result_counts(self, *, as_of: date | None = None) -> Mapping[ResultGroup, int]:
        with self._at(as_of) as now:
            return now.monitoring(sites := now.sites(None)).counts(sites)

    def finding(self, row_id: str, *, as_of: date | None = None, site: str | None = None) -> Finding:
        """A row with its citations and reasoning, before any correction. Quicker with its `site`."""
        with self._at(as_of) as now:
            return now.finding(row_id, now.sites(site))

    def supply(self, finding: Finding, statements: Sequence[Statement]) -> list[SuppliedFact]:
        """Records facts about the subject of a row, as `finding` gave it."""
        return facts.supply(self._store, finding, statements)

    def withdraw(self, fact_id: str, *, by: str, reason: str) -> SuppliedFact:
        with self._at(None) as now:
            return facts.withdraw(now, fact_id, by, reason)

    def dismiss(self, notices: Sequence[Unapplied]) -> None:
        """Stops telling of these. No row and no run changes."""
        dismiss(self._store, notices)

    def conclude(self, site: str, text: str, *, by: str) -> SuppliedFact:
        """Writes the conclusion of a site's report, in place of any other. An empty text withdraws it."""
        with self._at(None) as now:
            return facts.conclude(now, now.sites(site)[0], text, by)

    def history(self, *, site: str | None = None) -> list[SuppliedFact]:
        """Every fact ever supplied, oldest first."""
        with self._at(None) as now:
            return [fact for fact in every_fact(self._store) if site is None or fact.site in now.sites(site)]

    def review_request(
        self, site: str | None, words: Language, *, results: bool = False, as_of: date | None = None
    ) -> Request:
        """The question whose run holds these rows, to decide and sign. It costs nothing after an update."""
        recipe = RESULTS if results else CONDITIONS
        question = " · ".join(filter(None, (words(f"recipe.{recipe}"), site)))
        return Request(question=question, recipe=recipe, sites=(site,) if site else (), as_of=as_of)

    def plan_update(
        self,
        *,
        as_of: date | None = None,
        site: str | None = None,
        language: Language | None = None,
        cancel: CancelToken | None = None,
    ) -> UpdatePlan:
        """What the loaded documents hold that no run has read. It does not look at the folder."""
        title = (language or Language())("register.run_title")
        with self._at(as_of, cancel=cancel) as now:
            return UpdatePlan(
                now.as_of, site, list(updating.plans_for(now, self._reader(), now.sites(site), title))
            )

    def update(
        self,
        plan: UpdatePlan,
        *,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> Update:
        """What a stopped update has read is kept, and the next one goes on from there."""
        runs: list[Run] = []
        for each in plan.plans:
            runs.append(self._workspace.ask(each, on_progress=on_progress, cancel=cancel))
            # A server that billed past a call's worst case would pass the ceiling again.
            if runs[-1].status is RunStatus.STOPPED:
                return Update(runs, (), 0)
        with self._at(plan.as_of, on_progress, cancel) as now:
            return Update(runs, *updating.take_stock(now, now.sites(plan.site)))

    def last_changes(self, view: RegisterView) -> list[Change]:
        return updating.last_changes(self._store, view)

    def export(
        self,
        path: PathLike,
        *,
        site: str | None = None,
        as_of: date | None = None,
        language: Language | None = None,
        certificate: SigningCertificate | None = None,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> list[str]:
        """Writes the client's report (.docx, .pdf), a workbook (.xlsx) or a calendar (.ics).

        With `certificate`, a PDF gets a PAdES signature. Returns the cautions that the file opens with.
        """
        from veredas_desktop.exports.handover import files

        return files.export(
            self._store,
            self._at(as_of, cancel=cancel),
            Path(path),
            site=site,
            firm=self._workspace.settings_file.read().firm,
            words=language or system_language(),
            certificate=certificate,
            on_progress=on_progress,
            cancel=cancel or CancelToken(),
        )

    def export_name(
        self,
        suffix: str,
        *,
        site: str | None = None,
        as_of: date | None = None,
        language: Language | None = None,
    ) -> str:
        """A file name to offer for an export."""
        from veredas_desktop.exports.handover import files

        return files.default_name(suffix, site, as_of or date.today(), language or system_language())


_working = threading.RLock()

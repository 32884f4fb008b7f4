"""Reads the table of results: rows with their decisions, their evidence, and the plot of a series."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal
from typing import Any, Literal

from veredas_desktop.domain.findings import UNJUDGED, FieldValue, Finding
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.plans import Passage
from veredas_desktop.domain.register import RECENT_DAYS, Plot, PlottedResult, ResultGroup, ResultRow, Series
from veredas_desktop.evidence.values import typed_value
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.register.decisions import Key, Ruling
from veredas_desktop.register.sites import RESULTS, Folder
from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.rules.measurements import BelowMethod, Bound, Range, parse_limit, parse_result
from veredas_desktop.rules.units import Unit, convert
from veredas_desktop.store.register import StoredResult
from veredas_desktop.text.folding import fold

# These are no measurements of the point.
_NOT_DRAWN = ("quality_control", "replaced", "not_measured")


class Monitoring:
    """The table must be up to date for the sites that are asked about."""

    def __init__(self, folder: Folder, rulings: Mapping[Key, Ruling], as_of: date) -> None:
        self._folder, self._rulings, self._as_of = folder, rulings, as_of
        self._table, self._until = folder.store.derived, as_of.isoformat()

    def rows(
        self, sites: Sequence[str | None], state: str | None, **keys: Sequence[str] | None
    ) -> list[ResultRow]:
        names = [site or "" for site in sites]
        stored = self._table.results(self._until, site=names, state=[state] if state else None, **keys)
        if moved := [
            k for k, r in self._rulings.items() if isinstance(k, str) and r.state("", "inconclusive") == state
        ]:
            ruled = self._table.results(self._until, id=moved, **keys)
            stored += (r for r in ruled if r.site in names and r.state != state)
        added = () if any(keys.values()) else (row for row in self._added() if row.site in sites)
        rows = [row for row in (*map(self._row, stored), *added) if state in (None, row.state)]
        return sorted(
            rows, key=lambda row: (row.site or "", row.point, row.parameter, row.sampled or date.min)
        )

    def series(self, sites: Sequence[str | None]) -> list[Series]:
        listed = self._table.series([site or "" for site in sites], self._until)
        found = (Series(site or None, *names, _day(last), count) for site, *names, last, count in listed)  # type: ignore[call-arg]
        return sorted(found, key=lambda each: (fold(each.site or ""), fold(each.point), fold(each.parameter)))

    def counts(self, sites: Sequence[str | None]) -> Counter[ResultGroup]:
        """How many results each group has, in the states that the decisions leave them in."""
        names, since = [site or "" for site in sites], self._as_of - timedelta(RECENT_DAYS)

        def group(site: str | None, state: str, sampled: date | None) -> ResultGroup:
            return ResultGroup(site or None, state, (sampled or since) >= since)

        stored = self._table.counts(names, since.isoformat(), self._until)
        counts = Counter({ResultGroup(site or None, state, bool(new)): n for site, state, new, n in stored})
        decided = [key for key in self._rulings if isinstance(key, str)]
        ruled = [each for each in self._table.results(self._until, id=decided) if each.site in names]
        counts.subtract(group(each.site, each.state, _day(each.sampled)) for each in ruled)
        rows = (*map(self._row, ruled), *self._added())
        return counts + Counter(group(row.site, row.state, row.sampled) for row in rows if row.site in sites)

    def series_of(self, row_id: str) -> Series | None:
        """The series that holds a result, without its last date or its count."""
        found = (each for each in self._table.results(self._until, id=[row_id]) if each.parameter_key)
        return next(
            (
                Series(r.site or None, r.point_key, r.parameter_key, r.point, r.parameter, None, 0)
                for r in found
            ),
            None,
        )

    def plot(self, series: Series) -> Plot:
        keys = {"point_key": [series.point_key], "parameter_key": [series.parameter_key]}
        stored = sorted(
            self._table.results(self._until, site=[series.site or ""], **keys), key=lambda r: r.sampled
        )
        measured = [(self._row(each), *self._measured(each)) for each in stored]
        units = Counter(value.unit for _, value, _, _ in measured if isinstance(value, Range))
        unit = units.most_common(1)[0][0] if units else Unit()
        plotted = [(each[0], _plotted(*each, unit)) for each in measured]
        printed = (
            row.unit for row, value, _, _ in measured if isinstance(value, Range) and value.unit == unit
        )
        drawn = [point for _, point in plotted if point]
        return Plot(next(printed, "") or unit.text, drawn, [row for row, point in plotted if not point])

    def finding(self, row_id: str) -> Finding | None:
        """The row with its citations, the first of which is its cell."""
        if not (found := self._table.results(self._until, id=[row_id])):
            return None
        row, (places, _, _, _, source, notes) = self._row(found[0]), json.loads(found[0].details)
        documents, passages = self._folder.by_id, list(dict.fromkeys(map(Passage._make, places)))
        sources = Sources.of_documents(
            self._folder.store, (documents[p.doc] for p in passages), self._folder.cancel
        )
        citations = list(map(sources.cite, passages))
        if row.cell and citations:
            citations[0] = citations[0].model_copy(update={"cell": row.cell})
        texts = {"subject": row.parameter, "point": row.point, "sampled": str(row.sampled or "")}
        texts |= {"result": row.result, "unit": row.unit, "limit": row.limit, "limit_source": source}
        fields = (
            FieldValue(name=name, kind=kind, text=text, value=value, citations=(0,) * bool(citations))
            for name, text in texts.items()
            for kind, value in [typed_value(text)] * bool(text)
        )
        return Finding(
            id=row.id,
            statement=" · ".join(
                filter(None, (row.point, row.parameter, f"{row.result} {row.unit}".strip()))
            ),
            state=row.state,
            site=row.site,
            fields=tuple(fields),
            citations=tuple(citations),
            flags=row.flags,
            explanation=tuple(map(Message.model_validate, notes)),
        )

    def _row(self, stored: StoredResult) -> ResultRow:
        row = ResultRow(
            *(stored.id, stored.site or None, stored.point, stored.parameter, _day(stored.sampled)),
            *(stored.result, stored.unit, stored.limit, stored.state, self._folder.by_id[stored.doc].path),
            *(stored.page or None, stored.cell, tuple(stored.flags.split())),
        )
        if (ruling := self._rulings.get(row.id)) is None:
            return row
        changes: dict[str, Any] = {name: text for name, text in ruling.changes.items() if name in row._fields}
        changes |= {
            "parameter": ruling.changes.get("subject", row.parameter),
            "sampled": ruling.day("sampled", row.sampled),
            "state": ruling.state(row.state, "inconclusive"),
        }
        return row._replace(verdict=ruling.verdict, **changes)

    def _added(self) -> Iterator[ResultRow]:
        """The results that runs missed, and that reviewers added."""
        for ruling in self._rulings.values():
            if (finding := ruling.added) and ruling.recipe == RESULTS and ruling.verdict.confirmed_by:
                first, texts = finding.citations[0], [field.text for field in finding.fields]
                state = "inconclusive" if finding.state in UNJUDGED else finding.state
                yield ResultRow(
                    *(finding.id, finding.site, "", texts[0], None, " ".join(texts[1:]), "", "", state),
                    *(first.path or "", first.page, first.cell),
                    verdict=ruling.verdict,
                )

    def _measured(self, stored: StoredResult) -> tuple[object, str, str]:
        """The parsed value, and the decimal marks of its column and of its limit's."""
        _, text, marks, limit_marks, _, _ = json.loads(stored.details)
        row = self._row(stored)
        if (row.result, row.unit) != (stored.result, stored.unit):
            text, marks = f"{row.result} {row.unit}".strip(), ""
        return parse_result(text), marks, limit_marks


def _day(text: str) -> date | None:
    return date.fromisoformat(text) if text else None


def _plotted(row: ResultRow, value: object, marks: str, limit_marks: str, unit: Unit) -> PlottedResult | None:
    if not row.sampled or row.state in _NOT_DRAWN or (row.verdict and not row.verdict.confirmed_by):
        return None
    limit, bounds = parse_limit(row.limit), list[float | None]()
    if isinstance(limit, Range):
        own = limit.unit if limit.unit.text or not isinstance(value, Range) else value.unit
        bounds = [
            _figure(bound, limit_marks, own if own.text else unit, unit) for bound in (limit.low, limit.high)
        ]
    minimum, maximum = bounds or (None, None)
    if isinstance(value, BelowMethod):
        return PlottedResult(row, row.sampled, None, "<", minimum, maximum)
    if (
        not isinstance(value, Range)
        or (figure := _figure(value.high or value.low, marks, value.unit, unit)) is None
    ):
        return None
    sign: Literal["", "<", ">"] = "<" if value.low is None else ">" if value.high is None else ""
    return PlottedResult(row, row.sampled, figure, sign, minimum, maximum)


def _figure(bound: Bound | None, marks: str, unit: Unit, target: Unit) -> float | None:
    """None where the number has two readings, or the units do not convert."""
    if bound is None:
        return None
    readings: set[Decimal] = {bound.number.value("," if mark == "," else ".") for mark in marks or ",."}
    with suppress(Doubt):
        return float(convert(readings.pop(), unit, target)) if len(readings) == 1 else None
    return None

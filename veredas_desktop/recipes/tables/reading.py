"""Reads in code the tables of results whose columns it knows, so that no model is paid to copy them."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from veredas_desktop.domain.pages import Origin
from veredas_desktop.pipeline.items import Item
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.recipes.texts import DocumentText, SourceLine, cells_of
from veredas_desktop.recipes.vocabulary import column_role, plain, says
from veredas_desktop.text.dates import dates_in

FIELDS = ("subject", "value", "unit", "limit", "point", "date")

_UNIT_IN_TITLE = re.compile(r"[(\[]\s*([^()\[\]]*[/%°][^()\[\]]*|[UN][NT][TU]|uT|uH|dB\w*)\s*[)\]]")
_POINT_TITLE = re.compile(r"(?:p[a-z]{0,2}|ponto|poco)[ -]?\d+[a-z]?|montante|jusante|entrada|saida")
_FIGURE = re.compile(r"[<>≤≥]? ?-?\d[\d.,]*")


def read_tables(sources: Sources, doc: str, pages: Sequence[int]) -> Iterator[Item]:
    """Each item cites its row first, and then the rows that lend it a head, a limit, a point or a date."""
    paper, site = DocumentText(sources, doc, pages), sources.entries[doc].site
    heads = {line.text: line for line in reversed(paper.lines) if line.text == line.head}
    for title, rows in _tables(paper):
        table = _Table(cells_of(title), rows)
        for row in rows:
            # Only a sheet is sure to keep each cell in its column when some are missing.
            short = len(row.cells) < len(table.titles)
            if short and sources.page(doc, row.place.page).origin is not Origin.SHEET:
                continue
            for fields, lenders in table.results(row):
                lines = (row, *filter(None, [heads.get(title)]), *lenders)
                yield Item(doc, site, dict.fromkeys(FIELDS, "") | fields, tuple(line.place for line in lines))


def _tables(paper: DocumentText) -> Iterator[tuple[str, list[SourceLine]]]:
    for head, lines in groupby((line for line in paper.lines if line.is_row), key=lambda line: line.head):
        title, rows = head or "", list[SourceLine]()
        for line in lines:
            roles = {column_role("results", cell) for cell in line.cells if not cell[:1].isdigit()}
            if {"parameter", "value"} <= roles and line.text != title:
                yield title, rows
                title, rows = line.text, []
            elif line.text != title:
                rows.append(line)
        yield title, rows


def _unit_in(title: str) -> str:
    found = _UNIT_IN_TITLE.search(title)
    return found[1].strip() if found else ""


class _Table:
    def __init__(self, titles: list[str], rows: Sequence[SourceLine]) -> None:
        self.titles = titles
        self._roles = [column_role("results", title) for title in titles]
        self._limit_rows = [row for row in rows if self._labelled(row) == "limit"]
        self._above: dict[str, tuple[str, SourceLine]] = {}

    @staticmethod
    def _labelled(row: SourceLine) -> str | None:
        return column_role("results", row.first_cell)

    def results(self, row: SourceLine) -> list[tuple[dict[str, str], list[SourceLine]]]:
        """Nothing, where any figure in the row would be left unexplained: the model then reads it."""
        if len(row.cells) > len(self.titles) or any(
            self._roles.count(r) > 1 for r in (*FIELDS[1:3], *FIELDS[4:], "parameter")
        ):
            return []
        cells = row.cells + [""] * (len(self.titles) - len(row.cells))
        if "parameter" in self._roles:
            name = cells[self._roles.index("parameter")]
            found = self._of_parameter(name, cells) if name else []
        else:
            found = self._of_sample(row, cells)
        shared, lenders = self._sample(row, cells) if found else ({}, [])
        limit_rows = [] if "parameter" in self._roles else self._limit_rows
        return [(shared | fields, lenders + limit_rows) for fields in found]

    def _sample(self, row: SourceLine, cells: list[str]) -> tuple[dict[str, str], list[SourceLine]]:
        """A merged cell has its text in the first of its rows."""
        fields, lenders = {}, []
        for role, cell in zip(self._roles, cells, strict=True):
            if role in ("point", "date"):
                if cell:
                    self._above[role] = (cell, row)
                fields[role], lender = self._above.get(role, ("", row))
                lenders += [lender] * (lender != row)
            elif role == "kind":
                fields[role] = cell
        return fields, lenders

    def _cells(self, role: str, cells: list[str]) -> list[str]:
        """Those that are filled, each with the unit that its column's title gives."""
        columns = zip(self._roles, self.titles, cells, strict=True)
        return [
            f"{cell} {_unit_in(title)}".strip()
            for r, title, cell in columns
            if r == role and cell.strip("-–— ")
        ]

    def _of_parameter(self, name: str, cells: list[str]) -> list[dict[str, str]]:
        low, high = self._cells("minimum", cells), self._cells("limit", cells)
        # Limits of several standards side by side cannot be compared as one, and come out inconclusive.
        limit = " ou ".join(dict.fromkeys(high))
        limit = (f"{low[0]} a {limit}" if high else f"≥ {low[0]}") if low else limit
        unit = "".join(self._cells("unit", cells)) or _unit_in(name)
        subject = _UNIT_IN_TITLE.sub("", name).strip()
        common = {
            "subject": subject,
            "unit": unit,
            "limit": limit,
            "lq": "".join(self._cells("lq", cells)[:1]),
        }
        if "value" in self._roles:
            at = self._roles.index("value")
            return [common | {"value": cells[at], "unit": unit or _unit_in(self.titles[at])}]
        found = []
        for role, title, cell in zip(self._roles, self.titles, cells, strict=True):
            if role is None and (dates_in(title) or _POINT_TITLE.fullmatch(plain(title))):
                if len(dates_in(title)) == 1 and len(title) > len("00/00/0000"):
                    return []
                found.append(common | {"value": cell, "date" if dates_in(title) else "point": title})
            elif role is None and says("quality_control", title):
                found.append(common | {"value": cell, "point": title})
            elif role is None and _FIGURE.fullmatch(cell):
                return []
        return found

    def _of_sample(self, row: SourceLine, cells: list[str]) -> list[dict[str, str]]:
        """A wide table: a row for each sample, and a column for each parameter."""
        if not {"point", "date"} & set(self._roles) or {"value", "limit"} & set(self._roles):
            return []
        if self._labelled(row) in ("limit", "minimum", "lq", "unit") or re.match(
            r"medi[ao]", plain(cells[0])
        ):
            return []
        found = []
        for at, (role, title) in enumerate(zip(self._roles, self.titles, strict=True)):
            if role is None and (_unit_in(title) or plain(title) == "ph"):
                limits = (cell for above in self._limit_rows for cell in above.cells[at : at + 1] if cell)
                subject = _UNIT_IN_TITLE.sub("", title).strip()
                found.append(
                    {
                        "subject": subject,
                        "value": cells[at],
                        "unit": _unit_in(title),
                        "limit": " ou ".join(limits),
                    }
                )
            elif role is None and _FIGURE.fullmatch(cells[at]):
                return []
        return found

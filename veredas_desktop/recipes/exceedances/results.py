"""One laboratory result, made from a record and checked against the page that it cites."""

import datetime
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property, lru_cache

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.facts import SUPPLIED, SuppliedFact, fact_message
from veredas_desktop.domain.messages import Message
from veredas_desktop.evidence.values import value_flag
from veredas_desktop.pipeline.items import Item, Keys
from veredas_desktop.recipes.tables.names import named, parameter_key, point_key
from veredas_desktop.recipes.tables.reading import TableItem
from veredas_desktop.recipes.tables.table import Marks
from veredas_desktop.recipes.texts import Dated, DocumentText, SourceLine, cells_of, text_of
from veredas_desktop.recipes.vocabulary import plain, says
from veredas_desktop.rules.measurements import Range, parse_result
from veredas_desktop.text.dates import dates_in


@dataclass(frozen=True)
class Result:
    """With a `fault`, which is also a flag, it is not compared. `context` is where its other fields stand."""

    document: Document = field(hash=False)
    lines: tuple[SourceLine, ...]
    parameter: str
    value: str = ""
    unit: str = ""
    limit: str = ""
    lq: str = ""
    point: str = ""
    date: datetime.date | None = None
    point_line: SourceLine | None = None
    date_line: SourceLine | None = None
    context: tuple[SourceLine, ...] = ()
    is_control: bool = False
    fault: str | None = None
    step: int | None = None
    state: str = "inconclusive"
    source: str = ""
    flags: tuple[str, ...] = ()
    explanation: tuple[Message, ...] = ()
    ld: str = ""
    # The decimal marks of its column, and of its limit's.
    marks: Marks = ()
    limit_marks: Marks = ()
    # Its own cell, where its row holds several results.
    cell: str | None = None

    @property
    def figure(self) -> Decimal | None:
        """The number in its value, whatever its sign. None if it has none, or two readings."""
        parsed = parse_result(self.value)
        if not isinstance(parsed, Range):
            return None
        figures = {parsed.numbers[0].value(mark) for mark in self.marks or (",", ".")}
        return figures.pop() if len(figures) == 1 else None

    @cached_property
    def keys(self) -> Keys:
        return {
            "site": self.document.site or "",
            "point": point_key(self.point),
            "parameter": parameter_key(self.parameter),
            "date": self.date,
        }


class PointNames:
    """The points that reviewers have said are others, under another name."""

    def __init__(self, facts: Sequence[SuppliedFact]) -> None:
        self._facts = {(f.site, point_key(f.about)): f for f in facts if f.kind == "same_point"}

    def applied_to(self, result: Result) -> Result:
        followed: list[SuppliedFact] = []
        while (
            fact := self._facts.get((result.document.site, point_key(result.point)))
        ) and fact not in followed:
            followed.append(fact)
            result = replace(
                result,
                point=fact.value,
                flags=(*result.flags, SUPPLIED),
                explanation=(*result.explanation, fact_message(fact)),
            )
        return result


class ResultMaker:
    """Makes one document's results from its records, adding the point and date that it gives above them."""

    def __init__(self, document: Document, text: DocumentText) -> None:
        self._document, self._text = document, text
        self._page_dates: dict[int, Dated | None] = {}

    def of_record(self, record: Item) -> Result:
        """From a model's reading, which is first checked against the page."""
        fields, cited = record.fields, self._text.at(record.lines)
        result = Result(
            self._document,
            # Only the cited lines: in a table without rules, the next line is another result.
            tuple(line for first in cited[:1] for line in self._text.sentence(first) if line in cited),
            fields["subject"],
            fields["value"],
            fields["unit"].strip("-–— "),
            fields.get("limit", "").strip("-–— "),
            fields.get("lq", ""),
            fields["point"],
            next((found.date for found in dates_in(fields["date"])), None),
            step=record.step,
        )
        if not cited:
            return replace(result, fault="not_found")
        result = verified(result, self._text)
        dated = None if result.date else self._text.date("sampling", cited[0])
        return self._completed(result, cited[0], dated, fields.get("kind", ""))

    def of_table(self, item: TableItem) -> Result:
        fields, row, flags = item.fields, item.rows[0], tuple(flag for flag, _ in item.doubts)
        result = Result(
            self._document,
            (row,),
            fields["subject"],
            fields["value"],
            fields["unit"],
            fields["limit"],
            item.quantification_limit,
            fields["point"],
            item.day,
            context=item.rows[1:],
            fault=flags[0] if item.unread else None,
            flags=flags,
            explanation=(*(why for _, why in item.doubts), *item.notes),
            ld=item.detection_limit,
            marks=item.marks,
            limit_marks=item.limit_marks,
            cell=item.cell,
        )
        # A date in the row that could not be read must not give way to the report's.
        if not fields["date"] and row.place.page not in self._page_dates:
            self._page_dates[row.place.page] = self._text.date("sampling", row)
        return self._completed(
            result, row, None if fields["date"] else self._page_dates[row.place.page], item.kind
        )

    def _completed(self, result: Result, line: SourceLine, dated: Dated | None, kind: str) -> Result:
        if not result.point and (labelled := self._labelled_point(line)):
            result = replace(result, point=labelled[0], point_line=labelled[1])
        if dated:
            result = replace(result, date=dated.date, date_line=dated.line)
        is_control = any(map(_names_a_control, (result.point, result.parameter, kind)))
        return replace(result, is_control=True) if is_control else result

    def _labelled_point(self, line: SourceLine) -> tuple[str, SourceLine] | None:
        """The nearest above, since a report may have a section for each point."""
        labelled = self._text.saying("point_label")
        count = bisect_left(labelled, line.place[:3], key=lambda above: above.place[:3])
        if count and (label := says("point_label", (above := labelled[count - 1]).text)):
            return re.split(r" \| | \w+ ?:", above.text[label.end() :])[0].strip(), above
        return None


@lru_cache(maxsize=4096)
def _names_a_control(name: str) -> bool:
    return bool(says("quality_control", name))


_UNIT_AFTER = re.compile(r" ?([^\W\d]+/(?:100 ?)?[^\W\d]+[³3]?|%)")
_LINES_ABOVE = 60


def verified(result: Result, paper: DocumentText) -> Result:
    line, text = result.lines[0], text_of(result.lines)
    around = f"{text}\n{line.head or ''}"
    no_value = "value_not_in_lines" if _has_figures(result) else None
    faults = [
        value_flag(result.value, text) if result.value else no_value,
        "subject_not_in_lines" if value_flag(result.parameter, around) else None,
        "unit_not_in_lines" if result.unit and value_flag(result.unit, around) else None,
        "limit_not_in_lines" if result.limit and not _limit_stands(result, text) else None,
        None if _in_its_place(result, text) else "value_misplaced",
    ]
    # What the page prints after a figure is its unit, whatever the reader said.
    result = replace(result, unit=_unit_after(result.value, text) or result.unit)
    if unit := _unit_after(result.limit, text):
        result = replace(result, limit=f"{result.limit} {unit}")
    nearby = [*result.lines, *reversed(paper.lines[max(line.index - _LINES_ABOVE, 0) : line.index])]
    # Another row of the table is another sample.
    nearby = [near for near in nearby if near in result.lines or not _other_row(near, line)]
    if result.point:
        holder = next((near for near in nearby if not value_flag(result.point, near.text)), None)
        if not holder and not value_flag(result.point, text):
            holder = line
        result = replace(result, point_line=holder)
        faults.append(None if holder else "point_not_in_lines")
    if result.date:
        sampled = {dated.line for dated in paper.dates("sampling") if dated.date == result.date}
        holders = (n for n in nearby if n in sampled or (n in result.lines and result.date in _days(n)))
        holder = next(holders, None)
        result = replace(result, date=result.date if holder else None, date_line=holder)
    return replace(result, fault=next(filter(None, faults), None))


def _other_row(near: SourceLine, line: SourceLine) -> bool:
    return near.is_row and near.head == line.head and near.text != near.head


def _days(line: SourceLine) -> list[datetime.date]:
    return [found.date for found in dates_in(line.text)]


def _has_figures(result: Result) -> bool:
    """An empty value passes for "not measured" only in a row with an empty cell, or words with no figure."""
    line = result.lines[0]
    return all(line.cells) and bool(re.search(r"\d,\d|\d ?\w+/", text_of(result.lines)))


def _places(figure: str, text: str) -> Iterator[re.Match[str]]:
    return re.finditer(rf"(?<![\w,.-]){re.escape(plain(figure))}(?![,.]?\d)", plain(text))


def _unit_after(figure: str, text: str) -> str:
    units = (_UNIT_AFTER.match(text, place.end()) for place in _places(figure, text) if figure[-1:].isdigit())
    found = {unit[1] for unit in units if unit}
    return found.pop() if len(found) == 1 else ""


def _limit_stands(result: Result, text: str) -> bool:
    """Whole: neither a minimum without its word, nor one end of a range."""
    if value_flag(result.limit, text):
        return False
    places = list(_places(result.limit, text))
    cut = (
        says("minimum_before", text[: place.start()])
        or re.search(r"\d (?:a|e|-) $", text[: place.start()])
        or re.match(r" (?:a|e|-) \d", text[place.end() :])
        for place in places
    )
    return not places or not all(cut)


def _in_its_place(result: Result, text: str) -> bool:
    """False where the figure is there, but as the limit, or in another parameter's column."""
    places = list(_places(result.value, text)) if result.value else []
    if not places:
        return True
    if result.value == result.limit and len(places) < 2:
        return False
    line = result.lines[0]
    titles: Sequence[str] = cells_of(line.head or "")
    if not line.is_row or len(titles) != len(line.cells):
        return not all(says("limit_before", text[: place.start()]) for place in places)
    own = [title for title, cell in zip(titles, line.cells, strict=True) if any(_places(result.value, cell))]
    own = [title for title in own if not (said := named("results", title)) or said.role == "result"]
    if value_flag(result.parameter, text):
        return any(not value_flag(result.parameter, title) for title in own)
    if result.point and value_flag(result.point, text) and not value_flag(result.point, line.head or ""):
        return any(not value_flag(result.point, title) for title in own)
    return bool(own)

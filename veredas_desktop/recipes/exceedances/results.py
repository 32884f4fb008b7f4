"""One laboratory result, made from a record and checked against the page that it cites."""

import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.messages import Message
from veredas_desktop.evidence.values import value_flag
from veredas_desktop.pipeline.items import Item, Keys
from veredas_desktop.recipes.tables.names import parameter_key, point_key
from veredas_desktop.recipes.texts import DocumentText, SourceLine, cells_of, text_of
from veredas_desktop.recipes.vocabulary import column_role, plain, says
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

    @property
    def keys(self) -> Keys:
        return {
            "site": self.document.site or "",
            "point": point_key(self.point),
            "parameter": parameter_key(self.parameter),
            "date": self.date,
        }


def read_result(document: Document, paper: DocumentText, record: Item) -> Result:
    fields, cited = record.fields, paper.at(record.lines)
    date = next((found.date for found in dates_in(fields["date"])), None)
    result = Result(
        document,
        tuple(cited[:1]),
        fields["subject"],
        fields["value"],
        fields["unit"].strip("-–— "),
        fields.get("limit", "").strip("-–— "),
        fields.get("lq", ""),
        fields["point"],
        date,
        context=tuple(cited[1:]),
        step=record.step,
    )
    if not cited:
        return replace(result, fault="not_found")
    if record.step is not None:
        # Only the cited lines: in a table without rules, the next line is another result.
        lines = tuple(line for line in paper.sentence(cited[0]) if line in cited)
        result = verified(replace(result, lines=lines, context=()), paper)
    if not result.point and (labelled := _labelled_point(paper, cited[0])):
        result = replace(result, point=labelled[0], point_line=labelled[1])
    # A date in the row that could not be read must not give way to the report's.
    undated = not result.date and not (fields["date"] and record.step is None)
    if undated and (dated := paper.date("sampling", cited[0])):
        result = replace(result, date=dated.date, date_line=dated.line)
    names = (result.point, result.parameter, fields.get("kind", ""))
    return replace(result, is_control=any(says("quality_control", name) for name in names))


def _labelled_point(paper: DocumentText, line: SourceLine) -> tuple[str, SourceLine] | None:
    """The nearest above, since a report may have a section for each point."""
    for above in reversed(paper.saying("point_label")):
        if above.index < line.index and (label := says("point_label", above.text)):
            return re.split(r" \| | \w+ ?:", above.text[label.end() :])[0].strip(), above
    return None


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
    own = [title for title in own if column_role("results", title) not in ("limit", "minimum", "lq", "other")]
    if value_flag(result.parameter, text):
        return any(not value_flag(result.parameter, title) for title in own)
    if result.point and value_flag(result.point, text) and not value_flag(result.point, line.head or ""):
        return any(not value_flag(result.point, title) for title in own)
    return bool(own)

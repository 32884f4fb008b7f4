"""What the agency's notices allege: that some parameter was out of bounds at some point."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from veredas_desktop.domain.documents import Document
from veredas_desktop.evidence.values import value_flag
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.items import Item, Keys
from veredas_desktop.recipes.exceedances.result import Result
from veredas_desktop.recipes.texts import DocumentText, DocumentTexts, text_of
from veredas_desktop.recipes.vocabulary import says
from veredas_desktop.text.dates import dates_in


@dataclass(frozen=True)
class Allegation:
    """Crossed by the date of its sample or, where it gives none, by the notice's own."""

    quoted: Result

    @property
    def keys(self) -> Keys:
        return {**self.quoted.keys, "date": self.quoted.date or self.quoted.document.date}


def find_allegations(case: Casefile, records: Sequence[Item]) -> list[Allegation]:
    papers, by_doc = DocumentTexts(case), defaultdict(list)
    for record in records:
        by_doc[record.doc].append(record)
    found: list[Result] = []
    for entry in case.coverage.selected:
        document = case.documents[entry.doc]
        if by_doc[entry.doc] or document.type == "notice":
            paper = papers.of(entry.doc)
            own = _fullest([_checked(document, paper, record) for record in by_doc[entry.doc]])
            alleging = [line for line in paper.lines if says("alleges", paper.with_next(line))]
            if alleging and not own:
                name = PurePosixPath(document.path).name
                own = [Result(document, tuple(alleging[:2]), name, fault="allegation_skipped")]
            found += own
    return list(map(Allegation, found))


def _checked(document: Document, paper: DocumentText, record: Item) -> Result:
    """A notice is prose, which may name the point and the date some sentences before the figure."""
    fields, cited = record.fields, paper.at(record.lines)
    quoted = Result(document, (), fields["subject"], fields["value"], fields["unit"], step=record.step)
    if not cited:
        return replace(quoted, fault="not_found")
    lines = tuple(
        sorted({near for line in cited for near in paper.sentence(line)}, key=lambda line: line.index)
    )
    text, whole = text_of(lines), text_of(paper.lines)
    nearest = sorted(paper.lines, key=lambda line: (line not in lines, abs(line.index - cited[0].index)))
    nearest = [line for line in nearest if line in lines or not (line.is_row and cited[0].is_row)]
    point = fields["point"]
    point_line = next((line for line in nearest if point and not value_flag(point, line.text)), None)
    claimed = {found.date for found in dates_in(fields["date"])} - {document.date}
    dates = ((d.date, line) for line in nearest for d in dates_in(line.text) if d.date in claimed)
    date, date_line = next(dates, None) or paper.date("sampling", cited[0]) or (None, None)
    faults = (
        value_flag(quoted.value, text) if quoted.value else None,
        "subject_not_in_lines" if value_flag(quoted.parameter, text) else None,
        "point_not_in_lines" if point and not point_line and value_flag(point, whole) else None,
    )
    return replace(
        quoted,
        lines=lines,
        point=point,
        point_line=point_line,
        date=date,
        date_line=date_line,
        fault=next(filter(None, faults), None),
    )


def _fullest(quoted: Sequence[Result]) -> list[Result]:
    """A notice's subject line says again, with less detail, what its body alleges."""
    kept: list[Result] = []
    for one in sorted(quoted, key=lambda q: (bool(q.fault), not q.value, not q.point, not q.date)):
        if not any(_adds_nothing(one, other) for other in kept):
            kept.append(one)
    return kept


def _adds_nothing(one: Result, other: Result) -> bool:
    same = all(key in (None, other.keys[name]) for name, key in one.keys.items())
    return same and (not one.value or one.value.split()[0] == "".join(other.value.split()[:1]))

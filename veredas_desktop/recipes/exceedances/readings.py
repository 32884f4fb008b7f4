"""Makes a result of a record, adding the point and the date that its report gives above the table."""

import re
from dataclasses import replace

from veredas_desktop.domain.documents import Document
from veredas_desktop.pipeline.items import Item
from veredas_desktop.recipes.exceedances.result import Result
from veredas_desktop.recipes.exceedances.verifying import verified
from veredas_desktop.recipes.texts import DocumentText, SourceLine
from veredas_desktop.recipes.vocabulary import says
from veredas_desktop.text.dates import dates_in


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

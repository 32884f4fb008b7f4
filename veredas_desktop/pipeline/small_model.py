"""Allowances for the embedded model, which copies whole rows, runs rows together and skips some."""

from collections import defaultdict
from collections.abc import Sequence

from veredas_desktop.domain.plans import Chunk
from veredas_desktop.domain.stages import Stage
from veredas_desktop.domain.text import folded_words
from veredas_desktop.pipeline.prompts import ShownChunk, table_of
from veredas_desktop.pipeline.records import Record, schema
from veredas_desktop.pipeline.sources import Sources

SUBJECT_CHARS = 90


def schema_for(stage: Stage, base_url: str | None) -> dict[str, object]:
    return schema(stage, SUBJECT_CHARS if base_url is None else None)


def tidied(record: Record, shown: ShownChunk, sources: Sources) -> Record:
    """Keeps, of the rows that a record cites, the one that it is about."""
    if len(record.subject) >= SUBJECT_CHARS - 3:
        record = record.model_copy(update={"subject": record.subject.rpartition(" ")[0] + "…"})
    every_row = {number for rows in _tables(shown, sources) for number in rows}
    cited = [number for number in dict.fromkeys((record.line, *record.also)) if number in every_row]
    if len(cited) < 2:
        return record
    wanted = set(folded_words(record.subject))
    line = max(cited, key=lambda n: len(wanted.intersection(folded_words(sources.text(shown.lines[n - 1])))))
    return record.model_copy(update={"line": line, "also": tuple(n for n in record.also if n not in cited)})


def skipped_rows(records: Sequence[Record], shown: ShownChunk, sources: Sources) -> Chunk | None:
    """The other rows of each table in which at least half were cited: the question is about all of it."""
    cited = {number for record in records for number in (record.line, *record.also)}
    kept = (tidied(record, shown, sources) for record in records)
    answered = {number for record in kept for number in (record.line, *record.also)}
    skipped = [
        shown.lines[number - 1]
        for rows in _tables(shown, sources)
        if 2 * len(cited.intersection(rows)) >= len(rows)
        for number in rows
        if number not in answered
    ]
    return Chunk(tuple(skipped)) if skipped else None


def _tables(shown: ShownChunk, sources: Sources) -> list[list[int]]:
    """The numbers of each table's rows, without its head."""
    rows = defaultdict(list)
    for number, line in enumerate(shown.lines, 1):
        table = table_of(sources.page(line.doc, line.page), line.start)
        if table and sources.text(line) != table.head:
            rows[line.doc, line.page, table].append(number)
    return list(rows.values())

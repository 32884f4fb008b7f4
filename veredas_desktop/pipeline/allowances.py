"""Allowances for a small model, which runs rows together, skips some, and loops once it has finished."""

from collections import defaultdict
from collections.abc import Sequence

from veredas_desktop.domain.plans import Chunk
from veredas_desktop.domain.settings import ModelProfile
from veredas_desktop.domain.stages import Stage
from veredas_desktop.pipeline.items import Item
from veredas_desktop.pipeline.prompts import ShownChunk, table_of
from veredas_desktop.pipeline.records import BRIEF_CHARS, Record, Records, schema
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.text.folding import folded_words

SUBJECT_CHARS = 90
_SPARE_RECORDS = 6
_PROSE_LINES_PER_RECORD = 3
_SIGNS_OF_A_LOOP = 3
_WORDS_COMPARED = 8
_LINES_OF_AN_ANSWER = 3
# A loop that began before this share of the lines may have kept the model from the rest.
_NEAR_THE_END = 0.7


def schema_for(stage: Stage, shown: ShownChunk, sources: Sources, traits: ModelProfile) -> dict[str, object]:
    """The bounds cut a loop short, which on a processor saves minutes."""
    return schema(stage, SUBJECT_CHARS, _most_records(shown, sources)) if traits.rambles else schema(stage)


def longest_schema(stage: Stage, traits: ModelProfile) -> dict[str, object]:
    """The largest schema that `schema_for` can give, for sizing a ceiling."""
    return schema(stage, SUBJECT_CHARS, 9999) if traits.rambles else schema(stage)


def without_its_loop(reading: Records, shown: ShownChunk, sources: Sources) -> tuple[Records, bool]:
    """Drops repeated records, and says whether the reply ran out of room before the last lines."""
    kept: list[Record] = []
    said: set[object] = set()
    repeats, every_line = 0, [set(folded_words(sources.text(line))) for line in shown.lines]
    for record in reading.records:
        words = tuple(word for word in folded_words(record.subject)[:_WORDS_COMPARED] if not word.isdigit())
        line = sources.text(shown.lines[record.line - 1]) if 1 <= record.line <= len(shown.lines) else ""
        is_its_own = set(words) <= set(folded_words(line))
        exact, loose = (
            (record.line, words, record.value),
            {(record.line, record.value), (words, record.value)},
        )
        # Small models keep numbering after the last line. Drop such a record, unless its words are there.
        counts_on = not line and not (words and any(set(words) <= others for others in every_line))
        if exact in said or (said & loose and not is_its_own) or (kept and counts_on):
            repeats += 1
        else:
            kept.append(record)
        said |= {exact, *loose}
    rows = [number for table in _tables(shown, sources) for number in table]
    end = min(max(rows, default=len(shown.lines)), _NEAR_THE_END * len(shown.lines))
    finished = repeats >= _SIGNS_OF_A_LOOP and max(record.line for record in kept) >= end
    is_full = len(reading.records) >= _most_records(shown, sources)
    return Records(kept, finished or (reading.whole and not is_full)), is_full and not finished


def _most_records(shown: ShownChunk, sources: Sources) -> int:
    rows = sum(map(len, _tables(shown, sources)))
    return rows + max(_SPARE_RECORDS, (len(shown.lines) - rows) // _PROSE_LINES_PER_RECORD)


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


def anchored(record: Record, shown: ShownChunk, sources: Sources) -> Record:
    """Cites the few lines that hold most of a brief record's words. The model's number only breaks a tie."""
    if len(record.value) >= BRIEF_CHARS - 3:
        record = record.model_copy(update={"value": record.value.rpartition(" ")[0]})
    wanted, lines = (
        set(folded_words(record.value)),
        [set(folded_words(sources.text(line))) for line in shown.lines],
    )
    stretches = (
        range(first, last + 1)
        for first in range(1, len(lines) + 1)
        for last in range(first, min(first + _LINES_OF_AN_ANSWER, len(lines) + 1))
    )
    best = min(
        stretches,
        key=lambda numbers: (
            len(wanted.difference(*(lines[number - 1] for number in numbers))),
            len(numbers),
            abs(numbers[0] - record.line),
        ),
    )
    return record.model_copy(update={"line": best[0], "also": tuple(best[1:])})


def skipped_rows(
    records: Sequence[Record], items: Sequence[Item], shown: ShownChunk, sources: Sources
) -> Chunk | None:
    """The other rows of each table in which at least half were cited: the question is about all of it."""
    cited = {number for record in records for number in (record.line, *record.also)}
    answered = {item.lines[0] for item in items if item.lines}
    skipped = [
        shown.lines[number - 1]
        for rows in _tables(shown, sources)
        if 2 * len(cited.intersection(rows)) >= len(rows)
        for number in rows
        if shown.lines[number - 1] not in answered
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

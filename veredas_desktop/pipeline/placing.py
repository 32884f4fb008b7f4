"""Turns a record's line numbers into places in the documents."""

from collections.abc import Sequence

from veredas_desktop.domain.stages import Stage
from veredas_desktop.pipeline.items import Item
from veredas_desktop.pipeline.prompts import ShownChunk
from veredas_desktop.pipeline.records import MovedRecord, Record
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.text.folding import folded_words

_REACH, _FAR_REACH = 2, 12
_FEWEST_WORDS, _TELLING_WORDS = 3, 6


def placed(
    records: Sequence[Record], stage: Stage, shown: ShownChunk, sources: Sources, step: int
) -> list[Item]:
    items = []
    for record in records:
        meant = _line_meant(record, shown, sources)
        numbers = dict.fromkeys((meant or record.line, record.line, *record.also))
        lines = tuple(shown.lines[number - 1] for number in numbers if 1 <= number <= len(shown.lines))
        unseen = tuple(sorted(number for number in numbers if not 1 <= number <= len(shown.lines)))
        doc = (lines or shown.lines)[0].doc
        fields = {"subject": record.subject, "value": record.value} | {
            f.name: record.field(f.name) for f in stage.fields
        }
        line_added = meant is not None or isinstance(record, MovedRecord)
        items.append(Item(doc, sources.entries[doc].site, fields, lines, unseen, line_added, step))
    return items


def _line_meant(record: Record, shown: ShownChunk, sources: Sources) -> int | None:
    """The number of the one nearby line that has the subject's words, if the cited lines lack them."""
    lines = shown.lines
    wanted = {word for word in folded_words(record.subject) if len(word) > 2}
    if len(wanted) < _FEWEST_WORDS or not 1 <= record.line <= len(lines):
        return None

    def share(*numbers: int) -> float:
        text = " ".join(sources.text(lines[number - 1]) for number in numbers if 1 <= number <= len(lines))
        return len(wanted.intersection(folded_words(text))) / len(wanted)

    if share(record.line, *record.also) >= 0.5:
        return None
    # The more words there are to go by, the further away the line may be.
    reach = _REACH if len(wanted) < _TELLING_WORDS else _FAR_REACH
    meant = [
        number
        for number in range(record.line - reach, record.line + reach + 1)
        if share(number) >= 0.8 and lines[number - 1].doc == lines[record.line - 1].doc
    ]
    return meant[0] if len(meant) == 1 else None

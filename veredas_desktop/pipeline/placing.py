"""Checks the line numbers in a model's records against the text, and turns them into places in documents.

A model may give a clause's number for its line's, or repeat the question as if the document said it.
Either would put a located citation under words that are not there.
"""

from collections.abc import Sequence

from veredas_desktop.domain.settings import ModelProfile
from veredas_desktop.domain.stages import Stage
from veredas_desktop.pipeline.items import Item
from veredas_desktop.pipeline.prompts import ShownChunk, table_of
from veredas_desktop.pipeline.records import NO_LINE, MovedRecord, Record
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.text.folding import folded_words

_PARAPHRASED, _COPIED = 0.5, 0.8
_FEWEST_TO_SEARCH_BY = 4
_SENTENCE_ENDS = (".", "!", "?")


def grounded(
    record: Record, shown: ShownChunk, sources: Sources, question: str, traits: ModelProfile
) -> Record:
    """Checks that a record's words appear in the lines of prose that it cites, and moves it if they do not.

    If they appear nowhere, it stays a finding, with no line.
    """
    cited = [
        number for number in dict.fromkeys((record.line, *record.also)) if 1 <= number <= len(shown.lines)
    ]
    places = (shown.lines[number - 1] for number in cited)
    if any(table_of(sources.page(line.doc, line.page), line.start) for line in places):
        return record
    # Only a small model's slips are mended. Another's line numbers stand, and those out of range are flagged.
    if not cited and not traits.rambles:
        return record
    lines = list(map(sources.text, shown.lines))
    cited = _one_sentence(record, cited, lines) if traits.rambles else cited
    claims = [words for words in map(_telling, (record.subject, record.value)) if words]
    asked, there = _telling(question), _telling(" ".join(lines[number - 1] for number in cited))

    def stands(words: set[str]) -> bool:
        # Any line on the same matter has half the question's words.
        is_an_echo = len(words) >= _FEWEST_TO_SEARCH_BY and _share(words, asked) >= _COPIED
        return _share(words, there) >= (_COPIED if is_an_echo else _PARAPHRASED)

    holds = bool(cited) and (not claims or any(map(stands, claims)))
    # A few words may stand anywhere, so they move a record only if it has nothing else to go by.
    clues = [words for words in claims if len(words) >= _FEWEST_TO_SEARCH_BY] or ([] if holds else claims)
    if not any(_share(words, there) >= _COPIED for words in clues):
        for words in clues:
            homes = [n for n, line in enumerate(lines, 1) if _share(words, _telling(line)) >= _COPIED]
            if len(homes) == 1:
                return MovedRecord.model_validate(record.model_dump() | {"line": homes[0], "also": ()})
    # A wrong number gets a flag that names it, which says more than a citation that is not found.
    has_a_wrong_number = any(word.isdigit() for words in claims for word in words - there)
    if not traits.rambles and (holds or has_a_wrong_number):
        return record
    line, *also = cited if holds else [NO_LINE]
    return record.model_copy(update={"line": line, "also": tuple(also)})


def _one_sentence(record: Record, given: list[int], lines: Sequence[str]) -> list[int]:
    """Keeps the first of the cited lines, and those others that hold the value or continue the sentence."""
    kept, value = given[:1], _telling(record.value)
    for number in given[1:]:
        joins = any(
            abs(number - other) == 1 and not lines[min(number, other) - 1].rstrip().endswith(_SENTENCE_ENDS)
            for other in kept
        )
        if joins or (value and _share(value, _telling(lines[number - 1])) >= _COPIED):
            kept.append(number)
    return kept


def _telling(text: str) -> set[str]:
    return {word for word in folded_words(text) if len(word) > 2 or word.isdigit()}


def _share(words: set[str], among: set[str]) -> float:
    return len(words & among) / len(words)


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

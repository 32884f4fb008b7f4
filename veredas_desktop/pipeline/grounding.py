"""Holds the embedded model's records on prose to the text.

It gives a clause's number for its line's, runs on to the end of the page, and repeats the question as if
the document said it. Each would put a located citation under words that are not there.
"""

from collections.abc import Sequence

from veredas_desktop.pipeline.records import NO_LINE, MovedRecord, Record
from veredas_desktop.text.folding import folded_words

_PARAPHRASED, _COPIED = 0.5, 0.8
_FEWEST_TO_SEARCH_BY = 4
_SENTENCE_ENDS = (".", "!", "?")


def grounded(record: Record, lines: Sequence[str], question: str) -> Record:
    """Cites where the record's words stand. If they stand nowhere, it stays a finding, with no line."""
    cited = _one_sentence(record, lines)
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
    line, *also = cited if holds else [NO_LINE]
    return record.model_copy(update={"line": line, "also": tuple(also)})


def _one_sentence(record: Record, lines: Sequence[str]) -> list[int]:
    """Its line, and of the others those that hold its value or in which the sentence goes on."""
    given = [number for number in dict.fromkeys((record.line, *record.also)) if 1 <= number <= len(lines)]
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

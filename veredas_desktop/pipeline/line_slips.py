"""Notices a record that is about the line beside the one whose number it gives."""

from collections.abc import Callable, Sequence

from veredas_desktop.domain.plans import Passage
from veredas_desktop.domain.text import folded_words
from veredas_desktop.pipeline.records import Record

_REACH = (-1, 1, -2, 2)
_FEWEST_WORDS = 3


def line_meant(record: Record, lines: Sequence[Passage], text_of: Callable[[Passage], str]) -> int | None:
    """The number of the one nearby line that has the subject's words, if the cited lines lack them."""
    wanted = {word for word in folded_words(record.subject) if len(word) > 2}
    if len(wanted) < _FEWEST_WORDS or not 1 <= record.line <= len(lines):
        return None

    def share(*numbers: int) -> float:
        text = " ".join(text_of(lines[number - 1]) for number in numbers if 1 <= number <= len(lines))
        return len(wanted.intersection(folded_words(text))) / len(wanted)

    if share(record.line, *record.also) >= 0.5:
        return None
    meant = [
        number
        for number in (record.line + step for step in _REACH)
        if share(number) >= 0.8 and lines[number - 1].doc == lines[record.line - 1].doc
    ]
    return meant[0] if len(meant) == 1 else None

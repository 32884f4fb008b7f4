"""Cuts a page into passages: the pieces of text that are ranked, embedded and shown to a model."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from veredas_desktop.domain.pages import Page

_SHORTEST = 450
_LONGEST = 700
# A line up to this long stays in one piece, so that a table's row is seldom split.
_LONGEST_LINE = 1400
# A page's last lines join the passage before them if they are no longer than this.
_SCRAP = 150
_LONGEST_HEAD = 400

_PARAGRAPH_END = re.compile(r"[.;!?]\s*\n|\n\n")
_SENTENCE_END = re.compile(r"[.;!?|] ")


class Cut(NamedTuple):
    """The characters `text[start:end]` of a page.

    `head` names the columns when the cut begins among a table's rows, below the row that names them.
    """

    start: int
    end: int
    head: str = ""


def cut_page(page: Page) -> list[Cut]:
    """The page's passages, in order. Together they hold all of its text but white space."""
    spans = _spans(page.text)
    tables = [table for table in page.tables if table.head]
    if not tables:
        return [Cut(*span) for span in spans]
    line_ends = list(accumulate(len(line) + 1 for line in page.text.split("\n")))
    cuts = []
    for start, end in spans:
        line = bisect_right(line_ends, start)
        head = next((table.head for table in tables if table.first <= line <= table.last), "")
        cuts.append(Cut(start, end, "" if head in page.text[start:end] else head[:_LONGEST_HEAD]))
    return cuts


def count_passages(text: str) -> int:
    return sum(1 for _ in _spans(text))


def _spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    while start < len(text):
        end = _end(text, start)
        if not text[start:end].isspace() and end > start:
            yield start, end
        start = end + (text[end : end + 1] in ("\n", " "))


def _end(text: str, start: int) -> int:
    """Where the passage that begins at `start` ends: at a paragraph's end if one is near, else a line's."""
    earliest, latest = start + _SHORTEST, start + _LONGEST
    if len(text) <= latest + _SCRAP:
        return len(text)
    if paragraph := _PARAGRAPH_END.search(text, earliest, latest + 1):
        return paragraph.end() - 1
    for end in (
        text.rfind("\n", start + _SCRAP, latest + 1),
        text.find("\n", latest, start + _LONGEST_LINE),
        len(text) if len(text) <= start + _LONGEST_LINE else -1,
        text.rfind("\n", start + 1, latest),
    ):
        if end >= 0:
            return end
    if sentence := _SENTENCE_END.search(text, earliest, latest + 1):
        return sentence.end() - 1
    space = text.rfind(" ", earliest, latest + 1)
    return space if space >= 0 else latest

"""Cuts a page into passages: the pieces of text that are ranked, embedded and shown to a model."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from veredas_desktop.domain.pages import Page
from veredas_desktop.text.stems import stems

# Raise it when the cuts or the pieces change, so that the stored embeddings are made again.
PASSAGES_VERSION = 1

_SHORTEST = 450
_LONGEST = 700
# A line up to this long stays in one piece, so that a table's row is seldom split.
_LONGEST_LINE = 1400
# A page's last lines join the passage before them if they are no longer than this.
_SCRAP = 150
_LONGEST_HEAD = 400
# A passage's best piece of about this length ranks it better than one vector for all of it does.
_SHORTEST_PIECE, _LONGEST_PIECE = 130, 280
_SNIPPET_WORDS = 28

_PARAGRAPH_END = re.compile(r"[.;!?]\s*\n|\n\n")
_SENTENCE_END = re.compile(r"[.;!?|] ")
_CLAUSE_END = re.compile(r"[.;:!?]\s")
_BROKEN_WORD = re.compile(r"-(?<=[^\W\d_]-)[ \n]+(?=[a-zà-ú])")


class Place(NamedTuple):
    """Identifies a passage by where it starts."""

    extraction: str
    page: int
    start: int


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


def unhyphenated(text: str) -> str:
    """Closes up the words that were broken at a line's end."""
    return _BROKEN_WORD.sub("", text)


def pieces_to_embed(text: str, cut: Cut) -> list[str]:
    """A passage in pieces of a sentence or two, without the capitals and rules that confuse a model."""
    rest, pieces = text[cut.start : cut.end], []
    while len(rest) > _LONGEST_PIECE + 50:
        clause = _CLAUSE_END.search(rest, _SHORTEST_PIECE, _LONGEST_PIECE)
        gaps = (rest.rfind(gap, _SHORTEST_PIECE + 20, _LONGEST_PIECE - 20) for gap in "\n ")
        end = clause.end() if clause else next((at for at in gaps if at > 0), _LONGEST_PIECE)
        pieces.append(rest[:end])
        rest = rest[end:]
    return [plain for piece in (*pieces, rest) if (plain := _plain(piece))] or ["-"]


def snippet_of(text: str, cut: Cut, question: str) -> str:
    """The stretch of a passage that holds the most of the question's words, on one line."""
    wanted, words = set(stems(question)), unhyphenated(text[cut.start : cut.end]).split()
    held = [wanted.intersection(stems(word)) for word in words]
    starts = [max(at - 4, 0) for at, found in enumerate(held) if found]
    start = max(starts, key=lambda at: len(set().union(*held[at : at + _SNIPPET_WORDS])), default=0)
    end = start + _SNIPPET_WORDS
    return ("…" if start else "") + " ".join(words[start:end])[:400] + ("…" if end < len(words) else "")


def _plain(text: str) -> str:
    words = (word for word in unhyphenated(text).split() if any(map(str.isalnum, word)))
    return " ".join(word.lower() if word.isupper() and len(word) > 1 else word for word in words)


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

"""A document as code reads it: lines, table cells and labelled dates."""

import datetime
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

from veredas_desktop.domain.pages import CELL_SEPARATOR
from veredas_desktop.domain.plans import Passage
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.recipes.vocabulary import plain, says, vocabulary
from veredas_desktop.text.dates import dates_in

_TITLE_LINES = 10
_LONGEST_SENTENCE = 8


@dataclass(frozen=True)
class SourceLine:
    """`head` is None outside a table, and empty in one whose columns have no names."""

    place: Passage
    index: int
    text: str = field(compare=False)
    head: str | None = field(compare=False)

    @property
    def cells(self) -> list[str]:
        return cells_of(self.text)

    @property
    def first_cell(self) -> str:
        return next(filter(None, self.cells), "")

    @property
    def is_head(self) -> bool:
        """Some tables have no titles, and their first row is taken for them. Titles have no figures."""
        return self.text == self.head and not any(
            cell[-1:].isdigit() or cell[:1].isdigit() for cell in self.cells
        )

    @property
    def is_row(self) -> bool:
        return self.head is not None and "|" in self.text

    @property
    def ends_sentence(self) -> bool:
        return self.is_row or self.text.rstrip().endswith((".", ";", "!"))


class Dated(NamedTuple):
    date: datetime.date
    line: SourceLine


def cells_of(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\S)\|(?!\S)", row)]


def text_of(lines: Iterable[SourceLine]) -> str:
    return " ".join(line.text.strip() for line in lines)


class DocumentText:
    def __init__(self, sources: Sources, doc: str, pages: Iterable[int]) -> None:
        self.doc = doc
        self.lines: list[SourceLine] = []
        self._saying: dict[str, list[SourceLine]] = {}
        self._dates: dict[str, list[Dated]] = {}
        for number in pages:
            page = sources.page(doc, number)
            heads = {row: table.head for table in page.tables for row in range(table.first, table.last + 1)}
            row = counted = 0
            for place in sources.lines(Passage(doc, number, 0, len(page.text))):
                row, counted = row + page.text.count("\n", counted, place.start), place.start
                text = sources.text(place)
                head = heads[row] if row in heads else self._typed_head(text)
                self.lines.append(SourceLine(place, len(self.lines), text, head))

    def _typed_head(self, text: str) -> str | None:
        """In plain text, a run of lines with equally many bars is a table under its first."""
        if CELL_SEPARATOR not in text:
            return None
        above = self.lines[-1].head if self.lines else None
        return above if above and len(cells_of(above)) == len(cells_of(text)) else text

    def at(self, places: Sequence[Passage]) -> list[SourceLine]:
        """The whole lines that hold these places, leaving out those of other documents."""
        own = (place for place in places if place.doc == self.doc)
        found = (bisect_right(self.lines, place[:3], key=lambda line: line.place[:3]) - 1 for place in own)
        return [self.lines[index] for index in dict.fromkeys(found)]

    def saying(self, pattern: str) -> list[SourceLine]:
        if pattern not in self._saying:
            self._saying[pattern] = [line for line in self.lines if says(pattern, line.text)]
        return self._saying[pattern]

    def titled(self, pattern: str) -> SourceLine | None:
        return next((line for line in self.lines[:_TITLE_LINES] if says(pattern, line.text.strip())), None)

    def with_next(self, line: SourceLine) -> str:
        return text_of(self.lines[line.index : line.index + 2])

    def sentence(self, line: SourceLine) -> list[SourceLine]:
        """The line, with those of its page that a sentence runs in from or on to."""
        first = last = line.index
        while line.index - first < _LONGEST_SENTENCE and self.runs_on(first - 1):
            first -= 1
        while last - line.index < _LONGEST_SENTENCE and self.runs_on(last):
            last += 1
        return self.lines[first : last + 1]

    def runs_on(self, index: int) -> bool:
        """Whether the sentence on this line goes on in the next."""
        if not 0 <= index < len(self.lines) - 1:
            return False
        line, following = self.lines[index : index + 2]
        if line.ends_sentence or following.is_row or line.place.page != following.place.page:
            return False
        # A short line before a capital is a title or an address, which needs no full stop.
        return len(line.text) > 60 or not following.text.lstrip()[:1].isupper()

    @cached_property
    def _every_date(self) -> list[tuple[str, Dated]]:
        """Each with what precedes it, which for a date that opens its line is the line above."""
        found = []
        for line in self.lines:
            above = self.lines[line.index - 1].text if line.index and not line.is_row else ""
            for date in dates_in(line.text):
                before = line.text[: date.start].strip() or above
                found.append((plain(before)[-80:], Dated(date.date, line)))
        return found

    def dates(self, label: str) -> list[Dated]:
        if label not in self._dates:
            pattern = re.compile(
                rf"(?<![a-z])(?:{vocabulary()['labels'][label]})(?:\W|\b(?:em|ate|no|dia)\b)*$"
            )
            self._dates[label] = [dated for before, dated in self._every_date if pattern.search(before)]
        return self._dates[label]

    def date(self, label: str, near: SourceLine | None = None) -> Dated | None:
        """The one date so labelled on the line, or else its page, or else the document. Rivals give None."""
        found = self.dates(label)
        if near:
            on_page = [dated for dated in found if dated.line.place.page == near.place.page]
            found = [dated for dated in on_page if dated.line == near] or on_page or found
        return found[0] if len({dated.date for dated in found}) == 1 else None


class DocumentTexts:
    """The selected documents, whole, of which only the latest few are held in memory."""

    def __init__(self, case: Casefile) -> None:
        self._case = case
        self.of = lru_cache(maxsize=16)(self._read)

    def _read(self, doc: str) -> DocumentText:
        return DocumentText(self._case.sources, doc, range(1, self._case.documents[doc].pages + 1))

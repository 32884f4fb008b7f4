"""A document's running text without page furniture, and the lists and tables of conditions in it."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from veredas_desktop.recipes.conditions.numbering import Marker, item_number, markers_in
from veredas_desktop.recipes.texts import DocumentText, SourceLine, cells_of
from veredas_desktop.recipes.vocabulary import column_role, plain, says, vocabulary

_HEADER_LINES, _FOOTER_LINES = 16, 6
_LONGEST_HEADING = 110
_LONGEST_SECTION_TITLE = 60
_LINES_BEFORE_A_LIST = 15
_LONGEST_PARAGRAPH = 25
_LINES_BETWEEN_BULLETS = 4
_WIDEST_GAP = 10
_NARROWEST_PAGE = 70
_NEARLY = 0.9
_BULLET = re.compile(r"^ ?[-–•▪●*] +(?=[^\W\d])", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<![\s.]\w)(?<!\bArt)(?<!\bart)\.\s+(?=[A-ZÀ-Ú*•])|;\s+")


class Entry(NamedTuple):
    """One clause, at `text[start:end]` of the outline. Its words begin at `body`, after its number."""

    start: int
    body: int
    end: int
    item: str | None


class Heading(NamedTuple):
    """`kind` is "conditions", "review" (of an earlier licence's conditions), "notes" or "annex"."""

    kind: str
    start: int
    end: int


def roles_of(line: SourceLine) -> list[str | None]:
    return [column_role("conditions", title) for title in cells_of(line.head or "")]


def is_condition_row(line: SourceLine) -> bool:
    if not line.is_row or line.is_head:
        return False
    roles = set(roles_of(line))
    titled = "text" in roles and (
        "deadline" in roles or ("item" in roles and says("duties", line.head or ""))
    )
    # OCR may garble the number, and a row that goes on overleaf has none.
    unnumbered = "item" in roles and len(line.cells) == len(roles_of(line)) and len(line.text) > 40
    return bool(titled and (row_number(line) or unnumbered))


def row_number(line: SourceLine) -> str | None:
    digits = re.match(r"\d\d\b(?=\D*$)", line.first_cell) if len(line.first_cell) < 10 else None
    return item_number(digits[0] if digits else line.first_cell)


class Outline:
    def __init__(self, document: DocumentText) -> None:
        self.document = document
        furniture = _furniture(document.lines)
        self.lines = [line for line in document.lines if line.index not in furniture]
        self.text = "\n".join(line.text for line in self.lines)
        self.folded = plain(self.text)
        self._starts = list(accumulate((len(line.text) + 1 for line in self.lines), initial=0))
        self._positions = {line.index: at for at, line in enumerate(self.lines)}

    def span_of(self, line: SourceLine) -> tuple[int, int] | None:
        """None for page furniture."""
        at = self._positions.get(line.index)
        return None if at is None else (self._starts[at], self._starts[at + 1] - 1)

    def line_at(self, offset: int) -> SourceLine:
        return self.lines[self._position(offset)]

    def _position(self, offset: int) -> int:
        return min(bisect_right(self._starts, offset), len(self.lines)) - 1

    def between(self, start: int, end: int) -> tuple[SourceLine, ...]:
        """The lines of `text[start:end]`, the first and the last cut to it."""
        parts = []
        for at in range(self._position(start), self._position(max(end - 1, start)) + 1):
            line, first, last = self.lines[at], max(start - self._starts[at], 0), end - self._starts[at]
            first *= bool(line.text[:first].strip())
            if (text := line.text[first:last]).strip():
                begins = line.place.start + first
                place = line.place._replace(start=begins, end=begins + len(text))
                parts.append(SourceLine(place, line.index, text, line.head))
        return tuple(parts)

    @cached_property
    def markers(self) -> list[Marker]:
        return list(markers_in(self.text))

    def markers_between(self, start: int, end: int) -> list[Marker]:
        first, last = (bisect_left(self.markers, at, key=lambda marker: marker.start) for at in (start, end))
        return self.markers[first:last]

    @cached_property
    def articles(self) -> list[Entry]:
        """An act's articles, each with all that stands before the next."""
        own = [marker for marker in self.markers if "article" in marker.values]
        ends = [*(marker.start for marker in own), len(self.text)][1:]
        return [Entry(m.start, m.end, end, m.label()) for m, end in zip(own, ends, strict=True)]

    @cached_property
    def headings(self) -> list[Heading]:
        found = []
        for line, start in zip(self.lines, self._starts, strict=False):
            text = line.text.strip(" |")
            letter = next((character for character in text if character.isalpha()), "")
            if letter.isupper() and "|" not in text:
                kinds = (
                    ("review", "conditions", "notes", "annex") if len(text) < _LONGEST_HEADING else ("notes",)
                )
                if kind := next((kind for kind in kinds if says(f"{kind}_heading", text)), None):
                    found.append(Heading(kind, start, start + len(line.text)))
        for lead in re.finditer(vocabulary()["patterns"]["conditions_follow"], self.folded):
            found.append(Heading("conditions", *lead.span()))
        return sorted(found, key=lambda heading: heading.start)

    def heading_over(self, offset: int, *kinds: str) -> Heading | None:
        """The nearest heading above, of these kinds or else of any."""
        above = (h for h in reversed(self.headings) if h.start <= offset and (not kinds or h.kind in kinds))
        return next(above, None)

    @cached_property
    def rows(self) -> list[Entry]:
        """The rows of tables of conditions. One whose number is garbled takes the number that is missing."""
        entries: list[Entry] = []
        for line, start in zip(self.lines, self._starts, strict=False):
            if is_condition_row(line):
                end, item = start + len(line.text), row_number(line)
                if entries and not item and not line.cells[0] and not line.first_cell[:1].isupper():
                    entries[-1] = entries[-1]._replace(end=end)
                else:
                    entries.append(Entry(start, start, end, item))
        for at, entry in enumerate(entries[1:], 1):
            if not entry.item and (before := entries[at - 1].item or "").isdigit():
                following = next((later.item for later in entries[at:] if later.item), "")
                if following.isdigit() and int(following) > int(before) + 1:
                    entries[at] = entry._replace(item=str(int(before) + 1))
        return entries

    @cached_property
    def items(self) -> list[Entry]:
        """The numbered items under each heading of conditions."""
        entries: list[Entry] = []
        for heading in self.headings:
            if heading.kind == "conditions" and heading.end >= (entries[-1].body if entries else 0):
                entries += self._list_under(heading)
        return entries

    def _list_under(self, title: Heading) -> Iterator[Entry]:
        later = [heading for heading in self.headings if heading.start >= title.end]
        # A lead-in such as "as seguintes condições:" may stand inside an item, so it ends no list.
        ends = (
            h.start for h in later if h.kind != "notes" and h.start == self._starts[self._position(h.start)]
        )
        limit = min(next(ends, len(self.text)), *(r.start for r in self.rows if r.start > title.end), 10**12)
        markers = self.markers_between(title.end, limit)
        notes = [heading.start for heading in later if heading.kind == "notes"]
        if (bullet := _BULLET.match(self.text, title.end + 1)) and (
            not markers or markers[0].start > bullet.end()
        ):
            yield from self._bullets(bullet, min([limit, *notes]))
            return
        if not markers or self.text.count("\n", title.end, markers[0].start) > _LINES_BEFORE_A_LIST:
            return
        first = markers[0].values
        style = min(first, key=lambda style: first[style])
        if style == "article" or (first[style][-1] > 1 and style != "digits"):
            return
        if notes and notes[0] < markers[0].start:
            return
        numbered = self.markers_between(title.start, title.start + 1)
        chain = self._chain(markers, style, notes, numbered[0].values.get("digits") if numbered else None)
        for marker, following in zip(chain, [*chain[1:], None], strict=True):
            if following is None or not self._is_section(marker, following):
                end = following.start if following else self.paragraph_end(marker.end, limit, listed=True)
                yield Entry(marker.start, marker.end, self._trimmed(end), marker.label(style))

    def _bullets(self, first: re.Match[str], limit: int) -> Iterator[Entry]:
        """The list goes on while each item is followed at once by another."""
        bullets = [m for m in _BULLET.finditer(self.text, first.start(), limit) if m[0] == first[0]]
        for bullet, following in zip(bullets, [*(m.start() for m in bullets[1:]), limit], strict=False):
            end = self.paragraph_end(bullet.end(), following)
            yield Entry(bullet.start(), bullet.end(), len(self.text[:end].rstrip()), None)
            if self.text.count("\n", end, following) > _LINES_BETWEEN_BULLETS:
                return

    @cached_property
    def group_deadlines(self) -> list[tuple[int, int]]:
        """Lines such as "Prazo de 60 dias", where they stand over their items and not under them."""
        found: list[tuple[int, int]] = []
        for line, start in zip(self.lines, self._starts, strict=False):
            end = start + len(line.text)
            if says("group_deadline", line.text) and (opening := self.markers_between(end, end + 3)):
                if not found and not any(value[-1] == 1 for value in opening[0].values.values()):
                    return []
                found.append((start, end))
        return found

    def _chain(
        self, markers: Sequence[Marker], style: str, notes: Sequence[int], section: tuple[int, ...] | None
    ) -> list[Marker]:
        """The markers that count on from the first. `section` is the number of the list's own heading."""
        chain, own = [markers[0]], [marker for marker in markers[1:] if style in marker.values]
        for at, marker in enumerate(own):
            last, value = chain[-1].values[style], marker.values[style]
            step = _step(last, value)
            if step != 1 and any(chain[-1].start < note < marker.start for note in notes):
                break
            if section and chain[0].values[style][:-1] == section and value[: len(section)] > section:
                break
            if len(value) > len(last) and not (value[:-1] == last and self._is_section(chain[-1], marker)):
                continue
            # A gap, or other punctuation, is accepted only if no later marker fits better.
            doubtful = step != 1 or (marker.mark != chain[-1].mark and len(value) == len(last))
            rivals = (
                m
                for m in own[at + 1 : at + 1 + _WIDEST_GAP]
                if not any(marker.start < n < m.start for n in notes)
            )
            if doubtful and any(
                _step(last, m.values[style]) == 1 and m.mark == chain[-1].mark for m in rivals
            ):
                continue
            in_prose = not chain[0].opens_line
            if step == 1 or (0 < step <= _WIDEST_GAP and marker.mark and (marker.opens_line or in_prose)):
                chain.append(marker)
        return chain

    def _is_section(self, marker: Marker, following: Marker) -> bool:
        """A numbered heading, such as "2. Efluentes líquidos" over 2.1."""
        own, title = marker.values.get("digits"), self.text[marker.end : following.start].strip()
        opens = own and following.values.get("digits", ())[:-1] == own
        return bool(opens) and len(title) < 2 * _LONGEST_SECTION_TITLE and not says("orders", title)

    def _trimmed(self, end: int) -> int:
        """Leaves out a heading, such as "Fase de operação", that stands between two items."""
        at = self._position(end - 1)
        if at and self._starts[at + 1] == end and self.lines[at - 1].ends_sentence:
            line = self.lines[at]
            is_heading = len(line.text) < _LONGEST_SECTION_TITLE and not line.ends_sentence
            if is_heading and not re.search(r"\d|prazo", plain(line.text)):
                end = self._starts[at]
        return len(self.text[:end].rstrip()) if self.text[end - 1 : end].isspace() else end

    def paragraph_end(self, start: int, limit: int, *, listed: bool = False) -> int:
        """Where a clause ends that no next item follows. A full stop at the margin may not end it."""
        first = self._position(start)
        lines = self.lines[first : first + _LONGEST_PARAGRAPH]
        stops = [m.start for m in self.markers_between(start, limit) if "article" in m.values]
        stops += [heading.start for heading in self.headings if heading.start > start]
        if not listed:
            stops += [self._starts[first + at] for at, line in enumerate(lines) if at and line.is_row]
        margin = _NEARLY * max(_NARROWEST_PAGE, *(len(line.text) for line in lines))
        ends = [
            at for at, line in enumerate(lines) if line.ends_sentence or says("group_deadline", line.text)
        ]
        goes_on = (";",) if listed else ()
        for at in ends:
            following = plain(lines[at + 1].text) if at + 1 < len(lines) else ""
            sub_item = lines[at].text.rstrip().endswith(goes_on) and re.match(r"\s*(?:[-•]|\w\))", following)
            if len(lines[at].text) < margin and not sub_item and not says("deadline_label", following[:20]):
                return min(limit, self._starts[first + at + 1] - 1, *stops)
        return min(limit, self._starts[first + (ends[-1] if ends else len(lines) - 1) + 1] - 1, *stops)

    @cached_property
    def sentences(self) -> list[tuple[int, int]]:
        cuts = {0, len(self.text), *(match.end() for match in _SENTENCE_END.finditer(self.text))}
        cuts |= {match.start() for match in _BULLET.finditer(self.text)}
        cuts |= {min(heading.end + 1, len(self.text)) for heading in self.headings if heading.kind != "notes"}
        for line, start in zip(self.lines[1:], self._starts[1:], strict=False):
            if not self.document.runs_on(line.index - 1):
                cuts.add(start)
        # An item's number belongs to its first sentence.
        numbers = [marker for marker in self.markers if marker.opens_line and marker.mark]
        cuts |= {marker.start for marker in numbers if self.text[marker.end].isupper()}
        cuts -= {marker.end for marker in numbers}
        return list(pairwise(sorted(cuts)))

    def sentence_at(self, offset: int) -> tuple[int, int]:
        return self.sentences[bisect_right(self.sentences, offset, key=lambda span: span[0]) - 1]


def _step(last: tuple[int, ...], value: tuple[int, ...]) -> int:
    """How far a number is ahead of the last: 1 from 2 to 3, to 2.1, and from 2.4 to 3 or to 3.1."""
    for before, now in zip((*last, 0), value, strict=False):
        if now != before:
            return now - before
    return 0


def _furniture(lines: Sequence[SourceLine]) -> set[int]:
    """The indexes of page numbers, signature notices, and lines repeated at the edges of pages."""
    pages = [list(group) for _, group in groupby(lines, lambda line: line.place.page)]
    edges = [line for page in pages for line in {*page[:_HEADER_LINES], *page[-_FOOTER_LINES:]}]
    repeats = defaultdict(set)
    for line in edges:
        repeats[line.text].add(line.place.page)

    def is_furniture(line: SourceLine) -> bool:
        if is_condition_row(line) or says("deadline_label", line.text) or says("duties", line.text):
            return False
        is_prose = line.ends_sentence or line.text[:1].islower() or re.fullmatch(r"\w+ ?[-.)]", line.text)
        repeated = len(repeats[line.text]) >= max(2 + bool(is_prose and not line.is_row), len(pages) / 3)
        return repeated or bool(says("furniture", line.text))

    return {line.index for line in edges if is_furniture(line)}

"""Cuts a document into clauses: those that code sees in a list or table, and those that the reader cites."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from veredas_desktop.pipeline.items import Item
from veredas_desktop.recipes.conditions.numbering import Marker, item_number
from veredas_desktop.recipes.conditions.outline import Entry, Outline, roles_of, row_number
from veredas_desktop.recipes.texts import SourceLine, text_of
from veredas_desktop.recipes.vocabulary import likeness, plain, says, vocabulary

_SUBJECT_WORDS = 8
_FEWEST_TO_SEARCH_BY = 4
_FARTHEST_MARKER = 1500
_SHORTEST_CLAUSE_LINE = 40


@dataclass(frozen=True)
class Wording:
    """`deadlines` are those that the clause sets apart: a table's cell, or what follows "Prazo:"."""

    lines: tuple[SourceLine, ...]
    item: str | None
    text: str
    deadlines: tuple[str, ...] = ()


def words_at(words: str, folded: str, start: int = 0, end: int | None = None) -> re.Match[str] | None:
    """Finds words whatever their case, accents and punctuation. "90 dias" finds "90 (noventa) dias"."""
    tokens = re.findall(r"[a-z]+|\d+", plain(words))
    gap = r"[\W_]*(?:\([a-z\s]+\)\W*)??"
    pattern = re.compile(rf"(?<![a-z\d]){gap.join(tokens)}(?![a-z\d])")
    return pattern.search(folded, start, len(folded) if end is None else end) if tokens else None


def cut_into_clauses(
    outline: Outline, listed: Sequence[Entry], records: Sequence[Item]
) -> dict[Entry, list[Item]]:
    """Each clause in order, with the reader's records for it. A record on page furniture is left out."""
    entries = {entry.start: entry for entry in listed}
    given: dict[int, list[Item]] = {start: [] for start in entries}
    for record in records:
        cited = list(filter(None, map(outline.span_of, outline.document.at(record.lines))))
        if cited and (entry := _entry_for(outline, listed, record, cited)):
            known = entries.setdefault(entry.start, entry)
            entries[entry.start] = known._replace(end=max(known.end, entry.end))
            given.setdefault(entry.start, []).append(record)
    starts = sorted(entries)
    return {
        entries[start]._replace(end=min(entries[start].end, following)): given[start]
        for start, following in zip(starts, [*starts[1:], len(outline.text)], strict=False)
    }


def _entry_for(
    outline: Outline, listed: Sequence[Entry], record: Item, cited: Sequence[tuple[int, int]]
) -> Entry | None:
    first, last = cited[0][0], max(end for _, end in cited)
    item, subject = item_number(record.fields["item"]), record.fields["subject"]
    at = _position_of(outline, subject, first, last)
    if at is None:
        # One line of a run-on paragraph may hold several items.
        touched = [entry for entry in listed if entry.start < cited[0][1] and first < entry.end]
        if touched:
            return max(
                touched, key=lambda e: (e.item == item, likeness(subject, outline.text[e.start : e.end]))
            )
        at = first
    holder = next((entry for entry in listed if entry.start <= at < entry.end), None)
    if holder and (holder.item == item or holder in outline.rows):
        return holder
    marker = _marker_for(outline, item, at, holder.body if holder else at - _FARTHEST_MARKER)
    if holder:
        # The reader may take an item's parts one by one, as 4.a and 4.b.
        part = marker and item and (item if "." in item else f"{holder.item}.{item}")
        return Entry(marker.start, marker.end, holder.end, part) if marker and part else holder
    line = outline.line_at(at)
    if line.is_row and not (marker and not marker.opens_line):
        start, end = outline.span_of(line) or cited[0]
        return None if line.is_head else Entry(start, start, end, row_number(line))
    return _unlisted(outline, marker, item, at, last)


def _position_of(outline: Outline, subject: str, first: int, last: int) -> int | None:
    """Where the reader's words stand: in the lines that it cited or, if they are telling, once elsewhere."""
    opening = subject.split()[:_SUBJECT_WORDS]
    for count in (len(opening), _FEWEST_TO_SEARCH_BY):
        found = words_at(" ".join(opening[:count]), outline.folded, first, last + len(subject))
        if found and found.start() < last:
            return found.start()
    found = words_at(" ".join(opening), outline.folded) if len(opening) >= _FEWEST_TO_SEARCH_BY else None
    return found.start() if found and not words_at(" ".join(opening), outline.folded, found.end()) else None


def _marker_for(outline: Outline, item: str | None, at: int, earliest: int) -> Marker | None:
    """The nearest marker above that has the reader's number, in the same paragraph."""
    labels = {item.lower(), item.rpartition(".")[2].lower()} if item else set()
    marker = next((m for m in reversed(outline.markers_between(earliest, at + 1)) if m.labels & labels), None)
    return (
        marker if marker and at <= outline.paragraph_end(marker.end, len(outline.text), listed=True) else None
    )


def _unlisted(outline: Outline, marker: Marker | None, item: str | None, at: int, last_cited: int) -> Entry:
    """A clause under no heading that code knows: a numbered paragraph, or else a sentence."""
    size = len(outline.text)
    if not marker:
        above = [m for m in outline.markers_between(at - _FARTHEST_MARKER, at + 1) if m.opens_line and m.mark]
        opening = outline.line_at(above[-1].end) if above else None
        # A short numbered line over a new sentence is a section's title.
        is_title = opening and len(opening.text) < _SHORTEST_CLAUSE_LINE and opening != outline.line_at(at)
        if above and not is_title and at <= outline.paragraph_end(above[-1].end, size):
            marker, item = above[-1], above[-1].label()
    if marker:
        style = next(iter(marker.values))
        siblings = (
            m.start
            for m in outline.markers_between(at + 1, size)
            if style in m.values and m.mark == marker.mark
        )
        limit = next(siblings, size)
        end = max(outline.paragraph_end(max(at, marker.end), limit, listed=True), min(last_cited, limit))
        return Entry(marker.start, marker.end, end, item)
    start, end = outline.sentence_at(at)
    end = max(
        end,
        outline.sentence_at(last_cited - 1)[1]
        if last_cited > outline.sentence_at(end - 1)[1] and "\n" in outline.text[at:last_cited]
        else end,
    )
    if says("deadline_label", outline.text[end : end + len("Prazo: ")]):
        end = outline.sentence_at(end)[1]
    return Entry(start, start, end, item if _stands_apart(outline, item, at) else None)


def _stands_apart(outline: Outline, item: str | None, at: int) -> bool:
    """Whether the page has this number on a line with nothing but numbers, as OCR leaves a list's margin."""
    page = outline.line_at(at).place.page
    bare = (line.text.split() for line in outline.document.lines if line.place.page == page)
    return bool(item) and any(
        all(numbers := list(map(item_number, words))) and item in numbers for words in bare
    )


def wording_of(outline: Outline, entry: Entry) -> Wording:
    entry = entry._replace(
        end=min([entry.end, *(at - 1 for at, _ in outline.group_deadlines if at > entry.body)])
    )
    lines = outline.between(entry.start, entry.end)
    if entry.body == entry.start and lines[0].is_row:
        return _of_row(tuple(line for line in lines if line.head == lines[0].head), entry.item)
    text = text_of(outline.between(min(entry.body, entry.end - 1), entry.end))
    labels = list(re.finditer(vocabulary()["patterns"]["deadline_label"], plain(text)))
    deadlines = [re.split(r"(?<=[.;]) (?=[A-ZÀ-Ú]|\w\))", text[label.end() :])[0] for label in labels]
    if len(labels) == 1 and text.endswith(deadlines[0]):
        text = text[: labels[0].start()].strip() or text
    above = [span for span in outline.group_deadlines if span[0] < entry.start]
    if above and entry.item and not deadlines and not says("time_words", text):
        heading = outline.between(*above[-1])
        return Wording((*lines, *heading), entry.item, text, (text_of(heading),))
    return Wording(lines, entry.item, text, tuple(filter(None, deadlines)))


def _of_row(lines: tuple[SourceLine, ...], item: str | None) -> Wording:
    """A row that goes on overleaf has several lines."""
    roles = roles_of(lines[0])
    timing = [at for at, role in enumerate(roles) if role == "deadline"]
    if not timing or any(len(line.cells) > len(roles) for line in lines):
        cells = [cell for line in lines for cell in line.cells if cell]
        return Wording(lines, item, " ".join(cells[bool(item) :]))
    columns = [
        " ".join("".join(line.cells[at : at + 1]) for line in lines).strip() for at in range(len(roles))
    ]
    deadline = "; ".join(columns[at] for at in timing if columns[at].strip("-– "))
    text = max((cell for at, cell in enumerate(columns) if at not in timing), key=len, default="")
    return Wording(lines, item, text, (deadline,) if deadline else ())

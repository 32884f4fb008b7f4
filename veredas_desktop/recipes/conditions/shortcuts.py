"""Spares a small model the parts of licences, opinions, letters and receipts that need no reading."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from veredas_desktop.corpus.metadata import type_by_act
from veredas_desktop.domain.plans import Passage
from veredas_desktop.pipeline.items import Item
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.recipes.conditions.clauses import wording_of
from veredas_desktop.recipes.conditions.licences import licences_named
from veredas_desktop.recipes.conditions.numbering import items_named
from veredas_desktop.recipes.conditions.outline import Outline, is_condition_row, roles_of
from veredas_desktop.recipes.conditions.timing import needs_a_reader
from veredas_desktop.recipes.texts import DocumentText
from veredas_desktop.recipes.vocabulary import says, vocabulary
from veredas_desktop.text.dates import dates_in

# The characters shown before and after a word of timing.
_BEFORE, _AFTER = 60, 140
_MARKER_CHARS = 12


def plain_stretches(sources: Sources, doc: str, pages: Iterable[int]) -> Iterator[Item]:
    """The stretches that code has dealt with. There are none unless it sees a list or table of conditions."""
    outline = Outline(DocumentText(sources, doc, range(1, len(sources.sizes(doc)) + 1)))
    if outline.rows or outline.items:
        yield from _all_but(sources, outline, pages, _worth_reading(outline))


def formalities(sources: Sources, doc: str, pages: Iterable[int]) -> Iterator[Item]:
    """All of a letter or a receipt but the sentences that order, deliver, change or renew something.

    A small model lists every line of a letterhead, which fills its reply before it reaches the matter.
    """
    outline = Outline(DocumentText(sources, doc, range(1, len(sources.sizes(doc)) + 1)))
    if type_by_act(outline.text) != "licence":
        yield from _all_but(
            sources, outline, pages, (s for s in outline.sentences if _is_business(outline, *s))
        )


def _is_business(outline: Outline, start: int, end: int) -> bool:
    text, line = outline.text[start:end], outline.line_at(start)
    if line.is_head:
        return False
    listed = is_condition_row(line) or (line.is_row and "delivered" in roles_of(line))
    dates_a_licence = licences_named(text) and dates_in(text)
    patterns = ("orders", "transacts", "time_words", "change", "renewal")
    return bool(listed or dates_a_licence or items_named(text) or any(says(name, text) for name in patterns))


def _all_but(
    sources: Sources, outline: Outline, pages: Iterable[int], spans: Iterable[tuple[int, int]]
) -> Iterator[Item]:
    doc = outline.document.doc
    shown = sorted({line.place for span in spans for line in outline.between(*span)})
    by_page = {page: list(places) for page, places in groupby(shown, lambda place: place.page)}
    for page in sorted(pages):
        start, size = 0, sources.sizes(doc)[page - 1].chars
        for place in [*by_page.get(page, ()), Passage(doc, page, size, size)]:
            stretch = Passage(doc, page, start, place.start)
            if sources.text(stretch).strip():
                yield Item(doc, sources.entries[doc].site, {"subject": "", "value": ""}, (stretch,))
            start = max(start, place.end)


def _worth_reading(outline: Outline) -> Iterator[tuple[int, int]]:
    listed = sorted([*outline.rows, *outline.items])
    for entry in listed:
        if not needs_a_reader(wording_of(outline, entry)):
            continue
        if entry in outline.rows:
            yield entry.start, entry.end
            continue
        yield _around(outline, entry.start, entry.start, entry.end)
        for pattern in ("time_words", "event_words"):
            for found in re.finditer(
                vocabulary()["patterns"][pattern], outline.folded[entry.start : entry.end]
            ):
                yield _around(outline, entry.start + found.start(), entry.start, entry.end)
    for start, end in outline.sentences:
        in_the_list = any(entry.start < end and start < entry.end for entry in listed)
        if not in_the_list and _may_matter(outline, start, end):
            yield start, end


def _around(outline: Outline, at: int, first: int, last: int) -> tuple[int, int]:
    """The whole words of the sentence that are near a position, within the bounds given."""
    opens, closes = outline.sentence_at(min(at + _MARKER_CHARS, last - 1) if at == first else at)
    start, end = max(first, at - _BEFORE, opens if at > first else first), min(last, closes, at + _AFTER)
    if start == at - _BEFORE:
        start = outline.text.find(" ", start, at) + 1 or start
    return start, max(outline.text.rfind(" ", at, end), at + 1) if end == at + _AFTER else end


def _may_matter(outline: Outline, start: int, end: int) -> bool:
    """A sentence outside the list that may set a task, change a condition, or date the licence."""
    text, heading = outline.text[start:end], outline.heading_over(start)
    kind = heading.kind if heading else None
    # The annexes after a table of conditions spell out programmes that the table has already imposed.
    if (
        kind == "review"
        or (kind == "annex" and outline.rows)
        or says("renewal", text)
        or says("validity_term", text)
    ):
        return False
    if says("change", text) and says("granted", text) and items_named(text):
        return True
    on_the_cover = outline.line_at(start).place.page == 1 and len(text) < _BEFORE + _AFTER
    if on_the_cover and dates_in(text) and _lacks_a_date(outline.document):
        return True
    numbered = kind != "notes" and any(m.opens_line for m in outline.markers_between(start, start + 1))
    return bool(says("orders", text) and (numbered or says("time_words", text)))


def _lacks_a_date(text: DocumentText) -> bool:
    has_issue = any(map(text.dates, ("issue", "act", "plain", "place", "signed")))
    return not (has_issue and (text.dates("expiry") or text.saying("validity_term")))

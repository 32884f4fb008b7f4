"""Finds a quote in a document. A tick here says only that the words are on the page."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import groupby

from veredas_desktop.domain.findings import Citation, CitationStatus, Span
from veredas_desktop.domain.pages import Page, Word, WordFlag
from veredas_desktop.evidence.citations import Source, cite
from veredas_desktop.evidence.slips import near_matches
from veredas_desktop.evidence.stream import Range, Stream
from veredas_desktop.evidence.tokens import Token, tokenize
from veredas_desktop.evidence.values import lacks_qualifier

_MARGIN_LINES = 10
_PAGE_NUMBER = re.compile(r"\W*(p[áa]g\w*|page|fls?|folha)?\W*\d{1,4}(\W*(de|of|/)\W*\d{1,4})?\W*", re.I)
_PAGE_REFERENCE = re.compile(r"\b(p[áa]g\w*|page|pg|fls?|folha)\W*\d+", re.I)


class Locator:
    """Make one per document and ask it for any number of quotes. The pages must have their geometry."""

    def __init__(self, doc: str, source: Source, pages: Sequence[Page]) -> None:
        self._doc = doc
        self._source = source
        self._pages = {page.number: page for page in pages}
        self._streams: dict[tuple[bool, bool], Stream] = {}
        self._words: dict[int, list[Word]] = {}

    def locate(self, quote: str, page: int | None = None) -> Citation:
        """Prefers an occurrence on `page`, then a closer match, and then one that a person can see."""
        elsewhere = None
        for status, stream, places in self._matches(quote):
            if on_page := [place for place in places if page is None or _touches(stream, place, page)]:
                return self._best(stream, on_page, len(places), quote, status)
            elsewhere = elsewhere or self._best(stream, places, len(places), quote, status)
        return elsewhere or Citation(
            status=CitationStatus.NOT_FOUND, quote=quote, doc=self._doc, path=self._source.path
        )

    def _matches(self, quote: str) -> Iterator[tuple[CitationStatus, Stream, list[Range]]]:
        """From the strictest way of matching to the loosest."""
        searches: list[tuple[CitationStatus, bool, Callable[[Stream, Stream], Iterator[Range]]]] = [
            (CitationStatus.EXACT, True, Stream.find),
            (CitationStatus.APPROXIMATE, False, Stream.find),
            (CitationStatus.APPROXIMATE, False, near_matches),
        ]
        for status, accents, find in searches:
            wanted = Stream(tokenize(quote), accents=accents)
            for margins in (True, False) if self._bodies else (True,):
                stream = self._stream(accents, margins)
                if places := sorted(set(find(stream, wanted))):
                    yield status, stream, self._as_printed(stream, places)

    def _as_printed(self, stream: Stream, places: list[Range]) -> list[Range]:
        """A merged label and the end of a broken row are repeated in the text, but printed once."""
        printed: dict[object, Range] = {}
        for place in places:
            tokens = stream.tokens[slice(*place)]
            words = [word for token in tokens if (word := self._word_at(token))]
            if not words:
                printed[place] = place
            elif not all(word.flags & WordFlag.CARRIED for word in words):
                first = words[0]
                spot = (tokens[0].page, tokens[0].start - first.start, first.box, words[-1].box, first.flags)
                printed.setdefault(spot, place)
        return list(printed.values()) or places

    def _word_at(self, token: Token) -> Word | None:
        page = self._pages[token.page]
        if token.page not in self._words:
            self._words[token.page] = list(page.words()) if page.tables and page.width else []
        words = self._words[token.page]
        position = bisect_right(words, token.start, key=lambda word: word.start)
        return words[position - 1] if position else None

    def _best(
        self, stream: Stream, places: list[Range], occurrences: int, quote: str, status: CitationStatus
    ) -> Citation:
        citations = (self._cite(stream, place) for place in places)
        first = next(citations)
        if "hidden_text" in first.warnings:
            first = next((other for other in citations if "hidden_text" not in other.warnings), first)
        warnings = first.warnings + (("repeated",) if occurrences > 1 else ())
        found_text = first.quote if status is CitationStatus.APPROXIMATE else None
        changes = {"status": status, "quote": quote, "occurrences": occurrences, "found_text": found_text}
        return first.model_copy(update={**changes, "warnings": warnings})

    def _cite(self, stream: Stream, place: Range) -> Citation:
        spans = []
        for number, group in groupby(stream.tokens[slice(*place)], lambda token: token.page):
            tokens = list(group)
            spans.append(Span(page=number, start=tokens[0].start, end=tokens[-1].end))
        citation = cite(self._doc, self._source, self._pages, spans)
        if lacks_qualifier(stream.tokens, place):
            return citation.model_copy(update={"warnings": (*citation.warnings, "qualifier_omitted")})
        return citation

    def _stream(self, accents: bool, margins: bool) -> Stream:
        if (accents, margins) not in self._streams:
            self._streams[accents, margins] = Stream(self._tokens(margins), accents=accents)
        return self._streams[accents, margins]

    def _tokens(self, margins: bool) -> Iterator[Token]:
        for page in self._pages.values():
            start, end = (0, None) if margins else self._bodies.get(page.number, (0, None))
            yield from tokenize(page.text, page.number, start, end)

    @cached_property
    def _bodies(self) -> dict[int, tuple[int, int]]:
        """Where a page's text lies between its running header and footer, which a quote steps over."""
        lines = {number: page.text.split("\n") for number, page in self._pages.items()}
        bodies = {}
        for number, own in lines.items():
            beside = [lines[other] for other in (number - 1, number + 1) if other in lines]
            margins = {
                _masked(line) for near in beside for line in near[:_MARGIN_LINES] + near[-_MARGIN_LINES:]
            }
            start, end = _running_length(own, margins), _running_length(own[::-1], margins)
            if beside and (start or end):
                bodies[number] = (start, len(self._pages[number].text) - end)
        return bodies


def _touches(stream: Stream, place: Range, page: int) -> bool:
    return any(token.page == page for token in stream.tokens[slice(*place)])


def _running_length(lines: Sequence[str], margins: set[str]) -> int:
    """The characters in the lines at a page's edge that the next page repeats, or that only number it."""
    length = 0
    for line in lines[:_MARGIN_LINES]:
        if _masked(line) not in margins and not _PAGE_NUMBER.fullmatch(line):
            break
        length += len(line) + 1
    return length


def _masked(line: str) -> str:
    return _PAGE_REFERENCE.sub("#", line)

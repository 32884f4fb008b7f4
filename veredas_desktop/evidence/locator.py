"""Finds a quote in a document, exactly or with the small errors that OCR and typing make.

A located quote is on the page. Whether it supports a finding is for the reviewer to say.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property, partial
from itertools import groupby
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from veredas_desktop.domain.findings import Citation, CitationStatus, Span
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.pages import Page, Word, WordFlag
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress, ignore_progress
from veredas_desktop.domain.sizes import LONGEST_LINE
from veredas_desktop.evidence.citations import Source, cite
from veredas_desktop.evidence.tokens import (
    PUNCTUATION,
    Kind,
    Range,
    Stream,
    Token,
    are_kindred_substances,
    is_protected,
    tokenize,
    without_accents,
)
from veredas_desktop.evidence.values import lacks_qualifier
from veredas_desktop.evidence.windows import Haystack

_LEAST_SIMILARITY = 80
_PLACES_TRIED = 12
_LETTERS_PER_SLIP = 8
_LOOKALIKES = (("rn", "m"), ("cl", "d"), ("l", "i"), ("c", "e"))


def near_matches(document: Stream, quote: Stream) -> Iterator[Range]:
    """The places that differ from the quote only by typos. Both streams must be without accents."""
    text = document.text
    for _ in range(_PLACES_TRIED):
        found = fuzz.partial_ratio_alignment(quote.text, text, score_cutoff=_LEAST_SIMILARITY)
        if found is None:
            return
        first, last = document.covering(found.dest_start, found.dest_end)
        # The fuzzy match has the quote's length, so each of its ends may be a token or two off.
        edges = [(first + a, last + b) for a in (0, 1, -1, 2) for b in (0, -1, 1, -2)]
        for start, end in edges:
            if 0 <= start < end <= len(document.tokens) and _only_slips(
                quote.tokens, document.tokens[start:end]
            ):
                yield start, end
                break
        text = text[: found.dest_start] + "\0" * (found.dest_end - found.dest_start) + text[found.dest_end :]


def _only_slips(quote: Sequence[Token], page: Sequence[Token]) -> bool:
    keys = [[without_accents(token.key) for token in side] for side in (quote, page)]
    slips = 0
    for change, i1, i2, j1, j2 in SequenceMatcher(None, keys[0], keys[1], autojunk=False).get_opcodes():
        if change == "equal":
            continue
        ours, theirs = _plain_words(quote, i1, i2), _plain_words(page, j1, j2)
        if ours is None or theirs is None:
            return False
        if "".join(ours) == "".join(theirs):
            if any(len(word) == 1 for word in ours + theirs):
                return False
            continue
        if len(ours) != len(theirs) or not all(map(_is_slip, ours, theirs)):
            return False
        slips += len(ours)
    return slips <= max(1, sum(map(len, keys[0])) // _LETTERS_PER_SLIP)


def _plain_words(tokens: Sequence[Token], start: int, end: int) -> list[str] | None:
    """The words among tokens that differ, or None if any of the tokens carries a value."""
    words = []
    for position in range(start, end):
        token = tokens[position]
        before = tokens[position - 1] if position else None
        after = tokens[position + 1] if position + 1 < len(tokens) else None
        if token.kind is Kind.WORD:
            measures = before is not None and (before.kind is Kind.NUMBER or before.key == "/")
            if measures and len(token.key) <= 4:
                return None
            words.append(without_accents(token.key))
        elif token.key not in PUNCTUATION or (
            token.key in "-.,:" and _is_part_of_a_value(before, token, after)
        ):
            return None
    return words


def _is_part_of_a_value(before: Token | None, sign: Token, after: Token | None) -> bool:
    """A minus sign, or a mark between two numbers."""
    if after is None or after.kind is not Kind.NUMBER:
        return False
    return sign.touches(after) or (before is not None and before.kind is Kind.NUMBER)


def _is_slip(one: str, other: str) -> bool:
    if one == other:
        return True
    if is_protected(one) or is_protected(other) or are_kindred_substances(one, other):
        return False
    shortest = min(len(one), len(other))
    # Two letters are an acronym or an element as often as a word: LO and LI, Cd and Cu.
    if shortest >= 3 and _shape(one) == _shape(other):
        return True
    # A word that grows at its start has gained a prefix: legal and ilegal, etanol and metanol.
    if shortest < 4 or one.endswith(other) or other.endswith(one):
        return False
    distance = OSA.distance(one, other)
    if one[0] != other[0]:
        return distance == 1 and shortest >= 7 and one[0] not in "aeiou"
    return distance == 1 or (distance == 2 and shortest >= 9 and one[:4] == other[:4])


def _shape(word: str) -> str:
    for seen, meant in _LOOKALIKES:
        word = word.replace(seen, meant)
    return word


_SET_ASIDE = {"hidden_text", "struck_text"}
_MARGIN_LINES = 10
# A shorter document is searched too quickly for progress to be worth showing.
_LONG_CHARS = 1_000_000
_PAGE_NUMBER = re.compile(r"\W*(p[áa]g\w*|page|fls?|folha)?\W*\d{1,4}(\W*(de|of|/)\W*\d{1,4})?\W*", re.I)
_PAGE_REFERENCE = re.compile(r"\b(p[áa]g\w*|page|pg|fls?|folha)\W*\d+", re.I)


class _Match(NamedTuple):
    """`spans` are a page, a start and an end each. `cut_short` if a sign or a negation was left outside."""

    spans: tuple[tuple[int, int, int], ...]
    cut_short: bool


class Locator:
    """Make one per document and ask it for any number of quotes. The pages must have their geometry."""

    def __init__(
        self,
        doc: str,
        source: Source,
        pages: Sequence[Page],
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> None:
        self._doc = doc
        self._source = source
        self._pages = {page.number: page for page in pages}
        self._cancel = cancel or CancelToken()
        is_long = sum(len(page.text) for page in pages) > _LONG_CHARS
        self._report = partial(_report, on_progress if is_long else ignore_progress, self._cancel)
        self._haystacks: dict[bool, Haystack] = {}
        self._words: dict[int, list[Word]] = {}

    def locate(self, quote: str, page: int | None = None) -> Citation:
        """Prefers an occurrence on `page`, then a closer match, and then one that a person can see."""
        elsewhere = None
        for status, matches in self._matches(quote):
            if on_page := [m for m in matches if page is None or any(span[0] == page for span in m.spans)]:
                return self._best(on_page, len(matches), quote, status)
            elsewhere = elsewhere or self._best(matches, len(matches), quote, status)
        return elsewhere or Citation(
            status=CitationStatus.NOT_FOUND, quote=quote, doc=self._doc, path=self._source.path
        )

    def _matches(self, quote: str) -> Iterator[tuple[CitationStatus, list[_Match]]]:
        """From the strictest way of matching to the loosest."""
        for accents, fuzzy in ((True, False), (False, False), (False, True)):
            for margins in (True, False) if self._bodies else (True,):
                if matches := self._as_printed(self._places(quote, accents, fuzzy, margins)):
                    yield CitationStatus.EXACT if accents else CitationStatus.APPROXIMATE, matches

    def _places(
        self, quote: str, accents: bool, fuzzy: bool, margins: bool
    ) -> Iterator[tuple[Stream, Range]]:
        wanted = Stream(tokenize(quote), accents=accents)
        if not wanted.text or (fuzzy and len(wanted.text) < _LETTERS_PER_SLIP):
            return
        if margins not in self._haystacks:
            self._haystacks[margins] = Haystack(self._pages, {} if margins else self._bodies, self._report)
        for window in self._haystacks[margins].windows(quote, fuzzy=fuzzy):
            stream = Stream(window.tokens, accents=accents)
            for place in sorted(set(near_matches(stream, wanted) if fuzzy else stream.find(wanted))):
                first = stream.tokens[place[0]]
                if window.start <= (first.page, first.start) < window.end:
                    yield stream, place

    def _as_printed(self, places: Iterable[tuple[Stream, Range]]) -> list[_Match]:
        """Counts once a merged cell or the end of a broken row, which only the text repeats."""
        printed: dict[object, _Match] = {}
        carried = []
        for stream, place in places:
            tokens = stream.tokens[slice(*place)]
            on_pages = (list(group) for _, group in groupby(tokens, lambda token: token.page))
            spans = tuple((own[0].page, own[0].start, own[-1].end) for own in on_pages)
            match = _Match(spans, lacks_qualifier(stream.tokens, place))
            words = [word for token in tokens if (word := self._word_at(token))]
            if not words:
                printed[spans] = match
            elif all(word.flags & WordFlag.CARRIED for word in words):
                carried.append(match)
            else:
                first = words[0]
                spot = (tokens[0].page, tokens[0].start - first.start, first.box, words[-1].box, first.flags)
                printed.setdefault(spot, match)
        return list(printed.values()) or carried

    def _word_at(self, token: Token) -> Word | None:
        page = self._pages[token.page]
        if token.page not in self._words:
            self._words[token.page] = list(page.words()) if page.tables and page.width else []
        words = self._words[token.page]
        position = bisect_right(words, token.start, key=lambda word: word.start)
        return words[position - 1] if position else None

    def _best(self, matches: list[_Match], occurrences: int, quote: str, status: CitationStatus) -> Citation:
        citations = map(self._cite, matches)
        first = next(citations)
        if not _SET_ASIDE.isdisjoint(first.warnings):
            first = next((other for other in citations if _SET_ASIDE.isdisjoint(other.warnings)), first)
        warnings = first.warnings + (("repeated",) if occurrences > 1 else ())
        found_text = first.quote if status is CitationStatus.APPROXIMATE else None
        changes = {"status": status, "quote": quote, "occurrences": occurrences, "found_text": found_text}
        return first.model_copy(update={**changes, "warnings": warnings})

    def _cite(self, match: _Match) -> Citation:
        self._cancel.check()
        spans = [Span(page=page, start=start, end=end) for page, start, end in match.spans]
        citation = cite(self._doc, self._source, self._pages, spans)
        return citation.warned("qualifier_omitted") if match.cut_short else citation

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


def _report(on_progress: OnProgress, cancel: CancelToken, share: float) -> None:
    cancel.check()
    on_progress(Progress(message("progress.locating"), share, 1))


def _running_length(lines: Sequence[str], margins: set[str]) -> int:
    """The characters in the lines at a page's edge that the next page repeats, or that only number it."""
    length = 0
    for line in lines[:_MARGIN_LINES]:
        if _masked(line) not in margins and not _PAGE_NUMBER.fullmatch(line):
            break
        length += len(line) + 1
    return length


def _masked(line: str) -> str:
    return _PAGE_REFERENCE.sub("#", line) if len(line) <= LONGEST_LINE else line

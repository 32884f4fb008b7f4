"""Makes a citation (text, boxes, cell and warnings) from a place on a page, and finds such places."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

from veredas_desktop.domain.documents import sei_number
from veredas_desktop.domain.findings import Citation, CitationStatus, PageBox, Span
from veredas_desktop.domain.pages import STRUCK, Origin, Page, Word, WordFlag, column_letters, line_boxes
from veredas_desktop.text.folding import fold

LOW_CONFIDENCE = 70


class Source(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def extraction(self) -> str: ...


def cite(doc: str, source: Source, pages: Mapping[int, Page], spans: Sequence[Span]) -> Citation:
    """The pages must have their geometry."""
    near = {span: pages[span.page].around(span.start, span.end) for span in spans}
    words = {span: [word for word in near[span].words() if _overlaps(word, span)] for span in spans}
    every_word = [word for found in words.values() for word in found]
    recognised = [word.confidence for word in every_word if word.flags & WordFlag.OCR]
    warnings = {
        "hidden_text": any(word.flags & WordFlag.HIDDEN for word in every_word),
        "struck_text": any(_is_struck(pages[span.page].text, span) for span in spans),
        "row_continues": any(word.flags & WordFlag.CARRIED for word in every_word),
        "low_confidence": bool(recognised) and min(recognised) < LOW_CONFIDENCE,
        "transcribed": any(pages[span.page].origin is Origin.TRANSCRIPTION for span in spans),
    }
    first = pages[spans[0].page]
    return Citation(
        status=CitationStatus.EXACT,
        quote="\n".join(pages[span.page].text[span.start : span.end] for span in spans),
        doc=doc,
        path=source.path,
        extraction=source.extraction,
        spans=tuple(spans),
        boxes=tuple(PageBox(page=span.page, box=box) for span in spans for box in line_boxes(words[span])),
        cell=_first_cell(near[spans[0]], spans[0]),
        occurrences=1,
        warnings=tuple(code for code, applies in warnings.items() if applies),
        confidence=min(recognised, default=None),
        sei=sei_of(source, first),
        bundle_page=first.in_bundle.page if first.in_bundle else None,
    )


def sei_of(source: Source, page: Page) -> str | None:
    """The SEI number of the document that a page is of, by its mark or by its file's name."""
    return (page.in_bundle.sei or None) if page.in_bundle else sei_number(source.path)


def _is_struck(text: str, span: Span) -> bool:
    """Whether any of the span is struck out. The marks may lie outside it, on the same lines."""
    end = text.find("\n", span.end)
    marks = STRUCK.finditer(text, text.rfind("\n", 0, span.start) + 1, len(text) if end < 0 else end)
    return any(mark.start() < span.end and mark.end() > span.start for mark in marks)


def _overlaps(word: Word, span: Span) -> bool:
    return word.start < span.end and word.end > span.start


def _first_cell(page: Page, span: Span) -> str | None:
    cell = next((cell for cell in page.cells() if cell.end > span.start and cell.start < span.end), None)
    return f"{page.name}!{column_letters(cell.column)}{cell.row}" if cell else None


CharRange = tuple[int, int]


def occurrences(text: str, wanted: str) -> Iterator[CharRange]:
    """Even inside a word, and whatever the case, the accents and the spacing."""
    needle = "".join(fold(wanted).split())
    if not needle or needle not in "".join(fold(text).split()):
        return
    kept = [(at, letter) for at, typed in enumerate(text) for letter in fold(typed) if not letter.isspace()]
    haystack = "".join(letter for _, letter in kept)
    at = haystack.find(needle)
    while at >= 0:
        yield kept[at][0], kept[at + len(needle) - 1][0] + 1
        at = haystack.find(needle, at + len(needle))

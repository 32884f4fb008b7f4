"""Makes a citation (text, boxes, cell and warnings) from a place on a page, and finds such places."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Protocol

from veredas_desktop.domain.findings import Citation, CitationStatus, PageBox, Span
from veredas_desktop.domain.pages import Box, Origin, Page, Word, WordFlag, column_letters
from veredas_desktop.text.folding import fold

LOW_CONFIDENCE = 70


class Source(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def extraction(self) -> str: ...


def cite(doc: str, source: Source, pages: Mapping[int, Page], spans: Sequence[Span]) -> Citation:
    """The pages must have their geometry."""
    words = {span: [word for word in pages[span.page].words() if _overlaps(word, span)] for span in spans}
    every_word = [word for found in words.values() for word in found]
    recognised = [word.confidence for word in every_word if word.flags & WordFlag.OCR]
    warnings = {
        "hidden_text": any(word.flags & WordFlag.HIDDEN for word in every_word),
        "row_continues": any(word.flags & WordFlag.CARRIED for word in every_word),
        "low_confidence": bool(recognised) and min(recognised) < LOW_CONFIDENCE,
        "transcribed": any(pages[span.page].origin is Origin.TRANSCRIPTION for span in spans),
    }
    return Citation(
        status=CitationStatus.EXACT,
        quote="\n".join(pages[span.page].text[span.start : span.end] for span in spans),
        doc=doc,
        path=source.path,
        extraction=source.extraction,
        spans=tuple(spans),
        boxes=tuple(PageBox(page=span.page, box=box) for span in spans for box in line_boxes(words[span])),
        cell=_first_cell(pages[spans[0].page], spans[0]),
        occurrences=1,
        warnings=tuple(code for code, applies in warnings.items() if applies),
        confidence=min(recognised, default=None),
    )


def line_boxes(words: Iterable[Word]) -> list[Box]:
    """Joins neighbours on a printed line, which runs down the page if the page is turned."""
    boxes: list[Box] = []
    previous: Box | None = None
    for word in words:
        box = word.box
        if box.x1 <= box.x0 or box.y1 <= box.y0:
            continue
        if previous and (_follows(previous, box) or _follows(_turned(previous), _turned(box))):
            boxes[-1] = boxes[-1].union(box)
        else:
            boxes.append(box)
        previous = box
    return [Box(*(round(edge, 4) for edge in box)) for box in boxes]


def _follows(one: Box, other: Box) -> bool:
    """Side by side on one band, with no more than a wide space between them."""
    height = max(one.y1 - one.y0, other.y1 - other.y0)
    shared = min(one.y1, other.y1) - max(one.y0, other.y0)
    gap = max(one.x0, other.x0) - min(one.x1, other.x1)
    # Printed lines are thin; a taller band is two words that stand one above the other.
    return shared > height / 2 and height < 0.035 and gap < 3 * height


def _turned(box: Box) -> Box:
    return Box(box.y0, box.x0, box.y1, box.x1)


def _overlaps(word: Word, span: Span) -> bool:
    return word.start < span.end and word.end > span.start


def _first_cell(page: Page, span: Span) -> str | None:
    cell = next((cell for cell in page.cells() if cell.end > span.start and cell.start < span.end), None)
    return f"{page.name}!{column_letters(cell.column)}{cell.row}" if cell else None


CharRange = tuple[int, int]


def spans_in(page: Page, box: Box) -> tuple[CharRange, ...]:
    """The words whose centres lie in the box, with neighbours in the text joined."""

    def is_inside(word: Word) -> bool:
        x, y = (word.box.x0 + word.box.x1) / 2, (word.box.y0 + word.box.y1) / 2
        return box.x0 <= x <= box.x1 and box.y0 <= y <= box.y1 and not word.flags & WordFlag.CARRIED

    runs = (list(words) for inside, words in groupby(sorted(page.words()), is_inside) if inside)
    return tuple((words[0].start, words[-1].end) for words in runs)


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

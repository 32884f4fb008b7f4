"""Gives each citation its pictures, from the workspace's own copy of the document."""

import io
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache

from PIL import Image, ImageChops

from veredas_desktop.corpus.viewing import PageDrawer
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.findings import Citation
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.pages import Box, Cell, Page, Word
from veredas_desktop.review.papers.exhibits import crops, facsimiles
from veredas_desktop.review.papers.typesetting.blocks import WIDTH, Picture, Rect
from veredas_desktop.store import Store

_MOST_PAGES = 4
_TALLEST = 430
_POINTS_PER_PIXEL = 0.47
_SIXTEEN_LEVELS = [17 * round(level / 17) for level in range(256)]


class _Leaf:
    """One page, and what is worked out from it only once however often it is cited."""

    def __init__(self, page: Page, draw: Callable[[int], Image.Image], bare: bool) -> None:
        self.page, self._draw, self.bare = page, draw, bare

    @cached_property
    def words(self) -> list[Word]:
        return list(self.page.words())

    @cached_property
    def cells(self) -> list[Cell]:
        return list(self.page.cells())

    @cached_property
    def image(self) -> Image.Image:
        return self._draw(crops.pixels_wide(self.page, self.words))


class Exhibits:
    """Of a page whose text is `confidential`, nothing is shown but the cited words."""

    def __init__(self, store: Store, confidential: Callable[[str], bool]) -> None:
        self._store, self._confidential = store, confidential
        self._drawer = PageDrawer(store)
        self._leaf = lru_cache(maxsize=8)(self._load)

    def of(self, citation: Citation) -> Iterator[Picture | Message]:
        """A message stands wherever a picture cannot."""
        numbers = sorted({span.page for span in citation.spans} | {box.page for box in citation.boxes})
        for number in numbers[:_MOST_PAGES]:
            try:
                yield from self._of_page(citation, number)
            except VeredasError as error:
                yield message("paper.no_picture", cause=error.message)
        if len(numbers) > _MOST_PAGES:
            yield message("paper.more_pages", count=len(numbers) - _MOST_PAGES)

    def _of_page(self, citation: Citation, number: int) -> Iterator[Picture | Message]:
        leaf = self._leaf(citation.extraction or "", number)
        page, spans = leaf.page, [span for span in citation.spans if span.page == number]
        boxes = [placed.box for placed in citation.boxes if placed.page == number]
        if page.packed_cells and spans:
            yield _picture(*facsimiles.sheet_rows(page, leaf.cells, spans, bare=leaf.bare))
        elif page.width and (boxes or not leaf.bare):
            turn = crops.reading_turn(page, leaf.words, boxes)
            words = [word.box for word in leaf.words]
            yield _picture(*crops.crop(leaf.image, boxes, words, turn, bare=leaf.bare))
        elif spans:
            yield _picture(*facsimiles.running_text(page, spans, bare=leaf.bare))
        heads = facsimiles.column_heads(page, spans[0].start) if spans and not page.packed_cells else ""
        # The first row of a form, such as "Licence: 12/2025", names no columns.
        if ": " not in heads and heads not in citation.quote and not (leaf.bare or self._confidential(heads)):
            yield message("paper.column_heads", heads=heads)

    def _load(self, extraction: str, number: int) -> _Leaf:
        def draw(width: int) -> Image.Image:
            drawn = self._drawer.draw(extraction, number, width)
            return Image.frombytes("RGB", (drawn.width, drawn.height), drawn.rgb)

        page = self._store.extractions.page(extraction, number)
        if page is None:
            raise VeredasError("paper.page_missing", page=number)
        return _Leaf(page, draw, self._confidential(page.text))


def _picture(image: Image.Image, boxes: Sequence[Box]) -> Picture:
    scale = min(_POINTS_PER_PIXEL, WIDTH / image.width, _TALLEST / image.height)
    highlights = tuple(Rect(*(edge * scale for edge in box)) for box in boxes)
    return Picture(_encoded(image), image.width * scale, image.height * scale, highlights, before=2)


def _encoded(image: Image.Image) -> bytes:
    """Clean print is smallest, and sharpest, in a few levels of grey. A scan is smallest as a JPEG."""
    grey = image.convert("L")
    if image.mode == "RGB":
        tint = ImageChops.difference(image, grey.convert("RGB")).histogram()
        image = image if any(count and level % 256 > 40 for level, count in enumerate(tint)) else grey
    buffer = io.BytesIO()
    if max(grey.histogram()) > 0.5 * grey.width * grey.height:
        image.point(_SIXTEEN_LEVELS * len(image.mode)).save(buffer, "PNG", compress_level=1)
    else:
        image.save(buffer, "JPEG", quality=60)
    return buffer.getvalue()

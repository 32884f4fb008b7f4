"""Gives each citation a picture of its lines, cut upright from the workspace's copy of the document."""

import io
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from math import ceil
from statistics import median

from PIL import Image, ImageChops, ImageOps

from veredas_desktop.corpus.page_images import PageDrawer
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.findings import Citation
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.pages import Box, Cell, Page, Word
from veredas_desktop.exports import facsimiles
from veredas_desktop.exports.typesetting.blocks import WIDTH, Block, Picture, Rect
from veredas_desktop.store import Store

_LINE_PIXELS = 24
# The least and the most, along a page's longer side.
_PAGE_PIXELS = (1550, 4400)
_WINDOW_PIXELS = 1500
_CONTEXT_LINES = 2
_ROTATIONS = {90: Image.Transpose.ROTATE_270, 180: Image.Transpose.ROTATE_180, 270: Image.Transpose.ROTATE_90}


def pixels_wide(page: Page, words: Sequence[Word]) -> int:
    """Wide enough for its print to be read, be it a letter or a map."""
    shape = page.height / page.width
    sizes = [min(w.box.x1 - w.box.x0, (w.box.y1 - w.box.y0) * shape) for w in words if w.end - w.start > 3]
    wanted = _LINE_PIXELS / max(median(sizes), 1e-4) if sizes else 0
    least, most = (pixels / max(shape, 1) for pixels in _PAGE_PIXELS)
    return max(1, round(min(max(wanted, least), most)))


def reading_turn(page: Page, words: Sequence[Word], boxes: Sequence[Box]) -> int:
    """The clockwise angle that makes the words in the boxes run from left to right."""
    votes: Counter[int] = Counter()
    cited = [word for word in words if any(_meet(word.box, box) for box in boxes)]
    for one, other in pairwise(cited):
        if page.text[one.end : other.start] == " ":
            across = (other.box.x0 + other.box.x1 - one.box.x0 - one.box.x1) * page.width
            down = (other.box.y0 + other.box.y1 - one.box.y0 - one.box.y1) * page.height
            if abs(across) > abs(down):
                votes[0 if across > 0 else 180] += 1
            elif down:
                votes[270 if down > 0 else 90] += 1
    turn, count = votes.most_common(1)[0] if votes else (0, 0)
    return turn if count > 1 and count > 0.7 * votes.total() else page.turn


def crop(
    image: Image.Image, boxes: Sequence[Box], words: Sequence[Box], turn: int, *, bare: bool
) -> tuple[Image.Image, list[Box]]:
    """Gives the boxes in the crop's pixels. A `bare` crop is blank outside them."""
    image = image.transpose(_ROTATIONS[turn]) if turn else image
    if not boxes:
        return image, []
    boxes, words = ([_in_pixels(box, turn, image.size) for box in given] for given in (boxes, words))
    window = _window(image.size, boxes, words)
    cut = image.crop(_whole(window))
    boxes = [_moved(box, -int(window.x0), -int(window.y0)) for box in boxes]
    if bare:
        page, cut = cut, Image.new("RGB", cut.size, "white")
        for area in map(_whole, boxes):
            cut.paste(page.crop(area), area[:2])
    inked = ImageOps.invert(cut.convert("L")).point(lambda level: 255 * (level > 70)).getbbox()
    left = int(max(0, min(inked[0] if inked else 0, *(box.x0 for box in boxes)) - 14))
    right = int(min(cut.width, max(inked[2] if inked else cut.width, *(box.x1 for box in boxes)) + 14))
    return cut.crop((left, 0, right, cut.height)), [_moved(box, -left, 0) for box in boxes]


def _window(size: tuple[int, int], boxes: Sequence[Box], words: Sequence[Box]) -> Box:
    width, height = size
    x0, y0, x1, y1 = (edge(box[at] for box in boxes) for at, edge in enumerate((min, min, max, max)))
    line = min(median(box.y1 - box.y0 for box in boxes), 2 * _LINE_PIXELS)
    spare = max(_WINDOW_PIXELS - (x1 - x0), 4 * line)
    left = max(0, min(x0 - spare / 2, width - (x1 - x0) - spare))
    right = min(width, left + x1 - x0 + spare)
    reach = _CONTEXT_LINES * line
    near = [w for w in words if _meet(w, Box(left, y0 - 3 * reach, right, y1 + 3 * reach))]
    return Box(left, max(0, _edge(y0, -reach, near)), right, min(height, _edge(y1, reach, near)))


def _edge(start: float, reach: float, words: Sequence[Box]) -> float:
    """About `reach` from `start`, and between lines: half a figure could be misread."""

    def cuts(y: float) -> bool:
        return any(abs(2 * y - word.y0 - word.y1) < 0.8 * (word.y1 - word.y0) for word in words)

    shares = sorted((step / 20 for step in range(3, 36)), key=lambda share: abs(share - 1.02))
    return next((y for share in shares if not cuts(y := start + share * reach)), start + reach)


def _in_pixels(box: Box, turn: int, size: tuple[int, int]) -> Box:
    x0, y0, x1, y1 = box
    for _ in range(turn // 90):
        x0, y0, x1, y1 = 1 - y1, x0, 1 - y0, x1
    return Box(x0 * size[0], y0 * size[1], x1 * size[0], y1 * size[1])


def _whole(box: Box) -> tuple[int, int, int, int]:
    return int(box.x0), int(box.y0), ceil(box.x1), ceil(box.y1)


def _moved(box: Box, x: float, y: float) -> Box:
    return Box(box.x0 + x, box.y0 + y, box.x1 + x, box.y1 + y)


def _meet(one: Box, other: Box) -> bool:
    return one.x0 < other.x1 and other.x0 < one.x1 and one.y0 < other.y1 and other.y0 < one.y1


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
        return self._draw(pixels_wide(self.page, self.words))


class Exhibits:
    """Of a page whose text is `confidential`, nothing is shown but the cited words."""

    def __init__(self, store: Store, confidential: Callable[[str], bool]) -> None:
        self._store, self._confidential = store, confidential
        self._drawer = PageDrawer(store)
        self._leaf = lru_cache(maxsize=8)(self._load)

    def of(self, citation: Citation) -> Iterator[Block | Message]:
        """A message stands wherever a picture cannot."""
        numbers = sorted({span.page for span in citation.spans} | {box.page for box in citation.boxes})
        for number in numbers[:_MOST_PAGES]:
            try:
                yield from self._of_page(citation, number)
            except VeredasError as error:
                yield message("paper.no_picture", cause=error.message)
        if len(numbers) > _MOST_PAGES:
            yield message("paper.more_pages", count=len(numbers) - _MOST_PAGES)

    def _of_page(self, citation: Citation, number: int) -> Iterator[Block | Message]:
        leaf = self._leaf(citation.extraction or "", number)
        page, spans = leaf.page, [span for span in citation.spans if span.page == number]
        boxes = [placed.box for placed in citation.boxes if placed.page == number]
        if page.packed_cells and spans:
            yield from facsimiles.sheet_rows(page, leaf.cells, spans, bare=leaf.bare)
        elif page.width and (boxes or not leaf.bare):
            turn = reading_turn(page, leaf.words, boxes)
            words = [word.box for word in leaf.words]
            yield _picture(*crop(leaf.image, boxes, words, turn, bare=leaf.bare))
        elif spans:
            yield from facsimiles.running_text(page, spans, bare=leaf.bare)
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

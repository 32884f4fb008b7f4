"""Cuts the cited lines, with a little of what surrounds them, out of a drawn page, and turns them upright."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import ceil
from statistics import median

from PIL import Image, ImageOps

from veredas_desktop.domain.pages import Box, Page, Word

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

"""Makes a picture into dark ink on white paper, and finds the marks that line up as writing does."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from veredas_desktop.corpus.layout.shapes import Rect

Gray = NDArray[np.uint8]

# Pages are read side by side, one to a core.
cv2.setNumThreads(1)

# A row of (x0, y0, x1, y1) for each mark.
Boxes = NDArray[np.int32]
# On paper made white, anything lighter is show-through or grain, and anything darker is surely ink.
_PALEST_INK, _SURE_INK = 215, 150
_PALEST_SMUDGE = 225
_PROBES = np.linspace(0.03, 1.2, 20)


def as_gray(array: object) -> Gray:
    return np.asarray(array, np.uint8)


def kernel(width: float, height: float) -> Gray:
    """A rectangle for morphology. Its sides are odd, or an opening would shift the picture."""
    return np.ones((round(height) | 1, round(width) | 1), np.uint8)


def crop(gray: Gray, rect: Rect) -> Gray:
    """Part of the picture, as a view: writing to it changes the picture."""
    x0, y0, x1, y1 = (max(0, round(value)) for value in rect)
    return gray[y0:y1, x0:x1]


def scaled(gray: Gray, scale: float) -> Gray:
    size = max(1, round(gray.shape[1] * scale)), max(1, round(gray.shape[0] * scale))
    return as_gray(cv2.resize(gray, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC))


def whitened(gray: Gray, dpi: float) -> Gray:
    """Divides out the paper's own shade: shadows, tinted cells, watermarks."""
    gray = _with_dark_bands_inverted(gray, dpi)
    step = max(1, round(dpi / 50))
    small = as_gray(cv2.dilate(cv2.blur(gray, (3, 3)), kernel(step, step)))[::step, ::step]
    paper = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, kernel(7, 7)), (3, 3))
    # The floor keeps solid black from being taken for dim paper and whitened.
    paper = cv2.resize(np.maximum(paper, 48), gray.shape[::-1])
    return as_gray(cv2.divide(gray, paper, scale=255))


def _with_dark_bands_inverted(gray: Gray, dpi: float) -> Gray:
    """Light letters on a dark band, as in a table's head, become dark letters in a box."""
    step = max(1, round(dpi / 100))
    small = np.ascontiguousarray(gray[::step, ::step])
    dark = cv2.morphologyEx(as_gray(small < 150), cv2.MORPH_OPEN, kernel(3, 3))
    result = gray
    for outline in cv2.findContours(dark, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        sides = cv2.minAreaRect(outline)[1]
        if min(sides) < 11 or max(sides) < 40 or cv2.contourArea(outline) < 0.85 * sides[0] * sides[1]:
            continue
        hull = cv2.convexHull(outline)
        inside = cv2.fillConvexPoly(np.zeros_like(small), hull, 1).view(np.bool_)
        shade = float(np.median(small[inside]))
        light = as_gray(inside & (small > shade + 70))
        holes = cv2.connectedComponentsWithStats(light)[2][1:, cv2.CC_STAT_AREA]
        if len(holes) >= 3 and holes.sum() < 0.35 * inside.sum() and holes.max() < 0.08 * inside.sum():
            band = cv2.fillConvexPoly(np.zeros_like(gray), hull * step, 1).view(np.bool_)
            result = gray.copy() if result is gray else result
            result[band] = np.clip((255 - gray[band]) * (255 / (255 - shade)), 0, 255)
            cv2.polylines(result, [hull * step], True, 0, 2 * step)
    return result


def is_marked(gray: Gray, dpi: float) -> bool:
    """Whether a sheet holds more than specks, punched holes and shadows at its edges.

    It looks for patches darker than their surroundings, so that it also sees what is too blurred to be ink.
    """
    small = scaled(gray, 40 / dpi)
    height, width = small.shape
    inner = np.s_[height // 14 : height - height // 14, width // 9 : width - width // 9]
    patches = cv2.morphologyEx(small, cv2.MORPH_BLACKHAT, kernel(41, 41))[inner] > 16
    sizes = cv2.connectedComponentsWithStats(as_gray(patches))[2][1:, cv2.CC_STAT_AREA]
    return bool(sizes[sizes >= 16].sum() > 200 or np.percentile(small[inner], 20) < 100)


def is_mostly_paper(gray: Gray) -> bool:
    """Whether most of the picture is one light shade, as in a document and seldom in a photograph."""
    sample = gray[::4, ::4]
    paper = np.percentile(sample, 85)
    return bool(paper > 150 and (sample > paper - 25).mean() > 0.6)


@dataclass(frozen=True)
class Ink:
    """`marks` leaves out specks and large drawings. `letters` are the marks that stand in a row."""

    mask: Gray
    marks: Boxes
    letters: Boxes
    # The rows run down the picture.
    sideways: bool
    # Latin letters share a baseline more often than a top. Negative when the bottom or the right is up.
    uprightness: float
    smudges: Boxes = field(default_factory=lambda: np.zeros((0, 4), np.int32))

    @property
    def letter_height(self) -> float:
        sizes = self.letters[:, 2:] - self.letters[:, :2]
        return float(np.median(sizes[:, 0 if self.sideways else 1])) if len(sizes) else 0


def centres(boxes: Boxes) -> NDArray[np.float64]:
    return (boxes[:, :2] + boxes[:, 2:]) / 2


def ink_mask(white: Gray) -> Gray:
    threshold, _ = cv2.threshold(white[::2, ::2], 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    threshold = min(max(threshold, _SURE_INK), _PALEST_INK)
    return as_gray(cv2.threshold(white, threshold, 255, cv2.THRESH_BINARY_INV)[1])


def remove_specks(white: Gray, letter_height: float) -> None:
    """Wipes the small marks that are too far from any letter to be its accent, a comma or a sign."""
    _, labels, stats, middles = cv2.connectedComponentsWithStats(ink_mask(white))
    widths, heights = stats[:, cv2.CC_STAT_WIDTH], stats[:, cv2.CC_STAT_HEIGHT]
    is_dash = (widths > 0.3 * letter_height) & (widths > 1.8 * heights)
    is_small = (np.maximum(widths, heights) < 0.5 * letter_height) & ~is_dash
    is_small[0] = True
    step = 3
    letters = as_gray(np.take(~is_small, np.asarray(labels[::step, ::step], np.intp)))
    near = cv2.dilate(letters, kernel(2 * letter_height / step, 1.2 * letter_height / step))
    for speck in np.flatnonzero(is_small)[1:]:
        if not near[int(middles[speck, 1]) // step, int(middles[speck, 0]) // step]:
            x, y, width, height = stats[speck, :4].tolist()
            crop(white, (x - 1, y - 1, x + width + 1, y + height + 1))[:] = 255


def find_smudges(white: Gray, mask: Gray, letter_height: float) -> Boxes:
    """Pale blots in the shape of words: writing too faded or blurred to count as ink beside the rest."""
    step = 3
    pale = as_gray(cv2.blur(white, (step, step))[::step, ::step] < _PALEST_SMUDGE)
    count, labels, stats, _ = cv2.connectedComponentsWithStats(
        cv2.morphologyEx(pale, cv2.MORPH_OPEN, kernel(3, 3))
    )
    inked = np.bincount(np.ravel(labels).astype(np.intp), np.ravel(mask[::step, ::step] > 0), count)
    width, height = (stats[:, 2:4] * step / letter_height).T
    filled = stats[:, cv2.CC_STAT_AREA]
    is_wordlike = (
        (height > 0.6) & (height < 2.5) & (width > 1.5 * height) & (filled > 0.5 * stats[:, 2] * stats[:, 3])
    )
    found = stats[is_wordlike & (inked < 0.15 * filled)]
    return np.asarray(np.hstack([found[:, :2], found[:, :2] + found[:, 2:4]]) * step, np.int32)


def find_ink(white: Gray, dpi: float, *, upright: bool = False) -> Ink:
    mask = ink_mask(white)
    _, labelled, stats, _ = cv2.connectedComponentsWithStats(mask)
    labels, sizes = np.asarray(labelled, np.int32), np.asarray(stats[:, 2:4], np.int32)
    boxes = np.hstack([stats[:, :2], stats[:, :2] + sizes]).astype(np.int32)
    # Blurred or crowded letters run together, so a mark may be as long as a line.
    is_mark = (sizes.max(axis=1) >= dpi / 36) & (sizes.min(axis=1) <= dpi / 2)
    is_mark[0] = False
    across = _Rows(labels, boxes, is_mark, dpi)
    down = across if upright else _Rows(labels.T, boxes[:, [1, 0, 3, 2]], is_mark, dpi)
    rows = down if down.closeness > 1.2 * across.closeness else across
    return Ink(mask, boxes[is_mark], boxes[rows.members], rows is not across, rows.uprightness)


class _Rows:
    """Pairs each mark with the next one to its right, if that is near, level and of a like height."""

    def __init__(
        self, labels: NDArray[np.int32], boxes: Boxes, is_mark: NDArray[np.bool_], dpi: float
    ) -> None:
        heights, widths = boxes[:, 3] - boxes[:, 1], boxes[:, 2] - boxes[:, 0]
        is_letter = is_mark & (heights >= dpi / 36) & (heights <= dpi / 2)
        left = np.flatnonzero(is_letter)
        xs = np.minimum(boxes[left, 2, None] + heights[left, None] * _PROBES, labels.shape[1] - 1).astype(int)
        met = labels[(boxes[left, 1, None] + boxes[left, 3, None]) // 2, xs]
        found = is_letter[met] & (met != left[:, None])
        steps = found.argmax(axis=1)
        right = met[np.arange(len(left)), steps]
        taller = np.maximum(heights[left], heights[right])
        tops, bottoms = (abs(boxes[left, side] - boxes[right, side]) / taller for side in (1, 3))
        paired = found.any(axis=1) & (np.minimum(tops, bottoms) < 0.2) & (np.maximum(tops, bottoms) < 0.5)

        # Two specks pair by chance. Three marks in a row, or two long ones, seldom do.
        has_left, has_right = np.zeros((2, len(boxes)), np.bool_)
        has_right[left[paired]] = has_left[right[paired]] = True
        long = widths[left] + widths[right] > 4 * taller
        chained = paired & (has_left[left] | has_right[right] | long)
        self.members = np.union1d(left[chained], right[chained])
        self.closeness = float((1 / (steps[paired] + 3)).sum())
        uneven = chained & (abs(tops - bottoms) > 0.12)
        self.uprightness = float(np.sign(tops - bottoms)[uneven].sum() / (uneven.sum() + 8))

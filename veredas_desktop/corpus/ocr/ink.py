"""Finds the marks on white paper, and those among them that line up as writing does."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from veredas_desktop.corpus.ocr.paper import Gray, as_gray, crop, kernel

# A row of (x0, y0, x1, y1) for each mark.
Boxes = NDArray[np.int32]

# On paper made white, anything lighter is show-through or grain, and anything darker is surely ink.
_PALEST_INK, _SURE_INK = 215, 150
_PALEST_SMUDGE = 225
_PROBES = np.linspace(0.03, 1.2, 20)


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

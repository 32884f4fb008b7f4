"""Makes a picture into dark ink on white paper, and tells whether anything is on it."""

import cv2
import numpy as np
from numpy.typing import NDArray

from veredas_desktop.corpus.layout.shapes import Rect

Gray = NDArray[np.uint8]

# Pages are read side by side, one to a core.
cv2.setNumThreads(1)


def as_gray(array: object) -> Gray:
    return np.asarray(array, np.uint8)


def kernel(width: float, height: float) -> Gray:
    """Odd in both directions, or an opening would shift the picture."""
    return np.ones((round(height) | 1, round(width) | 1), np.uint8)


def crop(gray: Gray, rect: Rect) -> Gray:
    """A view: writing to it writes to the picture."""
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
    # Solid black is not dim paper.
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
    """True of a picture of a document or a table, and seldom of a photograph."""
    sample = gray[::4, ::4]
    paper = np.percentile(sample, 85)
    return bool(paper > 150 and (sample > paper - 25).mean() > 0.6)

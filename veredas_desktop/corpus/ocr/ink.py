"""Separates ink from paper, and finds the marks that look like writing."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from veredas_desktop.corpus.layout.shapes import Rect

Gray = NDArray[np.uint8]

# Pages are read side by side, one to a core.
cv2.setNumThreads(1)

# Anything lighter than this, on paper made white, is show-through or grain.
_PALEST_INK = 215


@dataclass(frozen=True)
class Ink:
    """`mask` is 255 on ink. `letters` has a row of (x, y, width, height) for each mark of a letter's size."""

    mask: Gray
    letters: NDArray[np.int32]

    @property
    def letter_height(self) -> float:
        return float(np.median(self.letters[:, 2:].max(axis=1))) if len(self.letters) else 0

    @property
    def centres(self) -> NDArray[np.float64]:
        return self.letters[:, :2] + self.letters[:, 2:] / 2


def as_gray(array: object) -> Gray:
    return np.asarray(array, np.uint8)


def erase(gray: Gray, rect: Rect) -> None:
    x0, y0, x1, y1 = (max(0, round(value)) for value in rect)
    gray[y0:y1, x0:x1] = 255


def whitened(gray: Gray, dpi: float) -> Gray:
    """Divides out the paper's own shade: shadows, tinted cells, watermarks."""
    height, width = gray.shape
    step = max(1, round(dpi / 50))
    small = cv2.resize(cv2.dilate(gray, np.ones((3, 3), np.uint8)), (width // step + 1, height // step + 1))
    paper = cv2.blur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8)), (3, 3))
    # Solid black is not dim paper.
    paper = cv2.resize(np.maximum(paper, 48), (width, height))
    return as_gray(cv2.divide(gray, paper, scale=255))


def find_ink(white: Gray, dpi: float) -> Ink:
    threshold, _ = cv2.threshold(white[::2, ::2], 0, 255, cv2.THRESH_BINARY | cv2.THRESH_OTSU)
    _, mask = cv2.threshold(white, min(max(threshold, 128), _PALEST_INK), 255, cv2.THRESH_BINARY_INV)
    marks = np.asarray(cv2.connectedComponentsWithStats(mask)[2][1:], np.int32)
    longer, shorter = marks[:, 2:4].max(axis=1), marks[:, 2:4].min(axis=1)
    is_letter = (longer >= dpi / 30) & (shorter >= 2) & (shorter <= dpi / 2) & (longer <= 12 * shorter)
    return Ink(as_gray(mask), marks[is_letter & (longer <= dpi), :4])

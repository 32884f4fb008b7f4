"""Turns a page upright and level, at the size that the engines read best."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from veredas_desktop.corpus.layout.shapes import Affine
from veredas_desktop.corpus.ocr.ink import Ink, centres
from veredas_desktop.corpus.ocr.paper import Gray, as_gray, scaled

# Heights of a typical letter, in pixels.
_SMALLEST, _BEST, _LARGEST = 15, 22, 40
_MAX_PIXELS = 40_000_000
# Tesseract counts pixels in 16 bits.
_MAX_SIDE = 30_000
_MAX_SKEW = 30
_MARGIN = 16


@dataclass(frozen=True)
class Straightened:
    """`to_picture` takes its pixels back to fractions of the picture that it was made from."""

    gray: Gray
    dpi: float
    turn: int
    to_picture: Affine


def likely_turn(ink: Ink) -> int:
    """The clockwise turn that would set the writing upright."""
    if ink.sideways:
        return 90 if ink.uprightness > 0 else 270
    return 180 if ink.uprightness < -0.1 else 0


def straighten(white: Gray, ink: Ink, dpi: float, turn: int) -> Straightened:
    scale = 1.0
    if ink.letter_height and not _SMALLEST <= ink.letter_height <= _LARGEST:
        scale = min(_BEST / ink.letter_height, 4, math.sqrt(_MAX_PIXELS / white.size))
    scale = min(scale, _MAX_SIDE / max(white.shape))
    source = white if scale == 1 else scaled(white, scale)
    height, width = source.shape
    rotation = _rotation(turn - _skew(ink, turn))
    x0, y0, x1, y1 = rotation.rect(0, 0, width, height)
    forward = rotation.then(Affine(e=_MARGIN - x0, f=_MARGIN - y0))
    matrix = np.array(forward).reshape(3, 2).T
    size = round(x1 - x0) + 2 * _MARGIN, round(y1 - y0) + 2 * _MARGIN
    gray = cv2.warpAffine(source, matrix, size, flags=cv2.INTER_LINEAR, borderValue=255)
    back = Affine(*map(float, cv2.invertAffineTransform(matrix).T.flat))
    return Straightened(as_gray(gray), dpi * scale, turn, back.then(Affine(a=1 / width, d=1 / height)))


def _rotation(degrees: float) -> Affine:
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return Affine(cosine, sine, -sine, cosine)


def _skew(ink: Ink, turn: int) -> float:
    """The clockwise slope of the lines once turned: the angle along which letters pile up most sharply."""
    if len(ink.letters) < 12:
        return 0
    points = centres(ink.letters) @ np.array(_rotation(turn)[:4]).reshape(2, 2) / (ink.letter_height / 4)
    coarse = max(np.arange(-_MAX_SKEW, _MAX_SKEW, 0.5), key=lambda angle: _sharpness(points, angle))
    fine = max(np.arange(coarse - 0.5, coarse + 0.5, 0.05), key=lambda angle: _sharpness(points, angle))
    return float(fine) if _sharpness(points, fine) > 1.02 * _sharpness(points, 0) else 0


def _sharpness(points: NDArray[np.float64], degrees: float) -> float:
    heights = points @ [-math.sin(math.radians(degrees)), math.cos(math.radians(degrees))]
    counts = np.convolve(np.bincount((heights - heights.min()).astype(int)), [1, 2, 1])
    return float(counts @ counts)

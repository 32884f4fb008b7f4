"""Prepares a scan for the engines: turns it upright and level, scales it, and wipes its table rules."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from veredas_desktop.corpus.layout.shapes import Affine
from veredas_desktop.corpus.layout.tables import Grid, Rule, find_grids
from veredas_desktop.corpus.ocr.ink import Gray, Ink, as_gray, centres, crop, ink_mask, kernel, scaled

# Heights of a typical letter, in pixels.
_SMALLEST, _BEST, _LARGEST = 15, 22, 40
_MAX_PIXELS = 40_000_000
# Tesseract counts pixels in 16 bits.
_MAX_SIDE = 30_000
_MAX_SKEW = 30
_BORDER = 16

# In letter heights.
_SHORTEST_ACROSS, _SHORTEST_DOWN, _SURE_DOWN = 4, 1.8, 8
_SHORTEST_DIVIDER, _SHORTEST_STRIKE = 20, 3.5
# A merged cell makes a wider gap than this.
_GAP_ACROSS = 3
_THICKEST = 0.55
_TOLERANCE = 0.7


@dataclass(frozen=True)
class Straightened:
    """`to_picture` takes its pixels back to fractions of the picture that it was made from."""

    gray: Gray
    dpi: float
    turn: int
    to_picture: Affine
    # The letters were so small that they had to be enlarged.
    coarse: bool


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
    forward = rotation.then(Affine(e=_BORDER - x0, f=_BORDER - y0))
    matrix = np.array(forward).reshape(3, 2).T
    size = round(x1 - x0) + 2 * _BORDER, round(y1 - y0) + 2 * _BORDER
    gray = cv2.warpAffine(source, matrix, size, flags=cv2.INTER_LINEAR, borderValue=255)
    back = Affine(*map(float, cv2.invertAffineTransform(matrix).T.flat))
    return Straightened(
        as_gray(gray), dpi * scale, turn, back.then(Affine(a=1 / width, d=1 / height)), coarse=scale > 1
    )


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


def remove_rules(gray: Gray, letter_height: float) -> tuple[list[Grid], list[Rule]]:
    """Wipes the rules from `gray`. Gives the grids that they made, and those tall enough to part columns."""
    mask = ink_mask(gray)
    across, across_pixels = _long_strokes(mask, _SHORTEST_ACROSS * letter_height, letter_height)
    turned = as_gray(cv2.transpose(mask))
    down, down_pixels = _long_strokes(turned, _SHORTEST_DOWN * letter_height, letter_height)
    tolerance = _TOLERANCE * letter_height
    kept = []
    wiped_across, wiped_down = np.zeros_like(mask), np.zeros_like(turned)
    for rule, (x, y, pixels) in zip(down, down_pixels, strict=True):
        # A short upright stroke that meets no other rule is a large letter's stem.
        if rule.end - rule.start > _SURE_DOWN * letter_height or _meets(rule, across, tolerance / 2):
            kept.append(rule)
            _mark(wiped_down, x, y, pixels)
    for x, y, pixels in across_pixels:
        _mark(wiped_across, x, y, pixels)
    if across or kept:
        _wipe(gray, mask, wiped_across, as_gray(cv2.transpose(wiped_down)), letter_height)
    dividers = [rule for rule in kept if rule.end - rule.start > _SHORTEST_DIVIDER * letter_height]
    across, kept = _mended(across, mask, letter_height, _GAP_ACROSS), _mended(kept, turned, letter_height, 1)
    return find_grids(across, kept, tolerance, worn=True), dividers


def find_strikes(gray: Gray, letter_height: float) -> list[Rule]:
    """Thin unbroken strokes with letters' ink both above and below them. Call it before rules are wiped."""
    mask = ink_mask(gray)
    strokes = cv2.morphologyEx(mask, cv2.MORPH_OPEN, kernel(_SHORTEST_STRIKE * letter_height, 1))
    near, far = round(0.1 * letter_height), round(0.3 * letter_height)
    strikes = []
    for outline in cv2.findContours(strokes, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        sides = ((x, y - far, x + width, y - near), (x, y + height + near, x + width, y + height + far))
        inked = [crop(mask, side).any(axis=0).sum() / width for side in sides]
        if height <= 0.3 * letter_height and min(inked) > 0.25 and max(inked) < 0.9:
            strikes.append(Rule(y + height / 2, x, x + width))
    return strikes


def _long_strokes(
    mask: Gray, shortest: float, letter_height: float
) -> tuple[list[Rule], list[tuple[int, int, Gray]]]:
    """The thin horizontal strokes, and the pixels of each with their corner."""
    # Thickening first lets a stroke wander by a pixel.
    strokes = cv2.morphologyEx(cv2.dilate(mask, kernel(1, 3)), cv2.MORPH_OPEN, kernel(shortest, 1))
    strokes = cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, kernel(letter_height, 1))
    rules, pixels = [], []
    for outline in cv2.findContours(strokes, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, width, height = cv2.boundingRect(outline)
        stroke = as_gray(strokes[y : y + height, x : x + width])
        if np.count_nonzero(stroke) / width <= _THICKEST * letter_height + 2 and (
            width > 20 * letter_height or not _is_in_writing(mask, (x, y, width, height), letter_height)
        ):
            rules.append(Rule(y + height / 2, x, x + width))
            pixels.append((x, y, stroke))
    return rules, pixels


def _is_in_writing(mask: Gray, box: tuple[int, int, int, int], letter_height: float) -> bool:
    """Whether the stroke is only heavy or serifed letters run together, with more ink right beside it."""
    x, y, width, height = box
    reach = max(2, round(letter_height / 8))
    sides = mask[max(0, y - reach) : y, x : x + width], mask[y + height : y + height + reach, x : x + width]
    return any(np.count_nonzero(side) > 0.3 * side.size for side in sides)


def _mended(rules: list[Rule], mask: Gray, letter_height: float, gap: float) -> list[Rule]:
    """Adds the stretch between two pieces of one rule, if it is short or enough of the rule is left in it."""
    bridges = []
    for at, _, end in rules:
        ahead = [other for other in rules if abs(other.at - at) < letter_height / 3 and other.start > end]
        if ahead:
            start = min(other.start for other in ahead)
            on, above, below = (
                crop(mask, (end, at + low * letter_height, start, at + high * letter_height)).any(axis=0)
                for low, high in ((-0.25, 0.25), (-0.8, -0.4), (0.4, 0.8))
            )
            if start - end < gap * letter_height or (on.mean() > 0.5 and (on & ~above & ~below).mean() > 0.2):
                bridges.append(Rule(at, end, start))
    return rules + bridges


def _meets(rule: Rule, crossing: list[Rule], tolerance: float) -> bool:
    return any(
        rule.start - tolerance <= other.at <= rule.end + tolerance
        and other.start - tolerance <= rule.at <= other.end + tolerance
        for other in crossing
    )


def _mark(wiped: Gray, x: int, y: int, pixels: Gray) -> None:
    wiped[y : y + pixels.shape[0], x : x + pixels.shape[1]] |= pixels


def _wipe(gray: Gray, mask: Gray, across: Gray, down: Gray, letter_height: float) -> None:
    """Spares the strokes of letters that a rule runs through: they have ink on both its sides."""
    letters = cv2.morphologyEx(mask & ~(across | down), cv2.MORPH_OPEN, kernel(3, 3))
    reach = 0.55 * letter_height
    for rules, bridge in ((across, kernel(1, reach)), (down, kernel(reach, 1))):
        gray[(rules > 0) & (cv2.morphologyEx(letters, cv2.MORPH_CLOSE, bridge) == 0)] = 255

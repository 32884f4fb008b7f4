"""Finds a scanned page's table rules and wipes them, since the engines stumble on them."""

import cv2
import numpy as np

from veredas_desktop.corpus.layout.grids import Grid, Rule, find_grids
from veredas_desktop.corpus.ocr.ink import ink_mask
from veredas_desktop.corpus.ocr.paper import Gray, as_gray, crop, kernel

# In letter heights.
_SHORTEST_ACROSS, _SHORTEST_DOWN, _SURE_DOWN = 4, 1.8, 8
_SHORTEST_DIVIDER = 20
# A merged cell makes a wider gap than this.
_GAP_ACROSS = 3
_THICKEST = 0.55
_TOLERANCE = 0.7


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
    """Heavy or serifed letters run together into a stroke, with the rest of their ink right beside it."""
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

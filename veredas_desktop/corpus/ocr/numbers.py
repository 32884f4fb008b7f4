"""Checks numbers against their ink for what both engines lose: a raised exponent or a decimal comma."""

import re
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from veredas_desktop.corpus.layout.shapes import SUPERSCRIPTS, Fragment, Token
from veredas_desktop.corpus.ocr import rapid, tesseract
from veredas_desktop.corpus.ocr.ink import Gray, crop, ink_mask, scaled

_POWER = re.compile(r"(?P<base>(?:[\d.,]*[xX×*·])?10)(?P<rest>[^.,;:]{0,3})(?P<stop>[.,;:]?)")
_ORDINAL = ("º", "°", "ª")
_UNREAD, _DOUBTED = 30, 55
# How far under the baseline each reaches, in digit heights. Between the two the ink does not tell.
_SURE_POINT, _SURE_COMMA = 0.02, 0.045
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_NUMBER = re.compile(r"[<>≤≥]?(\d[\d.,]*\d)")


def with_exponents(gray: Gray, lines: list[Fragment]) -> list[Fragment]:
    return [
        [_restored(gray, token, line[index - 1].text) for index, token in enumerate(line)] for line in lines
    ]


def with_commas_checked(gray: Gray, lines: list[Fragment]) -> list[Fragment]:
    """Doubts a number whose ink has more separators than were read, and gives a point its comma's tail."""
    return [[_checked(gray, token) for token in line] for line in lines]


def _checked(gray: Gray, token: Token) -> Token:
    if not (number := _NUMBER.fullmatch(token.text)):
        return token
    read, depths = re.findall("[.,]", number[1]), _separators(gray, token)
    doubted = token._replace(confidence=min(token.confidence, _DOUBTED))
    if len(depths) > len(re.findall("[.,]", token.text)):
        return doubted
    if read != ["."] or len(depths) != 1 or depths[0] < _SURE_POINT:
        return token
    # Only before three digits does a point for a comma change the value.
    result = doubted if _THOUSANDS.fullmatch(number[1]) else token
    return result._replace(text=token.text.replace(".", ",", 1)) if depths[0] > _SURE_COMMA else result


def _separators(gray: Gray, token: Token) -> list[float]:
    """For each low mark between the digits, how far it reaches under the baseline, in digit heights."""
    margin = (token.y1 - token.y0) / 3
    darkness = 255.0 - crop(gray, (token.x0 - 2, token.y0 - 3, token.x1 + 2, token.y1 + margin))
    if not darkness.any():
        return []
    darkness /= darkness.max()
    ink = darkness > 0.45
    # The digits' own rows hold much more ink than a comma's tail does.
    inked = ink.sum(axis=1)
    rows = np.flatnonzero(inked > 0.4 * np.median(inked[inked > 0]))
    top, baseline = rows[0], rows[-1] + 1
    height = baseline - top
    low = baseline - round(0.3 * height)
    digits = ink[top:low].any(axis=0)
    depths = []
    for left, right in pairwise(np.flatnonzero(digits)):
        side = (right - left) // 3
        mark = darkness[low:, left + side + 1 : right - side]
        if right - left > 0.4 * height and mark.size and mark.mean(axis=1).max() > 0.2:
            depths.append((_lower_edge(mark) - _lower_edge(darkness[low:, digits])) / height)
    return depths


def _lower_edge(darkness: NDArray[np.floating]) -> float:
    """The row where the ink fades out, to a fraction of a pixel."""
    profile = np.append(darkness.max(axis=1), 0)
    level = 0.45 * profile.max()
    last = np.flatnonzero(profile >= level)[-1]
    return float(last + (profile[last] - level) / (profile[last] - profile[last + 1]))


def _restored(gray: Gray, token: Token, before: str) -> Token:
    match = _POWER.fullmatch(token.text)
    if not match or (match["rest"] in _ORDINAL and match["base"] == "10" and before[-1] not in "xX×*·"):
        return token
    word = crop(gray, (token.x0 - 2, token.y0 - 2, token.x1 + 3, token.y1 + 2))
    marks = _raised_marks(word, len(match["stop"])) if word.size else []
    digits = [mark for mark in marks if mark[3] > mark[2] * 0.8]
    if not digits:
        return token
    x0, y0 = digits[0][0], min(y for _, y, _, _ in digits)
    x1, y1 = digits[-1][0] + digits[-1][2], max(y + height for _, y, _, height in digits)
    read = _read(
        np.pad(scaled(crop(word, (x0 - 1, y0 - 1, x1 + 1, y1 + 1)), 32 / (y1 - y0)), 10, constant_values=255)
    )
    if len(read) != 1 or not re.fullmatch(rf"[0-9]{{{len(digits)}}}", read[0].text):
        # Whatever the exponent is, the number is not the one that the flattened digits spell.
        return token._replace(text=f"{match['base']}^?{match['stop']}", confidence=_UNREAD)
    exponent = ("-" * (marks[0] is not digits[0]) + read[0].text).translate(SUPERSCRIPTS)
    return token._replace(
        text=match["base"] + exponent + match["stop"], confidence=min(read[0].confidence, 80)
    )


def _raised_marks(word: Gray, stops: int) -> list[list[int]]:
    """The word's last marks that stand well above its baseline, each as x, y, width and height."""
    stats = cv2.connectedComponentsWithStats(ink_mask(word))[2][1:]
    marks: list[list[int]] = sorted(mark[:4] for mark in stats.tolist() if mark[cv2.CC_STAT_AREA] > 5)
    if len(marks) < 3:
        return []
    _, top, _, height = max(marks, key=lambda mark: mark[3])
    marks = marks[: len(marks) - stops]
    raised: list[list[int]] = []
    while len(marks) > 2 and marks[-1][1] + marks[-1][3] < top + 0.75 * height:
        raised.insert(0, marks.pop())
    return raised if any(mark[3] > 0.45 * height for mark in raised) else []


def _read(picture: Gray) -> Fragment:
    if rapid.available():
        return rapid.read_line(picture, rapid.Strip.over((0, 0, picture.shape[1], picture.shape[0])))
    return [token for line in tesseract.read_blocks([picture])[0] for token in line]

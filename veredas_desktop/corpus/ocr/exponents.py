"""Restores the exponents of powers of ten, which both engines flatten: 10³ comes as 103 or 10º."""

import re

import cv2
import numpy as np

from veredas_desktop.corpus.layout.shapes import SUPERSCRIPTS, Fragment, Token
from veredas_desktop.corpus.ocr import rapid, tesseract
from veredas_desktop.corpus.ocr.ink import Gray, crop, ink_mask, scaled

_POWER = re.compile(r"(?P<base>(?:[\d.,]*[xX×*·])?10)(?P<rest>[^.,;:]{0,3})(?P<stop>[.,;:]?)")
_ORDINAL = ("º", "°", "ª")
_UNREAD = 30


def with_exponents(gray: Gray, lines: list[Fragment]) -> list[Fragment]:
    return [
        [_restored(gray, token, line[index - 1].text) for index, token in enumerate(line)] for line in lines
    ]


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

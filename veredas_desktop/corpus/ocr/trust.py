"""Drops noise from what OCR read, and measures how much of the page's writing the rest covers."""

from dataclasses import dataclass

import cv2
import numpy as np

from veredas_desktop.corpus.layout.shapes import Fragment, Rect, Token
from veredas_desktop.corpus.ocr.ink import Ink, centres, crop, kernel
from veredas_desktop.corpus.ocr.result import Outcome

SURE = 75
_LEGIBLE_LINE = 45


@dataclass(frozen=True)
class Account:
    """The length of the page's writing, in letter heights, by what became of it."""

    sure: float
    unsure: float
    missed: float

    @property
    def total(self) -> float:
        return self.sure + self.unsure + self.missed

    @property
    def sure_share(self) -> float:
        return self.sure / self.total if self.total else 0

    @property
    def outcome(self) -> Outcome:
        if self.sure_share < 0.25 and self.sure < 150:
            return Outcome.ILLEGIBLE
        # A signature, a stamp or a logo is missed on most real pages, and is shorter than two lines.
        if self.missed > max(60, 0.1 * self.total) or self.missed > 250 or self.sure_share < 0.4:
            return Outcome.PARTLY_READ
        return Outcome.READ


def mean_confidence(tokens: list[Token]) -> float:
    return sum(token.confidence * len(token.text) for token in tokens) / sum(len(t.text) for t in tokens)


def without_noise(lines: list[Fragment], letter_height: float) -> list[Fragment]:
    """Drops what the engines make of specks, stamps and signatures."""
    trimmed = ([token for token in line if not _is_speck(token, letter_height)] for line in lines)
    return [line for line in trimmed if line and _is_legible(line)]


def margins_apart(lines: list[Fragment], letter_height: float) -> list[Fragment]:
    """A stamp beside a paragraph is read as the start of its lines. This sets it before the paragraph."""
    result: list[Fragment] = []
    paragraph: list[Fragment] = []
    for line in lines:
        cut = next((i for i in range(1, len(line) - 2) if line[i].x0 - line[i - 1].x1 > 3 * letter_height), 0)
        if cut > 1 and mean_confidence(line[:cut]) < SURE <= mean_confidence(line[cut:]):
            result.append(line[:cut])
            paragraph.append(line[cut:])
        else:
            result += *paragraph, line
            paragraph = []
    return result + paragraph


def _is_speck(token: Token, letter_height: float) -> bool:
    if token.text in ("|", "||"):
        # What is left of a rule. Kept, it would pass for the border of a cell.
        return True
    if token.confidence >= SURE or any(sign in token.text for sign in "<>≤≥-"):
        return False
    return not any(map(str.isalnum, token.text)) or token.y1 - token.y0 < 0.5 * letter_height


def _is_legible(line: Fragment) -> bool:
    return mean_confidence(line) >= _LEGIBLE_LINE and any(
        char.isalnum() or char in "-–—" for t in line for char in t.text
    )


def account_for(ink: Ink, lines: list[Fragment]) -> Account:
    if not len(ink.letters):
        sure = sum(len(token.text) for line in lines for token in line if token.confidence >= 90)
        return Account(sure, 0, 0)
    step = 4
    states = np.zeros((ink.mask.shape[0] // step + 1, ink.mask.shape[1] // step + 1), np.uint8)
    for token in sorted((token for line in lines for token in line), key=lambda token: token.confidence):
        x0, y0, x1, y1 = (max(0, int(value) // step) for value in token[1:5])
        states[y0 : y1 + 1, x0 : x1 + 1] = 2 if token.confidence >= SURE else 1
    writing = np.vstack([ink.letters, ink.smudges])
    x, y = (centres(writing) // step).astype(int).T
    lengths = (writing[:, 2] - writing[:, 0]) / ink.letter_height
    missed, unsure, sure = np.bincount(states[y, x], lengths, 3).tolist()
    return Account(sure, unsure, missed)


def missed_words(ink: Ink, lines: list[Fragment], letter_height: float) -> list[Rect]:
    """Boxes around the cells of a table without rules that no word covers.

    Tesseract passes over a column of short words. Unlike the pieces of a signature or a stamp, such a cell
    has clear paper all round it and stands level with a word that was read.
    """
    tokens = [token for line in lines for token in line]
    rows = np.array([(token.y0 + token.y1) / 2 for token in tokens if token.confidence >= _LEGIBLE_LINE])
    rest = ink.mask.copy()
    for token in tokens:
        crop(rest, token[1:5])[:] = 0
    step = 2
    blots = cv2.dilate(rest[::step, ::step], kernel(1.2 * letter_height / step, 0.3 * letter_height / step))
    boxes = []
    for outline in cv2.findContours(blots, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        left, top, width, height = (step * value for value in cv2.boundingRect(outline))
        x, y, width, height = cv2.boundingRect(crop(rest, (left, top, left + width, top + height)))
        x0, y0, x1, y1 = left + x, top + y, left + x + width, top + y + height
        is_wordlike = 0.8 * letter_height < height < 2.6 * letter_height and width > 0.3 * height
        # A binding leaves solid marks along the sheet's edge.
        is_binding = min(x0, rest.shape[1] - x1) < 1.5 * letter_height or (
            width > height and np.count_nonzero(crop(rest, (x0, y0, x1, y1))) > 0.75 * width * height
        )
        if is_wordlike and not is_binding and (abs(rows - (y0 + y1) / 2) < 0.4 * letter_height).any():
            around = (
                x0 - 2 * letter_height,
                y0 - letter_height / 4,
                x1 + 2 * letter_height,
                y1 + letter_height / 4,
            )
            if np.count_nonzero(crop(ink.mask, around)) < 1.1 * np.count_nonzero(
                crop(rest, (x0, y0, x1, y1))
            ):
                margin = letter_height / 3
                boxes.append((x0 - margin, y0 - margin, x1 + margin, y1 + margin))
    return boxes[::-1]


def forms_a_column(rects: list[Rect], letter_height: float) -> bool:
    """Whether three of the boxes stand one under the other."""
    return any(
        sum(abs(other[side] - rect[side]) < letter_height / 2 for other in rects) >= 3
        for rect in rects
        for side in (0, 2)
    )

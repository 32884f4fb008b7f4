"""Reads one picture, taking only as many steps as it needs."""

from dataclasses import dataclass, replace

from veredas_desktop.corpus.layout.lines import arrange
from veredas_desktop.corpus.layout.shapes import Fragment, Rect, bounds, holds
from veredas_desktop.corpus.layout.tables import Grid
from veredas_desktop.corpus.ocr import rapid, tesseract
from veredas_desktop.corpus.ocr.exponents import with_exponents
from veredas_desktop.corpus.ocr.ink import (
    Gray,
    Ink,
    find_ink,
    find_smudges,
    is_marked,
    is_mostly_paper,
    remove_specks,
    whitened,
)
from veredas_desktop.corpus.ocr.preparation import Straightened, likely_turn, remove_rules, straighten
from veredas_desktop.corpus.ocr.rereading import is_doubtful, reread_boxes, reread_page, suspect_stretches
from veredas_desktop.corpus.ocr.result import EngineFailure, OcrResult, Outcome
from veredas_desktop.corpus.ocr.tesseract import read_with_tesseract, written_cells
from veredas_desktop.corpus.ocr.trust import Account, account_for, margins_apart, without_noise

# Shares of the writing that was read with confidence.
_RIGHT_WAY_UP, _CLEAN = 0.4, 0.85
# In letters. Less is a stray mark on a page, or a logo in a figure.
_LEAST_ON_A_PAGE, _LEAST_IN_A_FIGURE = 3, 8
# A page with more ink than this and no rows of letters is static, which the engines take minutes over.
_DENSEST_INK = 0.3


@dataclass(frozen=True)
class _Attempt:
    """The page turned one way, without its rules, and what has been read on it so far."""

    page: Straightened
    ink: Ink
    letter_height: float
    grids: list[Grid]
    cells: list[list[Rect]]
    lines: list[Fragment]

    @property
    def kept(self) -> list[Fragment]:
        return without_noise(self.lines, self.letter_height)

    @property
    def account(self) -> Account:
        return account_for(self.ink, self.kept)


def read_picture(gray: Gray, dpi: float, *, figure: bool = False) -> OcrResult:
    """A `figure` is a picture on a page with other text. Unlike a scan, it may well hold no writing."""
    white = whitened(gray, dpi)
    ink = find_ink(white, dpi)
    if figure and not _has_writing(ink):
        return OcrResult(Outcome.BLANK)
    if not figure and len(ink.letters) < _LEAST_ON_A_PAGE and not is_marked(gray, dpi):
        return OcrResult(Outcome.BLANK)
    if ink.mask.mean() > 255 * _DENSEST_INK and not _has_writing(ink):
        return OcrResult(Outcome.ILLEGIBLE)
    if not tesseract.available() and not rapid.available():
        return OcrResult(Outcome.NO_ENGINE)
    try:
        attempt = _with_second_reading(_right_way_up(white, ink, dpi))
        attempt = replace(attempt, lines=with_exponents(attempt.page.gray, attempt.lines))
    except EngineFailure:
        return OcrResult(Outcome.FAILED)
    account = attempt.account
    outcome = account.outcome
    if figure and outcome is not Outcome.READ and not (account.total > 40 and is_mostly_paper(gray)):
        outcome = Outcome.NOT_WRITING if outcome is Outcome.ILLEGIBLE else Outcome.READ
    if outcome is Outcome.ILLEGIBLE and account.total < 12 and not is_marked(gray, dpi):
        return OcrResult(Outcome.BLANK)
    if outcome not in (Outcome.READ, Outcome.PARTLY_READ):
        return OcrResult(outcome)
    lines = arrange(margins_apart(attempt.kept, attempt.letter_height), attempt.grids)
    return OcrResult(outcome, lines, attempt.page.to_picture, attempt.page.turn, account.sure_share < _CLEAN)


def _has_writing(ink: Ink) -> bool:
    """Whether enough marks stand in rows. Foliage and gravel break into marks too, but not in rows."""
    return len(ink.letters) >= _LEAST_IN_A_FIGURE and len(ink.letters) > 0.3 * len(ink.marks)


def _right_way_up(white: Gray, ink: Ink, dpi: float) -> _Attempt:
    likely = likely_turn(ink)
    turns = [likely, (likely + 180) % 360]
    if ink.sideways or len(ink.letters) < 0.5 * len(ink.marks):
        turns += [(likely + 90) % 360, (likely + 270) % 360]
    attempts = []
    for turn in turns:
        attempts.append(_first_reading(straighten(white, ink, dpi, turn), ink.letter_height / dpi))
        # Upside down, 6 and 9, 0 and 8 still read with confidence; so a poor result has to be compared.
        if attempts[-1].account.sure_share >= (_RIGHT_WAY_UP if abs(ink.uprightness) > 0.3 else 0.65):
            break
    return max(attempts, key=lambda attempt: attempt.account.sure * (1.2 if attempt is attempts[0] else 1))


def _first_reading(page: Straightened, letter_inches: float) -> _Attempt:
    letter_height = (letter_inches or 0.08) * page.dpi
    grids, dividers = remove_rules(page.gray, letter_height)
    remove_specks(page.gray, letter_height)
    ink = find_ink(page.gray, page.dpi, upright=True)
    ink = replace(ink, smudges=find_smudges(page.gray, ink.mask, letter_height))
    cells = written_cells(ink, grids, letter_height)
    if tesseract.available():
        try:
            lines = read_with_tesseract(page.gray, cells, dividers)
            return _Attempt(page, ink, letter_height, grids, cells, lines)
        except EngineFailure:
            if not rapid.available():
                raise
    return _Attempt(page, ink, letter_height, grids, [], reread_page(page.gray, [], letter_height))


def _with_second_reading(attempt: _Attempt) -> _Attempt:
    if not tesseract.available():
        return attempt
    account, gray = attempt.account, attempt.page.gray
    if account.sure_share < _CLEAN or account.missed > 60:
        if rapid.available():
            return replace(attempt, lines=reread_page(gray, attempt.lines, attempt.letter_height))
    elif (rects := _doubtful_boxes(attempt)) and rapid.available():
        return replace(attempt, lines=reread_boxes(gray, attempt.lines, rects))
    return attempt


def _doubtful_boxes(attempt: _Attempt) -> list[Rect]:
    """On a page that read well: short cells left empty or in doubt, and suspect numbers or units."""
    height, kept = attempt.letter_height, attempt.kept
    rects = []
    for cell in (rect for table in attempt.cells for rect in table if rect[3] - rect[1] < 3.5 * height):
        words = [token for line in kept for token in line if holds(cell, token)]
        if not words or (len(words) < 4 and is_doubtful(words)):
            rects.append(cell)
    for line in kept:
        for words in suspect_stretches(line):
            if not any(holds(rect, words[0]) for rect in rects):
                x0, y0, x1, y1 = bounds(words)
                rects.append((x0 - height / 4, y0 - height / 3, x1 + height / 4, y1 + height / 3))
    return rects

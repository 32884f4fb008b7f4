"""Reads one picture, taking only as many steps as it needs."""

from contextlib import suppress
from dataclasses import dataclass, replace

from veredas_desktop.corpus.layout.lines import arrange, insert_beside
from veredas_desktop.corpus.layout.shapes import Fragment, Rect, area, bounds, holds, intersection
from veredas_desktop.corpus.layout.strikes import mark_struck
from veredas_desktop.corpus.layout.tables import Grid, Rule
from veredas_desktop.corpus.ocr import rapid, tesseract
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
from veredas_desktop.corpus.ocr.numbers import with_commas_checked, with_exponents
from veredas_desktop.corpus.ocr.preparation import (
    Straightened,
    find_strikes,
    likely_turn,
    remove_rules,
    straighten,
)
from veredas_desktop.corpus.ocr.rereading import (
    is_doubtful,
    reread_boxes,
    reread_page,
    suspect_stretches,
)
from veredas_desktop.corpus.ocr.result import EngineFailure, OcrResult, Outcome
from veredas_desktop.corpus.ocr.tesseract import read_with_tesseract, written_cells
from veredas_desktop.corpus.ocr.trust import (
    Account,
    account_for,
    forms_a_column,
    margins_apart,
    mean_confidence,
    missed_words,
    without_noise,
)

# Shares of the writing that was read with confidence.
_RIGHT_WAY_UP, _CLEAN = 0.4, 0.85
# In letters. Less is a stray mark on a page, or a logo in a figure.
_LEAST_ON_A_PAGE, _LEAST_IN_A_FIGURE = 3, 8
# A page with more ink than this and no rows of letters is static, which the engines take minutes over.
_DENSEST_INK = 0.3
# More is a map or a drawing, and the page is reported as partly read.
_MOST_MISSED_WORDS = 200
_LEGIBLE_ALONE = 60


@dataclass(frozen=True)
class _Attempt:
    """The page turned one way, without its rules, and what has been read on it so far."""

    page: Straightened
    ink: Ink
    letter_height: float
    grids: list[Grid]
    cells: list[list[Rect]]
    strikes: list[Rule]
    lines: list[Fragment]

    @property
    def kept(self) -> list[Fragment]:
        return without_noise(self.lines, self.letter_height)

    @property
    def account(self) -> Account:
        return account_for(self.ink, self.kept)

    @property
    def missed_cells(self) -> list[Rect]:
        """Those wider than a letter. A lone stroke is more often a mark than a digit."""
        boxes = missed_words(self.ink, self.kept, self.letter_height)
        return [box for box in boxes if box[2] - box[0] > 2 * self.letter_height]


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
        attempt = _with_missed_words(_right_way_up(white, ink, dpi))
        attempt = _with_numbers_checked(_with_second_reading(attempt))
    except EngineFailure:
        return OcrResult(Outcome.FAILED)
    account = attempt.account
    outcome, kept, height = account.outcome, attempt.kept, attempt.letter_height
    missed = attempt.missed_cells
    if outcome is Outcome.READ and forms_a_column(missed, height):
        outcome = Outcome.PARTLY_READ
    if figure and outcome is not Outcome.READ and not (account.total > 40 and is_mostly_paper(gray)):
        outcome = Outcome.NOT_WRITING if outcome is Outcome.ILLEGIBLE else Outcome.READ
    if outcome is Outcome.ILLEGIBLE and account.total < 12 and not is_marked(gray, dpi):
        return OcrResult(Outcome.BLANK)
    if outcome not in (Outcome.READ, Outcome.PARTLY_READ):
        return OcrResult(outcome)
    lines = arrange(margins_apart(kept, height), attempt.grids)
    struck = mark_struck(lines, [stroke for stroke in attempt.strikes if _spans_a_word(stroke, kept)])
    return OcrResult(
        outcome,
        lines,
        attempt.page.to_picture,
        attempt.page.turn,
        account.sure_share < _CLEAN or bool(missed),
        struck,
    )


def _spans_a_word(stroke: Rule, lines: list[Fragment]) -> bool:
    """Large bold letters run together into a stroke too, but not for a whole word."""
    return any(
        token.y0 < stroke.at < token.y1
        and min(token.x1, stroke.end) - max(token.x0, stroke.start) > 0.8 * (token.x1 - token.x0)
        for line in lines
        for token in line
    )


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
    strikes = find_strikes(page.gray, letter_height)
    grids, dividers = remove_rules(page.gray, letter_height)
    remove_specks(page.gray, letter_height)
    ink = find_ink(page.gray, page.dpi, upright=True)
    ink = replace(ink, smudges=find_smudges(page.gray, ink.mask, letter_height))
    cells = written_cells(ink, grids, letter_height)
    if tesseract.available():
        try:
            lines = read_with_tesseract(page.gray, cells, dividers, letter_height)
            return _Attempt(page, ink, letter_height, grids, cells, strikes, lines)
        except EngineFailure:
            if not rapid.available():
                raise
    return _Attempt(page, ink, letter_height, grids, [], strikes, reread_page(page.gray, [], letter_height))


def _with_second_reading(attempt: _Attempt) -> _Attempt:
    if not tesseract.available():
        return attempt
    account, gray = attempt.account, attempt.page.gray
    if account.sure_share < _CLEAN or account.missed > 60:
        if rapid.available():
            return replace(
                attempt,
                lines=reread_page(gray, attempt.lines, attempt.letter_height, coarse=attempt.page.coarse),
            )
    elif (rects := _doubtful_boxes(attempt)) and rapid.available():
        return replace(attempt, lines=reread_boxes(gray, attempt.lines, rects))
    return attempt


def _with_missed_words(attempt: _Attempt) -> _Attempt:
    """Tesseract reads, each alone, the words that it passed over when it divided the page into blocks."""
    kept = attempt.kept
    rects = missed_words(attempt.ink, kept, attempt.letter_height)
    if not (kept and 0 < len(rects) <= _MOST_MISSED_WORDS and tesseract.available()):
        return attempt
    lines = attempt.lines.copy()
    with suppress(EngineFailure):
        for rect, found in zip(rects, tesseract.read_boxes(attempt.page.gray, rects), strict=True):
            if len(found) == 1 and mean_confidence(found[0]) >= _LEGIBLE_ALONE:
                # What it had made of them was dropped as noise.
                lines = [rest for line in lines if (rest := [t for t in line if not holds(rect, t)])]
                insert_beside(lines, found[0])
    return replace(attempt, lines=lines)


def _with_numbers_checked(attempt: _Attempt) -> _Attempt:
    lines = with_exponents(attempt.page.gray, attempt.lines)
    return replace(
        attempt, lines=with_commas_checked(attempt.page.gray, lines) if attempt.page.coarse else lines
    )


def _doubtful_boxes(attempt: _Attempt) -> list[Rect]:
    """On a page that read well: short cells in doubt, suspect numbers or units, and words still missed."""
    height, kept = attempt.letter_height, attempt.kept
    rects = []
    for cell in (rect for table in attempt.cells for rect in table if rect[3] - rect[1] < 3.5 * height):
        words = [token for line in kept for token in line if holds(cell, token)]
        if not words or (len(words) < 4 and is_doubtful(words)):
            rects.append(cell)
    for line in kept:
        for words in suspect_stretches(line, coarse=attempt.page.coarse):
            if not any(holds(rect, words[0]) for rect in rects):
                x0, y0, x1, y1 = bounds(words)
                rects.append((x0 - height / 4, y0 - height / 3, x1 + height / 4, y1 + height / 3))
    missed = attempt.missed_cells[:_MOST_MISSED_WORDS]
    return rects + [box for box in missed if not any(area(intersection(box, rect)) for rect in rects)]

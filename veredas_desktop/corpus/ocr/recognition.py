"""Reads one picture, and judges how far the reading can be trusted."""

from veredas_desktop.corpus.layout.lines import arrange
from veredas_desktop.corpus.layout.shapes import Affine
from veredas_desktop.corpus.ocr import tesseract
from veredas_desktop.corpus.ocr.ink import Gray, find_ink, whitened
from veredas_desktop.corpus.ocr.reading import EngineFailure, Outcome, Reading


def read_picture(gray: Gray, dpi: float) -> Reading:
    white = whitened(gray, dpi)
    ink = find_ink(white, dpi)
    if len(ink.letters) < 3 and gray.std() < 8:
        return Reading(Outcome.BLANK)
    if not tesseract.available():
        return Reading(Outcome.NO_ENGINE)
    try:
        fragments = tesseract.recognise(white)
    except EngineFailure:
        return Reading(Outcome.FAILED)
    tokens = [token for fragment in fragments for token in fragment]
    sure = sum(len(token.text) for token in tokens if token.confidence >= 70)
    if sure < max(4, 0.5 * sum(len(token.text) for token in tokens)):
        return Reading(Outcome.ILLEGIBLE)
    return Reading(Outcome.READ, arrange(fragments), Affine(a=1 / gray.shape[1], d=1 / gray.shape[0]))

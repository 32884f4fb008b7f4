"""Decides how one page is read."""

import math
from functools import partial

import pymupdf

from veredas_desktop.corpus.layout.lines import arrange
from veredas_desktop.corpus.layout.pages import Draft
from veredas_desktop.corpus.layout.shapes import Passage, area
from veredas_desktop.corpus.readers.pdf.content import page_content
from veredas_desktop.corpus.readers.pdf.rules import ruled_grids
from veredas_desktop.corpus.readers.pdf.words import text_runs
from veredas_desktop.corpus.readers.scanning import MAX_OCR_PIXELS, OcrQueue, PendingPage, Scan


class PageReader:
    def __init__(self, queue: OcrQueue) -> None:
        self._queue = queue

    def start(self, page: pymupdf.Page) -> PendingPage:
        content = page_content(page)
        draft = Draft(page.number + 1, page.rect.width, page.rect.height, turn=content.turn)
        runs = text_runs(content)
        pictured = sum(area(picture.rect) for picture in content.pictures) / area(content.rect)
        if runs and (pictured < 0.5 or len(content.words) > 60):
            lines = arrange([run.tokens for run in runs], ruled_grids(content))
            draft.passages = [Passage(lines, content.to_page)]
            return PendingPage(draft)
        from veredas_desktop.corpus.ocr.ink import as_gray
        from veredas_desktop.corpus.ocr.recognition import read_picture

        dpi = int(min(300, 72 * math.sqrt(MAX_OCR_PIXELS / area(content.rect))))
        gray = as_gray(page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY).pil_image())
        return PendingPage(draft, [Scan(self._queue.submit(partial(read_picture, gray, dpi)))])

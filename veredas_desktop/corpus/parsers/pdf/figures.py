"""Sends regions of a document's pages to OCR."""

import math
from functools import partial

from veredas_desktop.corpus.layout.shapes import Token, area, holds
from veredas_desktop.corpus.parsers.pdf.content import Content
from veredas_desktop.corpus.parsers.pdf.opening import warned_of_loss
from veredas_desktop.corpus.parsers.pdf.regions import Region
from veredas_desktop.corpus.parsers.scanning import MAX_OCR_PIXELS, OcrQueue, Scan

_LOWEST_DPI, _HIGHEST_DPI, _OUTLINE_DPI = 150, 300, 220
# A poster with few pixels gains nothing from being drawn with more than this along its longer side.
_POSTER_SIDE = 3_500


class RegionScanner:
    """Reads only once a picture that the pages repeat, such as a letterhead."""

    def __init__(self, queue: OcrQueue) -> None:
        self._queue = queue
        self._seen: dict[object, Scan] = {}

    def figure(self, content: Content, region: Region, known: list[Token]) -> Scan:
        if not region.pictures:
            return self.scan(content, region, known, figure=True)
        key = content.to_page, *((picture.rect, picture.digest()) for picture in region.pictures)
        if key not in self._seen:
            self._seen[key] = self.scan(content, region, known, figure=True)
        return self._seen[key]

    def scan(self, content: Content, region: Region, known: list[Token], *, figure: bool = False) -> Scan:
        """Draws the region less the words already `known`, and queues it."""
        import numpy as np

        from veredas_desktop.corpus.ocr.recognition import read_picture
        from veredas_desktop.corpus.parsers.pdf.drawing import draw

        x0, y0, x1, y1 = region.rect
        enough = min(_LOWEST_DPI, 72 * _POSTER_SIDE / max(x1 - x0, y1 - y0))
        wanted = min(max(region.dpi, enough), _HIGHEST_DPI) if region.pictures else _OUTLINE_DPI
        dpi = min(wanted, 72 * math.sqrt(MAX_OCR_PIXELS / area(region.rect)))
        drawing = draw(content, region.rect, dpi)
        for token in known:
            if holds(region.rect, token):
                drawing.image.paste(
                    255, drawing.box((token.x0 - 1, token.y0 - 1, token.x1 + 1, token.y1 + 1))
                )
        read = partial(read_picture, np.asarray(drawing.image), max(dpi, _LOWEST_DPI), figure=figure)
        return Scan(
            self._queue.submit(read),
            drawing.to_page,
            content.turn,
            dpi < wanted,
            warned_of_loss(content.page),
        )

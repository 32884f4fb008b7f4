"""Finds the parts of a page whose writing is not in the text layer, and sends them to OCR."""

import hashlib
import math
from collections import Counter
from functools import partial
from typing import NamedTuple

from veredas_desktop.corpus.layout.shapes import Rect, Token, area, bounds, enclosing, holds, intersection
from veredas_desktop.corpus.parsers.pdf.content import Content, Picture, draw
from veredas_desktop.corpus.parsers.pdf.opening import warned_of_loss
from veredas_desktop.corpus.parsers.pdf.words import Run
from veredas_desktop.corpus.parsers.scanning import MAX_OCR_PIXELS, OcrQueue, Scan

# In points. A smaller picture is a logo, a signature or an icon.
_NARROWEST, _LOWEST, _SMALLEST_AREA = 60, 9, 2_500
_LETTERHEAD_SHARE, _LETTERHEAD_AREA = 0.14, 12_000
_TOUCHING = 3
_FEWEST_OUTLINES = 12
# A map scatters thousands of shapes. Past this many, they are all one region.
_MOST_REGIONS = 100
# Of a picture's area. With this much text typed over it, it is a watermark or a background.
_BACKDROP_SHARE = 0.12

_LOWEST_DPI, _HIGHEST_DPI, _OUTLINE_DPI = 150, 300, 220
# A poster with few pixels gains nothing from being drawn with more than this along its longer side.
_POSTER_SIDE = 3_500
_LETTERHEAD_PIXELS = 1_500_000


class Region(NamedTuple):
    """With no pictures, it is made of drawn shapes, and any resolution suits it."""

    rect: Rect
    pictures: tuple[Picture, ...] = ()
    letters: float = 0

    @property
    def dpi(self) -> float:
        largest = max((area(picture.rect) for picture in self.pictures), default=0)
        return max((picture.dpi for picture in self.pictures if area(picture.rect) > largest / 10), default=0)


def picture_regions(content: Content, typed: list[Token]) -> list[Region]:
    """Pictures that touch are one region: scanners and printer drivers cut a page into strips."""
    pictures = [picture for picture in content.pictures if picture.is_detailed]
    # A translucent picture repeated across the page is a watermark.
    copies = Counter(picture.address for picture in pictures if not picture.opaque)
    regions: list[Region] = []
    for picture in pictures:
        if copies[picture.address] < 4 and not _is_backdrop(picture.rect, typed):
            _add(regions, Region(picture.rect, (picture,)), _TOUCHING)
    return [region for region in regions if _could_hold_writing(region.rect, content.rect)]


def _is_backdrop(rect: Rect, typed: list[Token]) -> bool:
    if area(rect) < _SMALLEST_AREA:
        return False
    return sum(area(token[1:5]) for token in typed if holds(rect, token)) > _BACKDROP_SHARE * area(rect)


def outline_regions(content: Content) -> list[Region]:
    """Crowds of small filled curves, which is what text becomes when it is converted to outlines."""
    regions: list[Region] = []
    for vector in content.vectors:
        if not vector["isrect"] and not vector["stroked"]:
            x0, y0, x1, y1 = rect = intersection(vector["bbox"], content.rect)
            if 4 < y1 - y0 < 40 and x1 - x0 > 0.5:
                # One path may be a letter, a word or a line.
                _add(
                    regions,
                    Region(_grown(rect, 3), (), min(max((x1 - x0) / (y1 - y0), 1), 6)),
                    1.5 * (y1 - y0),
                )
    return [r for r in regions if r.letters >= _FEWEST_OUTLINES and _could_hold_writing(r.rect, content.rect)]


def regions_around(runs: list[Run], content: Content) -> list[Region]:
    regions: list[Region] = []
    for run in runs:
        _add(regions, Region(intersection(_grown(bounds(run.tokens), 3), content.rect)), 30)
    return regions


def _add(regions: list[Region], new: Region, reach: float) -> None:
    if len(regions) >= _MOST_REGIONS:
        reach = math.inf
    while touching := [other for other in regions if area(intersection(other.rect, _grown(new.rect, reach)))]:
        regions[:] = [other for other in regions if not any(other is part for part in touching)]
        parts = [*touching, new]
        pictures = sum((part.pictures for part in parts), ())
        new = Region(enclosing(part.rect for part in parts), pictures, sum(part.letters for part in parts))
    regions.append(new)


def _grown(rect: Rect, by: float) -> Rect:
    return rect[0] - by, rect[1] - by, rect[2] + by, rect[3] + by


def _could_hold_writing(rect: Rect, page: Rect) -> bool:
    x0, y0, x1, y1 = rect
    in_letterhead = y1 < _LETTERHEAD_SHARE * page[3] or y0 > (1 - _LETTERHEAD_SHARE) * page[3]
    smallest = _LETTERHEAD_AREA if in_letterhead else _SMALLEST_AREA
    return max(x1 - x0, y1 - y0) >= _NARROWEST and min(x1 - x0, y1 - y0) >= _LOWEST and area(rect) >= smallest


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
        if figure and drawing.image.width * drawing.image.height < _LETTERHEAD_PIXELS:
            pixels = f"{drawing.image.size} {dpi}".encode() + drawing.image.tobytes()
            reading = self._queue.submit_once(hashlib.sha256(pixels).digest(), read)
        else:
            reading = self._queue.submit(read)
        return Scan(
            reading,
            drawing.to_page,
            content.turn,
            dpi < wanted,
            warned_of_loss(content.page),
        )

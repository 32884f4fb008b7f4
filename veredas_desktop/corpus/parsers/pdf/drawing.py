"""Draws part of a page in grey, to check what is visible or to give it to OCR."""

import math
from typing import NamedTuple

import pymupdf
from PIL import Image

from veredas_desktop.corpus.layout.shapes import Affine, Rect
from veredas_desktop.corpus.parsers.pdf.content import Content


class Drawing(NamedTuple):
    """`to_pixels` starts from the content's points, and `to_page` from fractions of the image."""

    image: Image.Image
    to_pixels: Affine
    to_page: Affine

    def box(self, rect: Rect) -> tuple[int, int, int, int]:
        """The pixels that `rect` touches, kept inside the image."""
        x0, y0, x1, y1 = self.to_pixels.rect(*rect)
        width, height = self.image.size
        left, top = min(max(int(x0), 0), width - 1), min(max(int(y0), 0), height - 1)
        return left, top, min(max(math.ceil(x1), left + 1), width), min(max(math.ceil(y1), top + 1), height)


def draw(content: Content, rect: Rect, dpi: float) -> Drawing:
    scale = dpi / 72
    pixmap = content.page.get_pixmap(
        matrix=content.matrix * pymupdf.Matrix(scale, scale),
        clip=pymupdf.Rect(rect) * ~content.matrix,
        colorspace=pymupdf.csGRAY,
    )
    image = Image.frombytes("L", (pixmap.width, pixmap.height), pixmap.samples_mv)
    to_points = Affine(pixmap.width / scale, 0, 0, pixmap.height / scale, pixmap.x / scale, pixmap.y / scale)
    return Drawing(image, Affine(scale, 0, 0, scale, -pixmap.x, -pixmap.y), to_points.then(content.to_page))

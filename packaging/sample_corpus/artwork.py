"""Emblems, rubber stamps and signatures, drawn as vectors."""

import random
from collections.abc import Callable, Sequence

from pymupdf import Font, Matrix, Page, Point, Rect

Colour = tuple[float, float, float]
Emblem = Callable[[Page, Point, Colour], None]

WHITE = (1.0, 1.0, 1.0)
PEN_INK = (0.1, 0.16, 0.5)
STAMP_INK = (0.22, 0.25, 0.62)


def seal(page: Page, centre: Point, colour: Colour) -> None:
    page.draw_circle(centre, 20, color=colour, width=1.4)
    page.draw_circle(centre, 17, color=None, fill=colour)
    tip, base = centre + Point(8, -10), centre + Point(-7, 9)
    for bulge in (Point(-12, -9), Point(12, 9)):
        page.draw_curve(base, centre + bulge, tip, color=WHITE, fill=WHITE, width=0.3)
    page.draw_line(base, centre + Point(4, -5), color=colour, width=0.9)


def drop(page: Page, centre: Point, colour: Colour) -> None:
    page.draw_circle(centre + Point(0, 6), 13, color=None, fill=colour)
    peak = [centre + Point(x, y) for x, y in ((-11.2, -0.6), (0, -20), (11.2, -0.6))]
    page.draw_polyline(peak, color=None, fill=colour, closePath=True)
    start, bend, end = (centre + Point(x, y) for x, y in ((-8, 6), (-8, 14), (0, 14)))
    page.draw_curve(start, bend, end, color=WHITE, width=1.5, lineCap=1)


def diamond(page: Page, centre: Point, colour: Colour) -> None:
    for reach, fill in ((20, colour), (12, WHITE), (6, colour)):
        corners = [centre + Point(x, y) * reach for x, y in ((-1, 0), (0, -1), (1, 0), (0, 1))]
        page.draw_polyline(corners, color=None, fill=fill, closePath=True)


def stamp(page: Page, centre: Point, lines: Sequence[str]) -> None:
    size, leading, font = 11, 15, Font("hebo")
    askew = (centre, Matrix(3))
    half = Point(max(font.text_length(line, size) for line in lines) / 2 + 16, len(lines) * leading / 2 + 7)
    for inset, width in ((0, 1.6), (3, 0.5)):
        frame = Rect(centre - half + inset, centre + half - inset)
        page.draw_rect(frame, color=STAMP_INK, width=width, radius=0.08, morph=askew)
    for index, line in enumerate(lines):
        start = centre + Point(-font.text_length(line, size) / 2, (index - len(lines) / 2) * leading + size)
        page.insert_text(start, line, fontname="hebo", fontsize=size, color=STAMP_INK, morph=askew)


def signature(page: Page, middle: Point, role: str) -> None:
    """A scrawl that spells nothing, and is the same wherever that role signs."""
    hand = random.Random(role)
    shape = page.new_shape()
    pen = middle + Point(-48, -7)
    for index in range(9):
        height = 36 if index == 0 else hand.choice((8, 10, 13, 26))
        step = 7 + 5 * hand.random()
        end = Point(pen.x + step, middle.y - 6 - index * 0.6 - 3 * hand.random())
        slant = height * 0.4
        shape.draw_bezier(pen, pen + Point(step + slant, -height), pen + Point(slant - step, -height), end)
        pen = end
    shape.draw_bezier(pen, pen + Point(45, -8), middle + Point(10, -9), middle + Point(-36, -2))
    shape.finish(color=PEN_INK, width=0.8, closePath=False, lineCap=1, lineJoin=1)
    shape.commit()

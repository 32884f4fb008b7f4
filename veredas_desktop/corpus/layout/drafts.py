"""A page while it is being read."""

from dataclasses import dataclass, field

from veredas_desktop.corpus.layout.shapes import Affine, Passage, PlacedLine, Rect, bounds, enclosing
from veredas_desktop.domain.pages import Origin

# From fractions of the page as displayed to fractions of the page turned upright.
_UPRIGHT = {
    0: Affine(),
    90: Affine(0, 1, -1, 0, 1, 0),
    180: Affine(-1, 0, 0, -1, 1, 1),
    270: Affine(0, -1, 1, 0, 0, 1),
}


@dataclass
class Draft:
    """A page's lines, with all that a `Page` says about them."""

    number: int
    width: float = 0
    height: float = 0
    passages: list[Passage] = field(default_factory=list)
    origin: Origin = Origin.TEXT
    unread: bool = False
    warnings: list[str] = field(default_factory=list)
    turn: int = 0

    def place(self, line: PlacedLine, to_page: Affine) -> Rect:
        """Where a line stands, in fractions of the upright page."""
        return to_page.then(_UPRIGHT[self.turn]).rect(*bounds(line.tokens()))

    def insert(self, new: Passage) -> None:
        """Puts a picture's lines after the line nearest above it, but never inside a table."""
        left, top, right, _ = enclosing(self.place(line, new.to_page) for line in new.lines)
        above = []
        for index, (lines, to_page) in enumerate(self.passages):
            for after, line in enumerate(lines, 1):
                x0, y0, x1, y1 = self.place(line, to_page)
                inside_table = line.table and after < len(lines) and lines[after].table is line.table
                if (y0 + y1) / 2 < top and not inside_table:
                    in_same_column = x0 < right and x1 > left
                    above.append((y1 + 0.05 * in_same_column, index, after))
        if not above:
            self.passages.insert(0, new)
            return
        _, index, after = max(above)
        lines, to_page = self.passages[index]
        self.passages[index : index + 1] = (
            Passage(lines[:after], to_page),
            new,
            Passage(lines[after:], to_page),
        )

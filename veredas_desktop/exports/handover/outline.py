"""What a report is made of, whichever format it is written in."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from veredas_desktop.exports.handover.logo import Logo
from veredas_desktop.exports.typesetting.blocks import ALERT, GREY, INK, Colour
from veredas_desktop.i18n.language import Language

Tone = Literal["plain", "strong", "muted", "grave", "doubt", "good"]

# Each tone's colour, and whether it is bold.
TONES: dict[Tone, tuple[Colour, bool]] = {
    "plain": (INK, False),
    "strong": (INK, True),
    "muted": (GREY, False),
    "grave": (ALERT, True),
    "doubt": ((0.56, 0.36, 0), True),
    "good": ((0.1, 0.42, 0.24), False),
}
# The fill of a row that spans its table.
BAND: Colour = (0.965, 0.972, 0.978)


class Span(NamedTuple):
    text: str
    tone: Tone = "plain"


# A cell or a paragraph. Each span begins a line.
Lines = Sequence[Span]


class Heading(NamedTuple):
    text: str
    level: int
    new_page: bool = False


class Paragraph(NamedTuple):
    lines: Lines


class Cautions(NamedTuple):
    texts: Sequence[str]


class Table(NamedTuple):
    """`columns` are titles and shares of the width. A row of one cell spans them all, and heads the next."""

    columns: Sequence[tuple[str, float]]
    rows: Sequence[Sequence[Lines]]
    # The positions of the columns that hold figures.
    right: Sequence[int] = ()


Part = Heading | Paragraph | Cautions | Table


class Report(NamedTuple):
    words: Language
    made: datetime
    firm: str
    logo: Logo | None
    title: str
    subtitle: str
    # On every page of a report that is incomplete.
    stamp: str
    parts: Sequence[Part]

    @property
    def name(self) -> str:
        return f"{self.title} · {self.subtitle}"

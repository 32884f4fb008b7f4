"""What OCR made of a picture. Importing this loads no engine."""

from dataclasses import dataclass, field
from enum import Enum, auto

from veredas_desktop.corpus.layout.shapes import Affine, PlacedLine


class Outcome(Enum):
    READ = auto()
    BLANK = auto()
    # Some of the writing was read, and some could not be.
    PARTLY_READ = auto()
    ILLEGIBLE = auto()
    # A photograph or a drawing on a page that has text of its own.
    NOT_WRITING = auto()
    # These two owe nothing to the file, so a later load tries again.
    NO_ENGINE = auto()
    FAILED = auto()


class EngineFailure(Exception):
    """An OCR engine crashed or ran out of time."""


@dataclass(frozen=True)
class OcrResult:
    """`to_picture` takes the lines' coordinates to fractions of the picture as it was given."""

    outcome: Outcome
    lines: list[PlacedLine] = field(default_factory=list)
    to_picture: Affine = field(default_factory=Affine)
    turn: int = 0
    doubtful: bool = False
    struck: bool = False

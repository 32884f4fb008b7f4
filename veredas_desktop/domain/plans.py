"""A question with its options, and what answering it would take."""

from datetime import date
from decimal import Decimal
from enum import StrEnum
from typing import Literal, NamedTuple

from veredas_desktop.domain.coverage import Coverage
from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.spending import Ceiling


class Request(Frozen):
    """None for `sites` or `terms` means "propose them from the question"; an empty tuple means no limit."""

    question: str
    mode: Literal["fixed", "free"] = "fixed"
    recipe: str = "generic"
    sites: tuple[str, ...] | None = None
    terms: tuple[str, ...] | None = None
    regex: str | None = None
    near: int | None = None
    as_of: date | None = None
    max_cost: Decimal | None = None
    max_seconds: float | None = None


class Reach(StrEnum):
    """How far the documents' text travels."""

    EMBEDDED = "embedded"
    LOOPBACK = "loopback"
    PRIVATE = "private"
    EXTERNAL = "external"
    UNKNOWN = "unknown"


class Destination(Frozen):
    reach: Reach
    host: str = ""
    allowed: bool = True

    @property
    def outside(self) -> bool:
        return self.reach in (Reach.EXTERNAL, Reach.UNKNOWN)

    @property
    def summary(self) -> Message:
        state = "" if self.allowed else "_blocked"
        return Message(code=f"destination.{self.reach}{state}", params={"host": self.host})


class Passage(NamedTuple):
    """The characters `text[start:end]` of one page of a document."""

    doc: str
    page: int
    start: int
    end: int


class Chunk(NamedTuple):
    """What one call reads. Its passages are all of one site."""

    passages: tuple[Passage, ...]


class Plan(Frozen):
    """`request` has its sites, terms and date filled in. The model's prices are frozen here."""

    request: Request
    model: ModelLimits
    base_url: str | None
    destination: Destination
    coverage: Coverage
    # The line that introduces each selected document to the model, by its id.
    headers: dict[str, str]
    chunks: tuple[Chunk, ...]
    # Why a selected document will be read only in part even if every call succeeds, by its id.
    gaps: dict[str, Message]
    ceiling: Ceiling
    seconds: float
    # New or changed files that the last load did not reach, and that the coverage therefore lacks.
    files_not_loaded: int = 0
    notices: tuple[Message, ...] = ()

    @property
    def documents(self) -> int:
        return len(self.coverage.selected)

    @property
    def calls(self) -> int:
        return len(self.chunks)

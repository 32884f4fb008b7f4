"""One shape of finding for every mode, and what people decide about it."""

from datetime import datetime
from enum import StrEnum
from typing import Literal

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.pages import Box


class CitationStatus(StrEnum):
    EXACT = "exact"
    APPROXIMATE = "approximate"
    NOT_FOUND = "not_found"


class Span(Frozen):
    """The characters `text[start:end]` of a page."""

    page: int
    start: int
    end: int


class PageBox(Frozen):
    page: int
    box: Box


class Citation(Frozen):
    """A place in an extraction, with its quote and boxes frozen. One that is not found has no place."""

    status: CitationStatus
    quote: str
    doc: str | None = None
    path: str | None = None
    extraction: str | None = None
    spans: tuple[Span, ...] = ()
    boxes: tuple[PageBox, ...] = ()
    cell: str | None = None
    occurrences: int = 0
    warnings: tuple[str, ...] = ()
    # The lowest OCR confidence among its words, from 0 to 100; None if no word came from OCR.
    confidence: int | None = None
    # What the page says, where that is not the quote.
    found_text: str | None = None

    @property
    def page(self) -> int | None:
        return self.spans[0].page if self.spans else None

    @property
    def located(self) -> bool:
        return self.status is not CitationStatus.NOT_FOUND


class FieldValue(Frozen):
    """`text` is as the model gave it; `value` is its ISO date or plain decimal, where it has one."""

    name: str
    kind: Literal["text", "date", "number"] = "text"
    text: str
    value: str | None = None
    # Positions in the finding's citations.
    citations: tuple[int, ...] = ()
    flags: tuple[str, ...] = ()


class Decision(Frozen):
    finding: str
    verdict: Literal["confirm", "reject"]
    by: str
    reason: str | None = None
    at: datetime


class Finding(Frozen):
    """`state` is the machine's word on it. `decision` is a person's, and is stored as an event of its own."""

    id: str
    statement: str
    state: str
    site: str | None = None
    fields: tuple[FieldValue, ...] = ()
    citations: tuple[Citation, ...] = ()
    flags: tuple[str, ...] = ()
    # What was searched, when the finding claims an absence.
    searched: Message | None = None
    # How code arrived at the state, in order.
    explanation: tuple[Message, ...] = ()
    step: int | None = None
    decision: Decision | None = None

    @property
    def located(self) -> bool:
        return any(citation.located for citation in self.citations)

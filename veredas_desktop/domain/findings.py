"""One shape of finding for every mode, and what people decide about it."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Literal

from pydantic import Field

from veredas_desktop.domain.custody import ERASED_STATE
from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.pages import Box

# The states of a finding that no code has judged.
UNJUDGED = ("found", "flagged")
# The states of a passage that answers a question of yes or no.
SAYS_YES, SAYS_NO = "says_yes", "says_no"
# The field in which a finding lists, by id, the unreadable documents whose dates keep them from mattering.
OUT_OF_PERIOD = "out_of_period"


class CitationStatus(StrEnum):
    EXACT = "exact"
    APPROXIMATE = "approximate"
    NOT_FOUND = "not_found"


class Span(Frozen):
    """The characters `text[start:end]` of a page."""

    page: int
    start: int
    end: int

    def __repr__(self) -> str:
        # Findings' ids hash this text, so it must outlive any change to the class or to pydantic.
        return f"Span(page={self.page}, start={self.start}, end={self.end})"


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
    # The SEI number of its document, and its page's number in the bundle. They are not stored when absent,
    # so that older records are written again as they were.
    sei: str | None = Field(default=None, exclude_if=lambda value: value is None)
    bundle_page: int | None = Field(default=None, exclude_if=lambda value: value is None)

    @property
    def page(self) -> int | None:
        return self.spans[0].page if self.spans else None

    @property
    def located(self) -> bool:
        return self.status is not CitationStatus.NOT_FOUND

    def warned(self, warning: str) -> "Citation":
        return self.model_copy(update={"warnings": tuple(dict.fromkeys((*self.warnings, warning)))})


@dataclass(frozen=True)
class Excerpt:
    """What a person points at in a document: a `quote`, or on one page a `box` or `ranges` of its text."""

    doc: str
    page: int | None = None
    quote: str | None = None
    box: Box | None = None
    ranges: tuple[tuple[int, int], ...] = ()
    # The version of the document that they were looking at, if it may not be the run's.
    extraction: str | None = None
    whole_page: bool = False


class FieldValue(Frozen):
    """`text` is as the model gave it; `value` is its ISO date or plain decimal, where it has one."""

    name: str
    kind: Literal["text", "date", "number"] = "text"
    text: str
    value: str | None = None
    # Positions in the finding's citations.
    citations: tuple[int, ...] = ()
    flags: tuple[str, ...] = ()


class Correction(Frozen):
    """All that a person changed in a finding as it was recorded. Fields replace those of the same name."""

    statement: str | None = None
    state: str | None = None
    fields: tuple[FieldValue, ...] = ()


class Decision(Frozen):
    """A confirmation with a `correction` confirms the finding as corrected."""

    finding: str
    verdict: Literal["confirm", "reject"]
    by: str
    reason: str | None = None
    at: datetime
    correction: Correction | None = None
    # The run whose decision this person took over.
    carried_from: str | None = None
    # The number of the sample on which it was accepted, unseen. It comes from an event of its own.
    by_sample: int | None = Field(default=None, exclude=True)


class ReviewNote(Frozen):
    finding: str
    text: str
    by: str
    at: datetime


class Agreement(Frozen):
    """How many of a run's independent attempts made a finding."""

    count: int
    attempts: int


class Finding(Frozen):
    """`decision`, `notes` and `original` come from events of their own, when a run is read back.

    The statement, state and fields are then those that stand after any correction.
    """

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
    agreement: Agreement | None = None
    # The person who found it, where the machine had missed it.
    added_by: str | None = None
    # The question's restrictions that it does not meet: subject, state, period, document, item or parameter.
    misses: tuple[str, ...] = ()
    # It may meet them all, but lacks the state or the date that would tell.
    unsure: bool = False
    # The place of its passage in a ranking, from 1.
    rank: int | None = None
    decision: Decision | None = None
    notes: tuple[ReviewNote, ...] = Field(default=(), exclude=True)
    # The finding as it was recorded, if it has been corrected.
    original: "Finding | None" = Field(default=None, exclude=True)

    @property
    def located(self) -> bool:
        return any(citation.located for citation in self.citations)

    @property
    def stands(self) -> bool:
        """It counts in the totals: nobody has rejected it."""
        return self.decision is None or self.decision.verdict != "reject"

    @property
    def outside(self) -> bool:
        """The question does not ask about it. One that a person has corrected is shown with the rest."""
        return bool(self.misses) and self.original is None

    @property
    def awaits_decision(self) -> bool:
        return self.decision is None and self.state != ERASED_STATE and not self.misses

    @property
    def documents(self) -> set[str]:
        return {citation.doc for citation in self.citations if citation.doc}

    @property
    def search(self) -> str | None:
        """What was searched for an absence, apart from the day on which it was."""
        return repr(sorted({**self.searched.params, "date": ""}.items())) if self.searched else None

    def says_the_same_as(self, other: "Finding") -> bool:
        """In all that a decision rests on."""
        return all(getattr(self, name) == getattr(other, name) for name in _SUBSTANCE)

    def reviewed(self, decision: Decision | None, notes: tuple[ReviewNote, ...]) -> "Finding":
        changes: dict[str, object] = {"decision": decision, "notes": notes}
        if decision and (correction := decision.correction):
            fields = {field.name: field for field in (*self.fields, *correction.fields)}
            changes |= {
                "original": self,
                "statement": correction.statement or self.statement,
                "state": correction.state or self.state,
                "fields": tuple(fields.values()),
            }
        return self.model_copy(update=changes)


_SUBSTANCE = ("statement", "state", "site", "fields", "citations", "flags", "searched", "explanation")

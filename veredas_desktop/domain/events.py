"""The records in a run's hash chain. A run is nothing but these, replayed in order.

They are the stored format: fields may be added, with defaults, but never changed or removed.
"""

from datetime import datetime
from typing import ClassVar

from veredas_desktop.domain.coverage import Coverage, Outcome
from veredas_desktop.domain.custody import Signature
from veredas_desktop.domain.facts import SuppliedFact
from veredas_desktop.domain.findings import Decision, Finding, ReviewNote
from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.plans import Chunk, Destination, FreeCode, Ranked, Reuse
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.review import Check
from veredas_desktop.domain.runs import CodeWork, RunStatus
from veredas_desktop.domain.settings import CalendarSettings, ModelLimits
from veredas_desktop.domain.spending import Ceiling, Spend
from veredas_desktop.domain.stages import LimitRow


class Event(Frozen):
    KIND: ClassVar[str]

    @property
    def blobs(self) -> tuple[str, ...]:
        """The hashes of the other stored content that this record vouches for."""
        return ()


class RunStarted(Event):
    KIND = "run_started"
    request: Request
    model: ModelLimits
    base_url: str | None
    destination: Destination
    ceiling: Ceiling
    free: FreeCode | None = None


class Planned(Event):
    KIND = "planned"
    coverage: Coverage
    headers: dict[str, str]
    chunks: tuple[Chunk, ...]
    gaps: dict[str, Message]
    files_not_loaded: int = 0
    reuses: tuple[Reuse, ...] = ()
    calendar: CalendarSettings = CalendarSettings()
    limits: tuple[LimitRow, ...] = ()
    ranked: Ranked | None = None


class Resumed(Event):
    """A run goes on, under a further ceiling. A new plan follows."""

    KIND = "resumed"
    model: ModelLimits
    base_url: str | None
    destination: Destination
    ceiling: Ceiling


class FactUsed(Event):
    """A copy of a fact that stood when the run was planned, so that it travels with the run."""

    KIND = "fact_used"
    fact: SuppliedFact


class StepTaken(Event):
    """A step without a model."""

    KIND = "step"
    number: int
    kind: str
    summary: Message
    seconds: float = 0
    work: CodeWork | None = None


class CallOpened(Event):
    """Written before the call is sent, so that a crash cannot lose its cost."""

    KIND = "call_opened"
    number: int
    kind: str
    summary: Message
    model: str
    prompt: str
    worst_case: Spend

    @property
    def blobs(self) -> tuple[str, ...]:
        return (self.prompt,)


class CallSettled(Event):
    KIND = "call_settled"
    number: int
    outcome: Message
    reply: str | None = None
    spend: Spend
    usage_reported: bool
    seconds: float

    @property
    def blobs(self) -> tuple[str, ...]:
        return (self.reply,) if self.reply else ()


class DocumentsCovered(Event):
    KIND = "covered"
    outcomes: dict[str, Outcome]
    reason: Message | None = None


class Found(Event):
    KIND = "found"
    finding: Finding


class Withdrawn(Event):
    """Findings that no longer stand, now that a resumed run has read more."""

    KIND = "withdrawn"
    findings: tuple[str, ...]


class Concluded(Event):
    """The answer in a model's own words. One that it had not declared `ready` is only a draft."""

    KIND = "concluded"
    text: str
    ready: bool
    remarks: tuple[Message, ...] = ()


class RunEnded(Event):
    KIND = "run_ended"
    status: RunStatus
    reason: Message | None = None


class Decided(Event):
    KIND = "decided"
    decision: Decision


class Noted(Event):
    KIND = "noted"
    note: ReviewNote


class FindingAdded(Event):
    """A finding that the machine missed, confirmed by the person who found it."""

    KIND = "finding_added"
    finding: Finding
    decision: Decision


class FactSupplied(Event):
    """In the register's chain, or in a run's, where it withdraws the `findings` that it changes."""

    KIND = "fact_supplied"
    fact: SuppliedFact
    findings: tuple[str, ...] = ()


class Recomputed(Event):
    """A finding as it follows from the fact at `position` of this chain."""

    KIND = "recomputed"
    position: int
    finding: Finding


class SampleDrawn(Event):
    """`documents` are the ids drawn from `population`, in the order of the draw. It holds no text."""

    KIND = "sample_drawn"
    number: int
    seed: str
    confidence: int
    population: tuple[str, ...]
    documents: tuple[str, ...]
    by: str
    at: datetime


class SampleChecked(Event):
    KIND = "sample_checked"
    sample: int
    check: Check


class RestSampled(Event):
    """`size` of these findings are drawn with the seed, to be decided one by one. It holds no text."""

    KIND = "rest_sampled"
    number: int
    seed: str
    confidence: int
    findings: tuple[str, ...]
    size: int
    by: str
    at: datetime


class RestAccepted(Event):
    """Confirms these findings unseen, for as long as every finding of the sample stays confirmed."""

    KIND = "rest_accepted"
    sample: int
    findings: tuple[str, ...]
    by: str
    at: datetime


class Undone(Event):
    """Takes back the record at `position` of this chain, which stays there."""

    KIND = "undone"
    position: int
    by: str
    at: datetime


class ConclusionWritten(Event):
    """A person's conclusion on the whole run. It replaces any earlier one, and an empty one withdraws it."""

    KIND = "conclusion_written"
    text: str
    by: str
    at: datetime


class Ticked(Event):
    """A second reviewer checked a finding as it then stood, or took their tick off."""

    KIND = "ticked"
    finding: str
    checked: bool
    by: str
    at: datetime


class PointRaised(Event):
    """A second reviewer's note for the preparer to clear, on a finding or on the whole run."""

    KIND = "point_raised"
    finding: str | None
    text: str
    by: str
    at: datetime


class PointCleared(Event):
    """Answers the point that was raised at `position` of this chain."""

    KIND = "point_cleared"
    position: int
    finding: str | None
    text: str
    by: str
    at: datetime


class Returned(Event):
    """A second reviewer hands the run back, until its preparer signs it again."""

    KIND = "returned"
    text: str
    by: str
    at: datetime


FindingEvent = Found | FindingAdded | Recomputed
FactEvent = FactUsed | FactSupplied
SecondReviewEvent = Ticked | PointRaised | PointCleared | Returned
# What people do in review. Each is anchored in the workspace's chain as it is written.
ReviewEvent = (
    Decided
    | Noted
    | FindingAdded
    | FactSupplied
    | Recomputed
    | SampleDrawn
    | SampleChecked
    | RestSampled
    | RestAccepted
    | Undone
    | ConclusionWritten
    | SecondReviewEvent
)


class Signed(Event):
    KIND = "signed"
    signature: Signature

    @property
    def blobs(self) -> tuple[str, ...]:
        return (self.signature.manifest, self.signature.outline)


class HeadRecorded(Event):
    """In the workspace's own chain: how far a run's chain had come."""

    KIND = "head"
    run: str
    length: int
    head: str

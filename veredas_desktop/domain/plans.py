"""What answering a request would take: the documents, the calls and the ceiling."""

from collections.abc import Mapping
from decimal import Decimal
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from veredas_desktop.domain.coverage import Coverage
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.facts import SuppliedFact
from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.notes import Note
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.settings import CalendarSettings, ModelLimits
from veredas_desktop.domain.spending import Ceiling, Spend
from veredas_desktop.domain.stages import LimitRow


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


class Offer(Frozen):
    """A single call, as it is shown before it is made."""

    model: str
    destination: Destination
    ceiling: Spend
    # The bytes to download and the bytes to keep, if the model must be fetched first.
    download: tuple[int, int] | None = None


class Passage(NamedTuple):
    """The characters `text[start:end]` of one page of a document."""

    doc: str
    page: int
    start: int
    end: int


class Chunk(NamedTuple):
    """What one call reads. Its passages are all of one site."""

    passages: tuple[Passage, ...]
    # The Map stage that reads it.
    stage: str = ""


class Inquiry(Frozen):
    """One call whose answer a peek needs before it reads. Those with one `key` are asked once."""

    key: str
    # The document that the prompt quotes.
    doc: str
    summary: Message
    system: str
    text: str
    # The JSON schema of the reply.
    form: dict[str, Any]
    # The peek that asks.
    rule: str = ""


class Reuse(NamedTuple):
    """A passage that a step of some run has read, with the hashes of the records that it gave."""

    stage: str
    passage: Passage
    run: str
    step: int
    records: tuple[str, ...]


class Ranked(Frozen):
    """The passages that a run reads, best first, out of `total` in its scope."""

    passages: tuple[Passage, ...]
    total: int
    # The share of the scope that could be ranked by meaning as well as by words.
    by_meaning: float = 0
    # The search words that went with the question. None until the model has given them.
    words: tuple[str, ...] | None = None
    # The documents that each have their own answer, as licences do to "what is the licence's validity?".
    each_of: tuple[str, ...] = ()

    @property
    def is_whole(self) -> bool:
        return len(self.passages) >= self.total

    @property
    def awaits_words(self) -> bool:
        return self.words is None and not self.is_whole


class FreeCode(Frozen):
    """Who writes the code in free-code mode, where it runs, and its limits."""

    root: ModelLimits
    base_url: str | None
    destination: Destination
    sandbox: Literal["docker", "embedded"]
    step_seconds: float
    max_turns: int
    max_depth: int
    working_tokens: int
    whole_outputs: int
    # The holidays that the code's deadlines are counted with.
    calendar: CalendarSettings


class Outline(NamedTuple):
    """A plan's figures, to set beside another's."""

    documents: int
    calls: int
    seconds: float
    ceiling: Ceiling
    # Worked out from the pages' sizes, so the plan itself may differ by a few per cent.
    is_estimate: bool = False


class Plan(Frozen):
    """What both modes plan. `request` has its sites, terms and date filled in, and the prices are frozen."""

    request: Request
    model: ModelLimits
    base_url: str | None
    destination: Destination
    coverage: Coverage
    # The line that introduces each selected document to the model, by its id.
    headers: dict[str, str]
    # Why a selected document will be read only in part even if every call succeeds, by its id.
    gaps: dict[str, Message]
    ceiling: Ceiling
    seconds: float
    # New or changed files that the last load did not reach, and that the coverage therefore lacks.
    files_not_loaded: int = 0
    notices: tuple[Message, ...] = ()
    advice: tuple[Message, ...] = ()
    # The notes that go with each site's chunks. The root model's are under None.
    notes: Mapping[str | None, tuple[Note, ...]] = {}
    # How many other notes were allowed, but did not fit.
    notes_left_out: int = 0

    @property
    def notes_given(self) -> tuple[Note, ...]:
        return tuple(dict.fromkeys(note for notes in self.notes.values() for note in notes))

    @property
    def models(self) -> list[tuple[ModelLimits, Destination]]:
        """Each model that would be sent text, the root first."""
        return [(self.model, self.destination)]

    @property
    def needs_a_model(self) -> bool:
        return True

    @property
    def documents(self) -> int:
        return len(self.coverage.selected)

    @property
    def calls(self) -> int:
        """The calls that are known before the run starts."""
        return 0


class FixedPlan(Plan):
    """A plan of the fixed pipeline, with every chunk that will be sent."""

    chunks: tuple[Chunk, ...] = ()
    inquiries: tuple[Inquiry, ...] = ()
    reuses: tuple[Reuse, ...] = ()
    # What each stage gives, where that is known before any call, by its name.
    counts: Mapping[str, int] = {}
    # The pages of each document that a Peek reads in code, by the stage's name.
    pages: Mapping[str, Mapping[str, tuple[int, ...]]] = {}
    chunk_tokens: int = 0
    corpus: Mapping[str, Document] = {}
    calendar: CalendarSettings = CalendarSettings()
    limits: tuple[LimitRow, ...] = ()
    facts: tuple[SuppliedFact, ...] = ()
    # The id of the partial run that this plan continues.
    resumes: str | None = None
    ranked: Ranked | None = None
    # Only in a plan that is made for its outline, and never run.
    is_estimate: bool = False

    @property
    def needs_a_model(self) -> bool:
        return bool(self.calls)

    @property
    def calls(self) -> int:
        return len(self.chunks) + len(self.inquiries) + bool(self.ranked and self.ranked.awaits_words)

    @property
    def one_more_document(self) -> Spend | None:
        """What a document adds, on the average of those that are sent."""
        count = len({passage.doc for chunk in self.chunks for passage in chunk.passages})
        total = self.ceiling.estimate
        return Spend(usd=total.usd / count, input_tokens=total.tokens // count) if count else None

    @property
    def outline(self) -> Outline:
        return Outline(self.documents, self.calls, self.seconds, self.ceiling, self.is_estimate)


class FreePlan(Plan):
    """A plan of free-code mode. Its ceiling is a limit, since the model decides what to read."""

    free: FreeCode
    # All that the root model is told of the corpus.
    overview: str = ""
    # The size of all the documents that the model's code is given.
    characters: int = 0
    # What the latest free-code runs with the same models cost.
    similar_costs: tuple[Decimal, ...] = ()

    @property
    def models(self) -> list[tuple[ModelLimits, Destination]]:
        return list(dict.fromkeys([(self.free.root, self.free.destination), *super().models]))

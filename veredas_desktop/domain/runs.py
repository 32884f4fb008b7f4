"""A run and its steps, as read back from the journal, with the working state of a free-code step."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from itertools import takewhile
from typing import Literal, NamedTuple, TypedDict

from veredas_desktop.domain.coverage import Coverage, Covered, Outcome
from veredas_desktop.domain.custody import ERASED_STATE, GAP, Erasure, Signature
from veredas_desktop.domain.facts import SuppliedFact
from veredas_desktop.domain.findings import OUT_OF_PERIOD, Finding
from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import Destination, FreeCode, Ranked
from veredas_desktop.domain.requests import Kind, Request
from veredas_desktop.domain.review import Act, Conclusion, CorpusChange, RestSample, Sample, SecondReview
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.spending import Ceiling, Spend


class PlanItem(Frozen):
    step: str
    status: Literal["todo", "doing", "done", "dropped"] = "todo"


class Fact(Frozen):
    fact: str
    source: str


class WorkingState(Frozen):
    """The model's own notes. They guide its next turn, and are never evidence."""

    goal: str = ""
    plan: tuple[PlanItem, ...] = ()
    decisions: tuple[str, ...] = ()
    facts: tuple[Fact, ...] = ()
    open_questions: tuple[str, ...] = ()

    def sections(self) -> dict[str, list[str]]:
        """The lines of each part that is not empty."""
        parts = {
            "goal": [self.goal] if self.goal else [],
            "plan": [f"[{item.status}] {item.step}" for item in self.plan],
            "decisions": list(self.decisions),
            "facts": [f"{item.fact} ({item.source})" for item in self.facts],
            "open_questions": list(self.open_questions),
        }
        return {name: lines for name, lines in parts.items() if lines}


class CodeWork(Frozen):
    """One block of code, with the variables and the working state as it left them."""

    code: str
    output: str
    error: str | None = None
    variables: dict[str, str] = {}  # noqa: RUF012
    state: WorkingState = WorkingState()


class RunStatus(StrEnum):
    RUNNING = "running"
    COMPLETE = "complete"
    PARTIAL = "partial"
    STOPPED = "stopped"
    INTERRUPTED = "interrupted"
    FAILED = "failed"


class ChatMessage(TypedDict):
    role: str
    content: str


Prompt = list[ChatMessage]


@dataclass(frozen=True)
class Step:
    """One filter, call or reduction. `prompt` and `reply` are hashes of stored content.

    A call that has no `outcome` yet stands at its worst case.
    """

    number: int
    kind: str
    summary: Message
    at: datetime
    model: str | None = None
    prompt: str | None = None
    reply: str | None = None
    outcome: Message | None = None
    spend: Spend = Spend()  # noqa: RUF009
    usage_reported: bool = False
    seconds: float = 0
    work: CodeWork | None = None


@dataclass(frozen=True)
class Exchange:
    """What a step sent to a model and got back, exactly."""

    prompt: Prompt | None
    reply: str | None


@dataclass(frozen=True)
class RunSummary:
    id: str
    question: str
    mode: str
    status: RunStatus
    started: datetime
    signers: tuple[str, ...]
    # It only read documents for the register, and has nothing to review.
    is_update: bool = False


Verdict = Literal["yes", "no", "cannot_tell"]


class DocumentVerdict(NamedTuple):
    doc: str
    path: str
    verdict: Verdict
    findings: tuple[str, ...]


class Result(NamedTuple):
    """The direct answer. `parts[0]` is its headline, and `findings` are the ids behind it, best first.

    `value` is a count, a `Verdict`, a lookup's text, or None.
    """

    kind: Kind = "list"
    value: int | str | None = None
    parts: tuple[Message, ...] = ()
    findings: tuple[str, ...] = ()
    # A count or a list, by site or by document.
    groups: tuple[tuple[str, int], ...] = ()
    # For "which documents", one verdict for each document in scope.
    documents: tuple[DocumentVerdict, ...] = ()


@dataclass(frozen=True)
class Run:
    id: str
    request: Request
    status: RunStatus
    started: datetime
    seconds: float
    model: ModelLimits
    destination: Destination
    ceiling: Ceiling
    # Why the run is not complete.
    reason: Message | None
    answer: tuple[Message, ...]
    coverage: Coverage
    steps: tuple[Step, ...]
    findings: tuple[Finding, ...]
    signatures: tuple[Signature, ...]
    result: Result = Result()  # noqa: RUF009
    ranked: Ranked | None = None
    stale: bool = False
    free: FreeCode | None = None
    # In free-code mode, the answer in the model's own words.
    conclusion: str | None = None
    # The model had not declared its conclusion ready.
    is_draft: bool = False
    # What the product says of the conclusion.
    remarks: tuple[Message, ...] = ()
    files_not_loaded: int = 0
    # Why it is stale.
    changes: tuple[CorpusChange, ...] = ()
    samples: tuple[Sample, ...] = ()
    rest_samples: tuple[RestSample, ...] = ()
    # All that people did in review, in order.
    acts: tuple[Act, ...] = ()
    # Findings that someone had decided or noted before a resumption withdrew or changed them.
    superseded: tuple[Finding, ...] = ()
    erasures: tuple[Erasure, ...] = ()
    # The position in its chain of the latest record that is neither a signature nor an erasure.
    last_change: int = 0
    # The run as each signature covered it, in the order of `signatures`.
    as_signed: tuple["Run", ...] = ()
    conclusion_by_reviewer: Conclusion | None = None
    second_review: SecondReview = SecondReview()  # noqa: RUF009
    # Those that stood when it was planned, and those supplied in its review.
    facts: tuple[SuppliedFact, ...] = ()

    @property
    def addenda(self) -> tuple[Act, ...]:
        """The changes made after the first signature."""
        return tuple(act for act in self.acts if act.signatures and not act.is_second_review)

    @property
    def unsigned_addenda(self) -> tuple[Act, ...]:
        return tuple(act for act in self.addenda if act.signatures == len(self.signatures))

    def checked_count(self, name: str) -> int:
        """How many of the findings under review this second reviewer has checked."""
        checked = self.second_review.checked_by(name)
        return sum(finding.id in checked for finding in self.under_review) if checked else 0

    @property
    def under_review(self) -> tuple[Finding, ...]:
        """The findings that have a decision, or need one."""
        return tuple(
            f for f in self.findings if f.awaits_decision or (f.decision and f.state != ERASED_STATE)
        )

    @property
    def standing(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.stands)

    @property
    def unreadable_that_matter(self) -> tuple[Covered, ...]:
        """The unreadable documents, less those that a standing finding rules out by their dates."""
        if not self.coverage.unreadable:
            # This spares a pass over every finding after each decision.
            return ()
        lists = (field.text for f in self.standing for field in f.fields if field.name == OUT_OF_PERIOD)
        ruled_out = {doc for text in lists for doc in text.split()}
        return tuple(entry for entry in self.coverage.unreadable if entry.doc not in ruled_out)

    @property
    def unsupported(self) -> bool:
        """A model's answer stands on no located citation."""
        support = (f for f in self.findings if f.stands and "not_chosen" not in f.flags and not f.added_by)
        return bool(self.conclusion) and not any(finding.located for finding in support)

    @property
    def spend(self) -> Spend:
        return sum((step.spend for step in self.steps), Spend())

    @property
    def spend_by_model(self) -> dict[str, Spend]:
        totals: dict[str, Spend] = {}
        for step in self.steps:
            if step.model:
                totals[step.model] = totals.get(step.model, Spend()) + step.spend
        return totals

    def state_at(self, step: Step) -> WorkingState:
        """The root model's working state, as the latest block up to this step left it."""
        attempt = takewhile(lambda s: s.kind != "attempt", reversed(self.steps[: step.number]))
        blocks = (s.work for s in attempt if s.work and s.kind == "code")
        work = step.work or next(blocks, None)
        return work.state if work else WorkingState()

    @property
    def undecided(self) -> int:
        return sum(finding.awaits_decision for finding in self.findings)


def obstacle_to_resuming(run: Run) -> Message | None:
    if run.free:
        return message("resuming.free_code")
    if run.status in (RunStatus.RUNNING, RunStatus.COMPLETE):
        return message(f"resuming.{run.status}")
    return message("resuming.signed") if run.signatures else None


def sites_of(run: Run) -> list[str]:
    """Those that an extract can be made for."""
    sites = {e.site for e in run.coverage.documents if e.site and e.outcome is not Outcome.OUT_OF_SCOPE}
    return sorted(sites - {GAP, *(erasure.site for erasure in run.erasures)})

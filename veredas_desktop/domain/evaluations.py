"""An evaluation: its questions and keys, the conditions that it ran under, its plan and its scores."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import Literal, NamedTuple

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import Plan
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.domain.settings import ModelLimits
from veredas_desktop.domain.spending import Spend
from veredas_desktop.domain.stages import FieldSpec

Mode = Literal["fixed", "free"]
Kind = Literal["lookup", "counting", "crossing"]
KINDS: tuple[Kind, ...] = ("lookup", "counting", "crossing")


class Question(Frozen):
    """A line of a question file. None for `terms` or `site` means "propose them from the question"."""

    id: str
    question: str
    kind: Kind | None = None
    site: str | tuple[str, ...] | None = None
    terms: tuple[str, ...] | None = None
    regex: str | None = None
    as_of: date | None = None
    # These three serve the fixed mode alone.
    recipe: str = "generic"
    near: int | None = None
    fields: tuple[FieldSpec, ...] = ()
    expected_docs: tuple[str, ...]
    expected_answer: str | None = None
    # What a count is of in the fixed mode: "findings", "documents", or the findings in one state.
    counted: str = "findings"


class ModelInUse(Frozen):
    """`base_url` is None for the embedded model."""

    base_url: str | None
    limits: ModelLimits


class Conditions(Frozen):
    """Everything but the question that can change a result. The corpus and the settings are hashes."""

    version: str
    corpus: str
    documents: int
    # The hash of each prompt, recipe and vocabulary, by its file.
    prompts: dict[str, str]
    reader: ModelInUse
    root: ModelInUse | None
    # The calendar and the table of limits.
    settings: str
    free_code_settings: str | None = None

    @property
    def prompts_version(self) -> str:
        """One hash for all the prompts."""
        listing = json.dumps(self.prompts, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        return hashlib.sha256(listing.encode()).hexdigest()


class Listed(Frozen):
    """`blob` is the hash of the question, which is kept where erasure reaches it."""

    blob: str
    kind: Kind


class Protocol(Frozen):
    started: datetime
    questions: tuple[Listed, ...]
    modes: tuple[Mode, ...]
    conditions: Conditions
    as_of: date
    # The most for all the runs together, and each free-code run's share of it.
    max_cost: Decimal | None = None
    free_usd: Decimal | None = None
    # For each run.
    max_seconds: float | None = None


class Verdict(StrEnum):
    RIGHT = "right"
    WRONG_DOCUMENTS = "wrong_documents"
    WRONG_ANSWER = "wrong_answer"
    # The answer agrees with the key, and no citation was located.
    NO_EVIDENCE = "no_evidence"
    # The corpus has no answer, and one was given.
    INVENTED = "invented"
    # The corpus has no answer, and the run did not go far enough to know it.
    UNFINISHED = "unfinished"


class Score(Frozen):
    """Documents are given by id: those of the key that were `found` or `missed`, and the `extra` ones."""

    verdict: Verdict
    status: RunStatus
    found: tuple[str, ...] = ()
    missed: tuple[str, ...] = ()
    extra: tuple[str, ...] = ()
    citations: int = 0
    located: int = 0
    usd: Decimal = Decimal(0)
    seconds: float = 0

    @property
    def right(self) -> bool:
        return self.verdict is Verdict.RIGHT


class Attempt(Frozen):
    """A run of the question at this position. It is recorded as it starts, and again with its score."""

    question: int
    mode: Mode
    run: str
    score: Score | None = None


@dataclass(frozen=True)
class Evaluation:
    """A question that was erased is None. `attempts` has the last one of each question and mode."""

    id: str
    protocol: Protocol
    status: RunStatus
    questions: tuple[Question | None, ...]
    attempts: tuple[Attempt, ...]
    # Of every run, those that were abandoned too.
    usd: Decimal
    # Why it came to a halt, where that has just happened.
    reason: Message | None = None

    def scores(self, mode: Mode) -> dict[int, Score]:
        """By the question's position."""
        return {a.question: a.score for a in self.attempts if a.mode == mode and a.score}

    @property
    def runs_left(self) -> int:
        wanted = len(self.questions) * len(self.protocol.modes)
        return wanted - sum(attempt.score is not None for attempt in self.attempts)


_PRICES = {"input_price", "output_price"}


def changes(before: Conditions, now: Conditions) -> list[Message]:
    parts = (
        "version",
        "corpus",
        "prompts",
        "settings",
        *["free_code_settings"] * bool(before.root and now.root),
    )
    changed = [part for part in parts if getattr(before, part) != getattr(now, part)]
    for one, other in ((before.reader, now.reader), (before.root, now.root)):
        if one and other:
            changed += _model_changes(one, other)
    return [message(f"frozen.{part}") for part in dict.fromkeys(changed)]


def listed(parts: Sequence[Message]) -> Message:
    first, *rest = parts
    return message("frozen.and", first=first, rest=listed(rest)) if rest else first


def _model_changes(before: ModelInUse, now: ModelInUse) -> Iterator[str]:
    different = {name for name, value in before.limits if getattr(now.limits, name) != value}
    if "name" in different or before.base_url != now.base_url:
        yield "model"
    if different & _PRICES:
        yield "prices"
    if different - _PRICES - {"name"}:
        yield "limits"


class Task(NamedTuple):
    """One run to make. If it has already ended and only lacks its score, `ended` is its id, with no plan."""

    position: int
    mode: Mode
    plan: Plan | None
    ended: str = ""
    # After a second outage the run is scored as it stands, since the question itself may be the cause.
    after_an_outage: bool = False


@dataclass(frozen=True)
class EvaluationPlan:
    """Each run is held to its own ceiling, so their sum holds too."""

    id: str
    protocol: Protocol
    questions: tuple[Question, ...]
    tasks: tuple[Task, ...]
    # The attempts that were made before an interruption.
    earlier: tuple[Attempt, ...] = ()
    notices: tuple[Message, ...] = ()

    @property
    def plans(self) -> list[Plan]:
        return [task.plan for task in self.tasks if task.plan]

    @property
    def needs_a_model(self) -> bool:
        return any(plan.needs_a_model for plan in self.plans)

    @property
    def ceiling(self) -> Spend:
        return sum((plan.ceiling.limit for plan in self.plans), Spend())


class Written(NamedTuple):
    questions: tuple[Question, ...]
    # Why each of the other runs gives no key, by its id.
    skipped: dict[str, Message]


class QuestionSet(NamedTuple):
    corpus: Path
    questions: Path
    documents: int

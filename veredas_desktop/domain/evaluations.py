"""A question with its key, what an evaluation freezes, and how each run scored. These are stored."""

from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from typing import Literal

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.domain.settings import ModelLimits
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
    """All that bears on a result, but for the question. The corpus and the settings are hashes."""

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

"""A calibration, which tests how much text a model can take: its design, trials and proposed sizes."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from statistics import mean
from typing import Literal, NamedTuple

from veredas_desktop.domain.evaluations import Conditions
from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.plans import Destination
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.domain.scores import Share
from veredas_desktop.domain.spending import Ceiling, Spend

# One fact in one call of each length, or several in one text that is split into chunks of each size.
Sweep = Literal["length", "chunk"]
SWEEPS: tuple[Sweep, ...] = ("length", "chunk")
# Whether the planted line shares words with the question.
Needle = Literal["literal", "indirect"]
NEEDLES: tuple[Needle, ...] = ("literal", "indirect")


class Trial(NamedTuple):
    sweep: Sweep
    size: int
    needle: Needle
    number: int


class Design(Frozen):
    """Sizes are tokens of text, as the product estimates them. The model is the conditions' `reader`."""

    started: datetime
    conditions: Conditions
    as_root: bool
    lengths: tuple[int, ...]
    chunks: tuple[int, ...]
    trials: int
    # Whether the padding comes from the corpus, as far as that goes.
    own_text: bool
    # The hash of the reader's prompt, and of the needles and the fictional text.
    task: str

    def sizes(self, sweep: Sweep) -> tuple[int, ...]:
        return self.lengths if sweep == "length" else self.chunks

    @property
    def all_trials(self) -> list[Trial]:
        """Round by round, so that a calibration that is cut short has some of every size."""
        return [
            Trial(sweep, size, needle, number)
            for number in range(self.trials)
            for sweep in SWEEPS
            for size in self.sizes(sweep)
            for needle in NEEDLES
        ]


class Tried(Frozen):
    """`strays` are the other lines that the model cited."""

    trial: Trial
    planted: int
    found: int
    strays: int
    spend: Spend
    seconds: float

    @property
    def credited(self) -> int:
        """The facts found, or none if the model cited more wrong lines than there were facts."""
        return self.found if self.strays <= self.planted else 0

    @property
    def passed(self) -> bool:
        return self.credited == self.planted


class Adoption(Frozen):
    calibration: str
    working_budget: int | None
    # None for a root model, which reads no chunks.
    chunk_tokens: int | None


@dataclass(frozen=True)
class Calibration:
    id: str
    design: Design
    status: RunStatus
    tried: tuple[Tried, ...]
    spend: Spend
    # Only while it is the one in force for its model.
    adoption: Adoption | None = None
    # Why it came to a halt, where that has just happened.
    reason: Message | None = None

    @property
    def trials_left(self) -> list[Trial]:
        done = {tried.trial for tried in self.tried}
        return [trial for trial in self.design.all_trials if trial not in done]


# A size holds while each kind of needle keeps this much of its pass rate at the best size.
HOLDS = 0.85


_LEAST_RATE = 0.5


@dataclass(frozen=True)
class Point:
    """The trials of one size and kind of needle. The calls, cost and time are those of a mean trial."""

    sweep: Sweep
    size: int
    needle: Needle
    passed: Share
    facts: Share
    calls: float
    usd: float
    seconds: float


def points(tried: Sequence[Tried], sweep: Sweep) -> list[Point]:
    """By size, and then by kind of needle."""
    sizes = sorted({one.trial.size for one in tried if one.trial.sweep == sweep})
    return [
        Point(
            sweep,
            size,
            needle,
            Share(sum(one.passed for one in group), len(group)),
            Share(sum(one.credited for one in group), sum(one.planted for one in group)),
            mean(one.spend.calls for one in group),
            float(mean(one.spend.usd for one in group)),
            mean(one.seconds for one in group),
        )
        for size in sizes
        for needle in NEEDLES
        if (group := [one for one in tried if one.trial[:3] == (sweep, size, needle)])
    ]


def largest_that_holds(measured: Sequence[Point]) -> int | None:
    """The largest size before accuracy falls. None if even the best size passes less than half the time."""
    rates: dict[int, dict[Needle, float]] = {}
    for point in measured:
        rates.setdefault(point.size, {})[point.needle] = point.passed.rate or 0
    best = max(rates, key=lambda size: mean(rates[size].values()), default=None)
    if best is None or mean(rates[best].values()) < _LEAST_RATE:
        return None
    largest = best
    for size in (size for size in rates if size > best):
        if any(rates[size].get(needle, 0) < HOLDS * rate for needle, rate in rates[best].items()):
            break
        largest = size
    return largest


def proposal(calibration: Calibration) -> Adoption | None:
    """The sizes that the results support, if any. The chunk is no larger than the longest text that held."""
    design = calibration.design
    budget = largest_that_holds(points(calibration.tried, "length"))
    chunk = largest_that_holds(points(calibration.tried, "chunk"))
    if calibration.trials_left or (design.lengths and not budget) or (design.chunks and not chunk):
        return None
    # A model that held at the longest length tried has shown no limit there.
    bounds = [chunk, None if chunk and budget == max(design.lengths, default=0) else budget]
    size = None if design.as_root else min(bound for bound in bounds if bound)
    return Adoption(calibration=calibration.id, working_budget=budget, chunk_tokens=size)


TRIALS = 10


MOST_TRIALS = 200


@dataclass(frozen=True)
class CalibrationPlan:
    id: str
    design: Design
    trials: tuple[Trial, ...]
    destination: Destination
    ceiling: Ceiling
    calls: int
    seconds: float
    # The trials that were made before an interruption.
    earlier: tuple[Tried, ...] = ()
    notices: tuple[Message, ...] = ()


def chunk_choices(design: Design) -> tuple[int, ...]:
    """The chunk sizes that can be adopted. Each length tried also tested one chunk of that size."""
    return () if design.as_root else tuple(sorted({*design.chunks, *design.lengths}))

"""A test of how much text a model can take: its design, and how each trial went. These are stored."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from veredas_desktop.domain.evaluations import Conditions
from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.domain.spending import Spend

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
        """Citing everything finds nothing."""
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

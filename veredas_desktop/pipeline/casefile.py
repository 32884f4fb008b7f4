"""What the pipeline and a recipe's code hand each other: the case to judge, and the rules to run."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from veredas_desktop.domain.coverage import Coverage
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.plans import FixedPlan, Inquiry, Passage
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.store import Store


@dataclass(frozen=True)
class Casefile:
    run_id: str
    plan: FixedPlan
    store: Store
    sources: Sources
    # What became of each document, now that the reading has ended.
    coverage: Coverage

    @property
    def documents(self) -> Mapping[str, Document]:
        """The whole corpus by id, with each site, type and date as the plan saw them."""
        return self.plan.corpus

    def finding_id(self, *identity: object) -> str:
        """An id that a resumed run repeats. `identity` must hold all that a decision rests on."""
        return "f" + hashlib.sha256(repr((self.run_id, identity)).encode()).hexdigest()[:16]


@dataclass
class Survey:
    """What a plan needs to know of a peek: the lines that it takes from the model, and what it must ask."""

    taken: list[Passage] = field(default_factory=list)
    records: int = 0
    inquiries: list[Inquiry] = field(default_factory=list)


@dataclass(frozen=True)
class Rule:
    """The code behind a reduce or a peek, with the types that a plan is checked against.

    A reduce is called with the `Casefile` and its inputs. A peek is called with the `Sources`, a
    document's id and its pages' numbers, and gives `Item`s.
    """

    takes: tuple[str, ...]
    gives: str
    apply: Callable[..., Any]
    # The keys by which what it gives can be crossed.
    keys: tuple[str, ...] = ()
    # A peek with no `survey` is run for the plan too. The last argument says to ask again what is known.
    survey: Callable[[Sources, str, Sequence[int], bool], Survey] | None = None
    # Stores the model's reply to one of the survey's inquiries, where the peek will find it.
    keep_answer: Callable[[Store, Inquiry, str], None] | None = None

    @property
    def is_peek(self) -> bool:
        return self.takes == ("documents",)


# By the name that a stage's `rule` gives.
Rules = Mapping[str, Rule]

"""Which mode suits a question, and what past runs cost."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import Request
from veredas_desktop.runs.proposals import vocabulary
from veredas_desktop.store import Store
from veredas_desktop.text.folding import folded_words

_RUNS_REMEMBERED = 50


def mentions(question: str, beginnings: Iterable[str]) -> bool:
    """Whether a word or a phrase of the question begins with one of these."""
    words = " ".join(folded_words(question))
    return any(re.search(rf"\b{' '.join(folded_words(beginning))}", words) for beginning in beginnings)


def advice_on_mode(request: Request) -> Iterator[Message]:
    kinds = vocabulary()["kinds"]
    if mentions(request.question, kinds["crossing"]):
        yield message("advice.crossing_suits" if request.mode == "free" else "advice.crossing")
    elif mentions(request.question, kinds["counting"]):
        yield message("advice.counting" if request.mode == "free" else "advice.counting_suits")


def past_costs(store: Store) -> list[Decimal]:
    """Of the latest runs that called a model, in either mode."""
    return list(map(Decimal, store.facts.get("run_costs", [])))


def remember_run_cost(store: Store, usd: Decimal) -> None:
    with store.transaction():
        store.facts.set("run_costs", [*store.facts.get("run_costs", []), str(usd)][-_RUNS_REMEMBERED:])

"""What became of each page of a document in a run."""

from collections import Counter
from dataclasses import dataclass

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.events import Planned
from veredas_desktop.domain.runs import Run
from veredas_desktop.review.acting import covered_of
from veredas_desktop.store import Store


@dataclass(frozen=True)
class PageFate:
    """`fate` is an outcome, or `not_sent` for a page that the plan kept from the model."""

    number: int
    fate: str
    findings: int


def page_fates(store: Store, run: Run, id_or_path: str) -> list[PageFate]:
    entry = covered_of(run, id_or_path)
    numbers = range(1, store.extractions.info(entry.extraction).pages + 1)
    fates = dict.fromkeys(numbers, str(entry.outcome))
    if entry.outcome is Outcome.UNREADABLE:
        # Its other pages were searched, and had no hit.
        fates = dict.fromkeys(numbers, str(Outcome.FILTERED_OUT)) if entry.unread_pages else fates
    elif entry.outcome is Outcome.PARTLY_READ and not run.free:
        fates = _partly_read(store, run, entry, numbers)
    fates |= dict.fromkeys(entry.unread_pages, str(Outcome.UNREADABLE))
    cited = Counter(
        page
        for finding in run.findings
        for page in {span.page for c in finding.citations if c.doc == entry.doc for span in c.spans}
    )
    return [PageFate(number, fates[number], cited[number]) for number in numbers]


def _partly_read(store: Store, run: Run, entry: Covered, numbers: range) -> dict[int, str]:
    plan = store.journal.event(
        next(e for e in reversed(store.journal.entries(run.id)) if e.kind == Planned.KIND)
    )
    assert isinstance(plan, Planned)
    passages = [*(p for chunk in plan.chunks for p in chunk.passages), *(r.passage for r in plan.reuses)]
    sent = {passage.page for passage in passages if passage.doc == entry.doc}
    # Any reason but the plan's own means that a call failed, and the coverage does not say which.
    fate = Outcome.READ if entry.reason == plan.gaps.get(entry.doc) else Outcome.PARTLY_READ
    return {number: str(fate) if number in sent else "not_sent" for number in numbers}

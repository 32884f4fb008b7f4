"""Looking for what a run missed: samples of the documents with no finding, and the fate of each page."""

import secrets
from collections import Counter
from datetime import UTC, datetime

from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import SampleChecked, SampleDrawn
from veredas_desktop.domain.review import Check, PageFate, Sample, draw, person, population_of
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.review.decisions import covered_of, typed
from veredas_desktop.runs.history import last_plan, run_to_review
from veredas_desktop.store import Store
from veredas_desktop.text.folding import one_line


def population(run: Run) -> list[str]:
    erased = {doc for erasure in run.erasures for doc in erasure.documents}
    return sorted({entry.doc for entry in population_of(run.coverage, run.findings)} - erased)


def draw_sample(store: Store, run_id: str, by: str, size: int, seed: str | None, confidence: int) -> Sample:
    """A size above the population's takes it all."""
    by = person(by)
    if size < 1 or not 50 <= confidence <= 99:
        raise VeredasError("refused.sample_size")
    with store.transaction():
        run = run_to_review(store, run_id)
        if run.status is RunStatus.RUNNING:
            raise VeredasError("refused.sample_while_running")
        if not (documents := population(run)):
            raise VeredasError("refused.nothing_to_sample")
        seed = one_line(seed or "") or secrets.token_hex(6)
        drawn = SampleDrawn(
            number=len(run.samples) + 1,
            seed=seed,
            confidence=confidence,
            population=tuple(documents),
            documents=draw(documents, size, seed),
            by=by,
            at=datetime.now(UTC),
        )
        store.journal.append_and_anchor(run_id, drawn)
    return run_to_review(store, run_id).samples[drawn.number - 1]


def check_sampled(
    store: Store, run_id: str, id_or_path: str, missed: bool, by: str, note: str | None, number: int | None
) -> Sample:
    """With no `number`, in the latest sample that holds the document."""
    by, note = person(by), typed(note)
    if missed and not note:
        raise VeredasError("refused.miss_needs_note")
    with store.transaction():
        run = run_to_review(store, run_id)
        entry = covered_of(run, id_or_path)
        samples = (sample for sample in reversed(run.samples) if number in (None, sample.number))
        held = ((sample, item) for sample in samples for item in sample.items if item.doc == entry.doc)
        if (found := next(held, None)) is None:
            raise VeredasError("refused.not_sampled", path=entry.path)
        sample, item = found
        if item.has_finding and not missed:
            raise VeredasError("refused.has_a_finding", path=entry.path)
        check = Check(doc=entry.doc, missed=missed, by=by, note=note, at=datetime.now(UTC))
        store.journal.append_and_anchor(run_id, SampleChecked(sample=sample.number, check=check), [entry.doc])
    return run_to_review(store, run_id).samples[sample.number - 1]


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
    plan = last_plan(store, run.id)
    passages = [*(p for chunk in plan.chunks for p in chunk.passages), *(r.passage for r in plan.reuses)]
    sent = {passage.page for passage in passages if passage.doc == entry.doc}
    # Any reason but the plan's own means that a call failed, and the coverage does not say which.
    fate = Outcome.READ if entry.reason == plan.gaps.get(entry.doc) else Outcome.PARTLY_READ
    return {number: str(fate) if number in sent else "not_sent" for number in numbers}

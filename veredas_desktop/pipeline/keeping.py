"""Keeps a run's records by document, so that its verdicts can be worked out again with no model."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from veredas_desktop.domain.coverage import Coverage, Covered, Outcome
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.plans import FixedPlan, Passage, Reuse
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.recipes import recipe_named
from veredas_desktop.domain.runs import Run
from veredas_desktop.pipeline.casefile import Casefile
from veredas_desktop.pipeline.items import Item
from veredas_desktop.pipeline.reuse import content_key, items_of
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.pipeline.stages import ByStage
from veredas_desktop.runs.history import last_plan, list_runs, run_to_review
from veredas_desktop.store import Store
from veredas_desktop.store.register import KeptRecords
from veredas_desktop.store.side_tables import KeptReading

_WITHOUT_RECORDS = "runs_without_records"


def keep_records(case: Casefile, records: ByStage) -> None:
    request = case.plan.request
    recipe = recipe_named(request.recipe)
    if recipe.judges:
        is_own = request.stages in (recipe.stages, recipe.small_stages)
        entries = case.coverage.having(Outcome.READ, Outcome.PARTLY_READ)
        whole = {entry.doc for entry in entries if is_own and _is_whole(entry, case.documents[entry.doc])}
        judges = case.plan.model.traits.judges
        case.store.records.keep(_rows(case.run_id, recipe.name, entries, whole, judges, records))


def _is_whole(entry: Covered, document: Document) -> bool:
    """Illegible pages would be as illegible in another reading."""
    return entry.outcome is Outcome.READ or (bool(entry.unread_pages) and entry.reason == document.reason)


def _rows(
    run: str, recipe: str, entries: Iterable[Covered], whole: set[str], judges: bool, records: ByStage
) -> Iterator[KeptRecords]:
    by_doc = defaultdict(list)
    for stage, items in records.items():
        for item in items:
            by_doc[item.doc].append((stage, item))
    for entry in entries:
        stored = [
            [
                stage,
                item.fields,
                [line[1:] for line in item.lines if line.doc == entry.doc],
                *(item.unseen, item.line_added, item.step),
            ]
            for stage, item in by_doc[entry.doc]
        ]
        mixed = any({line.doc for line in item.lines} != {entry.doc} for _, item in by_doc[entry.doc])
        text = json.dumps(stored, ensure_ascii=False)
        yield KeptRecords(run, recipe, entry.doc, entry.extraction, entry.doc in whole, judges, mixed, text)


def records_of(entries: Iterable[Covered], kept: Iterable[KeptRecords]) -> ByStage:
    """The records of these documents. Those of an identical file serve as well."""
    texts = {row.extraction: row.records for row in kept}
    records = defaultdict(list)
    for entry in entries:
        for stage, fields, lines, unseen, line_added, step in json.loads(texts.get(entry.extraction, "[]")):
            places = tuple(Passage(entry.doc, *line) for line in lines)
            records[stage].append(
                Item(entry.doc, entry.site, fields, places, tuple(unseen), line_added, step)
            )
    return records


def case_without_a_model(
    store: Store, run_id: str, entries: Sequence[Covered], corpus: Mapping[str, Document], **planned: object
) -> Casefile:
    """`planned` are the fields of a plan that recipes read: request, model, calendar, limits and facts."""
    coverage = Coverage.model_construct(documents=tuple(entries))
    plan = FixedPlan.model_construct(coverage=coverage, corpus=corpus, **planned)  # type: ignore[arg-type]
    return Casefile(run_id, plan, store, Sources(store, coverage, {}), coverage)


def gather_from_earlier_runs(store: Store, cancel: CancelToken) -> None:
    """Runs of the first format kept only readings. Their records are put together from those, once."""
    if not (waiting := store.facts.get(_WITHOUT_RECORDS)):
        return
    # Newest first, since a document keeps the first records that are found for it.
    for summary in list_runs(store):
        cancel.check()
        if summary.id in waiting and summary.mode == "fixed":
            with store.transaction():
                if recipe_named((run := run_to_review(store, summary.id)).request.recipe).judges:
                    _gather(store, run)
    store.facts.forget(_WITHOUT_RECORDS)


def _gather(store: Store, run: Run) -> None:
    planned, readings = last_plan(store, run.id), defaultdict(list)
    sources = Sources(store, planned.coverage, planned.headers)
    for key, reading in store.readings.of_run(run.id):
        readings[key[-64:]].append(reading)
    sent, reuses = defaultdict(list), defaultdict(list)
    for chunk in planned.chunks:
        for passage in chunk.passages:
            sent[passage.doc].append((chunk.stage, passage))
    for reuse in planned.reuses:
        reuses[reuse.passage.doc].append(reuse)
    entries, records = [], defaultdict[str, list[Item]](list)
    newer = store.records.latest(run.request.recipe)
    for entry in run.coverage.having(Outcome.READ):
        if (
            entry.doc not in planned.headers
            or entry.extraction in newer
            or not store.documents.find(entry.doc)
        ):
            continue
        own = readings[content_key(store, sources, entry.doc)]
        if all(_is_covered(sources, passage, own) for _, passage in sent[entry.doc]):
            entries.append(entry)
            for stage, passage in sent[entry.doc][:1]:
                reuses[entry.doc] += (Reuse(stage, passage, r.run, r.step, (r.records,)) for r in own)
            for reuse in reuses[entry.doc]:
                records[reuse.stage] += items_of(store, sources, reuse, reuse.step)
    whole = {entry.doc for entry in entries}
    store.records.keep(_rows(run.id, run.request.recipe, entries, whole, False, records))


def _is_covered(sources: Sources, passage: Passage, readings: Sequence[KeptReading]) -> bool:
    spans = [(r.start, r.end) for r in readings if r.covers and r.page == passage.page]
    return all(any(start <= line.start < end for start, end in spans) for line in sources.lines(passage))

"""Carries out a plan, from the first record in the journal to the last."""

from collections import defaultdict
from contextlib import ExitStack, suppress
from functools import cache

from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.events import Withdrawn
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.plans import FixedPlan, Reuse
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.domain.spending import Spend
from veredas_desktop.models.habits import Habits
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.pipeline.best_passages import ask_for_search_words
from veredas_desktop.pipeline.casefile import Casefile, Rules
from veredas_desktop.pipeline.gathering import Gatherer
from veredas_desktop.pipeline.inquiries import send_inquiries
from veredas_desktop.pipeline.planning import make_plan
from veredas_desktop.pipeline.reading import ChunkReader
from veredas_desktop.pipeline.reuse import items_of
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.runs.history import load_run, without_garbage_collection
from veredas_desktop.runs.ledger import Budget, Ledger
from veredas_desktop.runs.recorder import Recorder
from veredas_desktop.runs.starting import begin, check_affordable, end, replan, why_cancelled
from veredas_desktop.store import Store


def run_plan(
    rules: Rules,
    store: Store,
    reader: ReaderModel,
    plan: FixedPlan,
    on_progress: OnProgress,
    cancel: CancelToken,
) -> str:
    """Returns the run's id. Once a run has begun, what goes wrong ends it and is not raised."""
    check_affordable(plan)
    reader.check_unchanged(plan.base_url, plan.model)
    if plan.calls or reader.endpoint:
        reader.check_ready()
    clock = CancelToken(cancel, plan.request.max_seconds)
    with begin(store, plan) as recorder, ExitStack() as opened:
        budget = Budget(plan.ceiling.limit)

        @cache
        def ledger() -> Ledger:
            return Ledger(
                opened.enter_context(reader.open(on_progress, clock)), reader.limits, budget, recorder
            )

        if plan.ranked and plan.ranked.awaits_words:
            on_progress(Progress(message("progress.search_words"), 0, plan.calls, recorder.run_id))
            # Whatever stops this call is met again below, where it ends the run.
            with suppress(VeredasError):
                words = ask_for_search_words(ledger(), plan.request, plan.model, clock)
                plan = _ranked_again(rules, store, reader, plan, words, recorder, clock)
        sources = Sources(store, plan.coverage, plan.headers)
        tokens = plan.ceiling.input.input_tokens
        recorder.step("split", message("step.split", chunks=plan.calls, tokens=tokens))
        on_progress(
            Progress(message("progress.reading", done=0, total=plan.calls), 0, plan.calls, recorder.run_id)
        )
        gatherer = Gatherer(rules, plan, sources, recorder)
        _reuse(store, plan, sources, recorder, gatherer)
        reading = ChunkReader(store, plan, sources, recorder, gatherer, on_progress)
        try:
            if plan.calls:
                gatherer.shortfall = send_inquiries(rules, store, plan, ledger(), on_progress, clock)
                reading.read(ledger(), clock)
            clock.check()
        except Cancelled:
            reading.halt(*why_cancelled(cancel))
            gatherer.shortfall = why_cancelled(cancel)[1] if plan.inquiries else None
        except VeredasError as error:
            reading.halt(RunStatus.FAILED, error.message)
            gatherer.shortfall = error.message if plan.inquiries else None
        opened.close()
        status, reason = reading.finish()
        run = load_run(store, recorder.run_id)
        with store.transaction(), without_garbage_collection():
            gatherer.finish(Casefile(run.id, plan, store, sources, run.coverage), cancel, clock)
            if gatherer.stopped:
                status, reason = why_cancelled(cancel)
            elif outdated := tuple(f.id for f in run.findings if f.id not in gatherer.found):
                recorder.record(Withdrawn(findings=outdated))
            if status is RunStatus.COMPLETE and gatherer.shortfall:
                status, reason = RunStatus.PARTIAL, gatherer.shortfall
            end(recorder, plan, status, reason)
    _learn_habits(store, plan, run)
    return run.id


def _ranked_again(
    rules: Rules,
    store: Store,
    reader: ReaderModel,
    plan: FixedPlan,
    words: tuple[str, ...],
    recorder: Recorder,
    cancel: CancelToken,
) -> FixedPlan:
    """The plan with the passages that the model's words bring up, at the same depth and ceiling."""
    assert plan.ranked is not None
    request = plan.request.model_copy(update={"search_words": words})
    again = make_plan(rules, store, reader, request, cancel, plan.resumes) if words else None
    spent = load_run(store, recorder.run_id).steps[-1].spend
    if (
        again is None
        or again.corpus != plan.corpus
        or not (again.ceiling.limit + spent).within(plan.ceiling.limit)
    ):
        again = plan.model_copy(update={"ranked": plan.ranked.model_copy(update={"words": ()})})
    replan(recorder, again, plan)
    return again


def _reuse(store: Store, plan: FixedPlan, sources: Sources, recorder: Recorder, gatherer: Gatherer) -> None:
    """One step for each earlier call whose reading is taken again."""
    by_origin: dict[tuple[str, int, str], list[Reuse]] = defaultdict(list)
    for reuse in plan.reuses:
        by_origin[reuse.run, reuse.step, reuse.stage].append(reuse)
    with store.transaction():
        for (run, origin, stage), reuses in sorted(by_origin.items()):
            documents = sorted({reuse.passage.doc for reuse in reuses})
            summary = message("step.reuse", documents=len(documents), step=origin, run=run)
            step = recorder.step("reuse", summary, documents=documents)
            gatherer.add(stage, [item for reuse in reuses for item in items_of(store, sources, reuse, step)])


def _learn_habits(store: Store, plan: FixedPlan, run: Run) -> None:
    habits = Habits(store, plan.base_url, plan.model)
    answered = [step for step in run.steps if step.reply and step.model == plan.model.name]
    if answered:
        habits.saw_usage(any(step.usage_reported for step in answered))
    if measured := [step for step in answered if step.usage_reported]:
        habits.saw_pace(
            sum((step.spend for step in measured), Spend()), sum(step.seconds for step in measured)
        )

"""Carries out a plan, from the first record in the journal to the last."""

from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.events import Planned, RunStarted
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.plans import Plan
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.domain.spending import Spend
from veredas_desktop.models.habits import Habits
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.pipeline.reading import Reading
from veredas_desktop.runs.budget import Budget
from veredas_desktop.runs.history import load_run
from veredas_desktop.runs.ledger import Ledger
from veredas_desktop.runs.recorder import Recorder, recording
from veredas_desktop.store import Store


def check_affordable(plan: Plan) -> None:
    most, ceiling = plan.request.max_cost, plan.ceiling.limit.usd
    if most is not None and ceiling > most:
        raise VeredasError("error.over_max_cost", ceiling=f"{ceiling:f}", most=f"{most:f}")


def run_plan(
    store: Store, reader: ReaderModel, plan: Plan, on_progress: OnProgress, cancel: CancelToken
) -> str:
    """Returns the run's id. Once a run has begun, what goes wrong ends it and is not raised."""
    check_affordable(plan)
    if (reader.base_url, reader.limits) != (plan.base_url, plan.model):
        raise VeredasError("error.settings_changed")
    if plan.chunks or reader.endpoint:
        reader.check_ready()
    clock = CancelToken(cancel, plan.request.max_seconds)
    started = RunStarted(
        request=plan.request,
        model=plan.model,
        base_url=plan.base_url,
        destination=plan.destination,
        ceiling=plan.ceiling,
    )
    planned = Planned(
        coverage=plan.coverage,
        headers=plan.headers,
        chunks=plan.chunks,
        gaps=plan.gaps,
        files_not_loaded=plan.files_not_loaded,
    )
    with recording(store, started, planned) as recorder:
        _record_selection(recorder, plan)
        on_progress(
            Progress(message("progress.reading", done=0, total=plan.calls), 0, plan.calls, recorder.run_id)
        )
        reading = Reading(store, plan, recorder, on_progress)
        try:
            if plan.chunks:
                with reader.open(on_progress, clock) as model:
                    reading.read(Ledger(model, plan.model, Budget(plan.ceiling.limit), recorder), clock)
            clock.check()
        except Cancelled:
            status = RunStatus.STOPPED if cancel.cancelled else RunStatus.PARTIAL
            reading.halt(status, message("ended.cancelled" if cancel.cancelled else "ended.out_of_time"))
        except VeredasError as error:
            reading.halt(RunStatus.FAILED, error.message)
        _record_end(recorder, plan, reading)
    _learn_habits(store, plan, recorder.run_id)
    return recorder.run_id


def _record_selection(recorder: Recorder, plan: Plan) -> None:
    request, coverage = plan.request, plan.coverage
    scope = (
        message("step.sites", sites=", ".join(request.sites)) if request.sites else message("step.all_sites")
    )
    recorder.step(
        "scope", message("step.scope", count=coverage.in_scope, total=len(coverage.documents), scope=scope)
    )
    wanted = [*(request.terms or ()), *([f"/{request.regex}/"] if request.regex else [])]
    rule = message("step.terms", terms=", ".join(wanted)) if wanted else message("step.no_filter")
    if wanted and request.near is not None:
        rule = message("step.near", rule=rule, near=request.near)
    left_out = coverage.counts[Outcome.FILTERED_OUT]
    recorder.step("filter", message("step.filter", count=plan.documents, left_out=left_out, rule=rule))
    recorder.step("split", message("step.split", chunks=plan.calls, tokens=plan.ceiling.input.input_tokens))


def _record_end(recorder: Recorder, plan: Plan, reading: Reading) -> None:
    status, reason = reading.finish()
    if status is RunStatus.COMPLETE and plan.files_not_loaded:
        status, reason = RunStatus.PARTIAL, message("ended.load_unfinished")
    reducer = reading.reducer
    recorder.step("reduce", message("step.reduce", records=reducer.records, findings=reducer.findings))
    recorder.end(status, reason)


def _learn_habits(store: Store, plan: Plan, run_id: str) -> None:
    habits = Habits(store, plan.base_url, plan.model)
    answered = [step for step in load_run(store, run_id).steps if step.reply]
    if answered:
        habits.saw_usage(any(step.usage_reported for step in answered))
    if measured := [step for step in answered if step.usage_reported]:
        habits.saw_pace(
            sum((step.spend for step in measured), Spend()), sum(step.seconds for step in measured)
        )

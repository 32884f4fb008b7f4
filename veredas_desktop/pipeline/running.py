"""Carries out a plan, from the first record in the journal to the last."""

from veredas_desktop.domain.errors import Cancelled, VeredasError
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
from veredas_desktop.runs.starting import begin, check_affordable, end, why_cancelled
from veredas_desktop.store import Store


def run_plan(
    store: Store, reader: ReaderModel, plan: Plan, on_progress: OnProgress, cancel: CancelToken
) -> str:
    """Returns the run's id. Once a run has begun, what goes wrong ends it and is not raised."""
    check_affordable(plan)
    reader.check_unchanged(plan.base_url, plan.model)
    if plan.chunks or reader.endpoint:
        reader.check_ready()
    clock = CancelToken(cancel, plan.request.max_seconds)
    with begin(store, plan) as recorder:
        tokens = plan.ceiling.input.input_tokens
        recorder.step("split", message("step.split", chunks=plan.calls, tokens=tokens))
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
            reading.halt(*why_cancelled(cancel))
        except VeredasError as error:
            reading.halt(RunStatus.FAILED, error.message)
        status, reason = reading.finish()
        reducer = reading.reducer
        recorder.step("reduce", message("step.reduce", records=reducer.records, findings=reducer.findings))
        end(recorder, plan, status, reason)
    _learn_habits(store, plan, recorder.run_id)
    return recorder.run_id


def _learn_habits(store: Store, plan: Plan, run_id: str) -> None:
    habits = Habits(store, plan.base_url, plan.model)
    answered = [step for step in load_run(store, run_id).steps if step.reply]
    if answered:
        habits.saw_usage(any(step.usage_reported for step in answered))
    if measured := [step for step in answered if step.usage_reported]:
        habits.saw_pace(
            sum((step.spend for step in measured), Spend()), sum(step.seconds for step in measured)
        )

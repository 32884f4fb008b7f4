"""Chooses a calibration's sizes and works out its ceiling, over the very prompts that it will send."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from veredas_desktop.domain.calibrations import (
    MOST_TRIALS,
    Calibration,
    CalibrationPlan,
    Design,
    Trial,
)
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import Conditions, changes, listed
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.evaluation.calibration import results
from veredas_desktop.evaluation.calibration.trials import Padding, probes_for, reading_stage, task_version
from veredas_desktop.evaluation.planning import conditions_now
from veredas_desktop.models import tokens
from veredas_desktop.models.habits import Habits
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.pipeline.planning import chunk_size
from veredas_desktop.runs.ceilings import PromptSize, ceiling_for
from veredas_desktop.runs.recorder import new_id
from veredas_desktop.store import Store

LENGTHS = (8_000, 32_000, 64_000, 128_000)
CHUNKS = (10_000, 30_000, 90_000)
_SMALLEST = 200
_FEWEST_THAT_FIT = 2


def design_for(
    store: Store,
    model: ReaderModel,
    lengths: Sequence[int] | None,
    chunks: Sequence[int] | None,
    trials: int,
    *,
    own_text: bool,
) -> Design:
    """None stands for the usual sizes, fitted to the model's window."""
    if not 1 <= trials <= MOST_TRIALS:
        raise VeredasError("error.bad_trials", most=MOST_TRIALS)
    if model.as_root and chunks:
        raise VeredasError("error.root_reads_no_chunks")
    room = chunk_size(reading_stage(), Request(question="", chunk_tokens=10**9), model.limits)
    design = Design(
        started=datetime.now(UTC),
        conditions=conditions_now(store, model, with_root=False),
        as_root=model.as_root,
        lengths=_sizes(lengths, LENGTHS, room),
        chunks=() if model.as_root else _sizes(chunks, CHUNKS, room),
        trials=trials,
        own_text=own_text and any(document.status.has_text for document in store.documents.all()),
        task=task_version(),
    )
    if not design.lengths and not design.chunks:
        raise VeredasError("error.nothing_to_calibrate")
    return design


def make_plan(
    store: Store, model: ReaderModel, design: Design, cancel: CancelToken, *, restart: bool
) -> CalibrationPlan:
    """Continues the latest calibration of this design, if it was cut short and nothing has changed."""
    asked = ("as_root", "lengths", "chunks", "trials", "own_text")
    notices: tuple[Message, ...] = ()
    for other_id, kept in store.evaluations.protocols("calibration").items():
        other = Design.model_validate_json(kept)
        if not restart and all(getattr(other, name) == getattr(design, name) for name in asked):
            if (calibration := results.load(store, other_id)).trials_left:
                if not (changed := _changes(other, design.conditions)):
                    return plan_to_resume(store, model, calibration, cancel)
                notices = (message("calibration.not_resumed", id=other_id, changed=listed(changed)),)
            break
    plan = _priced(store, model, new_id("c"), design, design.all_trials, cancel)
    return replace(plan, notices=notices + plan.notices)


def plan_to_resume(
    store: Store, model: ReaderModel, calibration: Calibration, cancel: CancelToken
) -> CalibrationPlan:
    if calibration.status is not RunStatus.INTERRUPTED:
        state = "running" if calibration.status is RunStatus.RUNNING else "finished"
        raise VeredasError(f"error.measurement_{state}", id=calibration.id)
    check_unchanged(store, model, calibration.design)
    plan = _priced(store, model, calibration.id, calibration.design, calibration.trials_left, cancel)
    notice = message("calibration.resumes", id=calibration.id, left=len(plan.trials))
    return replace(plan, earlier=calibration.tried, notices=(notice, *plan.notices))


def check_unchanged(store: Store, model: ReaderModel, design: Design) -> None:
    if changed := _changes(design, conditions_now(store, model, with_root=False)):
        raise VeredasError("error.frozen_changed", changed=listed(changed))


def _changes(design: Design, now: Conditions) -> list[Message]:
    """Lists what has changed since the design, among the conditions that a trial depends on."""
    unused = {"settings", "prompts"} | (set() if design.own_text else {"corpus"})
    now = now.model_copy(update={name: getattr(design.conditions, name) for name in unused})
    return changes(design.conditions, now) + [message("frozen.prompts")] * (design.task != task_version())


def _sizes(given: Sequence[int] | None, usual: tuple[int, ...], room: int) -> tuple[int, ...]:
    if given is not None:
        if (size := next((size for size in given if not _SMALLEST <= size <= room), None)) is not None:
            raise VeredasError("error.size_does_not_fit", size=size, least=_SMALLEST, most=room)
        return tuple(sorted(set(given)))
    fitting = [size for size in usual if size <= room]
    if len(fitting) == len(usual):
        return usual
    most = room - room % (1000 if room > 10_000 else 100)
    smaller = fitting if len(fitting) >= _FEWEST_THAT_FIT else [most >> n for n in range(1, len(usual))]
    return tuple(sorted({size for size in (*smaller, most) if size >= _SMALLEST}))


def _priced(
    store: Store, model: ReaderModel, plan_id: str, design: Design, trials: list[Trial], cancel: CancelToken
) -> CalibrationPlan:
    limits, destination = model.limits, model.destination()
    padding = Padding(store, limits, own_text=design.own_text)
    sizes = []
    for trial in trials:
        cancel.check()
        for call in (probe.call for probe in probes_for(trial, design, padding)):
            estimate = tokens.estimate_prompt(call.prompt, limits)
            sizes.append(PromptSize(estimate, tokens.safe_bound(call.prompt, call.schema)))
    habits = Habits(store, model.base_url, limits)
    ceiling = ceiling_for(sizes, limits, reports_usage=habits.reports_usage)
    likely = ceiling_for(sizes, limits, reports_usage=True).estimate
    # A reply holds a record or two, whatever its cap.
    seconds = habits.expected_seconds(likely.model_copy(update={"output_tokens": 300 * len(sizes)}))
    unpriced = destination.outside and not (limits.input_price or limits.output_price)
    notices = (message("notice.no_prices"),) if unpriced else ()
    return CalibrationPlan(
        plan_id, design, tuple(trials), destination, ceiling, len(sizes), seconds, (), notices
    )

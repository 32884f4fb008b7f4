"""Loads stored calibrations, adopts their sizes as settings, and says what accuracy a plan can expect."""

from collections.abc import Sequence

from veredas_desktop.domain.calibrations import (
    Adoption,
    Calibration,
    Design,
    Tried,
    chunk_choices,
    points,
    proposal,
)
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import ModelInUse
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import FixedPlan
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.domain.scores import Share
from veredas_desktop.domain.spending import Spend
from veredas_desktop.evaluation.calibration.trials import reading_stage, task_version
from veredas_desktop.evaluation.planning import in_use
from veredas_desktop.evaluation.records import spent_in
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.store import Store
from veredas_desktop.store.settings_file import SettingsFile
from veredas_desktop.store.side_tables import lock_of


def load(store: Store, calibration_id: str) -> Calibration:
    if (kept := store.evaluations.protocols("calibration").get(calibration_id)) is None:
        raise VeredasError("error.no_such_calibration", id=calibration_id)
    design = Design.model_validate_json(kept)
    status = RunStatus.RUNNING if store.locks.is_held(lock_of(calibration_id)) else RunStatus.INTERRUPTED
    tried = tried_in(store, calibration_id)
    adoption = adoption_for(store, design.conditions.reader)
    # The journal also has the calls of trials that were cut short, but loses those that were erased.
    spends = spent_in(store, calibration_id), sum((one.spend for one in tried), Spend())
    return Calibration(
        calibration_id,
        design,
        RunStatus.COMPLETE if len(tried) == len(design.all_trials) else status,
        tried,
        max(spends, key=lambda spend: spend.tokens),
        adoption if adoption and adoption.calibration == calibration_id else None,
    )


def load_all(store: Store) -> list[Calibration]:
    """Newest first."""
    return [load(store, calibration_id) for calibration_id in store.evaluations.protocols("calibration")]


def tried_in(store: Store, calibration_id: str) -> tuple[Tried, ...]:
    return tuple(map(Tried.model_validate_json, store.evaluations.results(calibration_id)))


def adoption_key(model: ModelInUse) -> str:
    return f"calibration {model.base_url} {model.limits.name}"


def adoption_for(store: Store, model: ModelInUse) -> Adoption | None:
    kept = store.facts.get(adoption_key(model))
    return Adoption.model_validate(kept) if kept else None


# The root model's own instructions leave no room for less.
_LEAST_WORKING_TOKENS = 2000
_FACTS_IN_AN_ANSWER = 10


def adopt(
    store: Store, file: SettingsFile, calibration: Calibration, budget: int | None, chunk: int | None
) -> Adoption:
    """Writes the sizes to the settings. The calibration's proposal fills in a size that is not given."""
    adoption = _chosen(calibration, budget, chunk)
    measured, reader = calibration.design.conditions.reader, ReaderModel(file.read(), store)
    is_reader, is_root = (
        adoption_key(in_use(model)) == adoption_key(measured) for model in (reader, reader.root)
    )
    if not (is_root if calibration.design.as_root else is_reader):
        raise VeredasError("error.another_model_calibrated", name=measured.limits.name)
    values = reader.settings.model_dump()
    if adoption.chunk_tokens:
        (values["models"]["reader"] or values["embedded"])["chunk_tokens"] = adoption.chunk_tokens
    if adoption.working_budget and is_root:
        values["free_code"]["working_tokens"] = max(adoption.working_budget, _LEAST_WORKING_TOKENS)
    file.write(file.validate(values))
    store.facts.set(adoption_key(measured), adoption.model_dump())
    return adoption


def _chosen(calibration: Calibration, budget: int | None, chunk: int | None) -> Adoption:
    design = calibration.design
    if calibration.trials_left:
        raise VeredasError("error.calibration_unfinished", id=calibration.id)
    for size, measured in ((budget, design.lengths), (chunk, chunk_choices(design))):
        if size is not None and size not in measured:
            raise VeredasError(
                "error.size_not_measured", size=size, known=", ".join(map(str, measured)) or "—"
            )
    if proposed := proposal(calibration):
        by_default = proposed.chunk_tokens and min(proposed.chunk_tokens, budget or proposed.chunk_tokens)
        budget, chunk = budget or proposed.working_budget, chunk or by_default
    elif not budget and not chunk:
        raise VeredasError("error.nothing_holds")
    chunk = None if design.as_root else chunk or budget
    return Adoption(calibration=calibration.id, working_budget=budget, chunk_tokens=chunk)


def with_expected_accuracy(store: Store, plan: FixedPlan) -> FixedPlan:
    """Adds the expected accuracy to a plan's advice, if a calibration of its model was adopted."""
    adoption = adoption_for(store, ModelInUse(base_url=plan.base_url, limits=plan.model))
    if adoption is None or not plan.chunks:
        return plan
    return plan.model_copy(update={"advice": (*plan.advice, *_expected(store, plan, adoption.calibration))})


def _expected(store: Store, plan: FixedPlan, calibration_id: str) -> Sequence[Message]:
    design = Design.model_validate_json(store.evaluations.protocols("calibration")[calibration_id])
    prompts = {stage.prompt for stage in plan.request.stages or () if stage.op == "map"}
    if design.task != task_version() or prompts != {reading_stage().prompt}:
        return [message("expected.another_prompt")]
    # No chunk is larger than all the text that is sent.
    size = min(plan.chunk_tokens, plan.ceiling.input.input_tokens)
    tried = tried_in(store, calibration_id)
    covering = [p for sweep in ("chunk", "length") for p in points(tried, sweep) if p.size >= size]
    if not covering:
        return [message("expected.beyond", size=size, most=max(design.chunks + design.lengths))]
    literal, indirect = sorted(covering, key=lambda point: point.size)[:2]
    rates = [point.facts.rate or 0 for point in (literal, indirect)]
    lowest = min(point.facts.interval[0] for point in (literal, indirect))
    return [
        message(
            "expected.accuracy",
            size=literal.size,
            literal=_share(literal.facts),
            indirect=_share(indirect.facts),
            facts=_FACTS_IN_AN_ANSWER,
            whole=round(100 * min(rates) ** _FACTS_IN_AN_ANSWER),
            least=round(100 * lowest**_FACTS_IN_AN_ANSWER),
        ),
        message("expected.assumptions", id=calibration_id),
    ]


def _share(share: Share) -> str:
    low, high = (round(100 * end) for end in share.interval)
    return f"{round(100 * (share.rate or 0))}% ({low}–{high})"

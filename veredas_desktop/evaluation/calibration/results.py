"""Reads calibrations back, adds their trials up, and says up to what size the model holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

from veredas_desktop.domain.calibrations import NEEDLES, Adoption, Calibration, Design, Needle, Sweep, Tried
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import ModelInUse
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.domain.spending import Spend
from veredas_desktop.evaluation.records import spent_in
from veredas_desktop.evaluation.statistics import Share
from veredas_desktop.store import Store
from veredas_desktop.store.side_tables import lock_of

# A size holds while each kind of needle keeps this much of its pass rate at the best size.
HOLDS = 0.85
_LEAST_RATE = 0.5


@dataclass(frozen=True)
class Point:
    """The trials of one size and kind of needle. The calls, cost and time are those of a mean trial."""

    sweep: Sweep
    size: int
    needle: Needle
    passed: Share
    facts: Share
    calls: float
    usd: float
    seconds: float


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


def points(tried: Sequence[Tried], sweep: Sweep) -> list[Point]:
    """By size, and then by kind of needle."""
    sizes = sorted({one.trial.size for one in tried if one.trial.sweep == sweep})
    return [
        Point(
            sweep,
            size,
            needle,
            Share(sum(one.passed for one in group), len(group)),
            Share(sum(one.credited for one in group), sum(one.planted for one in group)),
            mean(one.spend.calls for one in group),
            float(mean(one.spend.usd for one in group)),
            mean(one.seconds for one in group),
        )
        for size in sizes
        for needle in NEEDLES
        if (group := [one for one in tried if one.trial[:3] == (sweep, size, needle)])
    ]


def largest_that_holds(measured: Sequence[Point]) -> int | None:
    """Up from the best size, until the first fall. None if even the best passes less than half the time."""
    rates: dict[int, dict[Needle, float]] = {}
    for point in measured:
        rates.setdefault(point.size, {})[point.needle] = point.passed.rate or 0
    best = max(rates, key=lambda size: mean(rates[size].values()), default=None)
    if best is None or mean(rates[best].values()) < _LEAST_RATE:
        return None
    largest = best
    for size in (size for size in rates if size > best):
        if any(rates[size].get(needle, 0) < HOLDS * rate for needle, rate in rates[best].items()):
            break
        largest = size
    return largest


def proposal(calibration: Calibration) -> Adoption | None:
    """k* is never above a working budget past which the model fell. None while there is no ground."""
    design = calibration.design
    budget = largest_that_holds(points(calibration.tried, "length"))
    chunk = largest_that_holds(points(calibration.tried, "chunk"))
    if calibration.trials_left or (design.lengths and not budget) or (design.chunks and not chunk):
        return None
    # A model that held at the longest length tried has shown no limit there.
    bounds = [chunk, None if chunk and budget == max(design.lengths, default=0) else budget]
    size = None if design.as_root else min(bound for bound in bounds if bound)
    return Adoption(calibration=calibration.id, working_budget=budget, chunk_tokens=size)

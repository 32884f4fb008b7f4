"""Plans and runs a question in its own mode or in both, and pairs the findings of the two runs."""

from collections.abc import Mapping

from veredas_desktop.domain.contrasts import BothPlans, Contrast, Kind, Row
from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.events import RunStarted
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import FixedPlan, FreePlan, Plan
from veredas_desktop.domain.progress import CancelToken, OnProgress
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.evidence.agreement import Difference, paired
from veredas_desktop.freecode import planning as free_planning
from veredas_desktop.freecode import running as free_running
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.pipeline import planning, running
from veredas_desktop.recipes import all_rules
from veredas_desktop.runs.history import load_run
from veredas_desktop.runs.notices import check_notes_unchanged
from veredas_desktop.store import Store


def make_plan(
    store: Store, reader: ReaderModel, request: Request, cancel: CancelToken, resumes: str | None = None
) -> Plan:
    """Plans a request in its own mode. Only a fixed run can be resumed."""
    if request.mode == "free":
        return free_planning.make_plan(store, reader, request, cancel)
    return planning.make_plan(all_rules(), store, reader, request, cancel, resumes)


def run_plan(
    store: Store, reader: ReaderModel, plan: Plan, on_progress: OnProgress, cancel: CancelToken
) -> str:
    """Runs a plan of either mode, and returns the run's id."""
    if isinstance(plan, FreePlan):
        return free_running.run_plan(store, reader, plan, on_progress, cancel)
    assert isinstance(plan, FixedPlan)
    return running.run_plan(all_rules(), store, reader, plan, on_progress, cancel)


def plan_both(store: Store, reader: ReaderModel, request: Request, cancel: CancelToken) -> BothPlans:
    """`max_cost` is for the two together: free code may spend what the fixed plan's ceiling leaves.

    Neither mode is told anything of the other's answer, and the fixed one reuses no earlier reading.
    """
    if request.after:
        raise VeredasError("error.follow_up_needs_free_code")
    total = request.max_cost
    seconds = None if request.max_seconds is None else request.max_seconds / 2
    alike = request.model_copy(update={"fresh": True, "max_seconds": seconds, "beside": None})
    fixed = planning.make_plan(all_rules(), store, reader, alike.in_mode("fixed"), cancel)
    ceiling = fixed.ceiling.limit.usd
    if total is not None and ceiling and ceiling >= total:
        raise VeredasError("contrast.nothing_left", ceiling=f"{ceiling:f}", most=f"{total:f}")
    changes = {
        "sites": fixed.request.sites,
        "as_of": fixed.request.as_of,
        "max_cost": None if total is None else total - ceiling,
    }
    return BothPlans(
        fixed,
        free_planning.make_plan(store, reader, alike.in_mode("free").model_copy(update=changes), cancel),
    )


def ask_both(
    store: Store, reader: ReaderModel, plans: BothPlans, on_progress: OnProgress, cancel: CancelToken
) -> tuple[str, str]:
    """Runs both plans and returns the runs' ids. The second is checked before the first spends anything."""
    reader.root.check_unchanged(plans.free.free.base_url, plans.free.free.root)
    reader.root.check_ready()
    check_notes_unchanged(store, plans.free)
    fixed = running.run_plan(all_rules(), store, reader, plans.fixed, on_progress, cancel)
    try:
        cancel.check()
        first = load_run(store, fixed)
        if first.status is RunStatus.STOPPED and first.reason:
            # A server that billed past a call's worst case would pass the total ceiling again.
            stopped = Cancelled()
            stopped.message = first.reason
            raise stopped
        beside = plans.free.model_copy(
            update={"request": plans.free.request.model_copy(update={"beside": fixed})}
        )
        return fixed, free_running.run_plan(store, reader, beside, on_progress, cancel)
    except VeredasError as error:
        error.message = message("contrast.only_one", run=fixed, cause=error.message)
        raise


def partner_of(store: Store, run: Run) -> str | None:
    """The run that asked the same question in the other mode, if it is in this workspace."""
    for entry in store.journal.entries_of_kind(RunStarted):
        event = None if run.free else store.journal.event(entry)
        if entry.chain == run.request.beside or (
            isinstance(event, RunStarted) and event.request.beside == run.id
        ):
            return entry.chain
    return None


def contrast(one: Run, other: Run) -> Contrast:
    """Pairs two runs' findings, with reviewers' corrections applied and rejected findings left out."""
    fixed, free = (other, one) if one.free else (one, other)
    if fixed.free or not free.free:
        raise VeredasError("contrast.same_mode")
    rows: list[Row] = []
    left, only_free = list(fixed.standing), []
    # The chosen attempt goes first, or a losing one that agrees with the fixed run would hide its conflict.
    for outvoted in (False, True):
        right = [finding for finding in free.standing if ("not_chosen" in finding.flags) == outvoted]
        pairs = paired(left, right)
        rows += (_met(left[pair.left], right[pair.right], pair.difference) for pair in pairs)
        left = _without(left, {pair.left for pair in pairs})
        only_free += _without(right, {pair.right for pair in pairs})
    in_fixed, in_free = (
        {entry.doc: entry.outcome for entry in run.coverage.documents} for run in (fixed, free)
    )
    rows += (Row(Kind.ONLY_FIXED, finding, None, _fate(finding, in_free)) for finding in left)
    rows += (Row(Kind.ONLY_FREE, None, finding, _fate(finding, in_fixed)) for finding in only_free)
    return Contrast(fixed, free, tuple(sorted(rows, key=lambda row: list(Kind).index(row.kind))))


def _without(findings: list[Finding], positions: set[int]) -> list[Finding]:
    return [finding for position, finding in enumerate(findings) if position not in positions]


def _met(fixed: Finding, free: Finding, difference: Difference | None) -> Row:
    if difference:
        kind = Kind.CONFLICT if difference.contradicts else Kind.UNCONFIRMED
        return Row(kind, fixed, free, message(f"contrast.differ_{difference}"))
    if not free.located:
        return Row(Kind.UNCONFIRMED, fixed, free, message("contrast.not_located"))
    if "not_chosen" in free.flags:
        return Row(Kind.UNCONFIRMED, fixed, free, message("warning.not_chosen"))
    return Row(Kind.AGREE, fixed, free)


def _fate(finding: Finding, outcomes: Mapping[str, Outcome]) -> Message:
    doc = next((citation.doc for citation in finding.citations if citation.located), None)
    if "not_chosen" in finding.flags:
        return message("warning.not_chosen")
    if doc is None:
        return message("contrast.not_located")
    return message(f"contrast.other_{outcomes.get(doc, Outcome.OUT_OF_SCOPE)}")

"""One question asked in both modes, under a total ceiling."""

from dataclasses import dataclass

from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.events import RunStarted
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.plans import Plan, Request
from veredas_desktop.domain.progress import CancelToken, OnProgress
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.domain.spending import Spend
from veredas_desktop.freecode import planning as free_planning
from veredas_desktop.freecode import running as free_running
from veredas_desktop.i18n.language import Language
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.pipeline import planning, running
from veredas_desktop.recipes import all_rules
from veredas_desktop.runs.history import load_run
from veredas_desktop.runs.notices import check_notes_unchanged
from veredas_desktop.store import Store

_FIXED_ONLY = ("recipe", "near", "fields", "chunk_tokens", "stages")


@dataclass(frozen=True)
class BothPlans:
    fixed: Plan
    free: Plan

    @property
    def limit(self) -> Spend:
        return self.fixed.ceiling.limit + self.free.ceiling.limit

    def headline(self, words: Language) -> str:
        return words("contrast.total", ceiling=words.money(self.limit.usd), calls=self.limit.calls)


def plan_both(store: Store, reader: ReaderModel, request: Request, cancel: CancelToken) -> BothPlans:
    """`max_cost` is for the two together: free code may spend what the fixed plan's ceiling leaves.

    Neither mode is told anything of the other's answer, and the fixed one reuses no earlier reading.
    """
    if request.after:
        raise VeredasError("error.follow_up_needs_free_code")
    total = request.max_cost
    seconds = None if request.max_seconds is None else request.max_seconds / 2
    alike = request.model_copy(update={"fresh": True, "max_seconds": seconds, "beside": None})
    fixed = planning.make_plan(
        all_rules(), store, reader, alike.model_copy(update={"mode": "fixed", "attempts": 1}), cancel
    )
    ceiling = fixed.ceiling.limit.usd
    if total is not None and ceiling and ceiling >= total:
        raise VeredasError("contrast.nothing_left", ceiling=f"{ceiling:f}", most=f"{total:f}")
    changes = {
        **{name: Request.model_fields[name].default for name in _FIXED_ONLY},
        "mode": "free",
        "sites": fixed.request.sites,
        "as_of": fixed.request.as_of,
        "max_cost": None if total is None else total - ceiling,
    }
    return BothPlans(fixed, free_planning.make_plan(store, reader, alike.model_copy(update=changes), cancel))


def ask_both(
    store: Store, reader: ReaderModel, plans: BothPlans, on_progress: OnProgress, cancel: CancelToken
) -> tuple[str, str]:
    """The two runs' ids. What would refuse the second is looked at before the first has spent anything."""
    assert plans.free.free is not None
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

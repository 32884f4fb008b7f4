"""Planning questions, asking them and reading the runs back."""

from collections.abc import Sequence
from pathlib import Path

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.plans import Offer, Outline, Plan, Request
from veredas_desktop.domain.progress import CancelToken, OnProgress, ignore_progress
from veredas_desktop.domain.runs import Exchange, Run, RunSummary, Step
from veredas_desktop.domain.stages import LimitRow
from veredas_desktop.evaluation import both_modes
from veredas_desktop.evaluation.both_modes import BothPlans
from veredas_desktop.evaluation.calibration.adopting import with_expected_accuracy
from veredas_desktop.evaluation.contrast import Contrast, contrast
from veredas_desktop.freecode import follow_up
from veredas_desktop.freecode import planning as free_planning
from veredas_desktop.freecode import running as free_running
from veredas_desktop.pipeline import limit_store, planning, running, suggesting
from veredas_desktop.pipeline.planning import alternatives
from veredas_desktop.recipes.limit_table import read_limit_table
from veredas_desktop.runs import history, starting
from veredas_desktop.text.folding import one_line
from veredas_desktop.workspace.base import Base, PathLike


class Asking(Base):
    def plan(self, request: Request, *, cancel: CancelToken | None = None) -> Plan:
        make_plan = free_planning.make_plan if request.mode == "free" else planning.make_plan
        plan = make_plan(self._store, self.reader(), request, cancel or CancelToken())
        return with_expected_accuracy(self._store, plan)

    def check_affordable(self, plan: Plan) -> None:
        starting.check_affordable(plan)

    def ask(
        self, plan: Plan, *, on_progress: OnProgress = ignore_progress, cancel: CancelToken | None = None
    ) -> Run:
        run_plan = free_running.run_plan if plan.free else running.run_plan
        return self.run(run_plan(self._store, self.reader(), plan, on_progress, cancel or CancelToken()))

    def plan_both(self, request: Request, *, cancel: CancelToken | None = None) -> BothPlans:
        """The request's own mode is ignored, and its `max_cost` is for the two modes together."""
        plans = both_modes.plan_both(self._store, self.reader(), request, cancel or CancelToken())
        return BothPlans(*(with_expected_accuracy(self._store, plan) for plan in (plans.fixed, plans.free)))

    def ask_both(
        self,
        plans: BothPlans,
        *,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> Contrast:
        ids = both_modes.ask_both(self._store, self.reader(), plans, on_progress, cancel or CancelToken())
        return self.contrast(*ids)

    def partner_of(self, run: Run) -> str | None:
        return both_modes.partner_of(self._store, run)

    def contrast(self, run_id: str, other_id: str | None = None) -> Contrast:
        """By default, with the run that was asked beside it."""
        run = self.run(run_id)
        if not (other_id := other_id or self.partner_of(run)):
            raise VeredasError("contrast.no_partner", run=run.id)
        return contrast(run, self.run(other_id))

    def plan_to_resume(self, run_id: str, *, cancel: CancelToken | None = None) -> Plan:
        """What is left of a run, under a ceiling of its own. `ask` then continues that same run."""
        run = self.run(run_id)
        starting.check_resumable(run)
        request = run.request.model_copy(update={"max_cost": None, "max_seconds": None})
        return planning.make_plan(self._store, self.reader(), request, cancel or CancelToken(), run.id)

    def alternatives(self, plan: Plan, *, cancel: CancelToken | None = None) -> dict[str, Outline]:
        return dict(alternatives(self._store, self.reader(), plan, cancel or CancelToken()))

    def suggestion_offer(self, question: str) -> Offer:
        return suggesting.suggestion_call(self.reader(), question).offer()

    def suggest(
        self, question: str, *, on_progress: OnProgress = ignore_progress, cancel: CancelToken | None = None
    ) -> Request:
        call = suggesting.suggestion_call(self.reader(), question)
        return suggesting.suggested(question, call.make(self._store, on_progress, cancel or CancelToken()))

    def limits(self) -> Sequence[LimitRow]:
        return limit_store.stored_limits(self._store)

    def import_limits(self, file: PathLike) -> Sequence[LimitRow]:
        limit_store.replace_limits(self._store, read_limit_table(Path(file)))
        return self.limits()

    def restating_offer(self, run_id: str, question: str) -> Offer:
        return follow_up.restating_call(self.reader().root, self.run(run_id), question).offer()

    def restate(
        self,
        run_id: str,
        question: str,
        *,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> str:
        """Turns a follow-up to a run into one whole question, with a single call to the root model."""
        call = follow_up.restating_call(self.reader().root, self.run(run_id), question)
        return one_line(call.make(self._store, on_progress, cancel or CancelToken())).strip('"“” ')

    def runs(self) -> list[RunSummary]:
        return history.list_runs(self._store)

    def exchange(self, step: Step) -> Exchange:
        return history.exchange(self._store, step)

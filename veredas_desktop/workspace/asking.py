"""`workspace.asking`: what surrounds a question, such as saved plans, suggestions and both modes at once."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from veredas_desktop.domain.contrasts import BothPlans, Contrast
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.plans import FixedPlan, Offer, Outline, Plan
from veredas_desktop.domain.progress import CancelToken, OnProgress, ignore_progress
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.runs import Exchange, Run, Step
from veredas_desktop.domain.stages import LimitRow
from veredas_desktop.evaluation import modes
from veredas_desktop.evaluation.calibration.results import with_expected_accuracy
from veredas_desktop.evaluation.modes import contrast
from veredas_desktop.freecode import follow_up
from veredas_desktop.pipeline import cookbook, suggesting
from veredas_desktop.pipeline.cookbook import SavedPlans
from veredas_desktop.pipeline.planning import alternatives
from veredas_desktop.questions.understanding import understood
from veredas_desktop.recipes import all_rules
from veredas_desktop.recipes.tables.limits import read_limit_table
from veredas_desktop.runs import history, starting
from veredas_desktop.text.folding import one_line
from veredas_desktop.workspace.group import Group, PathLike


class Asking(Group):
    @cached_property
    def saved_plans(self) -> SavedPlans:
        return SavedPlans(self._workspace.folder)

    def understand(self, request: Request) -> Request:
        """The request with the parts that its question gives. It is quick, and neither ranks nor prices."""
        return understood(self._store, request, self._store.documents.all())

    def for_today(self, run_id: str) -> Request:
        """A run's question, as of today. A period in its words, such as "the next 90 days", moves too."""
        then = self._workspace.review.as_recorded(run_id).request
        unset = {"since": None, "until": None}
        changes: dict[str, object] = {"as_of": None, "beside": None, "fresh": False}
        if then.since or then.until:
            worded = self.understand(then.model_copy(update=unset))
            changes |= unset if (worded.since, worded.until) == (then.since, then.until) else {}
        return then.model_copy(update=changes)

    def read_further(self, run: Run) -> Request | None:
        """The request that reads a ranked run's next passages too, or None if there are none.

        What the run read is reused, and costs nothing again.
        """
        if run.ranked is None or run.ranked.is_whole or run.request.further_depth == run.request.depth:
            return None
        changes = {
            "depth": run.request.further_depth,
            "search_words": run.ranked.words,
            "fresh": False,
            "max_cost": None,
            "beside": None,
        }
        return run.request.model_copy(update=changes)

    def refine(
        self,
        request: Request,
        *,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> Request:
        """The request with what the model drafts for its open parts. `suggestion_offer` prices it."""
        reader = self._reader()
        reply = suggesting.suggestion_call(reader, request.question).make(
            self._store, on_progress, cancel or CancelToken()
        )
        return suggesting.refined(request, self.understand(request), reply, reader.limits)

    def check_affordable(self, plan: Plan) -> None:
        starting.check_affordable(plan)

    def plan_both(self, request: Request, *, cancel: CancelToken | None = None) -> BothPlans:
        """The request's own mode is ignored, and its `max_cost` is for the two modes together."""
        plans = modes.plan_both(self._store, self._reader(), request, cancel or CancelToken())
        return BothPlans(with_expected_accuracy(self._store, plans.fixed), plans.free)

    def ask_both(
        self,
        plans: BothPlans,
        *,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> Contrast:
        ids = modes.ask_both(self._store, self._reader(), plans, on_progress, cancel or CancelToken())
        return self.contrast(*ids)

    def partner_of(self, run: Run) -> str | None:
        return modes.partner_of(self._store, run)

    def contrast(self, run_id: str, other_id: str | None = None) -> Contrast:
        """By default, with the run that was asked beside it."""
        run = self._workspace.run(run_id)
        if not (other_id := other_id or self.partner_of(run)):
            raise VeredasError("contrast.no_partner", run=run.id)
        return contrast(run, self._workspace.run(other_id))

    def alternatives(self, plan: FixedPlan, *, cancel: CancelToken | None = None) -> dict[str, Outline]:
        return dict(alternatives(all_rules(), self._store, self._reader(), plan, cancel or CancelToken()))

    def suggestion_offer(self, question: str) -> Offer:
        return suggesting.suggestion_call(self._reader(), question).offer()

    def suggest(
        self, question: str, *, on_progress: OnProgress = ignore_progress, cancel: CancelToken | None = None
    ) -> Request:
        call = suggesting.suggestion_call(self._reader(), question)
        return suggesting.suggested(question, call.make(self._store, on_progress, cancel or CancelToken()))

    def limits(self) -> Sequence[LimitRow]:
        return cookbook.stored_limits(self._store)

    def import_limits(self, file: PathLike) -> Sequence[LimitRow]:
        cookbook.replace_limits(self._store, read_limit_table(Path(file)))
        return self.limits()

    def restating_offer(self, run_id: str, question: str) -> Offer:
        return follow_up.restating_call(self._reader().root, self._workspace.run(run_id), question).offer()

    def restate(
        self,
        run_id: str,
        question: str,
        *,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> str:
        """Turns a follow-up to a run into one whole question, with a single call to the root model."""
        call = follow_up.restating_call(self._reader().root, self._workspace.run(run_id), question)
        return one_line(call.make(self._store, on_progress, cancel or CancelToken())).strip('"“” ')

    def exchange(self, step: Step) -> Exchange:
        return history.exchange(self._store, step)

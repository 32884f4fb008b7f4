"""Carries out an evaluation's runs one at a time, so that their times compare, and scores each as it ends."""

from dataclasses import replace

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import Attempt, Evaluation, EvaluationPlan, Task
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.evaluation import modes, records
from veredas_desktop.evaluation.planning import can_be_scored, check_unchanged, met_an_outage
from veredas_desktop.evaluation.scoring import score
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.runs.history import load_run
from veredas_desktop.store import Store

Halt = tuple[RunStatus, Message | None]

_OUTAGES_TO_HALT = 3


def evaluate(
    store: Store, reader: ReaderModel, plan: EvaluationPlan, on_progress: OnProgress, cancel: CancelToken
) -> Evaluation:
    """Runs the evaluation. An error after the start is returned in the result, and it can be resumed."""
    check_unchanged(store, reader, plan.protocol)
    if plan.needs_a_model:
        for model in (reader, reader.root) if "free" in plan.protocol.modes else (reader,):
            model.check_ready()
            if model.endpoint:
                # Sends nothing. It loads the client now, or else the first run would always be the slowest.
                with model.open(on_progress, cancel):
                    pass
    with records.holding(store, plan.id):
        if records.last_attempts(store, plan.id) != plan.earlier:
            raise VeredasError("error.measurement_moved_on", id=plan.id)
        _begin(store, plan)
        halt = _Runner(store, reader, plan, on_progress, cancel).run_all()
    evaluation = records.load(store, plan.id)
    return replace(evaluation, status=halt[0], reason=halt[1]) if halt else evaluation


def _begin(store: Store, plan: EvaluationPlan) -> None:
    with store.transaction():
        for position, planned in {task.position: task.plan for task in plan.tasks if task.plan}.items():
            sites = planned.request.sites or ()
            of_its_sites = (entry.doc for entry in planned.coverage.documents if entry.site in sites)
            records.keep_question(store, plan.questions[position], of_its_sites)
        store.evaluations.begin("evaluation", plan.id, plan.protocol.model_dump_json())


class _Runner:
    def __init__(
        self,
        store: Store,
        reader: ReaderModel,
        plan: EvaluationPlan,
        on_progress: OnProgress,
        cancel: CancelToken,
    ) -> None:
        self._store, self._reader, self._plan = store, reader, plan
        self._on_progress, self._cancel = on_progress, cancel

    def run_all(self) -> Halt | None:
        outage: Halt | None = None
        in_a_row = 0
        for done, task in enumerate(self._plan.tasks):
            if self._cancel.cancelled:
                return RunStatus.STOPPED, message("ended.cancelled")
            try:
                run = self._run(task, done)
            except VeredasError as error:
                return RunStatus.FAILED, error.message
            if not can_be_scored(run):
                return RunStatus.STOPPED if run.status is RunStatus.STOPPED else RunStatus.FAILED, run.reason
            in_a_row = in_a_row + 1 if met_an_outage(run) else 0
            if in_a_row and not task.after_an_outage:
                outage = RunStatus.FAILED, run.reason
            else:
                scored = score(self._plan.questions[task.position], run)
                attempt = Attempt(question=task.position, mode=task.mode, run=run.id, score=scored)
                records.keep(self._store, self._plan.id, attempt)
            if in_a_row == _OUTAGES_TO_HALT and done + 1 < len(self._plan.tasks):
                return RunStatus.FAILED, run.reason
        return outage

    def _run(self, task: Task, done: int) -> Run:
        if task.plan is None:
            return load_run(self._store, task.ended)
        total, noted = len(self._plan.tasks), set[str]()

        def report(progress: Progress) -> None:
            # Noted before its first call, so that after a crash its cost is counted and its reading kept.
            if progress.run_id and progress.run_id not in noted:
                noted.add(progress.run_id)
                begun = Attempt(question=task.position, mode=task.mode, run=progress.run_id)
                records.keep(self._store, self._plan.id, begun)
            activity = message("progress.evaluating", number=done + 1, total=total, doing=progress.activity)
            share = progress.done / progress.total if progress.total else 0
            self._on_progress(Progress(activity, done + share, total))

        return load_run(
            self._store, modes.run_plan(self._store, self._reader, task.plan, report, self._cancel)
        )

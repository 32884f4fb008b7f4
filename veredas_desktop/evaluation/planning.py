"""Plans every run of an evaluation beforehand, so that its total ceiling is known. It calls no model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from decimal import ROUND_DOWN, Decimal
from typing import NamedTuple

from veredas_desktop.corpus.loader import files_not_loaded
from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.evaluations import Attempt, Evaluation, Mode, Protocol, Question
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import Plan, Request
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.domain.spending import Spend
from veredas_desktop.evaluation import freezing, records
from veredas_desktop.evaluation.cheating import check_key_is_out_of_reach
from veredas_desktop.freecode import planning as free_planning
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.pipeline import planning as fixed_planning
from veredas_desktop.recipes import all_rules
from veredas_desktop.runs.history import load_run
from veredas_desktop.runs.recorder import new_id
from veredas_desktop.runs.starting import obstacle_to_resuming
from veredas_desktop.store import Store

_SMALLEST_SUM = Decimal("0.0001")
_NO_CALL_WILL_PASS = ("call.unreachable", "call.refused", "call.rate_limited", "call.parameter_refused")


class Task(NamedTuple):
    """`plan` is None where the run `ended`, and only its score was lost."""

    position: int
    mode: Mode
    plan: Plan | None
    ended: str = ""
    # After a second outage the run is scored as it stands, since the question itself may be the cause.
    after_an_outage: bool = False


@dataclass(frozen=True)
class EvaluationPlan:
    """Each run is held to its own ceiling, so their sum holds too."""

    id: str
    protocol: Protocol
    questions: tuple[Question, ...]
    tasks: tuple[Task, ...]
    # The attempts that were made before an interruption.
    earlier: tuple[Attempt, ...] = ()
    notices: tuple[Message, ...] = ()

    @property
    def plans(self) -> list[Plan]:
        return [task.plan for task in self.tasks if task.plan]

    @property
    def needs_a_model(self) -> bool:
        return any(plan.needs_a_model for plan in self.plans)

    @property
    def ceiling(self) -> Spend:
        return sum((plan.ceiling.limit for plan in self.plans), Spend())


def can_be_scored(run: Run) -> bool:
    """Not if a person, the set-up or the server ended it, which says nothing of how the model answers."""
    if run.status in (RunStatus.RUNNING, RunStatus.INTERRUPTED, RunStatus.STOPPED):
        return False
    code = run.reason.code if run.reason else ""
    return code not in _NO_CALL_WILL_PASS and not code.startswith("error.")


def met_an_outage(run: Run) -> bool:
    cause = run.reason.params.get("cause", run.reason) if run.reason else None
    return isinstance(cause, Message) and cause.code in ("call.server_error", "call.timeout")


@dataclass(frozen=True)
class Planner:
    store: Store
    reader: ReaderModel
    cancel: CancelToken

    def plan(
        self,
        questions: Sequence[Question],
        modes: tuple[Mode, ...],
        max_cost: Decimal | None,
        max_seconds: float | None,
        *,
        restart: bool,
    ) -> EvaluationPlan:
        """Continues the latest evaluation of these questions, if it was cut short and nothing has changed."""
        self._check(questions)
        protocol = Protocol(
            started=datetime.now(UTC),
            questions=tuple(map(records.listing, questions)),
            modes=modes,
            conditions=freezing.conditions_now(self.store, self.reader, with_root="free" in modes),
            as_of=date.today(),
            max_cost=max_cost,
            max_seconds=max_seconds,
        )
        notices: tuple[Message, ...] = ()
        if not restart and (unfinished := self._unfinished(protocol)):
            if not (changed := freezing.changes(unfinished.protocol.conditions, protocol.conditions)):
                return self.plan_to_resume(unfinished)
            notices = (message("evaluation.not_resumed", id=unfinished.id, changed=freezing.listed(changed)),)
        numbered = list(enumerate(questions))
        tasks = [self._task(protocol, at, q, "fixed") for at, q in numbered if "fixed" in modes]
        plan = EvaluationPlan(new_id("e"), protocol, tuple(questions), tuple(tasks), notices=notices)
        if max_cost is not None:
            protocol = protocol.model_copy(update={"free_usd": _share_of_what_is_left(plan, max_cost)})
        tasks += [self._task(protocol, at, q, "free") for at, q in numbered if "free" in modes]
        # Both modes take a question before the next, so an evaluation that is cut short still has pairs.
        return replace(plan, protocol=protocol, tasks=tuple(sorted(tasks, key=lambda task: task[:2])))

    def plan_to_resume(self, evaluation: Evaluation) -> EvaluationPlan:
        protocol = evaluation.protocol
        if evaluation.status is not RunStatus.INTERRUPTED:
            state = "running" if evaluation.status is RunStatus.RUNNING else "finished"
            raise VeredasError(f"error.measurement_{state}", id=evaluation.id)
        check_unchanged(self.store, self.reader, protocol)
        questions = tuple(question for question in evaluation.questions if question)
        if len(questions) < len(evaluation.questions):
            raise VeredasError("error.frozen_changed", changed=message("frozen.questions"))
        earlier = {(attempt.question, attempt.mode): attempt for attempt in evaluation.attempts}
        tasks = tuple(
            self._task(protocol, at, question, mode, load_run(self.store, attempt.run) if attempt else None)
            for at, question in enumerate(questions)
            for mode in protocol.modes
            if not ((attempt := earlier.get((at, mode))) and attempt.score)
        )
        notice = message("evaluation.resumes", id=evaluation.id, left=len(tasks))
        return EvaluationPlan(evaluation.id, protocol, questions, tasks, evaluation.attempts, (notice,))

    def _check(self, questions: Sequence[Question]) -> None:
        paths = {document.path for document in self.store.documents.all()}
        if not paths:
            raise VeredasError("error.no_corpus")
        if files_not_loaded(self.store):
            raise VeredasError("error.load_before_evaluating")
        for question in questions:
            if unknown := [path for path in question.expected_docs if path not in paths]:
                raise VeredasError("error.key_names_unknown", id=question.id, path=unknown[0])
        check_key_is_out_of_reach(self.store, questions)

    def _unfinished(self, protocol: Protocol) -> Evaluation | None:
        asked = {"questions", "modes", "max_cost", "max_seconds"}
        for evaluation_id, other in records.protocols(self.store).items():
            if all(getattr(other, name) == getattr(protocol, name) for name in asked):
                evaluation = records.load(self.store, evaluation_id)
                return evaluation if evaluation.runs_left and all(evaluation.questions) else None
        return None

    def _task(
        self, protocol: Protocol, position: int, question: Question, mode: Mode, begun: Run | None = None
    ) -> Task:
        if begun and can_be_scored(begun) and not met_an_outage(begun):
            return Task(position, mode, None, begun.id)
        request = _request(question, mode, protocol)
        try:
            if mode == "free":
                plan = free_planning.make_plan(self.store, self.reader, request, self.cancel)
            else:
                resumes = begun.id if begun and not obstacle_to_resuming(begun) else None
                plan = fixed_planning.make_plan(
                    all_rules(), self.store, self.reader, request, self.cancel, resumes
                )
        except Cancelled:
            raise
        except VeredasError as error:
            raise VeredasError("error.in_question", id=question.id, cause=error.message) from error
        return Task(position, mode, plan, after_an_outage=bool(begun and met_an_outage(begun)))


def check_unchanged(store: Store, reader: ReaderModel, protocol: Protocol) -> None:
    now = freezing.conditions_now(store, reader, with_root="free" in protocol.modes)
    if changed := freezing.changes(protocol.conditions, now):
        raise VeredasError("error.frozen_changed", changed=freezing.listed(changed))


def _request(question: Question, mode: Mode, protocol: Protocol) -> Request:
    """Nothing of the key goes in. Nor does any note, since a note could hold it."""
    fixed_only = {"recipe": question.recipe, "near": question.near, "fields": question.fields}
    return Request.model_validate(
        {
            "question": question.question,
            "mode": mode,
            "sites": (question.site,) if isinstance(question.site, str) else question.site,
            "terms": question.terms,
            "regex": question.regex,
            "as_of": question.as_of or protocol.as_of,
            "max_seconds": protocol.max_seconds,
            "fresh": True,
            "notes": False,
        }
        | (fixed_only if mode == "fixed" else {"max_cost": protocol.free_usd})
    )


def _share_of_what_is_left(fixed: EvaluationPlan, max_cost: Decimal) -> Decimal | None:
    """The free-code runs share alike what the fixed ones leave, so that none is scored on less money."""
    free_runs = len(fixed.questions) if "free" in fixed.protocol.modes else 0
    root, reader = fixed.protocol.conditions.root, fixed.protocol.conditions.reader
    is_priced = any(m.limits.input_price or m.limits.output_price for m in (root, reader) if m)
    least = fixed.ceiling.usd + _SMALLEST_SUM * free_runs * is_priced
    if least > max_cost:
        raise VeredasError("error.evaluation_over_max_cost", ceiling=f"{least:f}", most=f"{max_cost:f}")
    left = min(max_cost, Decimal(10**9)) - fixed.ceiling.usd
    return (left / free_runs).quantize(_SMALLEST_SUM, ROUND_DOWN) if free_runs else None

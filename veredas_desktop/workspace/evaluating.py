"""Measuring how often answers are right, and how much text a model can take."""

from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Literal

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import Evaluation, Mode
from veredas_desktop.domain.progress import CancelToken, OnProgress, ignore_progress
from veredas_desktop.domain.text import storable
from veredas_desktop.evaluation import records, running
from veredas_desktop.evaluation.planning import EvaluationPlan, Planner
from veredas_desktop.evaluation.questions import read_questions
from veredas_desktop.workspace.base import Base, PathLike


class Evaluating(Base):
    def plan_evaluation(
        self,
        file: PathLike,
        mode: Mode | Literal["both"] = "fixed",
        *,
        only: Sequence[str] = (),
        max_cost: Decimal | None = None,
        max_seconds: float | None = None,
        restart: bool = False,
        cancel: CancelToken | None = None,
    ) -> EvaluationPlan:
        """`max_cost` is for all the runs together, and `max_seconds` for each."""
        for option, value in (("max-cost", max_cost), ("max-seconds", max_seconds)):
            if value is not None and not 0 <= value < 10**12:
                raise VeredasError("error.negative_option", option=option)
        modes: tuple[Mode, ...] = ("fixed", "free") if mode == "both" else (mode,)
        planner = Planner(self._store, self.reader(), cancel or CancelToken())
        return planner.plan(read_questions(Path(file), only), modes, max_cost, max_seconds, restart=restart)

    def plan_to_resume_evaluation(
        self, evaluation_id: str, *, cancel: CancelToken | None = None
    ) -> EvaluationPlan:
        planner = Planner(self._store, self.reader(), cancel or CancelToken())
        return planner.plan_to_resume(self.evaluation(evaluation_id))

    def evaluate(
        self,
        plan: EvaluationPlan,
        *,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> Evaluation:
        return running.evaluate(self._store, self.reader(), plan, on_progress, cancel or CancelToken())

    def evaluation(self, evaluation_id: str) -> Evaluation:
        return records.load(self._store, storable(evaluation_id))

    def evaluations(self) -> list[Evaluation]:
        """Newest first."""
        return [self.evaluation(evaluation_id) for evaluation_id in records.protocols(self._store)]

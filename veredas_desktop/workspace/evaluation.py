"""`workspace.evaluations` (how often answers are right) and `.calibrations` (how much text a model takes)."""

from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Literal

from veredas_desktop.domain.calibrations import TRIALS, Adoption, Calibration, CalibrationPlan
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import Evaluation, EvaluationPlan, Mode, QuestionSet, Written
from veredas_desktop.domain.progress import CancelToken, OnProgress, ignore_progress
from veredas_desktop.evaluation import questions, records, running
from veredas_desktop.evaluation.calibration import planning as calibration_planning
from veredas_desktop.evaluation.calibration import results
from veredas_desktop.evaluation.calibration.running import calibrate
from veredas_desktop.evaluation.fiction import write_question_set
from veredas_desktop.evaluation.planning import Planner
from veredas_desktop.evaluation.questions import read_questions
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.runs.history import list_runs
from veredas_desktop.text.folding import storable
from veredas_desktop.workspace.group import Group, PathLike


class Evaluations(Group):
    def plan(
        self,
        file: PathLike,
        mode: Mode | Literal["both"] = "fixed",
        *,
        recipe: str | None = None,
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
        planner = Planner(self._store, self._reader(), cancel or CancelToken())
        questions = [
            each.model_copy(update={"recipe": recipe or each.recipe})
            for each in read_questions(Path(file), only)
        ]
        return planner.plan(questions, modes, max_cost, max_seconds, restart=restart)

    def plan_to_resume(self, evaluation_id: str, *, cancel: CancelToken | None = None) -> EvaluationPlan:
        planner = Planner(self._store, self._reader(), cancel or CancelToken())
        return planner.plan_to_resume(self.get(evaluation_id))

    def run(
        self,
        plan: EvaluationPlan,
        *,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> Evaluation:
        return running.evaluate(self._store, self._reader(), plan, on_progress, cancel or CancelToken())

    def get(self, evaluation_id: str) -> Evaluation:
        return records.load(self._store, storable(evaluation_id))

    def all(self) -> list[Evaluation]:
        """Newest first."""
        return [self.get(evaluation_id) for evaluation_id in records.protocols(self._store)]

    def questions_from_runs(self, file: PathLike, run_ids: Sequence[str] = ()) -> Written:
        """Adds to the file a question for each of these runs or, by default, for every signed one."""
        if not (chosen := run_ids or [run.id for run in reversed(list_runs(self._store)) if run.signers]):
            raise VeredasError("error.no_signed_runs")
        return questions.add_questions(self._store, map(self._workspace.run, chosen), Path(file))

    def write_question_set(self, folder: PathLike, seed: int = 1) -> QuestionSet:
        """120 questions and their fictional corpus, which is best loaded into a workspace of its own."""
        questions.check_outside_the_corpus(self._store, Path(folder))
        return write_question_set(Path(folder), seed)


class Calibrations(Group):
    def plan(
        self,
        *,
        lengths: Sequence[int] | None = None,
        chunks: Sequence[int] | None = None,
        trials: int = TRIALS,
        own_text: bool = True,
        root: bool = False,
        restart: bool = False,
        cancel: CancelToken | None = None,
    ) -> CalibrationPlan:
        """Sizes are in tokens. None stands for the usual ones, fitted to the model; () skips that sweep."""
        model = self._model(root)
        design = calibration_planning.design_for(
            self._store, model, lengths, chunks, trials, own_text=own_text
        )
        return calibration_planning.make_plan(
            self._store, model, design, cancel or CancelToken(), restart=restart
        )

    def plan_to_resume(self, calibration_id: str, *, cancel: CancelToken | None = None) -> CalibrationPlan:
        calibration = self.get(calibration_id)
        model = self._model(calibration.design.as_root)
        return calibration_planning.plan_to_resume(self._store, model, calibration, cancel or CancelToken())

    def run(
        self,
        plan: CalibrationPlan,
        *,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> Calibration:
        model = self._model(plan.design.as_root)
        return calibrate(self._store, model, plan, on_progress, cancel or CancelToken())

    def get(self, calibration_id: str) -> Calibration:
        return results.load(self._store, storable(calibration_id))

    def all(self) -> list[Calibration]:
        """Newest first."""
        return results.load_all(self._store)

    def adopt(
        self, calibration_id: str, *, working_budget: int | None = None, chunk_tokens: int | None = None
    ) -> Adoption:
        """Writes the sizes into the settings. One that is not given is the one that the results propose."""
        calibration = self.get(calibration_id)
        return results.adopt(
            self._store, self._workspace.settings_file, calibration, working_budget, chunk_tokens
        )

    def _model(self, root: bool) -> ReaderModel:
        return self._reader().root if root else self._reader()

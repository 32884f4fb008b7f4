"""Commands that run question sets, and show and compare the results."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from veredas_desktop.cli.request_options import money_argument
from veredas_desktop.cli.session import AsJson, Session, Yes, accept, emit, note, say, session_of, table
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.evaluations import Evaluation
from veredas_desktop.domain.runs import RunStatus

if TYPE_CHECKING:
    from veredas_desktop.workspace import Workspace

commands = typer.Typer(help="Evaluation")

EvaluationId = Annotated[str, typer.Argument(metavar="EVALUATION", help="An id, as `evals` lists it.")]


class Modes(StrEnum):
    FIXED = "fixed"
    FREE = "free"
    BOTH = "both"


@commands.command("eval")
def evaluate(
    context: typer.Context,
    file: Annotated[
        Path | None, typer.Argument(metavar="QUESTIONS.jsonl", help="May be left out with --resume.")
    ] = None,
    mode: Annotated[list[Modes] | None, typer.Option(help="fixed by default.")] = None,
    recipe: Annotated[
        str | None, typer.Option(metavar="NAME", help="For every question, in place of its own.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="ID,…", help="Only these questions; * matches anything.")
    ] = None,
    max_cost: Annotated[str | None, typer.Option(metavar="USD", help="For all the runs together.")] = None,
    max_seconds: Annotated[float | None, typer.Option(metavar="N", help="For each run.")] = None,
    resume: Annotated[
        str | None, typer.Option(metavar="EVALUATION", help="Continue this interrupted evaluation.")
    ] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Continue no interrupted evaluation.")] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Show the total ceiling and, once you accept it, ask a set of questions and score the answers."""
    from veredas_desktop.i18n import evaluation_wording

    session = session_of(context)
    given: dict[str, object] = {
        "QUESTIONS.jsonl": file,
        "--mode": mode,
        "--only": only,
        "--max-cost": max_cost,
    }
    given |= {"--recipe": recipe, "--max-seconds": max_seconds, "--restart": restart}
    if resume and (other := next((name for name, value in given.items() if value), None)):
        raise VeredasError("error.options_conflict", one="--resume", other=other)
    with session.workspace() as workspace:
        if resume:
            plan = workspace.evaluations.plan_to_resume(resume)
        elif file is None:
            raise VeredasError("error.no_question_file")
        else:
            chosen = set(mode or [Modes.FIXED])
            plan = workspace.evaluations.plan(
                file,
                "fixed" if chosen == {Modes.FIXED} else "free" if chosen == {Modes.FREE} else "both",
                recipe=recipe,
                only=[name.strip() for names in only or () for name in names.split(",")],
                max_cost=None if max_cost is None else money_argument(max_cost),
                max_seconds=max_seconds,
                restart=restart,
            )
        note(*evaluation_wording.plan_lines(plan, session.words))
        source = workspace.models.reader().to_download if plan.needs_a_model else None
        if source:
            note(source.download_notice(session.words))
        accept(session, yes)
        with session.long_work() as (on_progress, cancel):
            if source:
                workspace.fetch_model(on_progress=on_progress, cancel=cancel)
            evaluation = workspace.evaluations.run(plan, on_progress=on_progress, cancel=cancel)
        _show(session, workspace, evaluation, as_json, ceiling=float(plan.ceiling.usd))
    if evaluation.runs_left:
        note(session.words("evaluation.how_to_resume", command=f"eval --resume {evaluation.id}"))
    if evaluation.status is not RunStatus.COMPLETE:
        raise typer.Exit(3)


@commands.command()
def evals(context: typer.Context, as_json: AsJson = False) -> None:
    """List the evaluations, newest first."""
    from veredas_desktop.cli import evaluation_shapes
    from veredas_desktop.i18n import evaluation_wording

    session = session_of(context)
    with session.workspace() as workspace:
        evaluations = workspace.evaluations.all()
    if as_json:
        emit([evaluation_shapes.listed(evaluation) for evaluation in evaluations])
        return
    words = session.words
    table(
        [words(f"column.{name}") for name in ("id", "when", "status")] + [words("measure.right")],
        (
            (
                e.id,
                words.moment(e.protocol.started),
                words(f"run_status.{e.status}"),
                evaluation_wording.right(e, words),
            )
            for e in evaluations
        ),
    )


@commands.command("eval-show")
def show(context: typer.Context, evaluation_id: EvaluationId, as_json: AsJson = False) -> None:
    """Show an evaluation's report."""
    session = session_of(context)
    with session.workspace() as workspace:
        _show(session, workspace, workspace.evaluations.get(evaluation_id), as_json)


@commands.command("eval-compare")
def compare(
    context: typer.Context, first: EvaluationId, second: EvaluationId, as_json: AsJson = False
) -> None:
    """Compare two evaluations, question by question."""
    from veredas_desktop.cli import evaluation_shapes
    from veredas_desktop.domain import scores
    from veredas_desktop.i18n import evaluation_wording

    session = session_of(context)
    with session.workspace() as workspace:
        pair = workspace.evaluations.get(first), workspace.evaluations.get(second)
    if as_json:
        emit(
            [
                evaluation_shapes.comparison(compared, (first, second)) | {"modes": [one.mode, other.mode]}
                for one, other, compared in scores.between_evaluations(*pair)
            ]
        )
    else:
        say(*evaluation_wording.between_evaluations(*pair, session.words))


@commands.command("eval-questions")
def from_runs(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="QUESTIONS.jsonl", help="Created, or added to.")],
    run: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this run; repeatable.")] = None,
    as_json: AsJson = False,
) -> None:
    """Turn signed runs into questions."""
    from veredas_desktop.i18n import evaluation_wording

    session = session_of(context)
    with session.workspace() as workspace:
        written = workspace.evaluations.questions_from_runs(file, run or ())
    if as_json:
        skipped = [{"run": key, "reason": session.words.say(why)} for key, why in written.skipped.items()]
        emit({"added": [question.id for question in written.questions], "skipped": skipped})
    else:
        say(*evaluation_wording.written_lines(written, session.words))


@commands.command("eval-generate")
def generate(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed gives other facts.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Write 120 questions, and the fictional corpus that they are about."""
    from veredas_desktop.workspace.standalone import write_question_set

    corpus, questions, documents = write_question_set(folder, seed)
    if as_json:
        emit({"corpus": str(corpus), "questions": str(questions), "documents": documents})
    else:
        words = session_of(context).words
        say(words("evaluation.generated", count=documents, corpus=corpus, questions=questions))


def _show(
    session: Session, workspace: "Workspace", evaluation: Evaluation, as_json: bool, **more: float
) -> None:
    from veredas_desktop.cli import evaluation_shapes
    from veredas_desktop.domain import scores
    from veredas_desktop.i18n import evaluation_wording

    words = session.words
    paths = {document.id: document.path for document in workspace.documents()}
    if as_json:
        emit(evaluation_shapes.evaluation(evaluation, paths, words) | more)
        note(*evaluation_wording.warnings(evaluation, words))
        return
    say(f"{evaluation.id} · {words(f'run_status.{evaluation.status}')} · {words.money(evaluation.usd)}")
    say(
        *evaluation_wording.warnings(evaluation, words),
        *evaluation_wording.conditions_lines(evaluation.protocol.conditions, words),
    )
    for mode in evaluation.protocol.modes:
        summaries = scores.summaries(evaluation, mode)
        columns = [evaluation_wording.summary_cells(summary, words) for summary in summaries.values()]
        say("")
        table(
            [words(f"mode.{mode}"), *(words(f"question_kind.{kind}") for kind in summaries)],
            zip((words(f"measure.{name}") for name in evaluation_wording.MEASURES), *columns, strict=True),
        )
    say(words("evaluation.intervals"), "", *evaluation_wording.between_modes(evaluation, words))
    for attempt in evaluation.attempts:
        if (score := attempt.score) and not score.right:
            question = evaluation.questions[attempt.question]
            name = question.id if question else words("evaluation.erased")
            parts = (name, words(f"mode.{attempt.mode}"), words(f"scored.{score.verdict}"), attempt.run)
            say(" · ".join(filter(None, (*parts, evaluation_wording.documents_text(score, paths, words)))))

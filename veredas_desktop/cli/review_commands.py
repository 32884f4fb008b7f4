"""Commands that read runs back, and that review their findings."""

from enum import StrEnum
from typing import Annotated

import typer

from veredas_desktop.cli import reports, shapes
from veredas_desktop.cli.session import AsJson, By, RunId, emit, say, session_of, table
from veredas_desktop.domain.wording import decision_text

commands = typer.Typer()


class Verdict(StrEnum):
    CONFIRM = "confirm"
    REJECT = "reject"


@commands.command()
def runs(context: typer.Context, as_json: AsJson = False) -> None:
    """List the runs, newest first."""
    session = session_of(context)
    words = session.words
    with session.workspace() as workspace:
        summaries = workspace.runs()
    if as_json:
        emit([shapes.run_summary(summary) for summary in summaries])
        return
    table(
        [words(f"column.{name}") for name in ("id", "when", "status", "question", "signed_by")],
        (
            (
                run.id,
                words.moment(run.started),
                words(f"run_status.{run.status}"),
                run.question,
                ", ".join(run.signers),
            )
            for run in summaries
        ),
    )


@commands.command()
def show(context: typer.Context, run_id: RunId, as_json: AsJson = False) -> None:
    """Print a run's answer, findings and coverage."""
    session = session_of(context)
    with session.workspace() as workspace:
        run = workspace.run(run_id)
    if as_json:
        emit(shapes.run(run, session.words))
    else:
        say(*reports.run_lines(run, session.words))


@commands.command()
def trace(
    context: typer.Context,
    run_id: RunId,
    full: Annotated[bool, typer.Option("--full", help="Also print each prompt and reply.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print a run's steps."""
    session = session_of(context)
    with session.workspace() as workspace:
        steps = workspace.run(run_id).steps
        if as_json:
            emit([shapes.step(step, workspace.exchange(step), session.words) for step in steps])
            return
        for step in steps:
            say(*reports.step_lines(step, workspace.exchange(step) if full else None, session.words))


@commands.command()
def decide(
    context: typer.Context,
    run_id: RunId,
    finding: str,
    verdict: Verdict,
    by: By,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Needed for a rejection.")] = None,
    as_json: AsJson = False,
) -> None:
    """Confirm or reject a finding."""
    session = session_of(context)
    with session.workspace() as workspace:
        confirmed = verdict is Verdict.CONFIRM
        decision = workspace.decide(
            run_id, finding, "confirm" if confirmed else "reject", by=by, reason=reason
        )
    if as_json:
        emit(shapes.decision(decision))
    else:
        say(decision_text(decision, session.words))

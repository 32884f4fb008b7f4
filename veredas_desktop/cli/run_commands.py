"""Commands that show runs, and that compare a run with an earlier one."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from veredas_desktop.cli import reports, shapes
from veredas_desktop.cli.review_commands import State, tell_if_addendum
from veredas_desktop.cli.session import AsJson, By, RunId, emit, output, say, session_of, table
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.findings import UNJUDGED
from veredas_desktop.domain.listing import DOUBTS, KINDS, ORDERS, Listing, judged_states
from veredas_desktop.domain.review import Comparison
from veredas_desktop.i18n.review_wording import (
    act_line,
    comparison_text,
    difference_text,
    offer_text,
    title_of,
)
from veredas_desktop.text.folding import one_line

commands = typer.Typer(help="Runs")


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
def show(
    context: typer.Context,
    run_id: RunId,
    signature: Annotated[
        int | None, typer.Option("--as-signed", metavar="N", help="As the Nth signature covered it.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print a run's answer, findings and coverage."""
    session = session_of(context)
    with session.workspace() as workspace:
        run = workspace.run(run_id)
    if signature is not None:
        if not 0 < signature <= len(run.as_signed):
            raise VeredasError("refused.no_such_signature", count=len(run.as_signed))
        run = replace(run.as_signed[signature - 1], stale=run.stale, changes=run.changes)
    output(as_json, shapes.run(run, session.words), *reports.run_lines(run, session.words))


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
            emit([shapes.step(step, workspace.asking.exchange(step), session.words) for step in steps])
            return
        for step in steps:
            say(*reports.step_lines(step, workspace.asking.exchange(step) if full else None, session.words))


@commands.command()
def findings(
    context: typer.Context,
    run_id: RunId,
    order: Annotated[str, typer.Option("--sort", metavar="KEY", help=", ".join(ORDERS))] = "doubt",
    kind: Annotated[str, typer.Option("--only", metavar="KIND", help=", ".join([*KINDS, *DOUBTS]))] = "all",
    text: Annotated[str, typer.Option(metavar="WORDS", help="Only those that hold all these.")] = "",
    site: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    state: State = None,
    step: Annotated[int | None, typer.Option(metavar="N", help="Only those that this step gave.")] = None,
    as_json: AsJson = False,
) -> None:
    """List a run's findings, the doubtful ones first."""
    session = session_of(context)
    with session.workspace() as workspace:
        run = workspace.run(run_id)
    sites = sorted({entry.site or "" for entry in run.coverage.documents})
    choices = (
        (order, [*ORDERS]),
        (kind, [*KINDS, *DOUBTS]),
        (site, sites),
        (state, [*UNJUDGED, *judged_states()]),
    )
    for given, known in choices:
        if given is not None and given not in known:
            raise VeredasError("refused.no_such_choice", given=one_line(given), known=", ".join(known))
    listed = Listing(order, kind, text, site, state, step).of(run.findings)
    if as_json:
        emit([shapes.finding(finding, session.words) for finding in listed])
        return
    for finding in listed:
        say(*reports.finding_lines(finding, session.words), "")
    say(session.words("listing.shown", count=len(listed), total=len(run.findings)))


@commands.command()
def log(context: typer.Context, run_id: RunId, as_json: AsJson = False) -> None:
    """Print all that people did to a run, and which of it came after a signature."""
    session = session_of(context)
    words = session.words
    with session.workspace() as workspace:
        acts = workspace.run(run_id).acts
    if as_json:
        emit([shapes.act(act, words) for act in acts])
        return
    for act in acts:
        marks = [words("acts.addendum")] * bool(act.signatures) + [words("acts.undone")] * act.undone
        say(" ".join([act_line(act, words), *(f"[{mark}]" for mark in marks)]))


if TYPE_CHECKING:
    from veredas_desktop.workspace import Workspace


Earlier = Annotated[
    str | None, typer.Argument(metavar="[EARLIER]", help="By default, the question's last reviewed run.")
]


@commands.command("compare-runs")
def compare_runs(
    context: typer.Context, run_id: RunId, earlier: Earlier = None, as_json: AsJson = False
) -> None:
    """Show which findings are new, gone and changed, and which earlier decisions are on offer."""
    session = session_of(context)
    words = session.words
    with session.workspace() as workspace:
        comparison = _comparison(workspace, run_id, earlier)
    if as_json:
        emit(shapes.comparison(comparison, words))
        return
    say(f"{comparison.earlier} → {comparison.run}", comparison_text(comparison, words))
    for each in comparison.differences:
        say(f"{each.finding.id}  {words(f'comparison.{each.kind}')}: {title_of(each.finding, words)}")
        say(*(f"    {line}" for line in (difference_text(each, words), offer_text(each, words)) if line))


@commands.command("carry-over")
def carry_over(
    context: typer.Context,
    run_id: RunId,
    by: By,
    earlier: Earlier = None,
    findings: Annotated[
        list[str] | None,
        typer.Option("--finding", metavar="ID", help="By default, all the findings that are the same."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take earlier decisions over, in your own name, where the evidence is the same."""
    session = session_of(context)
    with session.workspace() as workspace:
        source = _comparison(workspace, run_id, earlier).earlier
        count = workspace.review.carry_over(run_id, source, by=by, findings=findings or None)
        tell_if_addendum(workspace.run(run_id), session.words)
    output(as_json, {"earlier": source, "carried": count}, session.words("comparison.carried", count=count))


def _comparison(workspace: "Workspace", run_id: str, earlier: str | None) -> Comparison:
    if (comparison := workspace.review.compare_runs(run_id, earlier)) is None:
        raise VeredasError("refused.no_earlier_run")
    return comparison

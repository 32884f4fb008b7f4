"""Commands for the second review, and the queue of runs that wait for someone."""

from typing import Annotated

import typer

from veredas_desktop.cli import shapes
from veredas_desktop.cli.session import AsJson, By, RunId, emit, output, session_of, table
from veredas_desktop.domain.review import ReviewPoint
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.review_wording import next_step_text, point_lines

commands = typer.Typer(help="Second review")
notes = typer.Typer(
    help="Notes from the second reviewer, which the preparer must clear.", rich_markup_mode=None
)
commands.add_typer(notes, name="review-note")


@commands.command()
def reviews(context: typer.Context, as_json: AsJson = False) -> None:
    """List the runs with their sites, progress and next step, and whether they are stale."""
    session = session_of(context)
    words = session.words
    with session.workspace() as workspace, session.long_work() as (_, cancel):
        queue = workspace.review.queue(cancel=cancel)
    if as_json:
        emit([shapes.run_summary(run) | p.model_dump(mode="json", exclude={"run"}) for run, p in queue])
        return
    codes = (
        "column.id",
        "column.question",
        "column.site",
        "second.decided",
        "second.ticked",
        "next_step.title",
    )
    rows = (
        (
            *(
                run.id,
                run.question,
                ", ".join(p.sites),
                f"{p.decided}/{p.findings}",
                f"{p.checked}/{p.findings}",
            ),
            next_step_text(p, words) + f" · {words('second.stale')}" * p.stale,
        )
        for run, p in queue
    )
    table(list(map(words, codes)), rows)


@commands.command()
def tick(
    context: typer.Context,
    run_id: RunId,
    findings: Annotated[list[str], typer.Argument(metavar="FINDING...", help="The findings' ids.")],
    by: By,
    off: Annotated[bool, typer.Option("--off", help="Take the ticks off.")] = False,
    as_json: AsJson = False,
) -> None:
    """As second reviewer, say that you have checked findings of a signed run. It is no addendum."""
    session = session_of(context)
    with session.workspace() as workspace:
        for finding in findings:
            workspace.review.tick(run_id, finding, by=by, checked=not off)
        run = workspace.run(run_id)
    count, total = run.checked_count(by), len(run.under_review)
    said = session.words("second.checked", count=count, total=total)
    output(as_json, {"checked": count, "findings": total}, said.capitalize())


@notes.command()
def add(
    context: typer.Context,
    run_id: RunId,
    text: str,
    by: By,
    finding: Annotated[str | None, typer.Option(metavar="ID", help="By default, the whole run.")] = None,
    as_json: AsJson = False,
) -> None:
    """Leave a note for the preparer. Nobody can sign while it is open."""
    session = session_of(context)
    with session.workspace() as workspace:
        _print_point(
            workspace.review.raise_point(run_id, text, by=by, finding=finding), session.words, as_json
        )


@notes.command()
def clear(
    context: typer.Context, run_id: RunId, number: int, answer: str, by: By, as_json: AsJson = False
) -> None:
    """As preparer, answer a note. Its author may withdraw it this way."""
    session = session_of(context)
    with session.workspace() as workspace:
        _print_point(workspace.review.clear_point(run_id, number, answer, by=by), session.words, as_json)


@notes.command("list")
def list_notes(context: typer.Context, run_id: RunId, as_json: AsJson = False) -> None:
    """List a run's review notes, open and cleared."""
    session = session_of(context)
    with session.workspace() as workspace:
        points = workspace.run(run_id).second_review.points
    lines = [line for point in points for line in point_lines(point, session.words)]
    output(as_json, list(map(shapes.review_point, points)), *lines or [session.words("second.no_points")])


@commands.command("return")
def return_to_preparer(
    context: typer.Context,
    run_id: RunId,
    by: By,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="Needed if no note is open.")] = None,
    as_json: AsJson = False,
) -> None:
    """As second reviewer, hand a run back until its preparer signs it again."""
    session = session_of(context)
    with session.workspace() as workspace:
        workspace.review.return_to_preparer(run_id, by=by, reason=reason)
        run = workspace.run(run_id)
    said = session.words("second.is_returned", preparer=run.signatures[0].by)
    output(as_json, shapes.second_review(run), said)


def _print_point(point: ReviewPoint, words: Language, as_json: bool) -> None:
    output(as_json, shapes.review_point(point), *point_lines(point, words))

"""Commands that erase for good, and that back up."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from veredas_desktop.cli.session import AsJson, By, emit, note, say, session_of
from veredas_desktop.domain.errors import VeredasError

commands = typer.Typer()


@commands.command()
def erase(
    context: typer.Context,
    by: By,
    doc: Annotated[str | None, typer.Argument(metavar="[DOC]", help="A document's id or path.")] = None,
    site: Annotated[str | None, typer.Option(metavar="NAME", help="Erase a whole site.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Remove a site's or a document's content for good. First names the signed runs affected."""
    from veredas_desktop.i18n.custody_wording import erasure_lines
    from veredas_desktop.review.decisions import person

    session = session_of(context)
    words, by = session.words, person(by)
    with session.workspace() as workspace:
        plan = workspace.custody.plan_erasure(site=site, document=doc)
        (note if as_json else say)(*erasure_lines(plan, words))
        if not yes:
            sys.stdout.flush()
            note(words("erasing.for_good"), words("cli.go_ahead"))
            if sys.stdin is None or sys.stdin.readline().strip().lower() not in ("y", "yes", "s", "sim"):
                raise VeredasError("erasing.not_accepted")
        with session.long_work() as (on_progress, cancel):
            erasure = workspace.custody.erase(plan, by=by, on_progress=on_progress, cancel=cancel)
    (note if as_json else say)(words.say(erasure.summary), words("erasing.beyond_reach"))
    if as_json:
        runs = {"runs": [run.id for run in plan.runs], "signed_runs": [run.id for run in plan.signed_runs]}
        emit({**erasure.model_dump(mode="json"), **runs, "spared": plan.spared, "notes": plan.notes})


@commands.command()
def erasures(context: typer.Context, as_json: AsJson = False) -> None:
    """List the erasures made in this workspace."""
    from veredas_desktop.i18n.custody_wording import past_erasure_line

    session = session_of(context)
    with session.workspace() as workspace:
        past = workspace.custody.erasures()
    if as_json:
        emit(
            [
                {"number": p.number, **p.erasure.model_dump(mode="json"), "readmitted_by": p.readmitted_by}
                for p in past
            ]
        )
    else:
        say(*[past_erasure_line(item, session.words) for item in past] or [session.words("erasing.none_yet")])


@commands.command()
def readmit(
    context: typer.Context,
    number: Annotated[int, typer.Argument(help="An erasure's number, as `erasures` lists it.")],
    by: By,
    as_json: AsJson = False,
) -> None:
    """Let the next load read an erasure's files again. What the runs lost stays lost."""
    session = session_of(context)
    with session.workspace() as workspace:
        workspace.custody.readmit(number, by=by)
    if as_json:
        emit({"number": number})
    else:
        say(session.words("erasing.readmitted"))


@commands.command()
def backup(
    context: typer.Context,
    into: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="By default, the workspace's `backups` folder.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Copy the workspace, even while it is in use, into a new folder under DIR."""
    with session_of(context).workspace() as workspace:
        folder = workspace.backup(into)
    if as_json:
        emit({"folder": str(folder)})
    else:
        say(str(folder))

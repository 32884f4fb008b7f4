"""Commands that sign, verify and hand over."""

from pathlib import Path
from typing import Annotated

import typer

from veredas_desktop.cli import shapes
from veredas_desktop.cli.session import AsJson, By, RunId, emit, note, say, session_of

commands = typer.Typer()


@commands.command()
def sign(
    context: typer.Context,
    run_id: RunId,
    by: By,
    reservation: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Needed if anything in scope went unread.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Sign a run off, once every finding is decided."""
    session = session_of(context)
    words = session.words
    with session.workspace() as workspace:
        if workspace.run(run_id).stale:
            note(words("run.stale"))
        signature = workspace.sign(run_id, by=by, reservation=reservation)
    if as_json:
        emit(shapes.signature(signature))
    else:
        say(words(f"signing.signed_{signature.role}", by=signature.by, at=words.moment(signature.at)))


@commands.command()
def verify(context: typer.Context, as_json: AsJson = False) -> None:
    """Check that no record of the journal was altered, removed or reordered."""
    session = session_of(context)
    with session.workspace() as workspace:
        result = workspace.verify()
    problems = [session.words.say(problem) for problem in result.problems]
    if as_json:
        # A signature by name has no key, and so nothing to take a fingerprint of or to know.
        signers = [{"name": name, "fingerprint": None, "known": False} for name in result.signers]
        emit({"ok": result.ok, "problems": problems, "signers": signers})
    else:
        say(*problems or [session.words("problem.none")])
    if not result.ok:
        raise typer.Exit(1)


@commands.command()
def export(context: typer.Context, run_id: RunId, file: Path, as_json: AsJson = False) -> None:
    """Write a run to a file: .jsonl for its trajectory."""
    with session_of(context).workspace() as workspace:
        workspace.export(run_id, file)
    if as_json:
        emit({"file": str(file)})
    else:
        say(str(file))

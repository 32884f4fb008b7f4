"""Commands that help to make a fixed plan, or keep what plans use."""

from pathlib import Path
from typing import Annotated

import typer

from veredas_desktop.cli.session import AsJson, Yes, accept, emit, note, say, session_of, table
from veredas_desktop.i18n.wording import fields_text, offer_text

commands = typer.Typer(help="Plans and limits")


@commands.command()
def suggest(context: typer.Context, question: str, yes: Yes = False, as_json: AsJson = False) -> None:
    """Have the reader draft terms and fields for a question, in one call whose cost is shown first."""
    session = session_of(context)
    with session.workspace() as workspace:
        offer = workspace.asking.suggestion_offer(question)
        note(offer_text(offer, session.words))
        accept(session, yes)
        with session.long_work() as (on_progress, cancel):
            request = workspace.asking.suggest(question, on_progress=on_progress, cancel=cancel)
    if as_json:
        fields = [field.model_dump(include={"name", "description"}) for field in request.fields]
        emit({"terms": request.terms or (), "fields": fields, "ceiling": float(offer.ceiling.usd)})
    else:
        say(f"{session.words('ask.terms')}: {', '.join(request.terms or ())}", fields_text(request.fields))


@commands.command()
def plans(context: typer.Context, as_json: AsJson = False) -> None:
    """List the saved plans."""
    with session_of(context).workspace() as workspace:
        names = workspace.asking.saved_plans.names()
    if as_json:
        emit(names)
    else:
        say(*names)


@commands.command()
def limits(
    context: typer.Context,
    file: Annotated[Path | None, typer.Argument(help="A sheet that replaces the table.")] = None,
    as_json: AsJson = False,
) -> None:
    """Print the firm's table of limits, or import it from a sheet."""
    session = session_of(context)
    with session.workspace() as workspace:
        rows = workspace.asking.import_limits(file) if file else workspace.asking.limits()
    names = ("parameter", "limit", "source", "valid_from", "valid_to", "site", "point")
    values = [row.model_dump(mode="json", include=set(names)) for row in rows]
    if as_json:
        emit(values)
    else:
        table(
            [session.words(f"limits.{name}") for name in names],
            ([row[name] or "" for name in names] for row in values),
        )

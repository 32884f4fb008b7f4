"""The two calculators, which need no workspace."""

from typing import Annotated

import typer

from veredas_desktop.cli.session import AsJson, Session, date_argument, emit, note, output, say, session_of
from veredas_desktop.domain.settings import CalendarSettings

commands = typer.Typer(help="Calculators")

# A clause copied from a list, or a result below zero, begins with a dash.
_DASHES_ARE_TEXT = {"ignore_unknown_options": True}


@commands.command(context_settings=_DASHES_ARE_TEXT)
def deadline(
    context: typer.Context,
    clause: Annotated[str, typer.Argument(metavar="CLAUSE", help="The deadline, in the licence's words.")],
    start: Annotated[
        str | None, typer.Option("--from", metavar="DATE", help="The date of the event that it counts from.")
    ] = None,
    expires: Annotated[str | None, typer.Option(metavar="DATE", help="The licence's last day.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Ends a recurrence.")] = None,
    as_json: AsJson = False,
) -> None:
    """Work out when a clause falls due, and show the arithmetic."""
    from veredas_desktop.workspace import standalone

    session = session_of(context)
    words = session.words
    first, last, end = (None if text is None else date_argument(text) for text in (start, expires, until))
    result = standalone.deadline(clause, first, last, end, _calendar(session))
    steps = [words.say(step) for step in result.explanation]
    if as_json:
        due = [day.isoformat() for day in result.due]
        emit({"kind": result.kind, "due": due, "explanation": " ".join(steps)})
    else:
        kind, days = words(f"deadline_kind.{result.kind}"), ", ".join(map(words.day, result.due))
        say(f"{kind}: {days}" if days else kind, *steps)


@commands.command(context_settings=_DASHES_ARE_TEXT)
def compare(
    context: typer.Context,
    result: Annotated[str, typer.Argument(metavar="RESULT", help='With its unit, as in "< 0,005 mg/L".')],
    limit: Annotated[str, typer.Argument(metavar="LIMIT", help="A maximum, unless it says otherwise.")],
    as_json: AsJson = False,
) -> None:
    """Say whether a laboratory's result meets a limit."""
    from veredas_desktop.workspace import standalone

    words = session_of(context).words
    comparison = standalone.compare(result, limit)
    steps = [words.say(step) for step in comparison.explanation]
    output(
        as_json,
        {"verdict": comparison.verdict, "explanation": " ".join(steps)},
        words(f"comparison.{comparison.verdict}"),
        *steps,
    )


def _calendar(session: Session) -> CalendarSettings:
    """Reads the settings alone, since opening a workspace would create it."""
    if session.folder is None:
        return CalendarSettings()
    from veredas_desktop.workspace import standalone

    file = standalone.settings_file(session.folder)
    if not file.path.exists():
        # A mistyped folder must not pass for one with no local holidays.
        note(session.words("deadline.no_settings", path=file.path))
    return file.read().calendar

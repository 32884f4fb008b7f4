"""The `veredas` command: its own options, and how errors become exit statuses."""

import io
import os
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from veredas_desktop.cli.session import AsJson, OpenWindow, Session, emit, note, output, say, session_of
from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.logs import reported

_OWN_FAULT = 70

# Each has a module `cli/TOPIC_commands.py`.
TOPICS = (
    "corpus",
    "asking",
    "plan",
    "table",
    "register",
    "run",
    "review",
    "second_review",
    "custody",
    "free_code",
    "rule",
    "memory",
    "evaluation",
    "calibration",
    "model",
)


class _LazyCommands(TyperGroup):
    """Imports the topics only as far as the one with the wanted command, and none to open the window."""

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        for topic in TOPICS:
            if cmd_name not in self.commands:
                self.commands.update(commands_of(topic))
        return self.commands.get(cmd_name)

    def list_commands(self, ctx: Any) -> list[str]:
        self.get_command(ctx, "")
        return list(self.commands)


@cache
def commands_of(topic: str) -> dict[str, Any]:
    plain = typer.Typer(rich_markup_mode=None)
    plain.add_typer(import_module(f"veredas_desktop.cli.{topic}_commands").commands)
    return dict(typer.main.get_group(plain).commands)


app = typer.Typer(
    cls=_LazyCommands, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    workspace: Annotated[
        Path | None, typer.Option("--workspace", "-w", metavar="DIR", help="Created on first use.")
    ] = None,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Ask a folder of documents a question, check each finding on its page, and sign off.

    With no command, opens the window.
    """
    session = session_of(context)
    session.folder = workspace
    if version:
        from importlib.metadata import version as installed

        say(installed("veredas-desktop"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        raise typer.Exit(session.open_window(session.workspace_folder(), False))


@app.command()
def demo(
    context: typer.Context,
    files: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Only write the sample corpus here.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Open the window on the sample corpus, with the embedded model."""
    session = session_of(context)
    if files is None:
        raise typer.Exit(session.open_window(session.workspace_folder("demo"), True))
    from veredas_desktop.workspace.standalone import write_sample

    count = write_sample(files)
    output(as_json, {"files": count}, session.words("cli.sample_written", count=count, path=files))


@app.command()
def doctor(context: typer.Context, as_json: AsJson = False) -> None:
    """Say what is installed and what answers, with the remedy for each part that does not."""
    from veredas_desktop.i18n.doctor_report import report
    from veredas_desktop.workspace.standalone import examine

    session = session_of(context)
    words = session.words
    with session.long_work() as (_, cancel):
        checks = list(examine(session.workspace_folder().expanduser().absolute(), cancel))
    is_usable = all(check.state != "broken" for check in checks)
    if as_json:
        parts = [
            {
                "name": check.part,
                "state": check.state,
                "found": words.say(check.found),
                "remedy": None if check.state == "ok" else words.say(check.remedy or check.found),
            }
            for check in checks
        ]
        emit({"ok": is_usable, "parts": parts})
    else:
        say(*report(checks, words))
    if not is_usable:
        raise typer.Exit(1)


def run(open_window: OpenWindow, arguments: list[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    session = Session(open_window)
    try:
        app(arguments, prog_name="veredas", obj=session)
    except VeredasError as error:
        note(session.words.say(error.message))
        sys.exit(3 if isinstance(error, Cancelled) else 2)
    except BrokenPipeError:
        # The reader of the output, such as `head`, has all that it wants.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        # As when the output goes to a full disk.
        note(session.words("error.system", path=error.filename or "—", detail=error.strerror or ""))
        sys.exit(2)
    except Exception as bug:
        note(session.words.say(reported(bug).message))
        sys.exit(_OWN_FAULT)

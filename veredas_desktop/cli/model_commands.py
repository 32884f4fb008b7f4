"""Commands that choose, test and download a model."""

from typing import Annotated, Any

import typer

from veredas_desktop.cli.session import AsJson, output, session_of
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.servers import SERVER_PRESETS

commands = typer.Typer(help="Model servers")

Root = Annotated[bool, typer.Option("--root", help="The root model, instead of the reader.")]
Preset = Annotated[
    str | None,
    typer.Option(metavar="NAME", help=f"Start from the usual settings for {', '.join(SERVER_PRESETS)}."),
]
Url = Annotated[
    str | None, typer.Option("--url", metavar="URL", help="The server's address, if not the usual.")
]


@commands.command("list-models")
def list_models(
    context: typer.Context,
    preset: Preset = None,
    url: Url = None,
    root: Root = False,
    as_json: AsJson = False,
) -> None:
    """List the models of the server in the settings, or of another."""
    session = session_of(context)
    with session.workspace() as workspace, session.long_work() as (_, cancel):
        values = _with_server(workspace.settings_file.read().model_dump(), "-", preset, url, root)
        models = workspace.settings_file.validate(values).models
        endpoint = models.root if root else models.reader
        assert endpoint is not None
        names = workspace.models.served_by(endpoint, cancel=cancel)
    output(as_json, names, *names)


@commands.command("use-model")
def use_model(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="MODEL", help="Its name on the server.")],
    preset: Preset = None,
    url: Url = None,
    root: Root = False,
    as_json: AsJson = False,
) -> None:
    """Put a server's model in the settings. Nothing is sent."""
    session = session_of(context)
    with session.workspace() as workspace:
        file = workspace.settings_file
        workspace.models.save_settings(
            file.validate(_with_server(file.read().model_dump(), name, preset, url, root))
        )
    output(as_json, {"file": str(file.path)}, session.words("connection.saved", path=str(file.path)))


def _with_server(
    values: dict[str, Any], name: str, preset: str | None, url: str | None, root: bool
) -> dict[str, Any]:
    """Another server starts afresh, so that it gets neither the old one's key nor its leave to be outside."""
    role = "root" if root else "reader"
    saved = values["models"][role] or {}
    if (preset and preset.lower() not in SERVER_PRESETS) or not (preset or url or saved):
        raise VeredasError("error.name_a_server", known=", ".join(SERVER_PRESETS))
    given = (SERVER_PRESETS[preset.lower()].values if preset else {}) | (
        {"base_url": url.rstrip("/")} if url else {}
    )
    is_same = given.get("base_url") in (None, saved.get("base_url"))
    values["models"][role] = (saved if is_same else {}) | given | {"name": name}
    return values


@commands.command("check-model")
def check_model(
    context: typer.Context,
    root: Root = False,
    adopt: Annotated[bool, typer.Option("--adopt", help="Save the settings that the test proposes.")] = False,
    as_json: AsJson = False,
) -> None:
    """Test the reader's settings with invented text, and find the server's window."""
    session = session_of(context)
    with session.workspace() as workspace, session.long_work() as (_, cancel):
        report = workspace.models.check_connection(root=root, cancel=cancel)
        result, *notes = map(session.words.say, (report.summary, *report.notes))
        if adopt and report.proposed:
            workspace.models.save_settings(report.applied_to(workspace.settings_file.read()))
            notes.append(session.words("connection.adopted"))
    found = {"context_tokens": report.context_tokens, "thinks": report.thinks, "proposed": report.proposed}
    output(as_json, {"result": result, "notes": notes, **found}, result, *notes)


@commands.command("fetch-model")
def fetch_model(context: typer.Context, as_json: AsJson = False) -> None:
    """Download the embedded model now, and print the file to carry to an offline computer."""
    from veredas_desktop.workspace.standalone import fetch_embedded_model

    with session_of(context).long_work() as (on_progress, cancel):
        path = fetch_embedded_model(on_progress, cancel)
    output(as_json, {"file": str(path)}, str(path))

"""Commands that only free-code mode needs."""

from pathlib import Path
from typing import Annotated

import typer

from veredas_desktop.cli.session import AsJson, RunId, Yes, accept, emit, note, say, session_of
from veredas_desktop.i18n.wording import offer_text

commands = typer.Typer()
sandbox = typer.Typer(help="The Docker image in which a model's code runs.", no_args_is_help=True)
commands.add_typer(sandbox, name="sandbox")


@sandbox.command()
def build(
    context: typer.Context,
    load: Annotated[Path | None, typer.Option(metavar="FILE", help="Load a saved image instead.")] = None,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Also save it, to carry away.")] = None,
    as_json: AsJson = False,
) -> None:
    """Make the image, with no registry. It is quick when the image is there."""
    from veredas_desktop.freecode.sandbox import image

    with session_of(context).long_work() as (on_progress, cancel):
        tag = image.load_image(load) if load else image.build_image(on_progress, cancel)
    if save:
        image.save_image(save)
    if as_json:
        emit({"image": tag})
    else:
        say(tag)


@commands.command()
def restate(
    context: typer.Context, run_id: RunId, question: str, yes: Yes = False, as_json: AsJson = False
) -> None:
    """Turn a follow-up into one whole question, to edit and then give to `ask --mode free --after RUN`."""
    session = session_of(context)
    with session.workspace() as workspace:
        offer = workspace.asking.restating_offer(run_id, question)
        note(offer_text(offer, session.words))
        accept(session, yes)
        with session.long_work() as (on_progress, cancel):
            restated = workspace.asking.restate(run_id, question, on_progress=on_progress, cancel=cancel)
    if as_json:
        emit({"question": restated, "ceiling": float(offer.ceiling.usd)})
    else:
        say(restated)

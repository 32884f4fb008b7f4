"""Commands for free code: its sandbox, follow-ups, and setting its answer beside the fixed mode's."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from veredas_desktop.cli import shapes
from veredas_desktop.cli.session import AsJson, RunId, Yes, accept, note, output, session_of
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import offer_text, place_of, spent

commands = typer.Typer(help="Free code")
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
    from veredas_desktop.workspace.standalone import prepare_sandbox_image

    with session_of(context).long_work() as (on_progress, cancel):
        tag = prepare_sandbox_image(load, save, on_progress, cancel)
    output(as_json, {"image": tag}, tag)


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
    output(as_json, {"question": restated, "ceiling": float(offer.ceiling.usd)}, restated)


if TYPE_CHECKING:
    from veredas_desktop.domain.contrasts import Contrast


@commands.command()
def contrast(
    context: typer.Context,
    run_id: RunId,
    other: Annotated[str | None, typer.Argument(help="By default, the run that was asked with it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Set a fixed run beside a free-code one, with the disagreements first. Calls no model."""
    session = session_of(context)
    with session.workspace() as workspace:
        print_contrast(workspace.asking.contrast(run_id, other), session.words, as_json)


def print_contrast(result: "Contrast", words: Language, as_json: bool) -> None:
    output(as_json, _shape(result, words), *_lines(result, words))


def _shape(result: "Contrast", words: Language) -> shapes.Json:
    runs = result.fixed, result.free
    rows = [
        {
            "kind": row.kind,
            "reason": words.say(row.reason) if row.reason else None,
            "fixed": row.fixed.id if row.fixed else None,
            "free": row.free.id if row.free else None,
        }
        for row in result.rows
    ]
    return {
        "mode": "both",
        "disagreements": rows[: result.disagreements],
        "agreements": rows[result.disagreements :],
        "warnings": list(map(words.say, result.warnings)),
        "ceiling": float(sum(run.ceiling.limit.usd for run in runs)),
        "cost": float(sum(run.spend.usd for run in runs)),
        **{run.request.mode: shapes.run(run, words) for run in runs},
    }


def _lines(result: "Contrast", words: Language) -> Iterator[str]:
    from veredas_desktop.i18n.evaluation_wording import side_text

    yield words.say(result.headline)
    yield from (f"! {words.say(warning)}" for warning in result.warnings)
    for row in result.rows:
        yield ""
        reason = words.say(row.reason) if row.reason else ""
        yield " — ".join(filter(None, (words(f"contrast.{row.kind}"), reason)))
        for mode, finding in (("fixed", row.fixed), ("free", row.free)):
            if finding:
                cited = (f"{c.path}, {place_of(c, words)}" for c in finding.citations if c.located)
                yield f"    {words(f'mode.{mode}')}: {finding.id}  {side_text(finding, words)}"
                yield from (f"        {place}" for place in dict.fromkeys(cited))
    for run in (result.fixed, result.free):
        yield ""
        yield f"{words(f'mode.{run.request.mode}')} · {run.id} · {spent(run.spend, words)}"
        yield " ".join(map(words.say, run.answer))

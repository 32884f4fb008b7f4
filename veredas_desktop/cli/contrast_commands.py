"""Two modes' answers to one question, as text and as JSON."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from veredas_desktop.cli import shapes
from veredas_desktop.cli.session import AsJson, RunId, emit, say, session_of
from veredas_desktop.i18n.language import Language
from veredas_desktop.i18n.wording import place_of, spent

if TYPE_CHECKING:
    from veredas_desktop.evaluation.contrast import Contrast

commands = typer.Typer()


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
    if as_json:
        emit(_shape(result, words))
    else:
        say(*_lines(result, words))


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
    from veredas_desktop.evaluation.contrast import side_text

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

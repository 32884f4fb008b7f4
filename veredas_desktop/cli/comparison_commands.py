"""Commands that compare a run with an earlier one, and take its decisions over."""

from typing import TYPE_CHECKING, Annotated

import typer

from veredas_desktop.cli import shapes
from veredas_desktop.cli.decision_commands import tell_if_addendum
from veredas_desktop.cli.session import AsJson, By, RunId, emit, say, session_of
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.review import Comparison
from veredas_desktop.i18n.review_wording import comparison_text, difference_text, offer_text, title_of

if TYPE_CHECKING:
    from veredas_desktop.workspace import Workspace

commands = typer.Typer()

Earlier = Annotated[
    str | None, typer.Argument(metavar="[EARLIER]", help="By default, the question's last reviewed run.")
]


@commands.command("compare-runs")
def compare_runs(
    context: typer.Context, run_id: RunId, earlier: Earlier = None, as_json: AsJson = False
) -> None:
    """Show which findings are new, gone and changed, and which earlier decisions are on offer."""
    session = session_of(context)
    words = session.words
    with session.workspace() as workspace:
        comparison = _comparison(workspace, run_id, earlier)
    if as_json:
        emit(shapes.comparison(comparison, words))
        return
    say(f"{comparison.earlier} → {comparison.run}", comparison_text(comparison, words))
    for each in comparison.differences:
        say(f"{each.finding.id}  {words(f'comparison.{each.kind}')}: {title_of(each.finding, words)}")
        say(*(f"    {line}" for line in (difference_text(each, words), offer_text(each, words)) if line))


@commands.command("carry-over")
def carry_over(
    context: typer.Context,
    run_id: RunId,
    by: By,
    earlier: Earlier = None,
    findings: Annotated[
        list[str] | None,
        typer.Option("--finding", metavar="ID", help="By default, all the findings that are the same."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take earlier decisions over, in your own name, where the evidence is the same."""
    session = session_of(context)
    with session.workspace() as workspace:
        source = _comparison(workspace, run_id, earlier).earlier
        count = workspace.review.carry_over(run_id, source, by=by, findings=findings or None)
        tell_if_addendum(workspace.run(run_id), session.words)
    if as_json:
        emit({"earlier": source, "carried": count})
    else:
        say(session.words("comparison.carried", count=count))


def _comparison(workspace: "Workspace", run_id: str, earlier: str | None) -> Comparison:
    if (comparison := workspace.review.compare_runs(run_id, earlier)) is None:
        raise VeredasError("refused.no_earlier_run")
    return comparison

"""Commands that plan a question and run it."""

from decimal import Decimal, InvalidOperation
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from veredas_desktop.cli import reports, shapes
from veredas_desktop.cli.session import (
    AsJson,
    Session,
    Yes,
    accept,
    date_argument,
    emit,
    note,
    say,
    session_of,
)
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.plans import Plan, Request
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.domain.text import storable

if TYPE_CHECKING:
    from veredas_desktop.workspace import Workspace

commands = typer.Typer()


class Mode(StrEnum):
    FIXED = "fixed"
    FREE = "free"


@commands.command("plan", help="Show what a question would read and cost. Calls no model.")
@commands.command("ask", help="Show the ceiling and, once you accept it, answer the question.")
def plan_or_ask(
    context: typer.Context,
    question: str,
    mode: Mode = Mode.FIXED,
    site: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this site; repeatable.")
    ] = None,
    all_sites: Annotated[
        bool, typer.Option("--all-sites", help="Ignore sites named in the question.")
    ] = False,
    term: Annotated[
        list[str] | None, typer.Option(metavar="WORDS", help="Select documents with this; repeatable.")
    ] = None,
    regex: Annotated[str | None, typer.Option(metavar="PATTERN", help="Select documents that match.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="No filter, and nothing proposed.")] = False,
    near: Annotated[int | None, typer.Option(metavar="N", help="Read only N pages around each hit.")] = None,
    recipe: Annotated[str, typer.Option(metavar="NAME")] = "generic",
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="The reference date; today by default.")
    ] = None,
    max_cost: Annotated[
        str | None, typer.Option(metavar="USD", help="Refuse a higher ceiling; in free code, the limit.")
    ] = None,
    max_seconds: Annotated[
        float | None, typer.Option(metavar="N", help="End the run after this long.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Reuse no earlier reading.")] = False,
    after: Annotated[
        str | None, typer.Option(metavar="RUN", help="Follow up this run, in free code.")
    ] = None,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    session = session_of(context)
    if everything and (term or regex):
        raise VeredasError("error.options_conflict", one="--all", other="--term" if term else "--regex")
    if all_sites and site:
        raise VeredasError("error.options_conflict", one="--all-sites", other="--site")
    request = Request(
        question=storable(question),
        mode="fixed" if mode is Mode.FIXED else "free",
        recipe=storable(recipe),
        sites=tuple(map(storable, site or ())) if site or all_sites or everything else None,
        terms=tuple(map(storable, term or ())) if term or everything else None,
        regex=storable(regex) if regex else None,
        near=near,
        as_of=date_argument(as_of) if as_of else None,
        max_cost=_money(max_cost) if max_cost is not None else None,
        max_seconds=max_seconds,
        after=storable(after) if after else None,
    )
    with session.workspace() as workspace:
        plan = workspace.plan(request)
        lines = reports.plan_lines(plan, session.words)
        if context.info_name == "ask":
            note(*lines)
            _ask(session, workspace, plan, yes, as_json)
            return
        if as_json:
            note(*lines)
            emit(shapes.plan(plan, session.words))
        else:
            say(*lines)
        workspace.check_affordable(plan)


def _ask(session: Session, workspace: "Workspace", plan: Plan, yes: bool, as_json: bool) -> None:
    words, reader = session.words, workspace.reader()
    workspace.check_affordable(plan)
    for role in (reader, reader.root) if plan.free else (reader,):
        if role.endpoint:
            role.check_ready()
    source = reader.to_download if plan.needs_a_model else None
    if source:
        note(source.download_notice(words))
    accept(session, yes)
    with session.long_work() as (on_progress, cancel):
        if source:
            workspace.fetch_model(on_progress=on_progress, cancel=cancel)
        run = workspace.ask(plan, on_progress=on_progress, cancel=cancel)
    if as_json:
        emit(shapes.run(run, words))
    else:
        say(*reports.run_lines(run, words))
    if run.status is not RunStatus.COMPLETE:
        note(words.say(run.reason) if run.reason else "")
        raise typer.Exit(3)


def _money(text: str) -> Decimal:
    try:
        amount = Decimal(text.replace(",", "."))
    except InvalidOperation:
        amount = Decimal("NaN")
    if not amount.is_finite():
        raise VeredasError("error.bad_amount", text=storable(text))
    return amount

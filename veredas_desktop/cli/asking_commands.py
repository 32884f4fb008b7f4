"""Commands that plan a question and run it."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal, InvalidOperation
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from veredas_desktop.cli import reports, shapes
from veredas_desktop.cli.free_code_commands import print_contrast
from veredas_desktop.cli.session import (
    AsJson,
    RunId,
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
from veredas_desktop.domain.progress import CancelToken, OnProgress
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.i18n.evaluation_wording import both_headline
from veredas_desktop.i18n.wording import parse_fields
from veredas_desktop.text.folding import storable

if TYPE_CHECKING:
    from veredas_desktop.domain.contrasts import BothPlans
    from veredas_desktop.workspace import Workspace

commands = typer.Typer()


class Mode(StrEnum):
    FIXED = "fixed"
    FREE = "free"
    BOTH = "both"


@commands.command("plan", help="Show what a question would read and cost. Calls no model.")
@commands.command("ask", help="Show the ceiling and, once you accept it, answer the question.")
def plan_or_ask(
    context: typer.Context,
    question: Annotated[str, typer.Argument(help="May be left out with --plan.")] = "",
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
    recipe: Annotated[
        str, typer.Option(metavar="NAME", help="generic, conditions, exceedances or cross.")
    ] = "generic",
    field: Annotated[
        list[str] | None, typer.Option(metavar="NAME[: WHAT]", help="Also copy this; repeatable.")
    ] = None,
    chunk_tokens: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The text in one call.")
    ] = None,
    saved: Annotated[
        str | None, typer.Option("--plan", metavar="NAME", help="Start from a saved plan.")
    ] = None,
    save: Annotated[str | None, typer.Option(metavar="NAME", help="Save the plan under this name.")] = None,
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
    no_notes: Annotated[bool, typer.Option("--no-notes", help="Send none of the saved notes.")] = False,
    attempts: Annotated[
        int, typer.Option(metavar="N", help="In free code, independent attempts that share the limit.")
    ] = 1,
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
        mode="free" if mode is Mode.FREE else "fixed",
        recipe=storable(recipe),
        sites=tuple(map(storable, site or ())) if site or all_sites or everything else None,
        terms=tuple(map(storable, term or ())) if term or everything else None,
        regex=storable(regex) if regex else None,
        near=near,
        as_of=date_argument(as_of) if as_of else None,
        max_cost=money_argument(max_cost) if max_cost is not None else None,
        max_seconds=max_seconds,
        fields=parse_fields(field or ()),
        chunk_tokens=chunk_tokens,
        fresh=fresh,
        notes=not no_notes,
        attempts=attempts,
        after=storable(after) if after else None,
    )
    with session.workspace() as workspace:
        request = _over(workspace.asking.saved_plans.load(saved), request) if saved else request
        both = workspace.asking.plan_both(request) if mode is Mode.BOTH else None
        plan = both.fixed if both else workspace.plan(request)
        if save:
            workspace.asking.saved_plans.save(save, plan.request)
        if both:
            _in_both_modes(context, workspace, both, yes, as_json)
            return
        if context.info_name == "ask":
            _ask(session, workspace, plan, yes, as_json)
            return
        others = {} if plan.free else workspace.asking.alternatives(plan)
        lines = [*reports.plan_lines(plan, session.words), *reports.alternative_lines(others, session.words)]
        if as_json:
            note(*lines)
            emit(shapes.plan(plan, others, session.words))
        else:
            say(*lines)
        workspace.asking.check_affordable(plan)


@commands.command()
def resume(
    context: typer.Context,
    run_id: RunId,
    max_cost: Annotated[str | None, typer.Option(metavar="USD", help="Refuse a higher ceiling.")] = None,
    max_seconds: Annotated[
        float | None, typer.Option(metavar="N", min=0, help="End after this long.")
    ] = None,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Read what is left of a fixed run that is not complete, under a new ceiling."""
    session = session_of(context)
    with session.workspace() as workspace:
        plan = workspace.plan_to_resume(run_id)
        limits = {
            "max_cost": None if max_cost is None else money_argument(max_cost),
            "max_seconds": max_seconds,
        }
        _ask(
            session,
            workspace,
            plan.model_copy(update={"request": plan.request.model_copy(update=limits)}),
            yes,
            as_json,
        )


def _over(saved: Request, given: Request) -> Request:
    """The options given on the command line take the place of a saved plan's."""
    changes = {
        name: value for name, value in given if value != Request.model_fields[name].default and value != ""
    }
    return saved.model_copy(update=changes | ({"stages": None} if "recipe" in changes else {}))


def _ask(session: Session, workspace: "Workspace", plan: Plan, yes: bool, as_json: bool) -> None:
    words = session.words
    note(*reports.plan_lines(plan, words))
    workspace.asking.check_affordable(plan)
    with _accepted(session, workspace, plan, yes) as (on_progress, cancel):
        run = workspace.ask(plan, on_progress=on_progress, cancel=cancel)
    if as_json:
        emit(shapes.run(run, words))
    else:
        say(*reports.run_lines(run, words))
    _exit_unless_complete(session, run)


def _in_both_modes(
    context: typer.Context, workspace: "Workspace", plans: "BothPlans", yes: bool, as_json: bool
) -> None:
    session, each = session_of(context), (plans.fixed, plans.free)
    words, asking = session.words, context.info_name == "ask"
    lines = [both_headline(plans, words)]
    for plan in each:
        lines += [
            words(f"mode.{plan.request.mode}"),
            *(f"  {line}" for line in reports.plan_lines(plan, words)),
        ]
    (note if asking or as_json else say)(*lines)
    if asking:
        with _accepted(session, workspace, plans.free, yes) as (on_progress, cancel):
            result = workspace.asking.ask_both(plans, on_progress=on_progress, cancel=cancel)
        print_contrast(result, words, as_json)
        _exit_unless_complete(session, result.fixed, result.free)
    elif as_json:
        total = {"mode": "both", "ceiling": float(plans.limit.usd), "call_limit": plans.limit.calls}
        emit(total | {plan.request.mode: shapes.plan(plan, {}, words) for plan in each})


@contextmanager
def _accepted(
    session: Session, workspace: "Workspace", plan: Plan, yes: bool
) -> Iterator[tuple[OnProgress, CancelToken]]:
    """Once the ceiling is accepted and the plan's models are at hand."""
    reader = workspace.models.reader()
    for role in (reader, reader.root) if plan.free else (reader,):
        if role.endpoint:
            role.check_ready()
    source = reader.to_download if plan.needs_a_model else None
    if source:
        note(source.download_notice(session.words))
    accept(session, yes)
    with session.long_work() as (on_progress, cancel):
        if source:
            workspace.fetch_model(on_progress=on_progress, cancel=cancel)
        yield on_progress, cancel


def _exit_unless_complete(session: Session, *runs: Run) -> None:
    if unfinished := [run for run in runs if run.status is not RunStatus.COMPLETE]:
        note(*(session.words.say(run.reason) for run in unfinished if run.reason))
        raise typer.Exit(3)


def money_argument(text: str) -> Decimal:
    try:
        amount = Decimal(text.replace(",", "."))
    except InvalidOperation:
        amount = Decimal("NaN")
    if not amount.is_finite():
        raise VeredasError("error.bad_amount", text=storable(text))
    return amount

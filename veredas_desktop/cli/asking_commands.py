"""Commands that plan a question and run it."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from veredas_desktop.cli import reports, shapes
from veredas_desktop.cli.free_code_commands import print_contrast
from veredas_desktop.cli.request_options import money_argument, request_values, with_request_options
from veredas_desktop.cli.session import (
    AsJson,
    RunId,
    Session,
    Yes,
    accept,
    emit,
    note,
    say,
    session_of,
)
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.plans import FixedPlan, FreePlan, Plan
from veredas_desktop.domain.progress import CancelToken, OnProgress
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.i18n.evaluation_wording import both_headline

if TYPE_CHECKING:
    from veredas_desktop.domain.contrasts import BothPlans
    from veredas_desktop.workspace import Workspace

commands = typer.Typer(help="Asking")
_FILTERS = {"--term": "terms", "--regex": "regex"}


class Mode(StrEnum):
    FIXED = "fixed"
    FREE = "free"
    BOTH = "both"


@commands.command("plan", help="Show what a question would read and cost. Calls no model.")
@commands.command("ask", help="Show the ceiling and, once you accept it, answer the question.")
@with_request_options
def plan_or_ask(
    context: typer.Context,
    question: Annotated[str, typer.Argument(help="May be left out with --plan.")] = "",
    mode: Mode = Mode.FIXED,
    all_sites: Annotated[
        bool, typer.Option("--all-sites", help="Ignore sites named in the question.")
    ] = False,
    everything: Annotated[bool, typer.Option("--all", help="No filter, and nothing proposed.")] = False,
    saved: Annotated[
        str | None, typer.Option("--plan", metavar="NAME", help="Start from a saved plan.")
    ] = None,
    save: Annotated[str | None, typer.Option(metavar="NAME", help="Save the plan under this name.")] = None,
    yes: Yes = False,
    as_json: AsJson = False,
    **given: Any,
) -> None:
    session, values = session_of(context), request_values(context, {**given, "question": question})
    if everything and (filters := [flag for flag, name in _FILTERS.items() if name in values]):
        raise VeredasError("error.options_conflict", one="--all", other=filters[0])
    if all_sites and "sites" in values:
        raise VeredasError("error.options_conflict", one="--all-sites", other="--site")
    if everything:
        values["terms"] = ()
    if everything or all_sites:
        values.setdefault("sites", ())
    with session.workspace() as workspace:
        start = workspace.asking.saved_plans.load(saved) if saved else Request(question="")
        if values.get("recipe", start.recipe) != start.recipe:
            values["stages"] = None
        request = Request.model_validate(
            dict(start) | values | {"mode": "free" if mode is Mode.FREE else "fixed"}
        )
        both = workspace.asking.plan_both(request) if mode is Mode.BOTH else None
        plan = both.fixed if both else workspace.plan(request)
        if save:
            # What was understood belongs to this question, and must not outlive it in the plan.
            workspace.asking.saved_plans.save(save, request if request.is_directed else plan.request)
        if both:
            _in_both_modes(context, workspace, both, yes, as_json)
            return
        if context.info_name == "ask":
            _ask(session, workspace, plan, yes, as_json)
            return
        others = workspace.asking.alternatives(plan) if isinstance(plan, FixedPlan) else {}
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


def _ask(session: Session, workspace: "Workspace", plan: Plan, yes: bool, as_json: bool) -> None:
    words = session.words
    note(*reports.plan_lines(plan, words))
    workspace.asking.check_affordable(plan)
    with accepted(session, workspace, plan, yes) as (on_progress, cancel):
        run = workspace.ask(plan, on_progress=on_progress, cancel=cancel)
    if as_json:
        emit(shapes.run(run, words))
    else:
        say(*reports.run_lines(run, words))
    exit_unless_complete(session, run)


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
        with accepted(session, workspace, plans.free, yes) as (on_progress, cancel):
            result = workspace.asking.ask_both(plans, on_progress=on_progress, cancel=cancel)
        print_contrast(result, words, as_json)
        exit_unless_complete(session, result.fixed, result.free)
    elif as_json:
        total = {"mode": "both", "ceiling": float(plans.limit.usd), "call_limit": plans.limit.calls}
        emit(total | {plan.request.mode: shapes.plan(plan, {}, words) for plan in each})


@contextmanager
def accepted(
    session: Session, workspace: "Workspace", plan: Plan, yes: bool
) -> Iterator[tuple[OnProgress, CancelToken]]:
    """Once the ceiling is accepted and the plan's models are at hand."""
    reader = workspace.models.reader()
    for role in (reader, reader.root) if isinstance(plan, FreePlan) else (reader,):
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


def exit_unless_complete(session: Session, *runs: Run) -> None:
    if unfinished := [run for run in runs if run.status is not RunStatus.COMPLETE]:
        note(*(session.words.say(run.reason) for run in unfinished if run.reason))
        raise typer.Exit(3)

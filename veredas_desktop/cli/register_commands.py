"""The register's commands, and the one that supplies a fact in a run's review."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from veredas_desktop.cli import certificate_options, reports, shapes
from veredas_desktop.cli import fact_options as facts
from veredas_desktop.cli.asking_commands import accepted, exit_unless_complete
from veredas_desktop.cli.request_options import money_argument
from veredas_desktop.cli.review_commands import FindingId, tell_if_addendum
from veredas_desktop.cli.session import (
    AsJson,
    By,
    RunId,
    Session,
    Yes,
    date_argument,
    emit,
    note,
    output,
    say,
    session_of,
    table,
)
from veredas_desktop.domain.custody import REGISTER_SUFFIXES
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.facts import fact_message, standing
from veredas_desktop.domain.recipes import recipe_named
from veredas_desktop.domain.register import DUE_SOON_DAYS, RegisterView, Row
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.i18n import register_wording as wording
from veredas_desktop.i18n.review_wording import act_text
from veredas_desktop.text.folding import one_line

commands = typer.Typer(help="The register")
register = typer.Typer(
    help="Licences, obligations and results of all sites, as of a date.", no_args_is_help=True
)
commands.add_typer(register, name="register")

Site = Annotated[str | None, typer.Option("--site", metavar="NAME", help="Only this site.")]
AsOf = Annotated[str | None, typer.Option("--as-of", metavar="DATE", help="Today by default.")]
State = Annotated[str | None, typer.Option("--state", metavar="STATE", help="Only rows in this state.")]


def _day(text: str | None) -> date | None:
    return None if text is None else date_argument(text)


def _view(session: Session, site: str | None, as_of: str | None, days: int = DUE_SOON_DAYS) -> RegisterView:
    """Also says what the register has not read, since no list may pass for whole."""
    with session.workspace() as workspace, session.long_work() as (_, cancel):
        view = workspace.register.view(as_of=_day(as_of), site=site, days_ahead=days, cancel=cancel)
    words = session.words
    note(*wording.reservations(view, words))
    if view.stranded:
        lines = (f"  {fact.id}  {wording.fact_line(fact, words)}" for fact in view.stranded)
        note(words("register.stranded", count=len(view.stranded)), *lines)
    if view.unapplied:
        note(
            f"{words('register.unapplied', count=len(view.unapplied))} {words('register_unapplied.command')}"
        )
    return view


def _check_state(state: str | None, recipe: str) -> None:
    if state is not None and state not in (known := recipe_named(recipe).states):
        raise VeredasError("refused.no_such_state", state=one_line(state), known=", ".join(known))


def _shape(row: Row) -> shapes.Json:
    verdict = row.verdict
    values = {
        name: value.isoformat() if isinstance(value, date) else value for name, value in row._asdict().items()
    }
    decided = verdict and {**verdict._asdict(), "at": verdict.at.isoformat()}
    return values | {"verdict": decided, "confirmed_by": verdict.confirmed_by if verdict else None}


def _print(session: Session, rows: Sequence[Row], columns: Sequence[str], as_json: bool) -> None:
    words = session.words
    if as_json:
        emit(list(map(_shape, rows)))
    elif rows:
        cells = ([row.id, *(wording.cell(row, name, words) for name in columns)] for row in rows)
        table(["id", *(wording.heading(name, words) for name in columns)], cells)
    else:
        say(words("register.no_rows"))


@register.command()
def update(
    context: typer.Context,
    site: Site = None,
    as_of: AsOf = None,
    max_cost: Annotated[str | None, typer.Option(metavar="USD", help="Refuse a higher ceiling.")] = None,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Show one ceiling, read the loaded documents that are new, and say what changed."""
    session = session_of(context)
    words = session.words
    with session.workspace() as workspace:
        with suppress(VeredasError):
            # A workspace may be used away from its folder.
            if count := sum(workspace.corpus.folder_news()):
                note(words("register.load_first", count=count))
        plan = workspace.register.plan_update(as_of=_day(as_of), site=site, language=words)
        note(*wording.update_lines(plan, words))
        if max_cost is not None and plan.ceiling.usd > (most := money_argument(max_cost)):
            raise VeredasError("error.over_max_cost", ceiling=f"{plan.ceiling.usd:f}", most=f"{most:f}")
        paid = next((each for each in plan.plans if each.calls), None)
        with (
            accepted(session, workspace, paid, yes) if paid else session.long_work() as (on_progress, cancel)
        ):
            done = workspace.register.update(plan, on_progress=on_progress, cancel=cancel)
    if as_json:
        changes = [{"kind": change.kind, **_shape(change.row)} for change in done.changes]
        cost = float(sum(run.spend.usd for run in done.runs))
        emit({"runs": [run.id for run in done.runs], "cost": cost, "changes": changes, "gone": done.gone})
    elif done.changes or done.gone or all(run.status is RunStatus.COMPLETE for run in done.runs):
        say(wording.changes_summary(done.changes, done.gone, words))
        say(*(f"  {wording.change_line(change, words)}" for change in done.changes))
    exit_unless_complete(session, *done.runs)


@register.command()
def licences(context: typer.Context, site: Site = None, as_of: AsOf = None, as_json: AsJson = False) -> None:
    """List the licences, with their validity and renewal."""
    session = session_of(context)
    _print(session, _view(session, site, as_of).licences, wording.LICENCE_COLUMNS, as_json)


@register.command()
def obligations(
    context: typer.Context,
    site: Site = None,
    as_of: AsOf = None,
    state: State = None,
    due_within: Annotated[
        int | None, typer.Option(metavar="DAYS", min=0, help="Only those still to be met by then.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the obligations, one row for each occurrence."""
    session = session_of(context)
    _check_state(state, "conditions")
    view = _view(session, site, as_of, due_within or DUE_SOON_DAYS)
    rows = view.obligations if due_within is None else view.due_within(due_within)
    _print(session, [row for row in rows if state in (None, row.state)], wording.OBLIGATION_COLUMNS, as_json)


@register.command()
def results(
    context: typer.Context,
    site: Site = None,
    as_of: AsOf = None,
    point: Annotated[str | None, typer.Option(metavar="P", help="Only this sampling point.")] = None,
    parameter: Annotated[str | None, typer.Option(metavar="P", help="Only this parameter.")] = None,
    state: State = None,
    as_json: AsJson = False,
) -> None:
    """List the laboratory results, each against its limit."""
    session = session_of(context)
    _check_state(state, "exceedances")
    _view(session, site, as_of)
    with session.workspace() as workspace:
        rows = workspace.register.results(
            as_of=_day(as_of), site=site, point=point, parameter=parameter, state=state
        )
    _print(session, rows, wording.RESULT_COLUMNS, as_json)


@register.command()
def needs(context: typer.Context, site: Site = None, as_of: AsOf = None, as_json: AsJson = False) -> None:
    """List the missing facts, those that would settle most rows first."""
    session = session_of(context)
    found = _view(session, site, as_of).needs
    shaped = [{"kind": n.kind, "site": n.rows[0].site, "rows": [row.id for row in n.rows]} for n in found]
    lines = [f"{need.rows[0].id}  {wording.need_line(need, session.words)}" for need in found]
    output(as_json, shaped, *(lines or [session.words("register.no_needs")]))


@register.command()
def unapplied(
    context: typer.Context,
    site: Site = None,
    as_of: AsOf = None,
    dismiss: Annotated[bool, typer.Option("--dismiss", help="Stop telling of those listed.")] = False,
    as_json: AsJson = False,
) -> None:
    """List what reviewers did in runs and the register does not apply, and why."""
    session = session_of(context)
    words = session.words
    with session.workspace() as workspace, session.long_work() as (_, cancel):
        found = workspace.register.view(as_of=_day(as_of), site=site, cancel=cancel).unapplied
        if dismiss:
            workspace.register.dismiss(found)
    shaped = [each._asdict() | {"what": words.say(each.what)} for each in found]
    lines = [wording.unapplied_line(each, words) for each in found]
    output(as_json, shaped, *(lines or [words("register.no_rows")]))


@register.command("set")
def set_facts(
    context: typer.Context,
    row_id: Annotated[str, typer.Argument(metavar="ID", help="A row's id, as the register lists it.")],
    by: By,
    reason: facts.Reason,
    start: facts.Start = None,
    delivered: facts.Delivered = None,
    deadline: facts.Deadline = None,
    owner: facts.Owner = None,
    action: facts.Action = None,
    not_applicable: facts.NotApplicable = False,
    licence: facts.LicenceDates = None,
    same_point: facts.SamePoint = None,
    proof: facts.Proof = None,
    page: facts.Page = None,
    quote: facts.Quote = None,
    site: Site = None,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Supply what no document says, and print the row as it then stands."""
    session, day = session_of(context), _day(as_of)
    with session.workspace() as workspace:
        finding = workspace.register.finding(row_id, as_of=day, site=site)
        supplied = workspace.register.supply(finding, facts.statements(context))
        rows: Sequence[Row]
        if same_point is None:
            view = workspace.register.view(as_of=day, site=finding.site or "", days_ahead=366)
            rows = [*view.licences, *view.obligations]
            # A new deadline may leave the obligation without this occurrence.
            wanted = row_id if any(row.id == row_id for row in rows) else row_id.partition("-")[0]
            rows = [row for row in rows if row.id == wanted]
        else:
            rows = workspace.register.results(
                as_of=day, site=finding.site or "", point=same_point or supplied[0].about
            )[-1:]
    note(*(session.words.say(fact_message(fact)) for fact in supplied))
    output(
        as_json, _shape(rows[0]) if rows else None, *(wording.row_line(row, session.words) for row in rows)
    )


@register.command("facts")
def list_facts(
    context: typer.Context,
    site: Site = None,
    history: Annotated[bool, typer.Option("--history", help="Also those replaced or withdrawn.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the facts that people have supplied."""
    session = session_of(context)
    words = session.words
    with session.workspace() as workspace:
        found = workspace.register.history(site=site)
    found = found if history else list(standing(found))
    lines = [f"{fact.id}  {wording.fact_line(fact, words)}" for fact in found]
    output(as_json, list(map(shapes.fact, found)), *(lines or [words("register.no_rows")]))


@register.command()
def withdraw(
    context: typer.Context,
    fact_id: Annotated[str, typer.Argument(metavar="FACT", help="As `register facts` lists it.")],
    by: By,
    reason: facts.Reason,
    as_json: AsJson = False,
) -> None:
    """Withdraw a fact. The journal keeps both."""
    session = session_of(context)
    with session.workspace() as workspace:
        fact = workspace.register.withdraw(fact_id, by=by, reason=reason)
    output(as_json, shapes.fact(fact), wording.fact_line(fact, session.words))


@register.command()
def conclude(
    context: typer.Context,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="An empty one withdraws the conclusion.")],
    by: By,
    site: Annotated[
        str, typer.Option("--site", metavar="NAME", help="Left out where there are no sites.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Write the conclusion that a site's report carries."""
    session = session_of(context)
    with session.workspace() as workspace:
        fact = workspace.register.conclude(site, text, by=by)
    output(as_json, shapes.fact(fact), wording.fact_line(fact, session.words))


@register.command()
def export(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(help="A suffix alone, such as .docx, gets a name made for it.")],
    site: Site = None,
    as_of: AsOf = None,
    certificate: certificate_options.File = None,
    token: certificate_options.Token = None,
    token_label: certificate_options.TokenLabel = None,
    certificate_label: certificate_options.CertificateLabel = None,
    as_json: AsJson = False,
) -> None:
    """Write the register to a file: .docx or .pdf (the client's report), .xlsx or .ics (calendar)."""
    session, day = session_of(context), _day(as_of)
    words = session.words
    signing = certificate_options.chosen(session, certificate, token, token_label, certificate_label)
    with session.workspace() as workspace, session.long_work() as (on_progress, cancel):
        if file.name in REGISTER_SUFFIXES:
            file = file.with_name(
                workspace.register.export_name(file.name, site=site, as_of=day, language=words)
            )
        cautions = workspace.register.export(
            file,
            site=site,
            as_of=day,
            language=words,
            certificate=signing,
            on_progress=on_progress,
            cancel=cancel,
        )
    note(*cautions)
    output(as_json, {"file": str(file), "cautions": cautions}, str(file))


@commands.command()
def supply(
    context: typer.Context,
    run_id: RunId,
    finding: FindingId,
    by: By,
    reason: facts.Reason,
    start: facts.Start = None,
    delivered: facts.Delivered = None,
    deadline: facts.Deadline = None,
    owner: facts.Owner = None,
    action: facts.Action = None,
    not_applicable: facts.NotApplicable = False,
    licence: facts.LicenceDates = None,
    same_point: facts.SamePoint = None,
    proof: facts.Proof = None,
    page: facts.Page = None,
    quote: facts.Quote = None,
    as_json: AsJson = False,
) -> None:
    """Supply a fact about a finding. The run's states, dates and answer follow, and so does the register."""
    session = session_of(context)
    words = session.words
    said, *others = facts.statements(context)
    if others:
        raise VeredasError("fact.one_at_a_time")
    with session.workspace() as workspace, session.long_work() as (_, cancel):
        act = workspace.review.supply(run_id, finding, said, cancel=cancel)
        tell_if_addendum(run := workspace.run(run_id), words)
    note(act_text(act, words))
    output(as_json, shapes.run(run, words), *reports.run_lines(run, words))

"""Commands that measure how much text a model can take, and adopt the result."""

from typing import Annotated, Any

import typer

from veredas_desktop.cli.request_options import money_argument
from veredas_desktop.cli.session import (
    AsJson,
    Session,
    Yes,
    accept,
    emit,
    note,
    output,
    say,
    session_of,
    table,
)
from veredas_desktop.domain.calibrations import SWEEPS, Adoption, Calibration, points, proposal
from veredas_desktop.domain.errors import VeredasError

commands = typer.Typer(help="Calibration")

CalibrationId = Annotated[
    str, typer.Argument(metavar="CALIBRATION", help="An id, as `calibrations` lists it.")
]


@commands.command()
def calibrate(
    context: typer.Context,
    lengths: Annotated[
        str | None, typer.Option(metavar="N,…", help="Tokens; 8k,32k,64k,128k as they fit, or none.")
    ] = None,
    chunks: Annotated[
        str | None, typer.Option(metavar="N,…", help="Tokens; 10k,30k,90k as they fit, or none.")
    ] = None,
    trials: Annotated[int, typer.Option(metavar="N", help="For each size and kind of needle.")] = 10,
    fictional: Annotated[bool, typer.Option("--fictional", help="Pad with no document's text.")] = False,
    root: Annotated[bool, typer.Option("--root", help="Measure the root model instead.")] = False,
    max_cost: Annotated[str | None, typer.Option(metavar="USD", help="Refuse a higher ceiling.")] = None,
    resume: Annotated[
        str | None, typer.Option(metavar="CALIBRATION", help="Continue this one, with its own sizes.")
    ] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Continue no interrupted calibration.")] = False,
    yes: Yes = False,
    as_json: AsJson = False,
) -> None:
    """Show the ceiling and, once you accept it, find the model's working budget and its size of chunk."""
    from veredas_desktop.i18n import calibration_wording

    session = session_of(context)
    given = {"--lengths": lengths, "--chunks": chunks, "--fictional": fictional, "--restart": restart}
    if resume and (other := next((name for name, value in given.items() if value), None)):
        raise VeredasError("error.options_conflict", one="--resume", other=other)
    most = None if max_cost is None else money_argument(max_cost)
    with session.workspace() as workspace:
        if resume:
            plan = workspace.calibrations.plan_to_resume(resume)
        else:
            plan = workspace.calibrations.plan(
                lengths=None if lengths is None else calibration_wording.parse_sizes(lengths),
                chunks=None if chunks is None else calibration_wording.parse_sizes(chunks),
                trials=trials,
                own_text=not fictional,
                root=root,
                restart=restart,
            )
        note(*calibration_wording.plan_lines(plan, session.words))
        if most is not None and (ceiling := plan.ceiling.limit.usd) > most:
            raise VeredasError("error.calibration_over_max_cost", ceiling=f"{ceiling:f}", most=f"{most:f}")
        if source := None if plan.design.as_root else workspace.models.reader().to_download:
            note(source.download_notice(session.words))
        accept(session, yes)
        with session.long_work() as (on_progress, cancel):
            if source:
                workspace.fetch_model(on_progress=on_progress, cancel=cancel)
            calibration = workspace.calibrations.run(plan, on_progress=on_progress, cancel=cancel)
    _show(session, calibration, as_json, ceiling=float(plan.ceiling.limit.usd))
    if calibration.trials_left:
        note(session.words("evaluation.how_to_resume", command=f"calibrate --resume {calibration.id}"))
        raise typer.Exit(3)
    note(session.words("calibration.how_to_adopt", command=f"calibration-adopt {calibration.id}"))


@commands.command()
def calibrations(context: typer.Context, as_json: AsJson = False) -> None:
    """Show every calibration, newest first."""
    session = session_of(context)
    with session.workspace() as workspace:
        every = workspace.calibrations.all()
    if as_json:
        emit([_shape(calibration, session) for calibration in every])
        return
    for calibration in every:
        _show(session, calibration, False)
        say("")


@commands.command("calibration-adopt")
def adopt(
    context: typer.Context,
    calibration_id: CalibrationId,
    budget: Annotated[int | None, typer.Option(metavar="N", help="Another of the lengths measured.")] = None,
    chunk_tokens: Annotated[
        int | None, typer.Option(metavar="N", help="Another of the sizes measured.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take a calibration's result as the working budget and k*."""
    from veredas_desktop.i18n import calibration_wording

    session = session_of(context)
    with session.workspace() as workspace:
        adoption = workspace.calibrations.adopt(
            calibration_id, working_budget=budget, chunk_tokens=chunk_tokens
        )
    output(
        as_json,
        _sizes(adoption),
        session.words(
            "calibration.adopted", sizes=calibration_wording.adoption_text(adoption, session.words)
        ),
    )


def _show(session: Session, calibration: Calibration, as_json: bool, **more: float) -> None:
    from veredas_desktop.i18n import calibration_wording

    words = session.words
    if as_json:
        emit(_shape(calibration, session) | more)
        note(*calibration_wording.warnings(calibration, words))
        return
    model, status = (
        calibration.design.conditions.reader.limits.name,
        words(f"run_status.{calibration.status}"),
    )
    say(f"{calibration.id} · {model} · {status} · {words.money(calibration.spend.usd)}")
    for sweep in SWEEPS:
        if measured := points(calibration.tried, sweep):
            say("", words(f"sweep.{sweep}"))
            headings = [words(f"point.{name}") for name in calibration_wording.COLUMNS]
            table(headings, (calibration_wording.point_cells(point, words) for point in measured))
    say(words("evaluation.intervals"), "", *calibration_wording.outcome_lines(calibration, words))
    say(*calibration_wording.warnings(calibration, words))


def _shape(calibration: Calibration, session: Session) -> dict[str, Any]:
    from veredas_desktop.cli import evaluation_shapes

    design = calibration.design
    return {
        "id": calibration.id,
        "started": design.started.isoformat(),
        "status": calibration.status,
        "reason": session.words.say(calibration.reason) if calibration.reason else None,
        "trials_left": len(calibration.trials_left),
        "cost": float(calibration.spend.usd),
        "own_text": design.own_text,
        "points": [
            {
                "sweep": point.sweep,
                "size": point.size,
                "needle": point.needle,
                "passed": point.passed.hits,
                "trials": point.passed.total,
                "interval": point.passed.interval,
                "facts_found": point.facts.hits,
                "facts": point.facts.total,
                "mean_calls": point.calls,
                "mean_cost": point.usd,
                "mean_seconds": point.seconds,
            }
            for sweep in SWEEPS
            for point in points(calibration.tried, sweep)
        ],
        "proposed": _sizes(proposal(calibration)),
        "adopted": _sizes(calibration.adoption),
        "frozen": evaluation_shapes.conditions(design.conditions),
    }


def _sizes(adoption: Adoption | None) -> dict[str, Any] | None:
    return adoption.model_dump(exclude={"calibration"}) if adoption else None

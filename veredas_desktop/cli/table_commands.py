"""Commands for tables of results: what their columns hold, and which limits apply to a point."""

from typing import Annotated

import typer

from veredas_desktop.cli.session import AsJson, By, emit, note, say, session_of, table
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.tables import ColumnMap
from veredas_desktop.i18n.language import Language

commands = typer.Typer(help="Tables of results")
water_class = typer.Typer(help="Assign points to CONAMA 357's classes of fresh water.", no_args_is_help=True)
commands.add_typer(water_class, name="water-class")

Site = Annotated[str, typer.Option("--site", metavar="NAME", help="The point's site.")]


@commands.command()
def columns(
    context: typer.Context,
    map_id: Annotated[str | None, typer.Argument(metavar="[MAP]", help="A map's id, as listed.")] = None,
    site: Annotated[str | None, typer.Option(metavar="NAME", help="Only this site's tables.")] = None,
    doc: Annotated[str | None, typer.Option("--doc", metavar="DOC", help="Only this document's.")] = None,
    role: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=ROLE", help="Correct a column, by number or title.")
    ] = None,
    unit: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=UNIT", help="Give a column's unit.")
    ] = None,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Confirm the map, as corrected.")] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Drop what was said of this map.")] = False,
    as_json: AsJson = False,
) -> None:
    """List the column maps of the tables of results, or show, correct and confirm one."""
    session = session_of(context)
    changes = bool(role or unit or by is not None)
    if changes and forget:
        raise VeredasError("error.options_conflict", one="--forget", other="--by")
    with session.workspace() as workspace, session.long_work() as (_, cancel):
        if map_id is None and not (changes or forget):
            maps = workspace.tables.maps(site=site, document=doc, cancel=cancel)
        else:
            maps = [shown := workspace.tables.map(map_id or "", document=doc)]
            if changes:
                maps = [workspace.tables.confirm(shown, by=by or "", roles=_pairs(role), units=_pairs(unit))]
            elif forget:
                maps = [workspace.tables.forget(shown)]
    words = session.words
    if as_json:
        values = [each.model_dump(mode="json") | {"settled": each.settled} for each in maps]
        emit(values[0] if map_id else values)
    elif map_id:
        _print_map(maps[0], words)
        note(*[words("columns.ask_again")] * (changes or forget))
    elif maps:
        table(
            [words(f"columns.{name}") for name in ("id", "state", "files")],
            ((each.id, _state(each, words), _files(each)) for each in maps),
        )
    else:
        say(words("columns.none"))


def _pairs(given: list[str] | None) -> dict[int | str, str]:
    return {name: value for name, _, value in (pair.rpartition("=") for pair in given or ())}


def _state(shown: ColumnMap, words: Language) -> str:
    if shown.settled and shown.confirmed_by:
        return words("columns.confirmed", by=shown.confirmed_by)
    return words("columns.settled" if shown.settled else "columns.unsettled")


def _files(shown: ColumnMap) -> str:
    return shown.paths[0] + f" (+{len(shown.paths) - 1})" * (len(shown.paths) > 1)


def _print_map(shown: ColumnMap, words: Language) -> None:
    say(f"{_files(shown)}: {_state(shown, words)}")
    table(
        [words(f"columns.{name}") for name in ("number", "title", "role", "source", "examples")],
        (
            (
                column.number,
                column.title,
                column.role + f" ({column.unit})" * bool(column.unit) + " ?" * (not column.settled),
                words(f"columns.{column.source}"),
                "; ".join(column.examples),
            )
            for column in shown.columns
        ),
    )


@water_class.command("set")
def assign(
    context: typer.Context,
    point: str,
    number: Annotated[int, typer.Argument(metavar="CLASS", help="1 to 4.")],
    site: Site,
    by: By,
    flow: Annotated[str | None, typer.Option(help="lentic, intermediate or lotic, for phosphorus.")] = None,
    fishing: Annotated[bool, typer.Option("--fishing", help="Fished or farmed intensively.")] = False,
    as_json: AsJson = False,
) -> None:
    """Hold a point's results to a class's limits, where their report prints none."""
    with session_of(context).workspace() as workspace:
        workspace.tables.assign_class(site, point, number, by=by, flow=flow, fishing=fishing)
    assigned(context, as_json)


@water_class.command()
def clear(context: typer.Context, point: str, site: Site, by: By, as_json: AsJson = False) -> None:
    """Leave a point in no class."""
    with session_of(context).workspace() as workspace:
        workspace.tables.assign_class(site, point, None, by=by)
    assigned(context, as_json)


@water_class.command("list")
def assigned(context: typer.Context, as_json: AsJson = False) -> None:
    """List the points that have a class."""
    session = session_of(context)
    with session.workspace() as workspace:
        points = workspace.tables.water_classes()
    if as_json:
        emit([each.model_dump(mode="json") for each in points])
        return
    names = (
        "limits.site",
        "limits.point",
        *(f"water_class.{n}" for n in ("number", "flow", "fishing", "by")),
    )
    table(
        list(map(session.words, names)),
        ((w.site, w.point, w.number, w.flow or "", "✓" * w.fishing, w.by) for w in points),
    )


@water_class.command()
def limits(
    context: typer.Context, number: Annotated[int, typer.Argument(metavar="CLASS")], as_json: AsJson = False
) -> None:
    """Print a class's limits, each with its article."""
    session = session_of(context)
    with session.workspace() as workspace:
        rows = workspace.tables.class_limits(number)
    if as_json:
        emit([row._asdict() for row in rows])
        return
    names = ("limits.parameter", "limits.limit", "limits.source", "water_class.condition")
    table(list(map(session.words, names)), rows)

"""Turns the options that `Request` declares into a command's parameters, and their values into a request."""

import inspect
from collections.abc import Callable, Mapping
from datetime import date
from decimal import Decimal, InvalidOperation
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import typer

from veredas_desktop.cli.session import date_argument
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.requests import Request, options
from veredas_desktop.domain.stages import FieldSpec
from veredas_desktop.text.folding import storable

Command = TypeVar("Command", bound=Callable[..., None])


def money_argument(text: str) -> Decimal:
    try:
        amount = Decimal(text.replace(",", "."))
    except InvalidOperation:
        amount = Decimal("NaN")
    if not amount.is_finite():
        raise VeredasError("error.bad_amount", text=storable(text))
    return amount


_PARSERS: Mapping[object, Callable[[str], object]] = {
    date: date_argument,
    Decimal: money_argument,
    FieldSpec: FieldSpec.parse,
}


def with_request_options(command: Command) -> Command:
    """Gives a command, in place of its `**given`, a parameter for each option of a request."""
    own = [p for p in inspect.signature(command).parameters.values() if p.kind is not p.VAR_KEYWORD]
    for name, option in options().items():
        if option.help:
            kind, repeats = _kind_of(name)
            typed = list[str] if repeats else kind if kind in (int, float, bool) else str
            bounds = Request.model_fields[name].metadata
            least, most = (
                next((getattr(b, end) for b in bounds if hasattr(b, end)), None) for end in ("ge", "le")
            )
            flag = typer.Option(option.flag, metavar=option.metavar, help=option.help, min=least, max=most)
            annotation: Any = Annotated[typed | None, flag]
            default = False if kind is bool else Request.model_fields[name].default or None
            own.append(
                inspect.Parameter(
                    name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
                )
            )
    vars(command)["__signature__"] = inspect.Signature(own)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
    return command


def request_values(context: typer.Context, given: Mapping[str, Any]) -> dict[str, object]:
    """The value of each option that was typed, by its field's name."""
    values: dict[str, object] = {}
    for name, value in given.items():
        kind, repeats = _kind_of(name)
        parse = _PARSERS.get(kind, storable)
        source = context.get_parameter_source(name)
        if (source and source.name == "DEFAULT") or (value == "" and kind is not Decimal):
            continue
        if repeats:
            values[name] = tuple(parse(each) for each in value if kind is not FieldSpec or each.strip())
        elif kind is bool:
            values[name] = not Request.model_fields[name].default
        else:
            values[name] = parse(value) if isinstance(value, str) else value
        if get_origin(kind) is Literal and value not in get_args(kind):
            known = ", ".join(get_args(kind))
            raise VeredasError(
                "understood.no_such_choice", option=options()[name].flag, name=storable(value), known=known
            )
    return values


def _kind_of(name: str) -> tuple[Any, bool]:
    """The type of one value of an option, and whether it takes several."""
    kind: Any = Request.model_fields[name].annotation
    if get_origin(kind) in (Union, UnionType):
        kind = next(each for each in get_args(kind) if each is not NoneType)
    return (get_args(kind)[0], True) if get_origin(kind) is tuple else (kind, False)

"""The shapes of what comes out of a sandbox. The code can forge any of it, so all of it is checked."""

from typing import Annotated, Any, TypeVar

from pydantic import Field, TypeAdapter
from pydantic_core import from_json

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.freecode.sandbox.inside.wire import MAX_ANSWER_CHARACTERS, MAX_VARIABLES, to_json
from veredas_desktop.freecode.sandbox.protocol import Fault, Faulted, Json

T = TypeVar("T")
_Short = Annotated[str, Field(max_length=200)]
# Parsed, an empty list takes 20 times its size. An honest message has fewer than this many.
_MAX_CONTAINERS = 4 * 2**20


class Failure(Frozen):
    """An exception of the code's. A frame is a line number and a function's name."""

    frames: list[tuple[int, str]]
    message: str


class Exported(Frozen):
    """A variable as JSON, or the reason why it cannot be."""

    value: Json = None
    problem: _Short | None = None

    def model_post_init(self, _: Any) -> None:
        # Escapes make JSON up to six times as long as the characters that the sandbox counted.
        if len(to_json(self.value)) > 6 * MAX_ANSWER_CHARACTERS:
            raise ValueError("too large")


class Report(Frozen):
    variables: dict[_Short, _Short] = Field(max_length=MAX_VARIABLES)
    answer: Exported
    # Statements that rebuild plain variables. Only a sandbox ever runs them.
    saved: dict[str, str]


OUTCOME: TypeAdapter[Failure | None] = TypeAdapter(Failure | None)
VARIABLE: TypeAdapter[Exported | None] = TypeAdapter(Exported | None)
REPORTED = TypeAdapter(Report)
HOST_CALL = TypeAdapter(tuple[str, list[Json], dict[str, Json]])
NOTHING: TypeAdapter[None] = TypeAdapter(None)


def parse(shape: TypeAdapter[T], message: bytes) -> T:
    """This parser, unlike `json`, refuses deep nesting, NaN and half a surrogate pair."""
    if message.count(b"[") + message.count(b"{") > _MAX_CONTAINERS:
        raise Faulted(Fault.DIED)
    try:
        return shape.validate_python(from_json(message, allow_inf_nan=False))
    except ValueError:
        raise Faulted(Fault.DIED) from None

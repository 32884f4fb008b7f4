"""What the root loop knows of a sandbox."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, Protocol

from veredas_desktop.domain.progress import CancelToken

# None, bool, int, float, str, list, or dict with str keys.
Json = Any
Kind = Literal["docker", "embedded"]
# Takes positional and keyword JSON arguments, and may block for minutes. It runs on a thread of its own.
HostFunction = Callable[..., Json]

_BASE_BYTES = 2**30


class HostError(Exception):
    """Raised by a host function, for the code to see as a `RuntimeError` with the same text."""


class Fault(StrEnum):
    TIMEOUT = "timeout"
    MEMORY = "memory"
    FLOOD = "flood"
    DIED = "died"


@dataclass(frozen=True)
class StepResult:
    """A step with a `fault` is undone: `variables` and `answer` are as before it, less what is `lost`."""

    # Both standard streams, then the value of a last expression. A long one keeps its head and tail.
    output: str
    # A short traceback of the code's own lines, or why `answer` could not be read.
    error: str | None
    fault: Fault | None
    # Variables of earlier steps that no longer exist.
    lost: tuple[str, ...]
    # Each of the code's own variables, with a description such as "list of 12".
    variables: dict[str, str]
    answer: Json
    # The code alone, without the time spent inside host functions.
    seconds: float


class Sandbox(Protocol):
    """Serves one thread at a time."""

    kind: Kind

    def run(self, code: str, cancel: CancelToken) -> StepResult:
        """Raises `Cancelled`, or whatever a host function raised that is not a `HostError`."""

    def value_of(self, name: str, cancel: CancelToken) -> Json:
        """Raises `KeyError` if there is no such variable, and `ValueError` if it cannot be given as JSON."""


@dataclass(frozen=True)
class Setup:
    # Document id to text. It is streamed, and read again after a restart.
    context: Mapping[str, str]
    # Each becomes a global function.
    functions: Mapping[str, HostFunction]
    # Further initial globals.
    variables: Mapping[str, Json]
    step_seconds: float
    memory_bytes: int = _BASE_BYTES


def default_memory_bytes(characters: int) -> int:
    """Room for the texts, a few working copies of them, and the code's own data."""
    return _BASE_BYTES + 8 * characters

"""The interfaces between the root loop, a sandbox, and the engine (Docker or embedded) behind it."""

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


class Faulted(Exception):
    """The interpreter is in no state to go on."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault


class Listener(Protocol):
    """Hears from running code. An exception from either method ends the request."""

    def printed(self, text: str) -> None: ...

    def called(self, call: bytes) -> bytes: ...


class Engine(Protocol):
    """Runs `inside.repl.Repl` in another process."""

    kind: Kind
    # How long the engine may take, past a step's limit, to stop the step by its own means.
    grace_seconds: float

    def start(self) -> None:
        """Replaces the interpreter, if there is one, with an empty one."""

    def ask(self, request: str, payload: bytes, listener: Listener) -> bytes:
        """Returns the JSON reply to one of the requests in `inside.wire`, or raises `Faulted`."""

    def checkpoint(self, listener: Listener) -> None:
        """Keeps the present state for `roll_back`, if that can be afforded."""

    def roll_back(self) -> bool:
        """After a fault, returns to the last checkpoint. False if there is none."""

    def interrupt(self) -> None:
        """Ends the interpreter from any thread, so that a blocked `ask` raises."""

    def close(self) -> None: ...


OUTPUT_CHARACTERS = 20_000
_MARKER = "\n[… {:,} characters cut …]\n"


class Output:
    """Holds little more than `limit` characters, however much is written."""

    def __init__(self, limit: int = OUTPUT_CHARACTERS) -> None:
        self.written = 0
        self._limit = limit
        self._head = ""
        self._tail = ""

    def write(self, text: str) -> None:
        self.written += len(text)
        self._head += text[: self._limit - len(self._head)]
        self._tail = (self._tail + text[-self._limit :])[-self._limit :]

    def text(self) -> str:
        """At most `limit` characters, the marker included."""
        if self.written <= self._limit:
            return self._head
        half = (self._limit - len(_MARKER.format(self.written))) // 2
        return self._head[:half] + _MARKER.format(self.written - 2 * half) + self._tail[-half:]


def shortened(text: str, limit: int) -> str:
    output = Output(limit)
    output.write(text)
    return output.text()

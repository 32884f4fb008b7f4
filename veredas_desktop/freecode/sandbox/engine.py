"""The little that differs between the two sandboxes."""

from typing import Protocol

from veredas_desktop.freecode.sandbox.protocol import Fault, Kind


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

"""Runs the REPL in a Docker container, over the container's standard streams."""

import codecs
import socket
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

from veredas_desktop.freecode.sandbox.daemon import (
    connect,
    create_container,
    explaining_failures,
    remove_container,
)
from veredas_desktop.freecode.sandbox.inside import program, wire
from veredas_desktop.freecode.sandbox.protocol import Fault, Faulted, Kind, Listener

# The file name keeps the program's own lines out of the code's tracebacks.
_BOOTSTRAP = "import json; exec(compile(json.loads(input()), '<sandbox>', 'exec'), {'__name__': 'sandbox'})"
_FAULTS = {fault.encode(): fault for fault in Fault}


class _Streams:
    """A container's standard input and output."""

    def __init__(self, attached: Any) -> None:
        self._attached = attached
        # On Unix the SDK gives a read-only file over the socket; on Windows, a pipe that acts as a socket.
        self._socket = getattr(attached, "_sock", attached)
        self._socket.settimeout(None)
        self._left_in_chunk = 0

    def send(self, data: bytes) -> None:
        with _as_a_death():
            self._socket.sendall(data)

    def receive(self, expected: str) -> tuple[str, bytes]:
        with _as_a_death():
            return wire.read_frame(self._read, expected)

    def shut_down(self) -> None:
        with suppress(Faulted), _as_a_death():
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        with suppress(Faulted), _as_a_death():
            self._attached.close()
            self._socket.close()

    def _read(self, size: int) -> bytes:
        # Docker cuts the stream into chunks, each after eight bytes that end with its length.
        while not self._left_in_chunk:
            self._left_in_chunk = int.from_bytes(wire.read_exactly(self._socket.recv, 8)[4:], "big")
        piece = bytes(self._socket.recv(min(size, self._left_in_chunk)))
        self._left_in_chunk -= len(piece)
        return piece


class DockerEngine:
    kind: Kind = "docker"
    # The supervisor stops a long step itself, which keeps the container and every variable.
    grace_seconds = 3.0

    def __init__(self, step_seconds: float, memory_bytes: int) -> None:
        self._step_seconds = step_seconds
        self._memory_bytes = memory_bytes
        self._opened = ExitStack()
        self._streams: _Streams | None = None
        self._was_undone = False

    def start(self) -> None:
        self.close()
        client = self._opened.enter_context(closing(connect()))
        with explaining_failures():
            container = create_container(client, _BOOTSTRAP, self._memory_bytes)
            self._opened.callback(remove_container, client, container)
            attached = client.attach_socket(container, {"stdin": 1, "stdout": 1, "stream": 1})
            self._streams = self._opened.enter_context(closing(_Streams(attached)))
            client.start(container)
        # `select` takes no endless timeout.
        seconds = min(self._step_seconds, 10**6)
        source = program("worker", "supervisor") + f"\nsupervise({seconds}, {self._memory_bytes})"
        self._streams.send(wire.to_json(source) + b"\n")
        self._streams.receive(wire.DONE)

    def ask(self, request: str, payload: bytes, listener: Listener) -> bytes:
        assert self._streams is not None
        self._was_undone = False
        # A character may be split between two frames.
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._streams.send(wire.frame(request, payload))
        while True:
            tag, message = self._streams.receive(wire.DONE + wire.FAULT + wire.OUTPUT + wire.CALL)
            if tag == wire.DONE:
                return message
            if tag == wire.FAULT:
                self._was_undone = True
                raise Faulted(_FAULTS.get(message, Fault.DIED))
            if tag == wire.OUTPUT:
                listener.printed(decoder.decode(message))
            else:
                self._streams.send(wire.frame(wire.RETURN, listener.called(message)))

    def checkpoint(self, listener: Listener) -> None:
        self.ask(wire.CHECKPOINT, b"", listener)

    def roll_back(self) -> bool:
        """The supervisor undoes a step before it reports the fault. Any other fault takes a new container."""
        return self._was_undone

    def interrupt(self) -> None:
        self._was_undone = False
        if (streams := self._streams) is not None:
            streams.shut_down()

    def close(self) -> None:
        self._streams = None
        self._opened.close()


@contextmanager
def _as_a_death() -> Iterator[None]:
    try:
        yield
    # A Windows pipe raises errors that derive from no narrower class.
    except Exception as error:
        raise Faulted(Fault.DIED) from error

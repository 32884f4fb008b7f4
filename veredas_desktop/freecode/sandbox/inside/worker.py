"""A process in the container that holds the variables, runs the code, and copies itself when asked."""

import io
import os
import resource
import signal
import socket
import sys
import threading
import traceback
from typing import NoReturn, TextIO

from veredas_desktop.freecode.sandbox.inside.repl import Repl
from veredas_desktop.freecode.sandbox.inside.wire import (
    CALL,
    DONE,
    FAULT,
    FORK,
    RUN,
    frame,
    read_frame,
    to_json,
)

# An abstract address: it needs no file, and exists only in the container's own network namespace.
SUPERVISOR_ADDRESS = "\0supervisor"
# Made beforehand, since there may be no memory to make it with.
_OUT_OF_MEMORY = frame(FAULT, b"memory")


class Worker:
    def __init__(self) -> None:
        self._repl = Repl(self._call_host)
        self._stream = _output_stream()
        self._connect()

    def serve(self) -> NoReturn:
        while True:
            request, payload = read_frame(self._supervisor.recv)
            if request == FORK:
                self._fork()
                continue
            # Threads that the code leaves running may use the connection only until its step ends.
            if request == RUN:
                self._turn.release()
            reply = self._handle(request, payload)
            if os.getpid() != self._pid:
                # The code forked, and its child has reached the end of the step.
                os._exit(0)
            if request == RUN:
                self._turn.acquire()
            self._supervisor.sendall(reply)

    def _connect(self) -> None:
        self._pid = os.getpid()
        self._turn = threading.Lock()
        self._turn.acquire()
        self._supervisor = socket.socket(socket.AF_UNIX)
        # Whatever default the code may have set.
        self._supervisor.settimeout(None)
        self._supervisor.connect(SUPERVISOR_ADDRESS)

    def _fork(self) -> None:
        # A killed copy must not linger as a zombie, but the code must be able to wait for its own children.
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        if os.fork() == 0:
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            self._supervisor.close()
            self._connect()

    def _handle(self, request: str, payload: bytes) -> bytes:
        # An earlier step may have closed or replaced the standard streams.
        if self._stream.closed:
            self._stream = _output_stream()
        sys.stdout = sys.stderr = self._stream
        try:
            return frame(DONE, self._repl.handle(request, payload))
        except MemoryError:
            return _OUT_OF_MEMORY
        except BaseException as error:
            return frame(DONE, to_json(_failure(error)))
        finally:
            if not self._stream.closed:
                self._stream.flush()

    def _call_host(self, call: bytes) -> bytes:
        with self._turn:
            self._supervisor.sendall(frame(CALL, call))
            return read_frame(self._supervisor.recv)[1]


def become_worker(output: int, memory_bytes: int) -> NoReturn:
    """Gives up the container's standard streams, so that nothing the code writes can pass for a message."""
    try:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        # This limit gives a MemoryError, where the container's would kill some process without a word.
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
        Worker().serve()
    finally:
        os._exit(1)


def _output_stream() -> TextIO:
    """With no buffer beneath it, whose lock a thread of the code might hold at the moment of a fork."""
    return io.TextIOWrapper(io.FileIO(1, "w", closefd=False), "utf-8", "replace", line_buffering=True)


def _failure(error: BaseException) -> dict[str, object]:
    frames = [
        (line, place.f_code.co_name)
        for place, line in traceback.walk_tb(error.__traceback__)
        if place.f_code.co_filename == "<string>"
    ]
    return {"frames": frames, "message": f"{type(error).__name__}: {error}"[:10_000]}

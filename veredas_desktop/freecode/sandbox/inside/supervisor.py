"""The container's first process. It relays messages, runs none of the model's code, and undoes a bad step.

The code runs in a forked copy of the keeper, a process that holds the state of the last good step and
shares its memory. So undoing a step is killing the copy and forking another, whatever the state's size.
"""

import contextlib
import ctypes
import os
import select
import signal
import socket
import struct
import threading
import time
from pathlib import Path
from typing import NoReturn

from veredas_desktop.freecode.sandbox.inside.wire import (
    CALL,
    CHECKPOINT,
    DONE,
    FAULT,
    FORK,
    MAX_OUTPUT_BYTES,
    OUTPUT,
    RUN,
    frame,
    read_frame,
)
from veredas_desktop.freecode.sandbox.inside.worker import SUPERVISOR_ADDRESS, become_worker

_PATIENCE_SECONDS = 2
# The app has its own, tighter limit for the requests that are not steps.
_CHORE_SECONDS = 3600
_PR_SET_DUMPABLE = 4


class _Undo(Exception):
    """Its text names the fault."""


class Supervisor:
    def __init__(self, listener: socket.socket, output: int, step_seconds: float) -> None:
        self._listener = listener
        self._output = output
        self._step_seconds = step_seconds
        self._printed = 0
        self._keeper = listener.accept()[0]
        listener.settimeout(_PATIENCE_SECONDS)
        self._runner = self._copy_of(self._keeper)

    def serve(self) -> NoReturn:
        _tell_app(DONE)
        while True:
            request, payload = _hear_app()
            try:
                _tell_app(
                    DONE, self._checkpoint() if request == CHECKPOINT else self._relay(request, payload)
                )
            except (_Undo, OSError, ValueError) as error:
                # If the keeper is gone too, this raises and ends the container, which the app then replaces.
                self._replace_runner()
                fault = "timeout" if isinstance(error, TimeoutError) else "died"
                _tell_app(FAULT, (str(error) if isinstance(error, _Undo) else fault).encode())

    def _checkpoint(self) -> bytes:
        self._keeper = self._copy_of(self._runner)
        self._replace_runner()
        return b""

    def _replace_runner(self) -> None:
        """Also ends the threads and processes that the code left running, and drops what they printed."""
        credentials = self._keeper.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("3i"))
        _kill_all_but(struct.unpack("3i", credentials)[0])
        while select.select([self._output], [], [], 0)[0]:
            os.read(self._output, 2**20)
        self._runner = self._copy_of(self._keeper)

    def _copy_of(self, worker: socket.socket) -> socket.socket:
        worker.sendall(frame(FORK))
        try:
            return self._listener.accept()[0]
        except TimeoutError:
            raise _Undo("died") from None

    def _relay(self, request: str, payload: bytes) -> bytes:
        self._printed = 0
        deadline = time.monotonic() + (self._step_seconds if request == RUN else _CHORE_SECONDS)
        while True:
            self._runner.settimeout(max(deadline - time.monotonic(), _PATIENCE_SECONDS))
            self._runner.sendall(frame(request, payload))
            self._pass_output_until_runner_speaks(deadline)
            tag, message = read_frame(self._runner.recv, expected=DONE + CALL + FAULT)
            if tag == DONE:
                return message
            if tag == FAULT:
                raise _Undo("memory")
            asked_at = time.monotonic()
            _tell_app(CALL, message)
            request, payload = _hear_app()
            deadline += time.monotonic() - asked_at

    def _pass_output_until_runner_speaks(self, deadline: float) -> None:
        while (left := deadline - time.monotonic()) > 0:
            ready = select.select([self._output, self._runner.fileno()], [], [], left)[0]
            if self._output in ready:
                # One read empties the pipe, so all that was printed goes before the message that follows it.
                printed = os.read(self._output, 2**20)
                self._printed += len(printed)
                if self._printed > MAX_OUTPUT_BYTES:
                    raise _Undo("flood")
                _tell_app(OUTPUT, printed)
            if self._runner.fileno() in ready:
                return
        raise TimeoutError


def supervise(step_seconds: float, memory_bytes: int) -> NoReturn:
    if os.getpid() != 1:
        raise RuntimeError("This kills every other process, so it runs only as a container's first.")
    # The kernel drops the signals that a first process has no handler for, so the code cannot stop this one.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(SUPERVISOR_ADDRESS)
    listener.listen()
    output, workers_output = os.pipe()
    if os.fork() == 0:
        listener.close()
        os.close(output)
        become_worker(workers_output, memory_bytes)
    # Nor can the code, though it has the same user, reach this process's memory or streams through /proc.
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0)
    threading.Thread(target=_exit_with_the_app, daemon=True).start()
    Supervisor(listener, output, step_seconds).serve()


def _exit_with_the_app() -> None:
    """Docker closes standard input when the app's connection drops, and removes the container on exit."""
    hang_up = select.poll()
    hang_up.register(0, select.POLLHUP | select.POLLRDHUP)
    hang_up.poll()
    os._exit(0)


def _kill_all_but(keeper: int) -> None:
    # All are stopped first, so that none can fork while they are listed.
    os.kill(-1, signal.SIGSTOP)
    give_up_at = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < give_up_at:
        others = {int(entry.name) for entry in Path("/proc").glob("[0-9]*")} - {1, keeper}
        if not others:
            break
        for process in others:
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        time.sleep(0.002)
    os.kill(keeper, signal.SIGCONT)


def _hear_app() -> tuple[str, bytes]:
    return read_frame(lambda size: os.read(0, size))


def _tell_app(tag: str, payload: bytes = b"") -> None:
    unsent = memoryview(frame(tag, payload))
    while unsent:
        unsent = unsent[os.write(1, unsent) :]

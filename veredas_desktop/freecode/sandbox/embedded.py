"""Runs the REPL in Monty, an interpreter with no access to the system, in a child process of its own."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TypeVar

import psutil
from pydantic_monty import (
    Monty,
    MontyError,
    MontyRuntimeError,
    MontySession,
    MontySyntaxError,
    ResourceLimits,
)

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.freecode.sandbox.inside import program
from veredas_desktop.freecode.sandbox.inside.wire import to_json
from veredas_desktop.freecode.sandbox.protocol import Fault, Faulted, Kind, Listener

T = TypeVar("T")
R = TypeVar("R")
# A checkpoint is a copy of the whole interpreter, texts included, so only a small one is affordable.
CHECKPOINT_BYTES = 64 * 2**20
# The app stops a long step by killing the worker. Monty's own limit ends one that has outlived the app.
_ORPHAN_SECONDS = 15


class EmbeddedEngine:
    kind: Kind = "embedded"
    grace_seconds = 0.0

    def __init__(self, step_seconds: float, memory_bytes: int) -> None:
        self._memory_bytes = memory_bytes
        self._limits = ResourceLimits(
            max_memory=memory_bytes,
            max_feed_duration_secs=step_seconds + _ORPHAN_SECONDS,
            max_suspensions=2**31,
        )
        self._opened = ExitStack()
        self._session: MontySession
        self._worker: psutil.Process | None = None
        self._checkpoint: bytes | None = None
        self._escaping: BaseException | None = None

    def start(self) -> None:
        self._checkpoint = None
        self._replace_worker()
        with _as_faults():
            self._session.feed_run(program() + "\nrepl = Repl(lambda call: call_host(call))")

    def ask(self, request: str, payload: bytes, listener: Listener) -> bytes:
        self._escaping = None
        try:
            with _as_faults():
                return self._feed(request, payload, listener)
        finally:
            if self._escaping is not None:
                raise self._escaping

    def checkpoint(self, listener: Listener) -> None:
        assert self._worker is not None
        with _as_faults():
            # The copy is built within the worker's own limit, and a worker that passes that is ended.
            is_small = self._worker.memory_info().rss < min(CHECKPOINT_BYTES, self._memory_bytes // 4)
            self._checkpoint = self._session.dump() if is_small else None

    def roll_back(self) -> bool:
        """Monty promises nothing about a heap whose step it stopped, so that worker is never used again."""
        if self._checkpoint is None:
            return False
        self._replace_worker()
        with _as_faults():
            self._session.load_session(self._checkpoint)
        return True

    def interrupt(self) -> None:
        if (worker := self._worker) is not None:
            with suppress(psutil.Error):
                worker.kill()

    def close(self) -> None:
        self.interrupt()
        with suppress(MontyError):
            self._opened.close()

    def _replace_worker(self) -> None:
        self.close()
        try:
            pool = self._opened.enter_context(Monty(min_processes=0, max_processes=1))
            # A sleep would be served by the app's own thread, out of reach of a cancel.
            checkout = pool.checkout(limits=self._limits, os_policy={"sleep": "zero"})
            self._session = self._opened.enter_context(checkout)
            # Given no id, psutil would mean the app's own process.
            assert self._session.worker_pid is not None
            self._worker = psutil.Process(self._session.worker_pid)
        except (OSError, RuntimeError, MontyError, psutil.Error) as error:
            raise VeredasError("error.sandbox_embedded_failed", detail=str(error)) from error

    def _feed(self, request: str, payload: bytes, listener: Listener) -> bytes:
        try:
            reply = self._session.feed_run(
                "repl.handle(request, payload)",
                inputs={"request": request, "payload": payload},
                external_lookup={"call_host": partial(self._uncatchably, listener.called)},
                print_callback=lambda _, text: self._uncatchably(listener.printed, text),
            )
        except (MontyRuntimeError, MontySyntaxError) as error:
            if isinstance(error.exception(), MemoryError):
                raise Faulted(Fault.MEMORY) from None
            frames = [
                (frame.line, frame.function_name or "<module>")
                for frame in error.traceback()
                if frame.filename == "<string>"
            ]
            return to_json({"frames": frames, "message": error.display("type-msg")[:10_000]})
        if not isinstance(reply, bytes):
            raise Faulted(Fault.DIED)
        return reply

    def _uncatchably(self, callback: Callable[[T], R], argument: T) -> R | None:
        """Monty would hand the callback's exception to the code, which could swallow it."""
        if self._escaping is None:
            try:
                return callback(argument)
            except BaseException as error:
                self._escaping = error
                self.interrupt()
        return None


@contextmanager
def _as_faults() -> Iterator[None]:
    try:
        yield
    # A session whose worker has gone raises a plain RuntimeError.
    except (MontyError, RuntimeError, psutil.Error) as error:
        raise Faulted(Fault.DIED) from error

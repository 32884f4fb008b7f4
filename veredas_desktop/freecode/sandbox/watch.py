"""Holds an engine to its limits of time and output, and to a cancel, whatever goes on inside it."""

import threading
import time
from collections.abc import Mapping
from types import TracebackType
from typing import Self

from veredas_desktop.domain.progress import POLL_SECONDS, CancelToken
from veredas_desktop.freecode.sandbox.engine import Engine, Faulted
from veredas_desktop.freecode.sandbox.host_calls import answer_call
from veredas_desktop.freecode.sandbox.inside.wire import MAX_OUTPUT_BYTES
from veredas_desktop.freecode.sandbox.output import Output
from veredas_desktop.freecode.sandbox.protocol import Fault, HostFunction


class Watch:
    """The listener for the requests made in its `with` block, which it ends with `Faulted` or `Cancelled`."""

    def __init__(
        self, engine: Engine, functions: Mapping[str, HostFunction], seconds: float, cancel: CancelToken
    ) -> None:
        self.output = Output()
        self._engine = engine
        self._functions = functions
        self._limit = seconds
        self._cancel = cancel
        # Seconds counted, and since when the clock has run again. One value, as two threads read it.
        self._clock: tuple[float, float | None] = (0.0, None)
        self._interrupted = False
        self._ended = threading.Event()
        self._guard = threading.Thread(target=self._keep_watch, name="sandbox-watch", daemon=True)

    @property
    def seconds(self) -> float:
        counted, since = self._clock
        return counted if since is None else counted + time.monotonic() - since

    def __enter__(self) -> Self:
        self._cancel.check()
        self._clock = (0.0, time.monotonic())
        self._guard.start()
        return self

    def __exit__(self, _: object, error: BaseException | None, __: TracebackType | None) -> None:
        self._clock = (self.seconds, None)
        self._ended.set()
        self._guard.join()
        # To the engine, being interrupted looks like dying.
        if self._interrupted and (error is None or isinstance(error, Faulted)):
            self._cancel.check()
            raise Faulted(Fault.TIMEOUT)

    def printed(self, text: str) -> None:
        self.output.write(text)
        if self.output.written > MAX_OUTPUT_BYTES:
            raise Faulted(Fault.FLOOD)

    def called(self, call: bytes) -> bytes:
        self._clock = (self.seconds, None)
        try:
            return answer_call(self._functions, call, self._cancel)
        finally:
            self._clock = (self.seconds, time.monotonic())

    def _keep_watch(self) -> None:
        # It goes on interrupting, since an engine that is still starting has nothing to end yet.
        while not self._ended.wait(POLL_SECONDS):
            if self._cancel.cancelled or self.seconds > self._limit:
                self._interrupted = True
                self._engine.interrupt()

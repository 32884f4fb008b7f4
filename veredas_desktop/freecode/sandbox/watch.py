"""Supervises running code: enforces its limits of time and output, and answers its calls to the app."""

import inspect
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from functools import partial
from types import TracebackType
from typing import Self

from veredas_desktop.domain.errors import Cancelled
from veredas_desktop.domain.progress import POLL_SECONDS, CancelToken
from veredas_desktop.freecode.sandbox.inside.wire import MAX_OUTPUT_BYTES, to_json
from veredas_desktop.freecode.sandbox.protocol import (
    Engine,
    Fault,
    Faulted,
    HostError,
    HostFunction,
    Json,
    Output,
)
from veredas_desktop.freecode.sandbox.replies import HOST_CALL, parse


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


# A cancelled model call has an account to settle, so it gets this long before it is left behind.
_WIND_DOWN_SECONDS = 1


def answer_call(functions: Mapping[str, HostFunction], call: bytes, cancel: CancelToken) -> bytes:
    cancel.check()
    name, args, kwargs = parse(HOST_CALL, call)
    if name not in functions:
        raise Faulted(Fault.DIED)
    try:
        # Wrong arguments are the code's mistake. Left to the call, their TypeError would end the run.
        inspect.signature(functions[name]).bind(*args, **kwargs)
    except TypeError as error:
        return to_json({"error": f"{name}(): {error}"})
    try:
        return to_json({"value": _unless_cancelled(partial(functions[name], *args, **kwargs), cancel)})
    except HostError as error:
        return to_json({"error": str(error)})


def _unless_cancelled(function: Callable[[], Json], cancel: CancelToken) -> Json:
    """On its own thread, so that a cancel is prompt even when the function takes no notice of it."""
    result: Future[Json] = Future()

    def work() -> None:
        try:
            result.set_result(function())
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=work, name="sandbox-host-call", daemon=True).start()
    while not wait([result], POLL_SECONDS).done:
        if cancel.cancelled and not wait([result], _WIND_DOWN_SECONDS).done:
            raise Cancelled
    return result.result()

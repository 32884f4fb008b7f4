"""Runs the app's functions for the code."""

import inspect
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future, wait
from functools import partial

from veredas_desktop.domain.errors import Cancelled
from veredas_desktop.domain.progress import POLL_SECONDS, CancelToken
from veredas_desktop.freecode.sandbox.engine import Faulted
from veredas_desktop.freecode.sandbox.inside.wire import to_json
from veredas_desktop.freecode.sandbox.protocol import Fault, HostError, HostFunction, Json
from veredas_desktop.freecode.sandbox.replies import HOST_CALL, parse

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

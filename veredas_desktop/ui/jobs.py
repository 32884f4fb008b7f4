"""Runs the core's synchronous work off the window's thread, and brings the results back to it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.logs import reported
from veredas_desktop.domain.progress import CancelToken

T = TypeVar("T")
OnError = Callable[[VeredasError], None]


class Lane(QObject):
    """One thread that takes its jobs in order. Callbacks run on the window's thread."""

    _called = Signal(object)

    def __init__(self, parent: QObject, on_error: OnError) -> None:
        super().__init__(parent)
        self._on_error = on_error
        self._thread = ThreadPoolExecutor(1)
        self._closing = CancelToken()
        self._latest = CancelToken()
        self.pending = 0
        self._called.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def submit(
        self, work: Callable[[CancelToken], T], done: Callable[[T], None], failed: OnError | None = None
    ) -> CancelToken:
        cancel = CancelToken(self._closing)
        if not self._closing.cancelled:
            self.pending += 1
            self._thread.submit(self._run, work, done, failed or self._on_error, cancel)
        return cancel

    def replace(
        self, work: Callable[[CancelToken], T], done: Callable[[T], None], failed: OnError | None = None
    ) -> None:
        """For answers to what is on screen: an earlier job is cancelled, and its result is dropped."""

        def unless_replaced(cancel: CancelToken) -> T:
            cancel.check()
            return work(cancel)

        self.drop_latest()
        token = self._latest = self.submit(
            unless_replaced,
            lambda result: None if token.cancelled else done(result),
            lambda error: None if token.cancelled else (failed or self._on_error)(error),
        )

    def drop_latest(self) -> None:
        self._latest.cancel()

    def post(self, callback: Callable[[], None]) -> None:
        self._called.emit(callback)

    def cancel_all(self) -> None:
        self._closing.cancel()

    def join(self) -> None:
        self._thread.shutdown()

    def _run(
        self,
        work: Callable[[CancelToken], T],
        done: Callable[[T], None],
        failed: OnError,
        cancel: CancelToken,
    ) -> None:
        try:
            result = work(cancel)
        except VeredasError as error:
            self._finish(failed, error)
        except Exception as bug:
            self._finish(failed, reported(bug))
        else:
            self._finish(done, result)

    def _finish(self, callback: Callable[[T], None], value: T) -> None:
        def deliver() -> None:
            self.pending -= 1
            callback(value)

        self.post(deliver)

    def _call(self, callback: Callable[[], None]) -> None:
        if not self._closing.cancelled:
            callback()

"""What every screen shares: the workspace, the language, the reviewer's name and the background threads."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from typing import NamedTuple, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.logs import reported
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.i18n.language import Language
from veredas_desktop.ui.preferences import preference, set_preference
from veredas_desktop.workspace import Workspace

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


class Wanted(NamedTuple):
    """One of a screen's lists, and a row to choose in it. `site` is None for all, and "" for no site."""

    listing: str
    site: str | None = None
    row: object = None


_REPORT_SECONDS = 0.1


class Desk(QObject):
    failed = Signal(object)
    announced = Signal(str)
    progressed = Signal(object)
    busy_changed = Signal(bool)
    corpus_changed = Signal()
    settings_changed = Signal()
    runs_changed = Signal()
    notes_changed = Signal()
    reviewer_changed = Signal(str)
    # Requests to the window: a screen's name; the same with the `Wanted` rows; a run and perhaps a finding;
    # a `Request` to edit; a workspace's folder, and whether to load the sample into it.
    wants_screen = Signal(str)
    wants_rows = Signal(str, object)
    wants_run = Signal(str, object)
    wants_question = Signal(object)
    wants_workspace = Signal(object, bool)

    def __init__(self, workspace: Workspace, words: Language, parent: QObject) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.words = words
        self.reviewer = preference("reviewer")
        # The date of questions and of the register, unless another is chosen. None stands for today.
        self.usual_date: date | None = None
        self._lanes: list[Lane] = []
        self._long_work, self.errands = self.lane(), self.lane()
        self._running: CancelToken | None = None

    def set_reviewer(self, name: str) -> None:
        if name.strip() != self.reviewer:
            self.reviewer = name.strip()
            set_preference("reviewer", self.reviewer)
            self.reviewer_changed.emit(self.reviewer)

    def lane(self) -> Lane:
        self._lanes.append(Lane(self, self.failed.emit))
        return self._lanes[-1]

    @property
    def busy(self) -> bool:
        return self._running is not None

    @property
    def idle(self) -> bool:
        return not any(lane.pending for lane in self._lanes)

    def start(
        self,
        work: Callable[[OnProgress, CancelToken], T],
        done: Callable[[T], None],
        always: Callable[[], None] = lambda: None,
    ) -> None:
        """Long work, of which there is one at a time: it shows in the status bar, where it can be stopped."""
        last_report = (0.0, "")

        def report(progress: Progress) -> None:
            nonlocal last_report
            if (
                time.monotonic() - last_report[0] >= _REPORT_SECONDS
                or progress.activity.code != last_report[1]
            ):
                last_report = (time.monotonic(), progress.activity.code)
                self._long_work.post(lambda: self.progressed.emit(progress))

        def end() -> None:
            self._running = None
            self.busy_changed.emit(False)
            always()

        def succeed(result: T) -> None:
            end()
            done(result)

        def fail(error: VeredasError) -> None:
            end()
            if isinstance(error, Cancelled):
                self.announced.emit(self.words.say(error.message))
            else:
                self.failed.emit(error)

        if not self.busy:
            self._running = self._long_work.submit(lambda cancel: work(report, cancel), succeed, fail)
            self.busy_changed.emit(True)

    def stop(self) -> None:
        if self._running:
            self._running.cancel()

    def close(self) -> None:
        for lane in self._lanes:
            lane.cancel_all()
        for lane in self._lanes:
            lane.join()
        self.workspace.close()

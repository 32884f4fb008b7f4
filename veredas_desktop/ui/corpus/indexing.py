"""Builds the index that ranks by meaning, in the background. Nothing waits for it."""

import time
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.progress import CancelToken, Progress
from veredas_desktop.domain.search import IndexStatus
from veredas_desktop.i18n.wording import index_notice
from veredas_desktop.ui import dialogs
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.widgets import Notice

# The screen that is being opened comes first.
_START_MILLISECONDS = 2000
_REPORT_SECONDS = 1


class Indexer(QObject):
    """It starts by itself, except where that takes a download or sends text to a server: then it asks."""

    changed = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk, self._looking, self._building = desk, desk.lane(), desk.lane()
        self._status: IndexStatus | None = None
        self._work: CancelToken | None = None
        self._allowed_host: str | None = None
        self._activity = ""
        # Why it stopped. It then waits to be asked again.
        self._halted = ""
        desk.corpus_changed.connect(self.look)
        desk.settings_changed.connect(self.look)
        QTimer.singleShot(_START_MILLISECONDS, self, self.look)

    @staticmethod
    def of(desk: Desk) -> "Indexer":
        return desk.findChild(Indexer) or Indexer(desk)

    def notices(self, parent: QWidget) -> list[Notice]:
        words, status = self._desk.words, self._status
        if self._work:
            return [
                Notice(
                    words("indexing.building", activity=self._activity),
                    words("indexing.pause"),
                    self._work.cancel,
                    "hourglass",
                )
            ]
        if status is None or not status.chars_left:
            return []
        if status.building:
            return [Notice(words("indexing.elsewhere"), icon="hourglass")]
        text = self._halted or words(
            "indexing.partly" if status.share else "indexing.off", percent=int(100 * status.share)
        )
        return [
            Notice(
                text,
                words("indexing.go_on" if status.share else "indexing.set_up"),
                partial(self._offer, parent),
                "magnifying-glass",
            )
        ]

    def look(self) -> None:
        # Settings that are not valid are reported in the sidebar.
        self._looking.replace(lambda _: self._desk.workspace.index.status(), self._consider, lambda _: None)

    def _consider(self, status: IndexStatus) -> None:
        self._status = status
        needs_consent = status.download_bytes or status.host not in (None, self._allowed_host)
        if status.chars_left and not (needs_consent or status.building or self._halted):
            self._build()
        self.changed.emit()

    def _offer(self, parent: QWidget) -> None:
        words, status = self._desk.words, self._status

        def agree() -> None:
            self._allowed_host = status.host if status else None
            self._build(may_download=True)

        if status and (notice := index_notice(status, words)):
            dialogs.confirm(parent, words, notice, words("indexing.agree"), agree)
        else:
            self._build()

    def _build(self, *, may_download: bool = False) -> None:
        index, words, reported = self._desk.workspace.index, self._desk.words, 0.0

        def show(progress: Progress) -> None:
            self._activity = words.say(progress.activity)
            self.changed.emit()

        def report(progress: Progress) -> None:
            nonlocal reported
            if time.monotonic() - reported >= _REPORT_SECONDS:
                reported = time.monotonic()
                self._building.post(partial(show, progress))

        def work(cancel: CancelToken) -> IndexStatus:
            if may_download:
                index.fetch_model(on_progress=report, cancel=cancel)
            return index.build(in_background=True, on_progress=report, cancel=cancel)

        def done(status: IndexStatus) -> None:
            self._work, self._status = None, status
            self.changed.emit()

        def failed(error: VeredasError) -> None:
            self._work = None
            self._halted = (
                words("indexing.paused") if isinstance(error, Cancelled) else words.say(error.message)
            )
            self.changed.emit()
            self.look()

        if self._work is None:
            self._halted, self._activity = "", "…"
            self._work = self._building.submit(work, done, failed)
            self.changed.emit()

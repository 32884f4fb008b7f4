"""Notices new, changed and removed files by looking at the folder: a network share sends no events."""

import time
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer, Signal

from veredas_desktop.domain.documents import FolderNews
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.widgets import Notice

_FIRST_PAUSE_SECONDS, _PAUSE_SECONDS = 1, 30
# A slow share is left in peace for this many times as long as a look at it took.
_REST_FACTOR = 20


class FolderWatch(QObject):
    """It opens no file and loads nothing."""

    changed = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._desk, self._lane = desk, desk.lane()
        self.news = FolderNews()
        self.error: VeredasError | None = None
        self._rested_at = time.monotonic() + _FIRST_PAUSE_SECONDS
        self.timer = QTimer(self, singleShot=True)
        self.timer.timeout.connect(self.look)
        self.timer.start(1000 * _FIRST_PAUSE_SECONDS)
        desk.corpus_changed.connect(self._start_afresh)

    @staticmethod
    def of(desk: Desk) -> "FolderWatch":
        return desk.findChild(FolderWatch) or FolderWatch(desk)

    def notices(self, load: Callable[[], object]) -> list[Notice]:
        words = self._desk.words
        if self.error:
            text = words("watching.failed", cause=self.error.message)
            return [Notice(text, words("register_view.try_again"), self.look)]
        if not any(self.news) or self._desk.busy:
            return []
        return [Notice(self._news_text(), words("watching.load"), load, "tray", "")]

    def look_if_rested(self) -> None:
        if not self._lane.pending and time.monotonic() >= self._rested_at:
            self.look()

    def look(self) -> None:
        corpus, began = self._desk.workspace.corpus, time.monotonic()

        def show(news: FolderNews, error: VeredasError | None = None) -> None:
            is_fresh = any(news) and news != self.news
            self.news, self.error = news, error
            rest = _REST_FACTOR * (time.monotonic() - began)
            self._rested_at = time.monotonic() + rest
            self.timer.start(round(1000 * max(rest, _PAUSE_SECONDS)))
            self.changed.emit()
            if is_fresh:
                self._desk.announced.emit(self._desk.words("watching.news", news=self._news_text()))

        if self._desk.busy:
            # The files of a load that is under way would pass for new.
            self.timer.start(1000 * _FIRST_PAUSE_SECONDS)
        else:
            self._lane.replace(
                lambda cancel: corpus.folder_news(cancel=cancel), show, lambda e: show(FolderNews(), e)
            )

    def _start_afresh(self) -> None:
        self.news = FolderNews()
        self.look()

    def _news_text(self) -> str:
        words, counts = self._desk.words, self.news._asdict().items()
        parts = (words(f"watching.{name}", count=count) for name, count in counts if count)
        return words("watching.in_the_folder", files=", ".join(parts))

"""What the window says at all times: long work with its time left, passing news, and where the text goes."""

import time
from collections.abc import Iterable, Mapping

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.plans import Destination
from veredas_desktop.domain.progress import Progress
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.sidebar import Sidebar
from veredas_desktop.ui.widgets import ElidedLabel, button, label, shortened

_SECONDS_BEFORE_GUESSING = 3
_NEWS_MILLISECONDS = 6000


class StatusBar(QStatusBar):
    """Shown only while there is long work. News floats over the screen instead, so that nothing moves."""

    def __init__(self, desk: Desk, window: QWidget, sidebar: Sidebar) -> None:
        super().__init__(sizeGripEnabled=False)
        self._desk, self._sidebar, self._lane = desk, sidebar, desk.lane()
        self._stage = ("", 0.0, 0.0)
        self._last_advance = (0.0, 0.0)
        self.setContentsMargins(12, 2, 8, 2)
        self.activity, self.bar = ElidedLabel(), QProgressBar(textVisible=False)
        self.bar.setFixedWidth(200)
        self.stop_button = button(desk.words("button.stop"), desk.stop, icon="stop-circle")
        self.addWidget(self.activity, 1)
        self.addPermanentWidget(self.bar)
        self.addPermanentWidget(self.stop_button)
        self.news = label("", "toast")
        self.news.setParent(window)
        self.news.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.news.hide()
        self._news_shown = QTimer(self, singleShot=True, interval=_NEWS_MILLISECONDS)
        self._news_shown.timeout.connect(self.news.hide)
        desk.announced.connect(self._show_news)
        desk.progressed.connect(self._show_progress)
        desk.busy_changed.connect(self._show_busy)
        desk.settings_changed.connect(self.refresh_destination)
        desk.reviewer_changed.connect(sidebar.show_reviewer)
        sidebar.show_reviewer(desk.reviewer)
        self.refresh_destination()

    def refresh_destination(self) -> None:
        def look(_: object) -> dict[Destination, dict[str, None]]:
            reader = self._desk.workspace.models.reader()
            models: dict[Destination, dict[str, None]] = {}
            for role in (reader, reader.root):
                models.setdefault(role.destination(), {})[role.limits.name[:30]] = None
            return models

        self._lane.replace(look, self._show_destinations, self._show_bad_settings)

    def _show_destinations(self, models: Mapping[Destination, Iterable[str]]) -> None:
        said = {place: self._desk.words.say(place.summary) for place in models}
        details = "\n".join(f"{said[place]} · {', '.join(names)}" for place, names in models.items())
        outside = any(place.outside for place in models)
        self._sidebar.show_destination("\n".join(said.values()), details, needs_care=outside)

    def _show_bad_settings(self, error: VeredasError) -> None:
        words = self._desk.words
        self._sidebar.show_destination(
            words("window.bad_settings"), words.say(error.message), needs_care=True
        )

    def _show_news(self, text: str) -> None:
        news, window = self.news, self.window()
        news.setText(shortened(text, 400))
        news.setWordWrap(False)
        width = min(news.sizeHint().width() + 2, 560)
        news.setWordWrap(True)
        news.resize(width, news.heightForWidth(width))
        news.move(window.width() - width - 24, window.height() - news.height() - 88)
        news.show()
        news.raise_()
        self._news_shown.start()

    def _show_busy(self, busy: bool) -> None:
        self._stage = ("", 0.0, 0.0)
        self.activity.setText("")
        self.bar.setRange(0, 0)
        self.setVisible(busy)

    def _show_progress(self, progress: Progress) -> None:
        words, now = self._desk.words, time.monotonic()
        if progress.activity.code != self._stage[0]:
            self._stage = (progress.activity.code, now, progress.done)
        if progress.done != self._last_advance[1]:
            self._last_advance = (now, progress.done)
        _, began, done_then = self._stage
        left = progress.seconds_left
        if progress.done > done_then and now - began >= _SECONDS_BEFORE_GUESSING:
            pace = (self._last_advance[0] - began) / (progress.done - done_then)
            left = pace * (progress.total - progress.done) - (now - self._last_advance[0])
        text = words.say(progress.activity)
        self.activity.setText(
            words("window.time_left", activity=text, time=words.duration(round(left))) if left >= 1 else text
        )
        self.bar.setRange(0, 1000 if progress.done else 0)
        self.bar.setValue(round(1000 * progress.done / (progress.total or 1)))

"""The bar at the bottom: long work with its time left, and, always, where the text goes."""

import time
from collections.abc import Iterable, Mapping

from PySide6.QtWidgets import QProgressBar, QStatusBar

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.plans import Destination
from veredas_desktop.domain.progress import Progress
from veredas_desktop.ui.desk import Desk
from veredas_desktop.ui.widgets import WARNING_MARK, ElidedLabel, button, label, tooltip

_SECONDS_BEFORE_GUESSING = 3


class StatusBar(QStatusBar):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._lane = desk.lane()
        self._stage = ("", 0.0, 0.0)
        self._last_advance = (0.0, 0.0)
        self.activity, self.destination = ElidedLabel(), label()
        self.activity.setContentsMargins(6, 0, 0, 0)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setMaximumSize(180, 14)
        self.stop_button = button(desk.words("button.stop"), desk.stop)
        self.addWidget(self.activity, 1)
        for widget in (self.bar, self.stop_button, self.destination):
            self.addPermanentWidget(widget)
        # The bar keeps its height when the button goes, so that the page above does not jump.
        self.setMinimumHeight(self.stop_button.sizeHint().height() + 4)
        desk.announced.connect(self.activity.setText)
        desk.progressed.connect(self._show_progress)
        desk.busy_changed.connect(self._show_busy)
        desk.settings_changed.connect(self.refresh_destination)
        self._show_busy(False)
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
        mark = f"{WARNING_MARK} " if any(place.outside for place in models) else ""
        said = (
            f"{self._desk.words.say(place.summary)} · {', '.join(names)}" for place, names in models.items()
        )
        self.destination.setText(mark + "; ".join(said))
        self.destination.setToolTip("")

    def _show_bad_settings(self, error: VeredasError) -> None:
        self.destination.setText(f"{WARNING_MARK} {self._desk.words('window.bad_settings')}")
        self.destination.setToolTip(tooltip(self._desk.words.say(error.message)))

    def _show_busy(self, busy: bool) -> None:
        self._stage = ("", 0.0, 0.0)
        self.activity.setText("")
        self.bar.setRange(0, 0)
        self.bar.setVisible(busy)
        self.stop_button.setVisible(busy)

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

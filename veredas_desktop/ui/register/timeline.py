"""The year ahead as a strip of months, each with what falls due in it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from PySide6.QtCore import QRect, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QButtonGroup, QPushButton, QWidget

from veredas_desktop.domain.register import LicenceRow, ObligationRow, RegisterView
from veredas_desktop.i18n.language import Language
from veredas_desktop.ui.review.findings import tone_of
from veredas_desktop.ui.theme import colour
from veredas_desktop.ui.widgets import row

MONTHS = 12
DAYS_AHEAD = 366
_STILL_OWED = ("overdue", "upcoming", "undetermined")
_INKS = ("grave", "doubt", "neutral")


class Event(NamedTuple):
    """`what` is the row's field that holds the day."""

    day: date
    what: str
    row: LicenceRow | ObligationRow

    def month(self, as_of: date) -> int:
        """From 1 for the month of `as_of`. All earlier ones are 0."""
        return max(12 * (self.day.year - as_of.year) + self.day.month - as_of.month + 1, 0)


def events_of(view: RegisterView) -> Iterator[Event]:
    """What is still to be delivered, renewed or to expire."""
    for each in view.obligations:
        if each.due and each.state in _STILL_OWED and not each.delivered:
            yield Event(each.due, "due", each)
    for licence in view.licences:
        if licence.state in ("valid", "renewal_overdue", "expired", "undetermined"):
            if licence.renewal_due and not licence.renewal_requested and licence.state != "expired":
                yield Event(licence.renewal_due, "renewal_due", licence)
            if licence.expires:
                yield Event(licence.expires, "expires", licence)


def undated(view: RegisterView) -> int:
    """How many rows may be owed, and have no day to be shown on."""
    waiting = ("undetermined", "not_triggered")
    days = [row.due for row in view.obligations if row.state in waiting]
    return [*days, *(row.expires for row in view.licences if row.state in waiting)].count(None)


class _Month(QPushButton):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("kind", "card")
        self.setCheckable(True)
        self.setFixedHeight(84)
        self.setMinimumWidth(36)
        self.title, self.tones, self.most = "", Counter[str](), 1

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        area, centre = self.rect().adjusted(2, 4, -2, -4), Qt.AlignmentFlag.AlignHCenter
        with QPainter(self) as painter:
            font = painter.font()
            font.setPixelSize(11)
            painter.setFont(font)
            painter.setPen(colour("muted"))
            painter.drawText(area, centre | Qt.AlignmentFlag.AlignBottom, self.title)
            top = area.bottom() - 16
            for ink in (ink for ink in _INKS if self.tones[ink]):
                height = max(round(38 * self.tones[ink] / self.most), 2)
                top -= height
                painter.fillRect(QRect(area.center().x() - 9, top, 20, height), colour(ink))
            painter.setPen(colour("text"))
            painter.drawText(
                QRect(area.left(), top - 15, area.width(), 14), centre, str(self.tones.total() or "–")
            )


class Timeline(QWidget):
    """Until a month is chosen, it shows the first from now on that has anything."""

    chosen = Signal()

    def __init__(self, words: Language) -> None:
        super().__init__()
        self._words, self._group = words, QButtonGroup(self)
        self.months = [_Month() for _ in range(MONTHS + 1)]
        for number, month in enumerate(self.months):
            self._group.addButton(month, number)
            month.setAccessibleName(words("register_tab.calendar"))
        self._month: int | None = None
        self.setLayout(row(*self.months, spacing=3))
        # The arrow keys check a month without clicking it.
        self._group.idToggled.connect(lambda month, is_on: self._choose(month) if is_on else None)

    def show_events(self, events: Sequence[Event], as_of: date) -> list[Event]:
        """Returns those of the month on show."""
        words, tones = self._words, [Counter[str]() for _ in self.months]
        for event in events:
            tone = tone_of(event.row.state)
            tones[event.month(as_of)][tone if tone in _INKS else "neutral"] += 1
        for number, month in enumerate(self.months):
            year, position = divmod(12 * as_of.year + as_of.month + number - 2, 12)
            name = f"{words('register_view.months').split()[position]} {year % 100:02}"
            month.title = name if number else words("register_view.earlier")
            month.tones, month.most = tones[number], max(each.total() for each in tones)
            month.setAccessibleName(
                f"{month.title}: {words('register_view.rows', count=month.tones.total())}"
            )
            month.update()
        busy = (number for number in (*range(1, MONTHS + 1), 0) if tones[number])
        shown = next(busy, 1) if self._month is None else self._month
        with QSignalBlocker(self._group):
            self.months[shown].setChecked(True)
        return [event for event in events if event.month(as_of) == shown]

    def _choose(self, month: int) -> None:
        self._month = month
        self.chosen.emit()

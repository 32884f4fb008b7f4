"""What the states are computed from, beside the documents: the date, the calendar, and a reviewer's facts."""

import datetime
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.settings import CalendarSettings


@dataclass(frozen=True)
class ObligationFacts:
    # The date of the event that its deadline counts from, or waits for.
    start: datetime.date | None = None
    # Wording that replaces the deadline that was read.
    deadline: str | None = None
    delivered: tuple[datetime.date, ...] = ()
    applies: bool = True


@dataclass(frozen=True)
class LicenceFacts:
    # By label: "issue", "publication", "receipt" and "expiry".
    dates: Mapping[str, datetime.date] = field(default_factory=dict)
    renewal_requested: datetime.date | None = None


# Given a site, a period and a document to leave out, names the unread documents that could be of that period.
Unread = Callable[[str | None, datetime.date | None, datetime.date, str | None], Sequence[Message]]


@dataclass(frozen=True)
class Circumstances:
    as_of: datetime.date
    calendar: CalendarSettings
    unread: Unread = lambda site, since, until, besides: ()
    # Recurrences are listed up to this day, and in any case to their first date after `as_of`.
    horizon: datetime.date = datetime.date.min
    # Each by the id of the obligation or the licence.
    obligations: Mapping[str, ObligationFacts] = field(default_factory=dict)
    licences: Mapping[str, LicenceFacts] = field(default_factory=dict)

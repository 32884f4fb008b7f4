"""What a deadline clause says, before any date is counted."""

from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from veredas_desktop.domain.messages import Message, message

LAST = -1


class TimeUnit(StrEnum):
    HOURS = "hours"
    DAYS = "days"
    WORKING_DAYS = "working_days"
    MONTHS = "months"
    YEARS = "years"


@dataclass(frozen=True)
class Span:
    count: int
    unit: TimeUnit

    @property
    def months(self) -> int:
        """Zero for a span that is not counted in months."""
        return self.count * {TimeUnit.MONTHS: 1, TimeUnit.YEARS: 12}.get(self.unit, 0)

    @property
    def words(self) -> Message:
        return message(f"span.{self.unit}", count=self.count)


class EventKind(StrEnum):
    """The first three happen to the document that holds the clause. `OTHER` may not have happened yet."""

    ISSUE = "issue"
    PUBLICATION = "publication"
    RECEIPT = "receipt"
    OTHER = "other"


@dataclass(frozen=True)
class StartEvent:
    """`day` is set where the clause itself gives the date to count from."""

    kind: EventKind
    words: str
    day: date | None = None


@dataclass(frozen=True)
class DayOfMonth:
    """`number` counts from 1, or is `LAST`. With `working`, it counts working days only."""

    number: int
    working: bool = False


@dataclass(frozen=True)
class After:
    span: Span


@dataclass(frozen=True)
class FromExpiry:
    """With no span, the licence's last day itself."""

    span: Span | None
    backwards: bool = True


@dataclass(frozen=True)
class OnDate:
    day: date
    # Whether it moves to the next working day. What must precede an event does not.
    movable: bool = True


@dataclass(frozen=True)
class InNextMonth:
    day: DayOfMonth


@dataclass(frozen=True)
class Every:
    span: Span


@dataclass(frozen=True)
class OnCalendar:
    """The same (month, day) pairs each year. "Do ano seguinte" skips the rest of the start's own year."""

    days: tuple[tuple[int, DayOfMonth], ...]
    skips_first_month: bool = False
    skips_first_year: bool = False


@dataclass(frozen=True)
class Continuous:
    words: str


@dataclass(frozen=True)
class OnEvent:
    words: str


@dataclass(frozen=True)
class Unclear:
    reason: Message


Term = After | FromExpiry | OnDate | InNextMonth | Every | OnCalendar | Continuous | OnEvent | Unclear


@dataclass(frozen=True)
class Clause:
    """`lasting` ends a recurrence. `remarks` are what the clause adds that changes no date."""

    term: Term
    start_event: StartEvent | None = None
    lasting: Span | None = None
    remarks: tuple[Message, ...] = ()

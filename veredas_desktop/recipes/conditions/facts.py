"""What the states are computed from, beside the documents: the date, the calendar, and a reviewer's facts."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.facts import FactKind, FactsAbout, SuppliedFact
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.settings import CalendarSettings
from veredas_desktop.recipes.absences import doubts_among
from veredas_desktop.recipes.vocabulary import likeness, stems

_NONE: Mapping[FactKind, SuppliedFact] = {}
_SAME_CONDITION = 0.5


def still_fits(fact: SuppliedFact, wording: str) -> bool:
    """A condition's id is its number, which an amended licence may give to another condition."""
    if fact.basis == wording or not (stems(fact.basis) and stems(wording)):
        return True
    return likeness(fact.basis, wording) >= _SAME_CONDITION


@dataclass(frozen=True)
class Circumstances:
    as_of: datetime.date
    calendar: CalendarSettings
    # Recurrences are listed up to this day, and in any case to their first date after `as_of`.
    horizon: datetime.date = datetime.date.min
    facts: FactsAbout = field(default_factory=dict)
    # What could hold a proof that was not found: unread documents with the reason's code, and files.
    passed_over: Sequence[tuple[Document, str]] = ()
    files_not_loaded: int = 0
    # There were more pairs of an obligation and an event than were looked at.
    capped: bool = False

    def about(self, subject: str, wording: str = "") -> Mapping[FactKind, SuppliedFact]:
        """The facts about a licence, an obligation or one occurrence, by its id."""
        facts = self.facts.get(subject, _NONE)
        return facts and {kind: fact for kind, fact in facts.items() if still_fits(fact, wording)}

    def unread(
        self, site: str | None, since: datetime.date | None, until: datetime.date, besides: str | None = None
    ) -> list[Message]:
        """Names the unread documents that could be of this site and period, `besides` one id."""
        named = doubts_among(self.passed_over, self.files_not_loaded, site, since, until, besides)
        return [*named, message("absence.capped")] if self.capped and not besides else named

"""Long-term memory: notes that a person saved, and those that a model only proposed."""

import datetime
from collections.abc import Sequence
from enum import StrEnum

from veredas_desktop.domain.frozen import Frozen

LONGEST_NOTE = 1000


class NoteStatus(StrEnum):
    CURRENT = "current"
    EXPIRED = "expired"
    SUPERSEDED = "superseded"


class NoteDraft(Frozen):
    """What a person writes. No `site` means every site, and no `expires` a year from today."""

    text: str
    by: str
    # Where the fact comes from, in words or as a document's id or path.
    source: str = ""
    site: str | None = None
    expires: datetime.date | None = None


class Note(Frozen):
    """`by` and `date` are those of the last change. It still holds on the day that it `expires`."""

    id: str
    text: str
    by: str
    source: str
    site: str | None
    date: datetime.date
    expires: datetime.date
    # The id of the document that `source` names, with which the note is erased.
    doc: str | None = None
    # The model that proposed it, if one did.
    proposed_by: str | None = None
    superseded_by: str | None = None

    def status(self, day: datetime.date | None = None) -> NoteStatus:
        if self.superseded_by:
            return NoteStatus.SUPERSEDED
        return NoteStatus.EXPIRED if self.expires < (day or datetime.date.today()) else NoteStatus.CURRENT


class Proposal(Frozen):
    """It reaches no prompt unless a person saves it as a note."""

    id: str
    text: str
    source: str
    site: str | None
    date: datetime.date
    doc: str | None
    model: str
    run: str


def documents_behind(notes: Sequence[Note]) -> tuple[str, ...]:
    """Whatever holds these notes may quote these documents."""
    return tuple(dict.fromkeys(note.doc for note in notes if note.doc))


_LIFE = datetime.timedelta(days=365)


def default_expiry() -> datetime.date:
    return datetime.date.today() + _LIFE

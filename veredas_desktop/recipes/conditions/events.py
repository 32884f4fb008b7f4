"""What later documents say of a condition: that it was delivered, extended or revoked, or only perhaps."""

import datetime
from dataclasses import dataclass, field
from typing import Literal

from veredas_desktop.domain.documents import Document
from veredas_desktop.pipeline.items import Keys
from veredas_desktop.recipes.texts import SourceLine, text_of

# The first three count. The next two leave a row undetermined. The rest are only mentioned.
Kind = Literal[
    "delivery", "extension", "revocation", "maybe_delivery", "maybe_change", "claim", "request", "denial"
]
# These tell of what the agency did, and are not the agency doing it.
HEARSAY = ("minutes", "report", "lab_report", "lab_sheet", "contract", "receipt", "regulation")


@dataclass(frozen=True)
class Event:
    kind: Kind
    document: Document = field(hash=False)
    lines: tuple[SourceLine, ...]
    date: datetime.date | None
    licences: frozenset[str]
    item: str | None = None
    date_line: SourceLine | None = None
    # An extension's new last day, or else the length of time that it adds.
    until: datetime.date | None = None
    further: str = ""
    flags: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        return text_of(self.lines)

    @property
    def keys(self) -> Keys:
        return {"site": self.document.site or "", "item": self.item}

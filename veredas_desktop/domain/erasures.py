"""The record of a site or a document that was erased for good."""

from datetime import datetime

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.messages import Message, message

# Stands where erased text was, in either language.
GAP = "[…]"
ERASED_STATE = "erased"


class Erasure(Frozen):
    """`documents` are ids, since a path may itself name a person. `site` is set if a whole one went."""

    by: str
    at: datetime
    site: str | None = None
    documents: tuple[str, ...]

    @property
    def act(self) -> tuple[str, datetime]:
        """The same in every chain that records it, though each is told only of its own documents."""
        return self.by, self.at

    @property
    def summary(self) -> Message:
        facts: dict[str, int | str] = {"by": self.by, "date": f"{self.at.astimezone():%d/%m/%Y}"}
        if self.site is None and not self.documents:
            return message("erased.quoted", **facts)
        if self.site is None:
            return message("erased.documents", count=len(self.documents), **facts)
        return message("erased.site", site=self.site, count=len(self.documents), **facts)

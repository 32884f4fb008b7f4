"""What a person decides about a run's findings."""

from typing import Literal

from veredas_desktop.domain.findings import Decision
from veredas_desktop.domain.text import storable
from veredas_desktop.review import decisions
from veredas_desktop.workspace.base import Base


class Reviewing(Base):
    def decide(
        self,
        run_id: str,
        finding_id: str,
        verdict: Literal["confirm", "reject"],
        *,
        by: str,
        reason: str | None = None,
    ) -> Decision:
        return decisions.decide(self._store, storable(run_id), finding_id, verdict, by, reason)

"""All that a working paper or a workbook tells of a run, read at one moment."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Literal

from veredas_desktop.domain import events
from veredas_desktop.domain.acts import Act
from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.findings import Finding
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.runs import Run
from veredas_desktop.domain.settings import CalendarSettings, ModelLimits
from veredas_desktop.domain.stages import LimitRow
from veredas_desktop.review.verification import run_problems
from veredas_desktop.runs.history import load_run
from veredas_desktop.store import Store

Standing = Literal["draft", "amended", "prepared", "reviewed", "unsound"]


@dataclass(frozen=True)
class Paper:
    """With a `site` it is an extract, and `run` holds only that site's part."""

    run: Run
    made: datetime
    head: str
    # Why the run does not verify.
    problems: tuple[Message, ...]
    # With their prices. A resumed run may have had more than one reader.
    readers: tuple[ModelLimits, ...]
    calendar: CalendarSettings
    limits: tuple[LimitRow, ...]
    # The notes that the models were given.
    notes: tuple[Message, ...]
    records: int | None = None
    site: str | None = None
    cautions: tuple[Message, ...] = ()
    # Whether a page's text holds anything that this paper may not show.
    confidential: Callable[[str], bool] = lambda text: False

    @property
    def unsigned_addenda(self) -> tuple[Act, ...]:
        return tuple(act for act in self.run.addenda if act.signatures == len(self.run.signatures))

    @cached_property
    def standing(self) -> Standing:
        """It shows the run as it is now, so a change since the last signature makes it a draft again."""
        if self.problems:
            return "unsound"
        if not self.run.signatures:
            return "draft"
        if self.unsigned_addenda:
            return "amended"
        return "reviewed" if any(s.role == "reviewer" for s in self.run.signatures) else "prepared"

    @cached_property
    def numbered(self) -> list[tuple[int, Finding]]:
        """Rejected findings keep their numbers, which are the same in the PDF and the workbook."""
        return list(enumerate(self.run.findings, 1))

    @cached_property
    def documents(self) -> dict[str, Covered]:
        """Those out of scope are other sites' business, and are only ever counted."""
        entries = self.run.coverage.documents
        return {entry.doc: entry for entry in entries if entry.outcome is not Outcome.OUT_OF_SCOPE}


def paper_of(store: Store, run: Run) -> Paper:
    with store.snapshot():
        # Read again, so that the head is that of what is printed even while someone goes on reviewing.
        return _paper_of(store, replace(load_run(store, run.id), stale=run.stale, changes=run.changes))


def _paper_of(store: Store, run: Run) -> Paper:
    entries = store.journal.entries(run.id)
    kinds = (events.RunStarted.KIND, events.Resumed.KIND, events.Planned.KIND)
    opening = [store.journal.event(entry) for entry in entries if entry.kind in kinds]
    readers = (event.model for event in opening if isinstance(event, events.RunStarted | events.Resumed))
    plan = next((event for event in reversed(opening) if isinstance(event, events.Planned)), None)
    sites = {"", *(entry.site for entry in run.coverage.documents if entry.outcome != Outcome.OUT_OF_SCOPE)}
    return Paper(
        run=run,
        made=datetime.now(UTC),
        head=entries[-1].hash,
        records=len(entries),
        problems=tuple(run_problems(store, run.id)),
        readers=tuple(dict.fromkeys(readers)),
        calendar=run.free.calendar if run.free else plan.calendar if plan else CalendarSettings(),
        limits=tuple(row for row in (plan.limits if plan else ()) if row.site in sites),
        notes=tuple(step.summary for step in run.steps if step.kind == "note"),
    )

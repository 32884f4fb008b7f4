"""The register's rows: what stands at each site on a day, across all runs."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Literal, NamedTuple

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.facts import FactKind, SuppliedFact
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.plans import FixedPlan
from veredas_desktop.domain.runs import Run
from veredas_desktop.domain.spending import Spend

DUE_SOON_DAYS = 30
# Long enough to prepare a renewal, which is due 120 days before the expiry.
EXPIRING_DAYS = 180
RECENT_DAYS = 365


class Verdict(NamedTuple):
    """A decision made in a run, on a row with the evidence that it has now."""

    kind: Literal["confirmed", "corrected", "sampled", "added", "rejected"]
    by: str
    at: datetime
    run: str
    reason: str | None = None

    @property
    def confirmed_by(self) -> str | None:
        return None if self.kind == "rejected" else self.by


# Of a cited file: its cited lines `changed`, it is `gone`, it `moved` to another site, or it changed
# elsewhere and now gives another `row`. Or the act came in a dossier, `unsigned`.
Cause = Literal["changed", "gone", "moved", "row", "unsigned"]


class Unapplied(NamedTuple):
    """What a person did in a run, and why the register does not take it into account."""

    id: str
    site: str | None
    about: str
    what: Message
    cause: Cause
    path: str
    run: str


class LicenceRow(NamedTuple):
    id: str
    site: str | None
    number: str | None
    # Such as "LO 412/2025".
    label: str
    state: str
    issued: date | None
    expires: date | None
    renewal_due: date | None
    renewal_requested: date | None
    path: str
    page: int | None
    flags: tuple[str, ...] = ()
    verdict: Verdict | None = None


class ObligationRow(NamedTuple):
    """One occurrence. `obligation` is the id that all the occurrences of one condition share."""

    id: str
    obligation: str
    site: str | None
    licence: str
    text: str
    state: str
    path: str
    page: int | None
    licence_id: str = ""
    item: str | None = None
    deadline: str = ""
    due: date | None = None
    delivered: date | None = None
    # The path of the document that shows the delivery.
    proof: str | None = None
    proof_page: int | None = None
    owner: str | None = None
    action: str | None = None
    flags: tuple[str, ...] = ()
    verdict: Verdict | None = None


class ResultRow(NamedTuple):
    id: str
    site: str | None
    point: str
    parameter: str
    sampled: date | None
    result: str
    unit: str
    limit: str
    state: str
    path: str
    page: int | None
    cell: str | None
    flags: tuple[str, ...] = ()
    verdict: Verdict | None = None


Row = LicenceRow | ObligationRow | ResultRow


class ResultGroup(NamedTuple):
    site: str | None
    state: str
    # Undated, or sampled within `RECENT_DAYS`.
    is_recent: bool


class Series(NamedTuple):
    """The results of one parameter at one point. The keys are the same for every spelling of a name."""

    site: str | None
    point_key: str
    parameter_key: str
    point: str
    parameter: str
    last: date | None
    results: int


class PlottedResult(NamedTuple):
    """Figures are in the plot's unit. With a `sign`, `value` is only a bound, or None if none is given."""

    row: ResultRow
    day: date
    value: float | None
    sign: Literal["", "<", ">"]
    minimum: float | None
    maximum: float | None


class Plot(NamedTuple):
    unit: str
    drawn: list[PlottedResult]
    # Those with no date, no figure, or a unit that does not convert.
    not_drawn: list[ResultRow]


class Need(NamedTuple):
    """A fact that nobody has supplied, and the rows that it would settle."""

    kind: FactKind
    rows: tuple[LicenceRow | ObligationRow, ...]


ChangeKind = Literal["newly_overdue", "new_violation", "newly_undetermined", "newly_met", "new_licence"]
Figure = Literal["overdue", "due_soon", "expiring", "out_of_limit", "undetermined"]


class Change(NamedTuple):
    kind: ChangeKind
    row: Row


@dataclass(frozen=True)
class RegisterView:
    as_of: date
    # None stands for the documents that have no site.
    sites: Sequence[str | None]
    licences: Sequence[LicenceRow]
    obligations: Sequence[ObligationRow]
    violations: Sequence[ResultRow]
    # Those that would settle most rows first.
    needs: Sequence[Need]
    # What an update would read, and what nobody can read.
    unread: Sequence[Document]
    unreadable: Sequence[Document]
    files_not_loaded: int
    facts: Sequence[SuppliedFact]
    # False until some document has been read for it.
    has_been_read: bool
    # The facts whose row is gone or has become another, as when a site is renamed. They apply to nothing.
    stranded: Sequence[SuppliedFact] = ()
    # Less those that were decided again or dismissed.
    unapplied: Sequence[Unapplied] = ()

    def rows_of(self, figure: Figure) -> Sequence[Row]:
        match figure:
            case "overdue":
                return [row for row in self.obligations if row.state == "overdue"]
            case "due_soon":
                return self.due_within(DUE_SOON_DAYS)
            case "expiring":
                return [row for row in self.licences if self._is_at_risk(row)]
            case "out_of_limit":
                since = self.as_of - timedelta(RECENT_DAYS)
                return [row for row in self.violations if (row.sampled or since) >= since]
        rows: list[Row] = [*self.licences, *self.obligations]
        return [row for row in rows if row.state == "undetermined"]

    def due_within(self, days: int) -> list[ObligationRow]:
        """Those still to be met, from the as-of date on. The view must look that far ahead."""
        until = self.as_of + timedelta(days)
        due = (row for row in self.obligations if row.due and self.as_of <= row.due <= until)
        return [row for row in due if row.state in ("upcoming", "undetermined") and not row.delivered]

    def conclusion(self, site: str | None) -> SuppliedFact | None:
        return next((fact for fact in self.facts if (fact.kind, fact.site) == ("conclusion", site)), None)

    def _is_at_risk(self, row: LicenceRow) -> bool:
        is_near = row.expires is not None and row.expires <= self.as_of + timedelta(EXPIRING_DAYS)
        is_failing = row.state in ("expired", "renewal_overdue", "undetermined")
        return is_failing or (row.state == "valid" and is_near)


def is_confirmed(row: Row) -> bool:
    return bool(row.verdict and row.verdict.confirmed_by)


def count_by_site(rows: Iterable[Row]) -> Mapping[str | None, int]:
    """An obligation counts once, however many of its occurrences are among the rows."""
    distinct = {(row.site, row.obligation if isinstance(row, ObligationRow) else row.id) for row in rows}
    return Counter(site for site, _ in distinct)


@dataclass(frozen=True)
class UpdatePlan:
    """One plan for each recipe that has anything new to read."""

    as_of: date
    site: str | None
    plans: Sequence[FixedPlan]

    @property
    def ceiling(self) -> Spend:
        return sum((plan.ceiling.limit for plan in self.plans), Spend())

    @property
    def calls(self) -> int:
        return sum(plan.calls for plan in self.plans)

    @property
    def seconds(self) -> float:
        return sum(plan.seconds for plan in self.plans)

    @property
    def documents(self) -> int:
        return len({entry.doc for plan in self.plans for entry in plan.coverage.selected})


@dataclass(frozen=True)
class Update:
    runs: Sequence[Run]
    changes: Sequence[Change]
    # How many rows of licences and obligations are no longer there, as when a file was removed.
    gone: int

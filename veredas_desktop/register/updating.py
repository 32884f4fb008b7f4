"""An update: reading what is new under one ceiling, and telling what changed since the last one."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import get_args

from veredas_desktop.domain.plans import FixedPlan
from veredas_desktop.domain.register import (
    DUE_SOON_DAYS,
    Change,
    ChangeKind,
    LicenceRow,
    RegisterView,
    ResultRow,
    Row,
)
from veredas_desktop.domain.requests import Request
from veredas_desktop.models.reader import ReaderModel
from veredas_desktop.pipeline.planning import make_plan
from veredas_desktop.recipes import all_rules
from veredas_desktop.register.sites import CONDITIONS, RESULTS
from veredas_desktop.register.view import Snapshot
from veredas_desktop.store import Store
from veredas_desktop.store.blobs import text_hash

# What was seen and what changed are kept as ids and states only, so they need no erasing.
_LAST_CHANGES, _SITES = "register changes", "register sites"
_BY_STATE: Mapping[str, ChangeKind] = {
    **dict.fromkeys(("met", "met_late"), "newly_met"),
    **dict.fromkeys(("overdue", "expired", "renewal_overdue"), "newly_overdue"),
    "undetermined": "newly_undetermined",
}


def plans_for(
    now: Snapshot, reader: ReaderModel, sites: Sequence[str | None], title: str
) -> Iterator[FixedPlan]:
    for recipe in (CONDITIONS, RESULTS):
        if unread := now.unread(recipe, sites):
            request = Request(question=title, recipe=recipe, sites=(), as_of=now.as_of, updates=tuple(unread))
            yield make_plan(all_rules(), now.store, reader, request, now.folder.cancel)


def take_stock(now: Snapshot, sites: Sequence[str | None]) -> tuple[list[Change], int]:
    """What changed since these sites were last updated, and how many rows are gone."""
    store, changes, gone = now.store, list[Change](), 0
    present = list(map(_seen_name, now.folder.sites))
    for name in set(store.facts.get(_SITES, ())).difference(present):
        gone += _count_lasting(store.facts.get(name, ("", {}))[1])
        store.facts.set(name, ["", {}])
    store.facts.set(_SITES, present)
    for site in sites:
        name = _seen_name(site)
        stamp = text_hash(
            f"{now.as_of} {now.folder.files(CONDITIONS, site).stamp} {now.keeper.refresh(site)}"
        )
        last_stamp, seen = store.facts.get(name, ("", {}))
        if stamp != last_stamp:
            view = now.view([site], DUE_SOON_DAYS)
            rows = _rows(view)
            changes += (Change(kind, row) for row in rows for kind in _kinds(row, seen))
            gone += _count_lasting(seen.keys() - {row.id for row in rows})
            store.facts.set(name, [stamp, {row.id: row.state for row in rows}])
    if changes:
        store.facts.set(_LAST_CHANGES, [[change.kind, change.row.id] for change in changes])
    return sorted(changes, key=_gravest_first), gone


def last_changes(store: Store, view: RegisterView) -> list[Change]:
    """Those of the latest update that changed anything, with their rows as they are now."""
    rows = {row.id: row for row in _rows(view)}
    changes = (Change(kind, rows[key]) for kind, key in store.facts.get(_LAST_CHANGES, ()) if key in rows)
    return sorted(changes, key=_gravest_first)


def _seen_name(site: str | None) -> str:
    return f"register seen {text_hash(site or '')[:16]}"


def _count_lasting(ids: Iterable[str]) -> int:
    """Results, and a recurrence's later rounds, come and go with the date."""
    return sum("-" not in key and not key.startswith("m") for key in ids)


def _rows(view: RegisterView) -> list[Row]:
    return [*view.licences, *view.obligations, *view.violations]


def _kinds(row: Row, seen: Mapping[str, str]) -> Iterator[ChangeKind]:
    if row.id not in seen and isinstance(row, ResultRow | LicenceRow):
        yield "new_violation" if isinstance(row, ResultRow) else "new_licence"
    if (kind := _BY_STATE.get(row.state)) and row.state != seen.get(row.id):
        yield kind


def _gravest_first(change: Change) -> int:
    return get_args(ChangeKind).index(change.kind)

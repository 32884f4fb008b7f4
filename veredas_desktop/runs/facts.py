"""Reads the supplied facts from the journal: the register's own, and those in any run."""

from veredas_desktop.domain.events import Event, FactEvent, FactSupplied, FactUsed, Undone
from veredas_desktop.domain.facts import SuppliedFact, standing
from veredas_desktop.domain.recipes import recipe_named
from veredas_desktop.domain.requests import Request
from veredas_desktop.store import Store
from veredas_desktop.store.journal import Entry


def every_fact(store: Store, *, with_unsigned: bool = False) -> list[SuppliedFact]:
    """Oldest first, with those that were replaced since, and without those undone or erased.

    What an erased fact had replaced is left out too, since it would pass for the latest. What came in a
    dossier counts only once it is signed, or `with_unsigned`.
    """
    journal = store.journal
    unsigned = {} if with_unsigned else journal.unsigned_imports()

    def counted(kind: type[Event]) -> list[Entry]:
        return [e for e in journal.entries_of_kind(kind) if e.position not in unsigned.get(e.chain, ())]

    supplied = counted(FactSupplied)
    chains = {entry.chain for entry in supplied}
    undoing = [entry for entry in counted(Undone) if entry.chain in chains]
    undone = {
        (entry.chain, event.position)
        for entry, event in zip(undoing, journal.events(undoing), strict=True)
        if isinstance(event, Undone)
    }
    # Each run copies the facts that it uses, and all the copies of one have the same content.
    entries = [*{entry.payload: entry for entry in counted(FactUsed)}.values(), *supplied]
    facts: dict[str, SuppliedFact | None] = {}
    for entry, event in zip(entries, journal.events(entries), strict=True):
        assert isinstance(event, FactEvent)
        facts[event.fact.id] = None if (entry.chain, entry.position) in undone else event.fact
    found = sorted(filter(None, facts.values()), key=lambda fact: fact.at)
    erased = {(f.site, f.about, f.kind): at for at, f in enumerate(found) if f.is_erased}
    return [f for at, f in enumerate(found) if at > erased.get((f.site, f.about, f.kind), -1)]


def unsigned_facts(store: Store) -> list[tuple[str, SuppliedFact]]:
    """The facts and withdrawals that would count if their dossiers were signed, each after its run's id."""
    journal = store.journal
    if not (unsigned := journal.unsigned_imports()):
        return []
    latest = {(f.site, f.about, f.kind): f for f in every_fact(store, with_unsigned=True)}
    waiting = {f.id for f in latest.values() if not f.is_erased} - {f.id for f in every_fact(store)}
    entries = [
        e for kind in (FactUsed, FactSupplied) for e in journal.entries_of_kind(kind) if e.chain in unsigned
    ]
    found = {
        event.fact.id: (entry.chain, event.fact)
        for entry, event in zip(entries, journal.events(entries), strict=True)
        if isinstance(event, FactEvent) and event.fact.id in waiting
    }
    return list(found.values())


def facts_for(store: Store, request: Request) -> tuple[SuppliedFact, ...]:
    """Those that stand, of the request's sites, and that its recipe takes."""
    if not (kinds := recipe_named(request.recipe).facts) or request.updates:
        return ()
    return tuple(f for f in standing(every_fact(store)) if f.kind in kinds and request.takes_site(f.site))

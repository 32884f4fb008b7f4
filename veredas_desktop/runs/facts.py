"""Reads the supplied facts from the journal: the register's own, and those in any run, imported or not."""

from veredas_desktop.domain.events import FactEvent, FactSupplied, FactUsed, Undone
from veredas_desktop.domain.facts import SuppliedFact, standing
from veredas_desktop.domain.recipes import recipe_named
from veredas_desktop.domain.requests import Request
from veredas_desktop.store import Store


def every_fact(store: Store) -> list[SuppliedFact]:
    """Oldest first, with those that were replaced since, and without those undone or erased.

    What an erased fact had replaced is left out too, since it would pass for the latest.
    """
    journal = store.journal
    supplied = journal.entries_of_kind(FactSupplied)
    chains = {entry.chain for entry in supplied}
    undoing = [entry for entry in journal.entries_of_kind(Undone) if entry.chain in chains]
    undone = {
        (entry.chain, event.position)
        for entry, event in zip(undoing, journal.events(undoing), strict=True)
        if isinstance(event, Undone)
    }
    # Each run copies the facts that it uses, and all the copies of one have the same content.
    entries = [*{entry.payload: entry for entry in journal.entries_of_kind(FactUsed)}.values(), *supplied]
    facts: dict[str, SuppliedFact | None] = {}
    for entry, event in zip(entries, journal.events(entries), strict=True):
        assert isinstance(event, FactEvent)
        facts[event.fact.id] = None if (entry.chain, entry.position) in undone else event.fact
    found = sorted(filter(None, facts.values()), key=lambda fact: fact.at)
    erased = {(f.site, f.about, f.kind): at for at, f in enumerate(found) if f.is_erased}
    return [f for at, f in enumerate(found) if at > erased.get((f.site, f.about, f.kind), -1)]


def facts_for(store: Store, request: Request) -> tuple[SuppliedFact, ...]:
    """Those that stand, of the request's sites, and that its recipe takes."""
    if not (kinds := recipe_named(request.recipe).facts) or request.updates:
        return ()
    return tuple(f for f in standing(every_fact(store)) if f.kind in kinds and request.takes_site(f.site))

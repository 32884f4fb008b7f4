"""Checks the journal's chains and the content that they vouch for."""

from collections.abc import Iterator
from dataclasses import dataclass

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import Decided, HeadRecorded, RunEnded, Signed
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.store import Store
from veredas_desktop.store.journal import WORKSPACE_CHAIN

_ALWAYS_ANCHORED = (RunEnded.KIND, Decided.KIND, Signed.KIND)


@dataclass(frozen=True)
class Verification:
    problems: tuple[Message, ...]
    signers: tuple[str, ...]

    @property
    def ok(self) -> bool:
        return not self.problems


def verify(store: Store) -> Verification:
    with store.snapshot():
        problems = [problem for chain in store.journal.chains() for problem in chain_problems(store, chain)]
        if problems:
            return Verification(tuple(problems), ())
        signed = map(store.journal.event, store.journal.entries_of_kind(Signed))
        signers = dict.fromkeys(event.signature.by for event in signed if isinstance(event, Signed))
        return Verification(tuple(_head_problems(store)), tuple(signers))


def chain_problems(store: Store, chain: str) -> list[Message]:
    problems = []
    position, previous = 0, ""
    for entry in store.journal.entries(chain):
        if (entry.position, entry.previous) != (
            position + 1,
            previous,
        ) or entry.hash != entry.computed_hash():
            problems.append(message("problem.chain_broken", chain=chain, position=entry.position))
        try:
            for digest in store.journal.event(entry).blobs:
                store.blobs.get(digest)
        except (VeredasError, ValueError):
            problems.append(message("problem.content_altered", chain=chain, position=entry.position))
        position, previous = entry.position, entry.hash
    return problems


def _head_problems(store: Store) -> Iterator[Message]:
    """A chain that was cut short is still a sound chain; only the other side's record of it can tell."""
    journal = store.journal
    events = map(journal.event, journal.entries(WORKSPACE_CHAIN))
    heads = {event.run: event for event in events if isinstance(event, HeadRecorded)}
    for run in sorted({*heads, *journal.chains()} - {WORKSPACE_CHAIN}):
        head = heads.get(run)
        entries = journal.entries(run, after=head.length - 1) if head else []
        unanchored = any(entry.kind in _ALWAYS_ANCHORED for entry in entries[1:])
        if head is None or not entries or entries[0].hash != head.head or unanchored:
            yield message("problem.head_differs", chain=run)

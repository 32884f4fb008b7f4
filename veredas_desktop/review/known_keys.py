"""The keys that a workspace knows: those opened in it, and those whose fingerprint a person compared.

A key never becomes known by arriving in a dossier, since anyone can make a key under any name.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from veredas_desktop.domain.custody_events import KeyKnown
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import Signed
from veredas_desktop.domain.signatures import Signer
from veredas_desktop.review.acting import person
from veredas_desktop.store import Store
from veredas_desktop.store.journal import WORKSPACE_CHAIN
from veredas_desktop.text.folding import fold, one_line


@dataclass(frozen=True)
class Identity:
    name: str
    registration: str | None
    fingerprint: str
    known: bool


def identities(signers: Iterable[Signer], store: Store | None) -> tuple[Identity, ...]:
    """One for each name and key."""
    known = set(map(_pair, _known(store))) if store else set()
    latest = {_pair(signer): signer for signer in signers}
    return tuple(Identity(s.by, s.registration, s.fingerprint, pair in known) for pair, s in latest.items())


def reviewers(store: Store) -> tuple[Identity, ...]:
    return identities([*_signers(store), *_known(store)], store)


def get_to_know(store: Store, signer: Signer, vouched_by: str | None = None) -> None:
    bare = Signer(by=signer.by, registration=signer.registration, key=signer.key)
    with store.transaction():
        if bare not in _known(store):
            store.journal.append(WORKSPACE_CHAIN, KeyKnown(signer=bare, vouched_by=vouched_by))


def trust(store: Store, name: str, fingerprint: str, by: str) -> Identity:
    """`fingerprint` is as its owner gave it, by some other road than the dossier."""
    wanted = fold(person(name)), _digits(fingerprint)
    for signer in _signers(store):
        if (fold(signer.by), _digits(signer.fingerprint)) == wanted:
            get_to_know(store, signer, person(by))
            return identities([signer], store)[0]
    raise VeredasError("key.no_such_fingerprint", by=person(name), fingerprint=one_line(fingerprint))


def _known(store: Store) -> list[Signer]:
    return [event.signer for event in store.journal.of_workspace(KeyKnown)]


def _signers(store: Store) -> list[Signer]:
    events = map(store.journal.event, store.journal.entries_of_kind(Signed))
    return [event.signature for event in events if isinstance(event, Signed)]


def _pair(signer: Signer) -> tuple[str, str]:
    return fold(signer.by), signer.key


def _digits(fingerprint: str) -> str:
    return "".join(filter(str.isalnum, fingerprint)).upper()

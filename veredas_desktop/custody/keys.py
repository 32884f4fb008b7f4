"""Reviewers' Ed25519 keys, and which of them a workspace knows.

A private key is kept under a passphrase in its owner's user folder, never in a workspace. A key is known
once it was opened in the workspace, or a person compared its fingerprint. Arriving in a dossier is not
enough, since anyone can make a key under any name.
"""

import os
import secrets
import tempfile
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from platformdirs import user_config_path
from pydantic import ConfigDict, Field

from veredas_desktop.domain.custody import Identity, Signer
from veredas_desktop.domain.custody_events import KeyKnown
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.events import Signed
from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.review import person
from veredas_desktop.store import Store
from veredas_desktop.store.blobs import text_hash
from veredas_desktop.store.journal import WORKSPACE_CHAIN
from veredas_desktop.text.folding import fold, one_line, storable

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
    from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305

# 128 MB for each guess at a passphrase. PKCS #8, as `cryptography` writes it, would cost next to nothing.
SCRYPT_COST = 2**17


@dataclass(frozen=True)
class OpenKey:
    signer: Signer
    private: "Ed25519PrivateKey"


@dataclass(frozen=True)
class Enrolment:
    """A key is `new`, the one that the passphrase opened (`same`), or new in place of one (`replaced`)."""

    signer: Signer
    outcome: Literal["new", "same", "replaced"]


class _Sealed(Frozen):
    model_config = ConfigDict(ser_json_bytes="hex", val_json_bytes="hex")

    signer: Signer
    cost: int = Field(ge=2, le=2**20)
    salt: bytes
    nonce: bytes
    secret: bytes


class _KeyFile(Frozen):
    """The first key is the one in use. The others are kept, in case their passphrase was only mistyped."""

    version: Literal[1] = 1
    keys: tuple[_Sealed, ...]


def keys_folder() -> Path:
    return user_config_path("veredas", appauthor=False) / "keys"


def signer_named(name: str) -> Signer | None:
    return next((sealed.signer for sealed in _read(name)), None)


def open_key(name: str, passphrase: str) -> OpenKey:
    if not (keys := _read(person(name))):
        raise VeredasError("key.none", by=person(name))
    if (private := _unsealed(keys[0], passphrase)) is None:
        raise VeredasError("key.wrong_passphrase", by=keys[0].signer.by)
    return OpenKey(keys[0].signer, private)


def add_key(name: str, passphrase: str, registration: str | None, *, new_key: bool) -> Enrolment:
    """Makes a key, unless the passphrase opens one of this name. A `registration` of None keeps the last."""
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    name = person(name)
    if not passphrase.strip():
        raise VeredasError("key.no_passphrase")
    earlier = _read(name, unless_damaged=True)
    opened = (key for sealed in earlier if not new_key and (key := _unsealed(sealed, passphrase)))
    found = next(opened, None)
    private = found or Ed25519PrivateKey.generate()
    if registration is None and earlier:
        registration = earlier[0].signer.registration
    signer = Signer(
        by=name,
        registration=one_line(registration or "") or None,
        key=private.public_key().public_bytes_raw().hex(),
    )
    salt, nonce = secrets.token_bytes(16), secrets.token_bytes(12)
    secret = _cipher(passphrase, salt, SCRYPT_COST).encrypt(
        nonce, private.private_bytes_raw(), _label(signer)
    )
    sealed = _Sealed(signer=signer, cost=SCRYPT_COST, salt=salt, nonce=nonce, secret=secret)
    _write(name, _KeyFile(keys=(sealed, *(key for key in earlier if key.signer.key != signer.key))))
    return Enrolment(signer, "same" if found else "replaced" if earlier else "new")


def _unsealed(sealed: _Sealed, passphrase: str) -> "Ed25519PrivateKey | None":
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    try:
        cipher = _cipher(passphrase, sealed.salt, sealed.cost)
        return Ed25519PrivateKey.from_private_bytes(
            cipher.decrypt(sealed.nonce, sealed.secret, _label(sealed.signer))
        )
    except (InvalidTag, ValueError):
        return None


def _cipher(passphrase: str, salt: bytes, cost: int) -> "ChaCha20Poly1305":
    from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
    from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

    # One keyboard sends "ã" as one character, and another as two.
    typed = unicodedata.normalize("NFKC", storable(passphrase)).encode()
    return ChaCha20Poly1305(Scrypt(salt, length=32, n=cost, r=8, p=1).derive(typed))


def _label(signer: Signer) -> bytes:
    """Sealed with the key, so that nobody can change whose it is without the passphrase."""
    return "\n".join((signer.by, signer.registration or "", signer.key)).encode()


def _path(name: str) -> Path:
    return keys_folder() / f"{text_hash(fold(one_line(name)))[:24]}.json"


def _read(name: str, *, unless_damaged: bool = False) -> tuple[_Sealed, ...]:
    path = _path(name)
    try:
        try:
            return _KeyFile.model_validate_json(path.read_text("utf-8-sig")).keys
        except ValueError as error:
            if not unless_damaged:
                raise VeredasError("key.damaged", path=str(path)) from error
            path.rename(path.with_suffix(f".damaged-{secrets.token_hex(4)}"))
            return ()
    except FileNotFoundError:
        return ()
    except OSError as error:
        raise VeredasError("error.cannot_read", path=str(path), detail=error.strerror or "") from error


def _write(name: str, keys: _KeyFile) -> None:
    path = _path(name)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        handle, scratch = tempfile.mkstemp(dir=path.parent)
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            file.write(keys.model_dump_json(indent=2))
            file.flush()
            os.fsync(handle)
        Path(scratch).replace(path)
    except OSError as error:
        raise VeredasError("error.cannot_write", path=str(path.parent), detail=str(error)) from error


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

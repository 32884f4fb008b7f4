"""The text that a signature is made over. Its form is fixed: docs/dossier.md describes it to strangers."""

from typing import Literal

from pydantic import ConfigDict

from veredas_desktop.domain.frozen import Frozen
from veredas_desktop.domain.signatures import Signature
from veredas_desktop.store.blobs import text_hash

_COPIED = {"by", "registration", "key", "role", "at", "length", "head", "outline"}


class Manifest(Frozen):
    """The head's hash covers every earlier record, and each of those covers its content."""

    model_config = ConfigDict(extra="forbid")

    format: Literal["veredas-signature"] = "veredas-signature"
    version: Literal[1] = 1
    run: str
    length: int
    head: str
    outline: str
    # For each cited file that needs a password, the copy that its pages were drawn from.
    display_copies: dict[str, str]
    by: str
    registration: str | None
    key: str
    role: str
    at: str
    # Only its hash, so that the text can be erased.
    reservation: str | None


def manifest_of(run: str, signature: Signature, display_copies: dict[str, str]) -> Manifest:
    return Manifest(
        run=run,
        display_copies=display_copies,
        reservation=signature.reservation and text_hash(signature.reservation),
        **signature.model_dump(mode="json", include=_COPIED),
    )


def signed_manifest(run: str, signature: Signature, text: str, *, erased: bool) -> Manifest | None:
    """The manifest, if the key signed that very text and it says what the signature's record says."""
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(signature.key))
        key.verify(bytes.fromhex(signature.value), text.encode())
        signed = Manifest.model_validate_json(text)
    except (InvalidSignature, ValueError):
        return None
    claimed = manifest_of(run, signature, signed.display_copies)
    if erased and claimed.reservation and signed.reservation:
        claimed = claimed.model_copy(update={"reservation": signed.reservation})
    return signed if claimed == signed else None

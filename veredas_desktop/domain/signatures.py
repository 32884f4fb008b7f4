"""Who signed a run, with which key, and how much of it."""

import hashlib
from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from veredas_desktop.domain.frozen import Frozen

Role = Literal["preparer", "reviewer", "addendum"]


class Signer(Frozen):
    """`key` is an Ed25519 public key in hex. The name and the registration are the person's own word."""

    by: str
    registration: str | None = None
    key: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]

    @property
    def fingerprint(self) -> str:
        """128 bits of the key's SHA-256, in groups that can be read out over the telephone."""
        digits = hashlib.sha256(bytes.fromhex(self.key)).hexdigest()[:32].upper()
        return " ".join(digits[start : start + 4] for start in range(0, 32, 4))


class Signature(Signer):
    """Covers the run's first `length` records, which end in the hash `head`.

    `manifest` is the hash of the text that was signed, and `value` is the signature over it, in hex.
    `outline` is the hash of what may remain of those records after an erasure.
    """

    role: Role
    at: datetime
    reservation: str | None = None
    length: int
    head: str
    outline: str
    manifest: str
    value: str

"""Certificate signatures: those on incoming files, the roots that they are checked against, and our own."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal, Protocol

from veredas_desktop.domain.frozen import Frozen

# The warning on every citation of a file whose signature does not hold.
BROKEN_SIGNATURE = "broken_signature"

# `altered`: the signed bytes differ. `revised`: they are whole, but the PDF was edited afterwards.
Integrity = Literal["intact", "altered", "revised", "unchecked"]


class FileSignature(Frozen):
    """`at` is the signer's own word. It is `trusted` if intact and issued under one of the firm's roots.

    Revocation is never checked, since that needs the network.
    """

    signer: str | None = None
    issuer: str | None = None
    at: datetime | None = None
    integrity: Integrity
    trusted: bool = False

    @property
    def intact(self) -> bool | None:
        """None if it could not be checked."""
        return None if self.integrity == "unchecked" else self.integrity == "intact"


@dataclass(frozen=True)
class TrustedRoot:
    """`fingerprint` is the certificate's SHA-256."""

    fingerprint: str
    subject: str
    expires: datetime
    added_by: str
    at: datetime


@dataclass(frozen=True)
class CertificateFile:
    """An A1 certificate: a PKCS #12 file (.pfx or .p12)."""

    path: Path
    password: str = field(repr=False)


@dataclass(frozen=True)
class CertificateToken:
    """A certificate on a token. `driver` is its PKCS #11 library; the labels choose among several."""

    driver: Path
    pin: str = field(repr=False)
    token_label: str | None = None
    certificate_label: str | None = None


SigningCertificate = CertificateFile | CertificateToken


class _Filed(Protocol):
    @property
    def path(self) -> str: ...
    @property
    def sha256(self) -> str: ...


def signatures_by_path(
    files: Iterable[_Filed], signed: Mapping[str, tuple[FileSignature, ...]]
) -> dict[str, tuple[FileSignature, ...]]:
    """Of the paths that have any. `signed` is by hash. A member has its container's signatures too."""
    listed = list(files) if signed else []
    own = {file.path: signed[file.sha256] for file in listed if file.sha256 in signed}
    found = {}
    for file in listed if own else ():
        parts = file.path.split("/")
        above = ("/".join(parts[:end]) for end in range(len(parts), 0, -1))
        if signatures := tuple(signature for path in above for signature in own.get(path, ())):
            found[file.path] = signatures
    return found

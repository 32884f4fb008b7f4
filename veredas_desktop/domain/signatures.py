"""Who signed a run, and what."""

from datetime import datetime
from typing import Literal

from veredas_desktop.domain.frozen import Frozen


class Signature(Frozen):
    """`manifest` is the hash of the canonical record of what was signed."""

    by: str
    role: Literal["preparer", "reviewer"]
    at: datetime
    reservation: str | None = None
    manifest: str

"""Signing, verifying and handing over."""

from pathlib import Path

from veredas_desktop.domain.signatures import Signature
from veredas_desktop.domain.text import storable
from veredas_desktop.review import exports, signing, verification
from veredas_desktop.workspace.base import Base, PathLike


class Custody(Base):
    def sign(self, run_id: str, *, by: str, reservation: str | None = None) -> Signature:
        return signing.sign(self._store, storable(run_id), by, reservation)

    def verify(self) -> verification.Verification:
        return verification.verify(self._store)

    def export(self, run_id: str, file: PathLike) -> None:
        exports.export(self._store, self.run(run_id), Path(file))

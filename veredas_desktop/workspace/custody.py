"""`workspace.custody`: reviewers' keys and erasure, and checking a dossier."""

from contextlib import ExitStack, closing, suppress
from pathlib import Path

from veredas_desktop.custody import dossiers, erasure, keys
from veredas_desktop.custody.erasable import Holdings
from veredas_desktop.domain.custody import (
    Erasure,
    ErasurePlan,
    Identity,
    PastErasure,
    Verification,
)
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.progress import CancelToken, OnProgress, ignore_progress
from veredas_desktop.store import DATABASE_NAME, Store
from veredas_desktop.workspace.group import Group, PathLike


def verify_dossier(
    file: PathLike,
    *,
    workspace: PathLike | None = None,
    on_progress: OnProgress = ignore_progress,
    cancel: CancelToken | None = None,
) -> Verification:
    """Needs no workspace, and makes none. If there is one in that folder, it says which keys are known."""
    folder = Path(workspace).expanduser() if workspace else None
    with ExitStack() as stack:
        store = None
        with suppress(VeredasError):
            if folder and (folder / DATABASE_NAME).is_file():
                store = stack.enter_context(closing(Store(folder)))
        return dossiers.verify_dossier(Path(file), store, on_progress, cancel or CancelToken())


class Custody(Group):
    def reviewers(self) -> tuple[Identity, ...]:
        return keys.reviewers(self._store)

    def trust(self, name: str, fingerprint: str, *, by: str) -> Identity:
        return keys.trust(self._store, name, fingerprint, by)

    def erasable_sites(self) -> list[str]:
        """Also those that only older runs, imported runs or notes still hold."""
        return Holdings(self._store).sites()

    def plan_erasure(
        self, *, site: str | None = None, document: str | None = None, cancel: CancelToken | None = None
    ) -> ErasurePlan:
        return erasure.plan_erasure(self._store, site, document, cancel or CancelToken())

    def erase(
        self,
        plan: ErasurePlan,
        *,
        by: str,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> Erasure:
        return erasure.erase(self._store, plan, by, on_progress, cancel or CancelToken())

    def erasures(self) -> list[PastErasure]:
        return erasure.past_erasures(self._store)

    def readmit(self, number: int, *, by: str) -> None:
        erasure.readmit(self._store, number, by)

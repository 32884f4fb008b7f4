"""Keys, signatures, verification, handing over, backups and erasure."""

from contextlib import ExitStack, closing, suppress
from pathlib import Path

from veredas_desktop.corpus.loading import loaded_folder
from veredas_desktop.custody import dossiers, erasure, keys, signing, transfers, verification
from veredas_desktop.custody.erasable import Holdings
from veredas_desktop.domain.custody import (
    Arrival,
    Erasure,
    ErasurePlan,
    Identity,
    PastErasure,
    Signature,
    Verification,
)
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.progress import CancelToken, OnProgress, ignore_progress
from veredas_desktop.domain.runs import Run
from veredas_desktop.exports import files
from veredas_desktop.i18n.language import Language
from veredas_desktop.runs.history import load_run
from veredas_desktop.store import DATABASE_NAME, Store
from veredas_desktop.text.folding import storable
from veredas_desktop.workspace.base import Base, PathLike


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


class Custody(Base):
    def add_reviewer(
        self, name: str, passphrase: str, *, registration: str | None = None, new_key: bool = False
    ) -> keys.Enrolment:
        """Makes the person's key, or opens the one that they have, and makes it known here."""
        enrolment = keys.add_key(name, passphrase, registration, new_key=new_key)
        keys.get_to_know(self._store, enrolment.signer)
        return enrolment

    def reviewers(self) -> tuple[Identity, ...]:
        return keys.reviewers(self._store)

    def trust(self, name: str, fingerprint: str, *, by: str) -> Identity:
        return keys.trust(self._store, name, fingerprint, by)

    def sign(self, run: Run | str, *, by: str, passphrase: str, reservation: str | None = None) -> Signature:
        """Given a run rather than its id, refuses if the run has changed since it was read."""
        seen = load_run(self._store, storable(run)) if isinstance(run, str) else run
        return signing.sign(self._store, seen, by, passphrase, reservation)

    def verify(
        self, *, on_progress: OnProgress = ignore_progress, cancel: CancelToken | None = None
    ) -> Verification:
        return verification.verify(self._store, on_progress, cancel or CancelToken())

    def export(
        self,
        run_id: str,
        file: PathLike,
        *,
        site: str | None = None,
        language: Language | None = None,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> None:
        files.export(
            self._store,
            self.run(run_id),
            Path(file),
            site=site,
            language=language,
            on_progress=on_progress,
            cancel=cancel,
        )

    def import_dossier(
        self, file: PathLike, *, on_progress: OnProgress = ignore_progress, cancel: CancelToken | None = None
    ) -> Arrival:
        return transfers.import_dossier(self._store, Path(file), on_progress, cancel or CancelToken())

    def backup(self, into: PathLike | None = None) -> Path:
        target, documents = Path(into).expanduser().resolve() if into else None, loaded_folder(self._store)
        if target and documents and target.is_relative_to(documents):
            raise VeredasError("error.backup_among_documents", path=str(target))
        # Even a damaged copy may be all that is left one day, but it must not pass for a sound one.
        problems = self.verify().problems
        folder = self._store.backups.make("damaged" if problems else "", target)
        if problems:
            raise VeredasError("error.backup_damaged", path=str(folder), cause=problems[0])
        return folder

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

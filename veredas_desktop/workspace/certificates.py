"""`workspace.certificates`: the signatures on incoming files, and the roots that the firm trusts."""

from collections.abc import Sequence
from pathlib import Path

from veredas_desktop.corpus import certificates
from veredas_desktop.domain.certificates import TrustedRoot
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.progress import CancelToken, OnProgress, ignore_progress
from veredas_desktop.domain.review import person
from veredas_desktop.workspace.group import Group, PathLike


class Certificates(Group):
    def on(self, documents: Sequence[Document]) -> list[Document]:
        """The same documents, with their `signatures` filled in."""
        self.catch_up()
        return certificates.with_signatures(self._store, documents)

    def catch_up(
        self, *, on_progress: OnProgress = ignore_progress, cancel: CancelToken | None = None
    ) -> None:
        """Checks the files that an earlier version loaded, or that a change of roots affects."""
        if not certificates.are_checked(self._store):
            from veredas_desktop.corpus.loader import LOAD_LOCK

            # A load that is running ends by checking them.
            if not self._store.locks.is_held(LOAD_LOCK):
                certificates.check_signatures(self._store, on_progress, cancel or CancelToken())

    def roots(self) -> list[TrustedRoot]:
        return certificates.trusted_roots(self._store)

    def add_roots(self, file: PathLike, *, by: str) -> list[TrustedRoot]:
        """Trusts each certificate in the file, and returns those."""
        added = certificates.add_roots(self._store, Path(file), person(by))
        return [root for root in self.roots() if root.fingerprint in added]

    def remove_root(self, fingerprint: str) -> None:
        certificates.remove_root(self._store, fingerprint)

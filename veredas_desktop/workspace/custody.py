"""`workspace.custody`: who may sign, reviewers' keys, and erasure."""

from veredas_desktop.custody import erasure, keys, signing
from veredas_desktop.custody.erasable import Holdings
from veredas_desktop.domain.custody import (
    Erasure,
    ErasurePlan,
    Identity,
    PastErasure,
)
from veredas_desktop.domain.progress import CancelToken, OnProgress, ignore_progress
from veredas_desktop.domain.runs import Run
from veredas_desktop.i18n.language import Language
from veredas_desktop.workspace.group import Group


class Custody(Group):
    obstacle_to_signing = staticmethod(signing.obstacle_to_signing)
    grounds_for_reservation = staticmethod(signing.grounds_for_reservation)
    role_of = staticmethod(signing.role_of)
    check_may_sign = staticmethod(signing.check_may_sign)
    signer_named = staticmethod(keys.signer_named)

    def reviewers(self) -> tuple[Identity, ...]:
        return keys.reviewers(self._store)

    def trust(self, name: str, fingerprint: str, *, by: str) -> Identity:
        return keys.trust(self._store, name, fingerprint, by)

    def export_name(self, run: Run, suffix: str, words: Language, *, site: str | None = None) -> str:
        """A file name to offer for an export."""
        from veredas_desktop.exports.files import default_name

        return default_name(run, suffix, words, site)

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

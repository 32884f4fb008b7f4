"""`workspace.index`: ranked search, and the embeddings that improve it."""

from collections.abc import Sequence

from veredas_desktop.corpus.pool import usable_cores
from veredas_desktop.domain.documents import Document, site_names, sites_called
from veredas_desktop.domain.progress import CancelToken, OnProgress, ignore_progress
from veredas_desktop.domain.search import IndexStatus, RankedPages
from veredas_desktop.models.embedded import encoder
from veredas_desktop.search import meaning, ranking
from veredas_desktop.text.folding import storable
from veredas_desktop.workspace.group import Group

_SERVER_REQUESTS = 4


class Index(Group):
    def search(
        self,
        words: str,
        *,
        site: str | None = None,
        documents: Sequence[str] | None = None,
        limit: int = 50,
        cancel: CancelToken | None = None,
    ) -> RankedPages:
        """The best pages, whether or not they have every word. It needs no index, and no chat model."""
        return ranking.rank_pages(
            self._store,
            self._workspace.settings_file.read(),
            storable(words),
            documents=documents if site is None else [document.id for document in self._documents(site)],
            limit=limit,
            cancel=cancel or CancelToken(),
        )

    def status(self, site: str | None = None, *, afresh: bool = False) -> IndexStatus:
        """With `afresh`, as it would be if nothing had been embedded."""
        settings = self._workspace.settings_file.read()
        return meaning.index_status(self._store, settings, self._documents(site), afresh)

    def fetch_model(
        self, *, on_progress: OnProgress = ignore_progress, cancel: CancelToken | None = None
    ) -> None:
        """Downloads the embedded embedding model, unless it is here or a server is set. Ask first."""
        if self._workspace.settings_file.read().models.embedding is None:
            encoder.fetch(on_progress, cancel or CancelToken())

    def build(
        self,
        site: str | None = None,
        *,
        afresh: bool = False,
        in_background: bool = False,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> IndexStatus:
        """Embeds what is new or changed. It downloads nothing. In the background it takes half the cores."""
        settings = self._workspace.settings_file.read()
        cores = max(1, usable_cores() // 2) if in_background else usable_cores()
        threads = _SERVER_REQUESTS if settings.models.embedding else cores
        if afresh and not self.status().building:
            self._store.vectors.forget({document.extraction for document in self._documents(site)})
        meaning.build_index(
            self._store,
            settings,
            lambda: self._documents(site),
            threads,
            on_progress,
            cancel or CancelToken(),
        )
        return self.status(site)

    def _documents(self, site: str | None) -> list[Document]:
        documents = self._store.documents.all()
        if site is None:
            return documents
        sites = {*sites_called(storable(site), site_names(documents)), *self._store.documents.common_sites()}
        return [document for document in documents if document.site in sites]

"""Loading, searching and amending the documents."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from veredas_desktop.corpus import amending, corrections, loading, sample
from veredas_desktop.corpus.cluster import cluster_pool
from veredas_desktop.corpus.pool import ParserPool
from veredas_desktop.domain.documents import Document, LoadReport, SearchHit
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.findings import Citation
from veredas_desktop.domain.pages import Page, PageImage
from veredas_desktop.domain.progress import CancelToken, OnProgress, ignore_progress
from veredas_desktop.evidence.locating import Locator
from veredas_desktop.models.destination import destination_of
from veredas_desktop.search import terms
from veredas_desktop.text.folding import storable
from veredas_desktop.workspace.base import Base, PathLike


class Corpus(Base):
    def ingest(
        self,
        folder: PathLike,
        *,
        scheduler: str | None = None,
        recheck: bool = False,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> LoadReport:
        """With `scheduler`, the files are read on that Dask cluster. With `recheck`, each is hashed again."""
        if recheck:
            self._store.documents.forget_stamps()
        with ParserPool() if scheduler is None else cluster_pool(scheduler, self._check_cluster) as pool:
            return loading.load_folder(self._store, Path(folder), pool, on_progress, cancel or CancelToken())

    def _check_cluster(self, address: str) -> None:
        destination = destination_of(address, self.settings_file.read().cluster.allow_external)
        if not destination.allowed:
            raise VeredasError("cluster.outside", host=destination.host)

    def prepare_sample(self) -> Path:
        return sample.prepare_sample(self._store)

    def loaded_folder(self) -> Path | None:
        return loading.loaded_folder(self._store)

    def files_not_loaded(self) -> int:
        return loading.files_not_loaded(self._store)

    def documents(self) -> list[Document]:
        return self._store.documents.all()

    def document(self, id_or_path: str) -> Document:
        found = self._store.documents.find(name := storable(id_or_path))
        if found is None:
            raise VeredasError("error.no_such_document", document=name)
        return found

    def pages(self, id_or_path: str) -> list[Page]:
        return self._store.extractions.pages(self.document(id_or_path).extraction)

    def stored_page(self, extraction: str, number: int) -> tuple[Page | None, int]:
        """A page as a run saw it, whatever became of the file since, and the number of pages beside it."""
        return self._store.extractions.page(extraction, number), self._store.extractions.info(
            extraction
        ).pages

    def draw_page(self, extraction: str, number: int, width: int) -> PageImage:
        return self._drawer.draw(extraction, number, width)

    def search(self, words: str, *, limit: int = 200) -> list[SearchHit]:
        return terms.search(self._store, storable(words), limit)

    def locate(self, id_or_path: str, quote: str, *, page: int | None = None) -> Citation:
        document = self.document(id_or_path)
        pages = self._store.extractions.pages(document.extraction, geometry=True)
        return Locator(document.id, document, pages).locate(storable(quote), page)

    def correct(self, ids_or_paths: Sequence[str], fields: Mapping[str, str]) -> None:
        corrections.correct(self._store, [self.document(name) for name in ids_or_paths], fields)

    def apply_manifest(self, file: PathLike) -> int:
        return corrections.apply_manifest(self._store, Path(file))

    def unlock(
        self,
        id_or_path: str,
        password: str,
        *,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> None:
        amending.unlock(
            self._store, self.document(id_or_path), password, on_progress, cancel or CancelToken()
        )

    def transcribe(self, id_or_path: str, page: int, text: str, *, by: str) -> None:
        amending.transcribe(self._store, self.document(id_or_path), page, text, by)

"""`workspace.corpus`: looking into the documents and amending them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path

from veredas_desktop.corpus import amendments, bundles, loader, metadata, sample
from veredas_desktop.corpus.cluster import cluster_pool
from veredas_desktop.corpus.metadata import document_types
from veredas_desktop.corpus.page_images import PageDrawer
from veredas_desktop.corpus.pool import ParserPool, Pool
from veredas_desktop.domain.documents import Document, FolderNews, SearchHit, site_names, sites_called
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.findings import Span
from veredas_desktop.domain.pages import Page, PageImage
from veredas_desktop.domain.progress import CancelToken, OnProgress, ignore_progress
from veredas_desktop.evidence.citations import occurrences
from veredas_desktop.models.destination import destination_of
from veredas_desktop.text.folding import storable
from veredas_desktop.workspace.group import Group, PathLike


class Corpus(Group):
    document_types = staticmethod(document_types)
    sample_question = sample.SAMPLE_QUESTION
    sample_date = sample.SAMPLE_DATE

    @cached_property
    def _drawer(self) -> PageDrawer:
        return PageDrawer(self._store)

    def prepare_sample(self) -> Path:
        return sample.prepare_sample(self._store)

    def loaded_folder(self) -> Path | None:
        return loader.loaded_folder(self._store)

    @contextmanager
    def noting_arrivals(self) -> Iterator[None]:
        """Around a load. A first load, or one that brings nothing, leaves `newest` as it was."""
        before = {document.id: document.sha256 for document in self._store.documents.all()}
        try:
            yield
        finally:
            documents = self._store.documents.all() if before else ()
            if arrived := [d.id for d in documents if before.get(d.id) != d.sha256]:
                self._store.facts.set("newest", arrived)

    def newest(self) -> set[str]:
        """The ids of the documents that arrived or changed in the latest load that brought any."""
        return set(self._store.facts.get("newest", ()))

    def search_within(self, ids: Collection[str], words: str, *, limit: int) -> list[SearchHit]:
        """The pages of these documents that have all the words."""
        from veredas_desktop.search import terms

        return terms.search(self._store, storable(words), limit, among=set(ids))

    def folder_news(self, *, cancel: CancelToken | None = None) -> FolderNews:
        return loader.folder_news(self._store, cancel or CancelToken())

    def files_not_loaded(self) -> int:
        return loader.files_not_loaded(self._store)

    def document(self, id_or_path: str) -> Document:
        found = self._store.documents.find(name := storable(id_or_path))
        if found is None:
            raise VeredasError("error.no_such_document", document=name)
        return found

    def stored_page(self, extraction: str, number: int) -> tuple[Page | None, int]:
        """Returns a page as a run saw it, even if the file has changed, and its document's page count."""
        extractions = self._store.extractions
        return extractions.page(extraction, number), extractions.info(extraction).pages

    def stored_pages(self, extraction: str) -> list[Page]:
        """As a run saw them, without their words' boxes."""
        self._store.extractions.info(extraction)
        return self._store.extractions.pages(extraction)

    def find_in(self, extraction: str, text: str) -> tuple[list[Span], int]:
        """Where the text occurs, and how many pages could not be searched in full."""
        pages = self.stored_pages(extraction)
        hits = [Span(page=p.number, start=a, end=b) for p in pages for a, b in occurrences(p.text, text)]
        return hits, sum(page.unread for page in pages)

    def draw_page(self, extraction: str, number: int, width: int) -> PageImage:
        return self._drawer.draw(extraction, number, width)

    def correct(self, ids_or_paths: Sequence[str], fields: Mapping[str, str]) -> None:
        metadata.correct(self._store, [self.document(name) for name in ids_or_paths], fields)

    def apply_manifest(self, file: PathLike) -> int:
        return metadata.apply_manifest(self._store, Path(file))

    def unlock(
        self,
        id_or_path: str,
        password: str,
        *,
        on_progress: OnProgress = ignore_progress,
        cancel: CancelToken | None = None,
    ) -> None:
        amendments.unlock(
            self._store, self.document(id_or_path), password, on_progress, cancel or CancelToken()
        )

    def transcribe(self, id_or_path: str, page: int, text: str, *, by: str) -> None:
        amendments.transcribe(self._store, self.document(id_or_path), page, text, by)

    def split(self, id_or_path: str, pages: Sequence[int]) -> list[Document]:
        """Begins a new document at each of these pages of a PDF, or of a part of one.

        With no pages, forgets what was split or joined by hand. Returns the documents of that file.
        """
        amendments.split(self._store, document := self.document(id_or_path), pages)
        return self._of_file(document)

    def join(self, id_or_path: str) -> list[Document]:
        """Joins a part to the one before it, or all of a bundle's parts. Returns as `split` does."""
        amendments.join(self._store, document := self.document(id_or_path))
        return self._of_file(document)

    def common_sites(self) -> list[str]:
        return self._store.documents.common_sites()

    def set_common(self, site: str, common: bool = True) -> None:
        """Marks a top folder, such as one of regulations, as part of every site's scope, or unmarks it."""
        with self._store.transaction():
            marked = set(self.common_sites())
            named = set(
                sites_called(storable(site), sorted({*marked, *site_names(self._store.documents.all())}))
            )
            self._store.documents.set_common_sites(marked | named if common else marked - named)

    def with_its_pages(self, id_or_path: str) -> Document:
        """As `document`, except that a split bundle comes with all its pages instead of none."""
        return bundles.with_its_pages(self._store, self.document(id_or_path))

    def _of_file(self, document: Document) -> list[Document]:
        return [other for other in self._workspace.documents() if other.sha256 == document.sha256]

    def parser_pool(self, scheduler: str | None) -> AbstractContextManager[Pool]:
        """Returns the processes that parse files: on this computer, or on the cluster at `scheduler`."""
        return ParserPool() if scheduler is None else cluster_pool(scheduler, self._check_cluster)

    def _check_cluster(self, address: str) -> None:
        destination = destination_of(address, self._workspace.settings_file.read().cluster.allow_external)
        if not destination.allowed:
            raise VeredasError("cluster.outside", host=destination.host)

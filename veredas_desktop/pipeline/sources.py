"""The pages that a plan reads, fetched as they are needed so that memory does not grow with the corpus."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from veredas_desktop.domain.coverage import Coverage, Covered, Outcome
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.findings import Citation, Span
from veredas_desktop.domain.pages import Page
from veredas_desktop.domain.plans import Passage
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.sizes import LONGEST_LINE, PageSize, plain_size
from veredas_desktop.evidence.citations import cite
from veredas_desktop.store import Store
from veredas_desktop.text.folding import one_line


def header_of(document: Document) -> str:
    date = document.date.isoformat() if document.date else "no date"
    name = document.path.rpartition("/")[2]
    return one_line(
        " | ".join((name, document.site or "no site", document.type, date, document.origin or ""))
    )


class Sources:
    def __init__(self, store: Store, coverage: Coverage, headers: Mapping[str, str]) -> None:
        self.entries = {entry.doc: entry for entry in coverage.selected}
        self.headers = headers
        self.store = store
        # Long loops over the pages check it.
        self.cancel = CancelToken()
        self.cite = lru_cache(maxsize=256)(self._cite)
        self.page = lru_cache(maxsize=256)(self._page)
        self.page_with_geometry = lru_cache(maxsize=16)(lambda doc, number: self._page(doc, number, True))
        self.sizes = lru_cache(maxsize=256)(
            lambda doc: store.extractions.page_sizes(self.entries[doc].extraction)
        )

    @classmethod
    def of_documents(cls, store: Store, documents: Iterable[Document], cancel: CancelToken) -> "Sources":
        """For reading in code, outside any plan."""
        entries = (
            Covered(d.id, d.path, d.site, d.sha256, d.extraction, Outcome.NOT_READ)
            for d in documents
            if d.pages
        )
        sources = cls(store, Coverage.model_construct(documents=tuple(entries)), {})
        sources.cancel = cancel
        return sources

    def size_if_whole(self, passage: Passage) -> PageSize | None:
        size = self.sizes(passage.doc)[passage.page - 1]
        return size if passage.start == 0 and passage.end == size.chars else None

    def size_if_plain(self, passage: Passage) -> PageSize | None:
        """The size of whole lines of a plain page. The text is fetched only for less than the page."""
        size = self.sizes(passage.doc)[passage.page - 1]
        if not size.is_plain:
            return None
        if (passage.start, passage.end) == (0, size.chars):
            return size
        text, (start, end) = self.page(passage.doc, passage.page).text, passage[2:]
        is_whole_lines = text[start - 1 : start] in ("", "\n") and text[end : end + 1] in ("", "\n")
        return plain_size(text[start:end]) if is_whole_lines else None

    def _page(self, doc: str, number: int, geometry: bool = False) -> Page:
        page = self.store.extractions.page(self.entries[doc].extraction, number, geometry=geometry)
        assert page is not None
        return page

    def text(self, passage: Passage) -> str:
        return self.page(passage.doc, passage.page).text[passage.start : passage.end]

    def _cite(self, passage: Passage) -> Citation:
        doc, number, start, end = passage
        pages = {number: self.page_with_geometry(doc, number)}
        return cite(doc, self.entries[doc], pages, [Span(page=number, start=start, end=end)])

    def lines(self, passage: Passage, longest: int = LONGEST_LINE) -> Iterator[Passage]:
        """The lines of a passage that are not blank."""
        doc, number, start, end = passage
        text = self.page(doc, number).text
        while start < end:
            stop = text.find("\n", start, end)
            stop = end if stop < 0 else stop
            while start < stop:
                cut = _break_point(text, start, start + longest) if stop - start > longest else stop
                if not text[start:cut].isspace():
                    yield Passage(doc, number, start, cut)
                start = cut
            start = stop + 1


def _break_point(text: str, start: int, limit: int) -> int:
    """After a sentence if one ends in the second half, or else after a word."""
    for mark in (". ", " "):
        if (found := text.rfind(mark, (start + limit) // 2, limit)) >= 0:
            return found + len(mark)
    return limit

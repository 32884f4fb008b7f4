"""Scope and filter: decides, without a model, which pages of which documents are to be read."""

from collections.abc import Sequence
from dataclasses import dataclass

from veredas_desktop.corpus.search import Hits, pages_with_pattern, pages_with_term
from veredas_desktop.domain.coverage import Coverage, Covered, Outcome
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import Request
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.store import Store


@dataclass(frozen=True)
class Selected:
    document: Document
    pages: tuple[int, ...]

    @property
    def gap(self) -> Message | None:
        """Why reading these pages is less than reading the document."""
        if len(self.pages) < self.document.pages:
            return message("covered.near_hits", count=len(self.pages), total=self.document.pages)
        return self.document.reason if self.document.unread_pages else None


@dataclass(frozen=True)
class Selection:
    """In the coverage, a selected document stands as not read until a reply shows otherwise."""

    coverage: Coverage
    selected: tuple[Selected, ...]
    terms_without_hits: tuple[str, ...]


def select(store: Store, documents: Sequence[Document], request: Request, cancel: CancelToken) -> Selection:
    in_scope = {d.id: d for d in documents if not request.sites or d.site in request.sites}
    extractions = {document.extraction for document in in_scope.values()}
    by_term = {term: pages_with_term(store, term) for term in request.terms or ()}
    searches = list(by_term.values())
    if request.regex:
        searches.append(pages_with_pattern(store, request.regex, extractions, cancel))

    entries, selected = [], []
    first_copies: dict[str, Document] = {}
    for document in documents:
        reason: Message | None = None
        pages = _pages_to_read(document, searches, request.near)
        if document.id not in in_scope:
            outcome = Outcome.OUT_OF_SCOPE
        elif not document.status.has_text or (document.unread_pages and not pages):
            # No filter can rule out a page that nobody could read.
            outcome, reason = Outcome.UNREADABLE, document.reason
        elif not pages and searches:
            outcome = Outcome.FILTERED_OUT
        elif (first := first_copies.setdefault(document.sha256, document)) is not document:
            outcome, reason = Outcome.DUPLICATE, message("covered.same_as", path=first.path)
        else:
            outcome = Outcome.NOT_READ
            selected.append(Selected(document, pages))
        identity = (document.id, document.path, document.site, document.sha256, document.extraction)
        entries.append(Covered(*identity, outcome, reason, document.unread_pages))
    missing = tuple(term for term, hits in by_term.items() if not any(map(hits.get, extractions)))
    # A chunk never mixes sites, so each site's documents go together.
    selected.sort(key=lambda chosen: chosen.document.site or "")
    return Selection(Coverage.model_construct(documents=tuple(entries)), tuple(selected), missing)


def _pages_to_read(document: Document, searches: Sequence[Hits], near: int | None) -> tuple[int, ...]:
    hits = {page for search in searches for page in search.get(document.extraction, ())}
    if searches and not hits:
        return ()
    every_page = range(1, document.pages + 1)
    if near is None or not searches:
        return tuple(every_page)
    reach = min(near, document.pages)
    wanted = {page for hit in hits for page in range(hit - reach, hit + reach + 1)}
    return tuple(page for page in every_page if page in wanted)

"""The documents as the model's code sees them: each id with a header line and the text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from veredas_desktop.domain.coverage import Outcome
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.plans import FreePlan
from veredas_desktop.i18n.language import Language
from veredas_desktop.search.terms import hits_in
from veredas_desktop.store import Store
from veredas_desktop.store.extractions import PageText
from veredas_desktop.text.folding import one_line

PAGE_MARK = re.compile(r"\[page \d+[^\]\n]*\]")
IN_CONTEXT = (Outcome.NOT_READ, Outcome.UNREADABLE, Outcome.DUPLICATE)
_NAMES_SHOWN = 60
_SNIPPETS = 200
_english = Language().say


def header_of(document: Document) -> str:
    return one_line(
        f"id={document.id} | site={document.site or 'none'} | type={document.type}"
        f" | date={document.date or 'unknown'} | origin={document.origin or 'none'} | path={document.path}"
    )


class PlacedPage(NamedTuple):
    """A page's text, and where it starts in its document's string."""

    start: int
    text: str


class Context(Mapping[str, str]):
    """Reads the store on demand, so that the app holds no copy of the corpus."""

    def __init__(self, store: Store, plan: FreePlan) -> None:
        self._store = store
        self._headers = plan.headers
        self.entries = {entry.doc: entry for entry in plan.coverage.having(*IN_CONTEXT)}
        self._by_path = {entry.path: doc for doc, entry in self.entries.items()}
        # Of identical files, the first stands for all in the coverage; the first of each site has the text.
        self.holder_of: dict[str, str] = {}
        self._at_sites: dict[str, dict[str | None, str]] = defaultdict(dict)
        for doc, entry in self.entries.items():
            self.holder_of.setdefault(entry.extraction, doc)
            self._at_sites[entry.extraction].setdefault(entry.site, doc)
        self.was_searched = False
        # The documents among which `find` has ranked passages.
        self.ranked: set[str] = set()
        self.pages = lru_cache(maxsize=32)(self._pages)
        self.recent = lru_cache(maxsize=32)(self.__getitem__)

    def __iter__(self) -> Iterator[str]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def __contains__(self, doc: object) -> bool:
        return doc in self.entries

    def __getitem__(self, doc: str) -> str:
        entry, header = self.entries[doc], self._headers[doc]
        if entry.outcome is Outcome.DUPLICATE and (first := self.resolve(doc)) != doc:
            return f"{header}\n[Identical to {first}, which has the text.]"
        pages = self._store.extractions.page_texts(entry.extraction)
        if entry.outcome is Outcome.UNREADABLE and len(entry.unread_pages) == len(pages):
            reason = _english(entry.reason) if entry.reason else ""
            return f"{header}\n[WARNING: unreadable document. What it says is unknown. {reason}]"
        return "\n".join([header, *(part for page in pages for part in _marked(page, len(pages)))])

    def _pages(self, doc: str) -> dict[int, PlacedPage]:
        """A document's pages by number. One that is wholly unreadable has none."""
        entry, placed = self.entries[doc], {}
        pages = self._store.extractions.page_texts(entry.extraction)
        if entry.outcome is not Outcome.UNREADABLE or len(entry.unread_pages) < len(pages):
            end = len(self._headers[doc])
            for page in pages:
                end += sum(len(part) + 1 for part in _marked(page, len(pages)))
                placed[page.number] = PlacedPage(end - len(page.text), page.text)
        return placed

    def header(self, doc: str) -> str:
        return self._headers[doc]

    def resolve(self, id_or_path: str) -> str | None:
        """The id under which a document's text is here."""
        doc = self._by_path.get(id_or_path, id_or_path)
        entry = self.entries.get(doc)
        return self._at_sites[entry.extraction][entry.site] if entry else None

    def search(self, alternatives: Iterable[str]) -> list[dict[str, object]]:
        """Every page with all the words of any alternative, so that a count is never cut short in silence."""
        hits: dict[tuple[str, int], str] = {}
        for words in alternatives:
            for extraction, page, snippet in hits_in(self._store, words, self.holder_of, _SNIPPETS):
                for doc in self._at_sites[extraction].values():
                    hits.setdefault((doc, page), snippet)
        self.was_searched = True
        return [{"doc": doc, "page": page, "snippet": snippet} for (doc, page), snippet in hits.items()]


def overview(documents: list[Document]) -> str:
    """All that the root model is told of the corpus: counts, and none of its text."""
    sizes = [document.chars for document in documents]
    dates = sorted(document.date for document in documents if document.date)
    unreadable = sum(not d.status.has_text or bool(d.unread_pages) for d in documents)
    return "\n".join(
        [
            f"Documents: {len(documents)}. Characters: {sum(sizes)}, at most {max(sizes, default=0)} in one.",
            f"Sites: {_counted(document.site or 'none' for document in documents)}",
            f"Types: {_counted(document.type for document in documents)}",
            *([f"Dates: {dates[0]} to {dates[-1]}"] if dates else []),
            f"Unreadable, wholly or in part: {unreadable}",
        ]
    )


def _counted(names: Iterable[str]) -> str:
    counts = Counter(names)
    shown = [f"{one_line(name)[:60]} ({count})" for name, count in counts.most_common(_NAMES_SHOWN)]
    return ", ".join(shown + ["and others"] * (len(counts) > _NAMES_SHOWN))


def _marked(page: PageText, count: int) -> Iterator[str]:
    if page.unread:
        yield f"[page {page.number}, WARNING: unreadable, wholly or in part. What it says is unknown.]"
    elif page.has_hidden_text:
        yield f"[page {page.number}, WARNING: some of this text cannot be seen on the page]"
    elif count > 1:
        yield f"[page {page.number}]"
    yield page.text

"""Finds pages by terms, through the index, or by a pattern, through RE2. No model is involved."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import re2

from veredas_desktop.corpus.pool import usable_cores
from veredas_desktop.domain.documents import SearchHit
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.store import Store
from veredas_desktop.store.index import Phrase
from veredas_desktop.text.folding import fold, folded_words, one_line
from veredas_desktop.text.stems import spellings

# Page numbers by extraction.
Hits = dict[str, set[int]]

_WORD = re.compile(r"[^\W_]+")
_TIED_TO_THE_ENDS = re.compile(r"\\[Az]|\(\?\w*-")
_MOST_THREADS = 4
_SNIPPET_MARGIN = 70
_LONGEST_PHRASE = 12
# For more, listing their pages takes longer than it saves.
_FEW_DOCUMENTS = 500


def pages_with_term(store: Store, term: str, among: Collection[str] = ()) -> Hits:
    """Several words are a phrase. One that runs over a page break is a hit on both pages.

    Hits outside the extractions in `among`, if it has any, may be left out.
    """
    among = among if len(among) <= _FEW_DOCUMENTS else ()
    phrases = _phrases(store, term)
    hits: Hits = defaultdict(set)
    for extraction, number in store.index.pages_with(phrases, among):
        hits[extraction].add(number)
    across = [
        (extraction, number)
        for extraction, number in store.index.breaks_with(phrases, among)
        if not hits[extraction] & {number, number + 1}
    ]
    for extraction, number in across:
        hits[extraction] |= {number, number + 1}
    return dict(hits)


def pages_with_pattern(store: Store, pattern: str, extractions: Iterable[str], cancel: CancelToken) -> Hits:
    compiled = _compile(pattern)
    # What a page matches, its document does too, unless the pattern is tied to the text's two ends.
    by_document = not _TIED_TO_THE_ENDS.search(pattern)

    def scan(share: Sequence[str]) -> Hits:
        hits: Hits = {}
        with store.snapshot():
            for extraction in share:
                cancel.check()
                if by_document and not compiled.search(store.extractions.all_bytes(extraction)):
                    continue
                texts = store.extractions.page_bytes(extraction)
                if pages := {number for number, text in texts if compiled.search(text)}:
                    hits[extraction] = pages
        return hits

    # SQLite and RE2 both let other threads run.
    listed, count = list(extractions), min(usable_cores(), _MOST_THREADS)
    with ThreadPoolExecutor(count) as threads:
        shares = threads.map(scan, (listed[start::count] for start in range(count)))
        return {extraction: pages for hits in shares for extraction, pages in hits.items()}


def search(store: Store, query: str, limit: int, among: Collection[str] | None = None) -> list[SearchHit]:
    """Pages that hold all the words, best first. Words within double quotes are a phrase.

    `among` holds the ids of the only documents to search.
    """
    groups = _groups(store, query)
    hits = []
    pages = store.index.best_pages(groups, limit if among is None else None)
    if among is not None:
        wanted = {document.extraction for document in store.documents.all() if document.id in among}
        pages = [page for page in pages if page[0] in wanted][:limit]
    for extraction, number in pages:
        snippet, start, end = _around_first_match(store, extraction, number, groups)
        for document in store.documents.holding(extraction):
            if among is None or document.id in among:
                hits.append(SearchHit(document.id, document.path, number, snippet, start, end))
    return hits


def hits_in(
    store: Store, query: str, extractions: Container[str], snippets: int
) -> Iterator[tuple[str, int, str]]:
    """As `search`, but every hit in these extractions. Only the best few have their snippet."""
    groups = _groups(store, query)
    pages = (key for key in store.index.best_pages(groups, None) if key[0] in extractions)
    for rank, (extraction, number) in enumerate(pages):
        yield (
            extraction,
            number,
            _around_first_match(store, extraction, number, groups)[0] if rank < snippets else "",
        )


def _groups(store: Store, query: str) -> list[list[Phrase]]:
    parts = [phrase or word for phrase, word in re.findall(r'"([^"]*)"|(\S+)', query)]
    return [_phrases(store, part) for part in parts if folded_words(part)]


def _around_first_match(
    store: Store, extraction: str, number: int, groups: Sequence[Sequence[Phrase]]
) -> tuple[str, int, int]:
    page = store.extractions.page(extraction, number, geometry=False)
    assert page is not None
    start, end = _first_match(page.text, [phrase for group in groups for phrase in group])
    return _snippet(page.text, start, end), start, end


def _phrases(store: Store, term: str) -> list[Phrase]:
    """Every mix of singular and plural that the corpus could hold."""
    # Leaving out a long phrase's end can only select more, and bounds the number of mixes.
    words = folded_words(term)[:_LONGEST_PHRASE]
    if not words:
        raise VeredasError("error.term_has_no_words", term=term)
    present = [list(filter(store.index.has_word, spellings(word))) for word in words]
    return list(itertools.product(*present))


def _compile(pattern: str) -> Any:
    options = re2.Options()
    options.case_sensitive = False
    options.log_errors = False
    try:
        re2.compile(pattern.encode(), options)
        return re2.compile(b"(?m)" + unicodedata.normalize("NFC", pattern).encode(), options)
    except re2.error as error:
        cause = error.args[0]
        detail = cause.decode(errors="replace") if isinstance(cause, bytes) else str(cause)
        raise VeredasError("error.bad_regex", detail=detail) from error


def _first_match(text: str, phrases: Sequence[Phrase]) -> tuple[int, int]:
    wanted = {tuple(phrase) for phrase in phrases}
    lengths = sorted({len(phrase) for phrase in wanted}, reverse=True)
    recent: list[tuple[str, int]] = []
    for match in _WORD.finditer(text):
        recent = [*recent[-_LONGEST_PHRASE:], (fold(match[0]), match.start())]
        for length in lengths:
            if tuple(word for word, _ in recent[-length:]) in wanted:
                return recent[-length:][0][1], match.end()
    return 0, 0


def _snippet(text: str, start: int, end: int) -> str:
    first, last = max(0, start - _SNIPPET_MARGIN), min(len(text), end + _SNIPPET_MARGIN)
    return ("…" if first else "") + one_line(text[first:last]) + ("…" if last < len(text) else "")

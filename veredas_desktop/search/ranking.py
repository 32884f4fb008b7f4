"""Ranks passages for a question, by their words and, where they have embeddings, by their meaning."""

import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from weakref import WeakKeyDictionary

from veredas_desktop.domain.documents import Document, SearchHit
from veredas_desktop.domain.errors import Cancelled, VeredasError
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.pages import Page
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.search import RankedPages
from veredas_desktop.domain.settings import Settings
from veredas_desktop.models.embeddings import Embedder
from veredas_desktop.search import meaning
from veredas_desktop.search.passages import Cut, Place, count_passages, cut_page, snippet_of
from veredas_desktop.search.words import WordQuery
from veredas_desktop.store import Store
from veredas_desktop.store.index import PageKey
from veredas_desktop.text.folding import folded_words, one_line
from veredas_desktop.text.stems import STOP_WORDS

# Up to this size, every passage of the scope is scored by its words.
_SMALL_SCOPE_CHARS = 1_500_000
# Above it, the page index proposes this many pages, or as few as an eighth of that if they are very long.
_PAGES_BY_WORDS = 400
_PASSAGES_BY_MEANING = 100
# What one standard deviation of likeness is worth, against BM25's points.
_MEANING_WEIGHT = 5.0
# The likeness that the best passage by words is taken to have while it is not embedded. With none, the
# documents that the index has not reached would sink below all the others.
_PRESUMED_LIKENESS = 3.0
_LONGEST_QUESTION = 1000

_counts: WeakKeyDictionary[Store, dict[str, int]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Passage:
    """The characters `text[start:end]` of a document's page.

    `score` only orders one ranking; it is 0 when nothing ties the passage to the question. `head` names
    the columns of a table that began before it. `copies` are other documents in scope with the same text.
    """

    doc: str
    page: int
    start: int
    end: int
    score: float
    head: str = ""
    copies: tuple[str, ...] = ()


@dataclass(frozen=True)
class Ranking:
    """The best passages, of `total` in scope.

    `by_meaning` is the share of those that had embeddings. `trouble` says why the ones that exist could
    not be used, such as a server that is down: the ranking is then by words alone.
    """

    passages: tuple[Passage, ...]
    total: int
    by_meaning: float
    trouble: Message | None = None


def rank_passages(
    store: Store,
    settings: Settings,
    question: str,
    *,
    documents: Collection[str] | None = None,
    extra_words: Sequence[str] = (),
    limit: int,
    cancel: CancelToken,
) -> Ranking:
    """The `limit` best passages of the documents with these ids, or of all, best first.

    Passages that nothing ties to the question come last, in reading order, so that fewer than `limit` come
    back only when the scope has no more. Identical files are ranked and counted once.
    """
    ranker = _Ranker(store, settings, documents, cancel)
    scored = ranker.score(question, extra_words, limit)
    rest = ((place, (cut, 0.0)) for place, cut in ranker.every_passage() if place not in scored)
    passages = []
    for place, (cut, score) in islice(chain(scored.items(), rest), limit):
        first, *copies = (document.id for document in ranker.holders[place.extraction])
        passages.append(Passage(first, place.page, cut.start, cut.end, score, cut.head, tuple(copies)))
    total = sum(map(ranker.passages_in, ranker.holders))
    embedded = sum(state.passages for state in ranker.embedded.values())
    return Ranking(tuple(passages), total, 0 if ranker.trouble else embedded / (total or 1), ranker.trouble)


def rank_pages(
    store: Store,
    settings: Settings,
    question: str,
    *,
    documents: Collection[str] | None = None,
    limit: int,
    cancel: CancelToken,
) -> RankedPages:
    """The pages of the best passages. One that nothing ties to the question is left out."""
    ranker = _Ranker(store, settings, documents, cancel)
    best: dict[PageKey, Cut] = {}
    for place, (cut, _) in ranker.score(question, (), limit).items():
        best.setdefault((place.extraction, place.page), cut)
    hits = (
        SearchHit(document.id, document.path, page.number, snippet_of(page.text, cut, question), *cut[:2])
        for key, cut in best.items()
        if (page := store.extractions.page(*key, geometry=False))
        for document in ranker.holders[key[0]]
    )
    chars = {extraction: holders[0].chars for extraction, holders in ranker.holders.items()}
    embedded = sum(
        chars[key] * (done / total if total else 1) for key, (done, total) in ranker.embedded.items()
    )
    share = 0 if ranker.trouble else embedded / (sum(chars.values()) or 1)
    return RankedPages(tuple(islice(hits, min(limit, sys.maxsize))), share, ranker.trouble)


class _Ranker:
    """One ranking over one scope."""

    def __init__(
        self, store: Store, settings: Settings, documents: Collection[str] | None, cancel: CancelToken
    ) -> None:
        self._store, self._cancel = store, cancel
        self._embedder = Embedder(settings)
        self._model = meaning.model_key(self._embedder)
        wanted = None if documents is None else set(documents)
        # The documents in scope, by extraction.
        self.holders: dict[str, list[Document]] = {}
        for document in store.documents.all():
            if document.chars and (wanted is None or document.id in wanted):
                self.holders.setdefault(document.extraction, []).append(document)
        everywhere = store.vectors.embedded(self._model)
        self.embedded = {key: everywhere[key] for key in self.holders if key in everywhere}
        self.trouble: Message | None = None
        if wanted is not None:
            meaning.prefer(store, self.holders)

    def score(self, question: str, extra_words: Sequence[str], limit: int) -> dict[Place, tuple[Cut, float]]:
        """The passages that anything ties to the question, best first. It looks at `limit` pages at least."""
        query = WordQuery(self._store, question, extra_words)
        is_small = sum(holders[0].chars for holders in self.holders.values()) <= _SMALL_SCOPE_CHARS
        pages = dict(self._every_page() if is_small else self._likeliest_pages(query, limit))
        likeness = self._likeness(question, pages, max(limit, _PASSAGES_BY_MEANING))
        found_by_words = set(pages)
        pages.update(self._pages(sorted({place[:2] for place in likeness} - pages.keys())))
        given = ((extraction, page) for (extraction, _), page in pages.items())
        by_words = query.scores(given, self.holders, is_small, self._cancel)
        top = max((score for _, score in by_words.values()), default=0) or 1

        def fused(place: Place, score: float) -> float:
            if place in likeness:
                return score + _MEANING_WEIGHT * max(likeness[place], 0)
            is_unindexed = place[:2] in found_by_words and likeness
            return score + (_MEANING_WEIGHT * _PRESUMED_LIKENESS * score / top if is_unindexed else 0)

        scores = ((place, (cut, fused(place, score))) for place, (cut, score) in by_words.items())
        return dict(sorted((entry for entry in scores if entry[1][1] > 0), key=lambda entry: -entry[1][1]))

    def every_passage(self) -> Iterator[tuple[Place, Cut]]:
        for key, page in self._every_page():
            yield from ((Place(*key, cut.start), cut) for cut in cut_page(page))

    def passages_in(self, extraction: str) -> int:
        if extraction in self.embedded:
            return self.embedded[extraction].total
        counts = _counts.setdefault(self._store, {})
        if extraction not in counts:
            self._cancel.check()
            counts[extraction] = sum(
                count_passages(p.text) for p in self._store.extractions.page_texts(extraction)
            )
        return counts[extraction]

    def _every_page(self) -> Iterator[tuple[PageKey, Page]]:
        for extraction in self.holders:
            self._cancel.check()
            yield from (
                ((extraction, page.number), page) for page in self._store.extractions.pages(extraction)
            )

    def _likeliest_pages(self, query: WordQuery, limit: int) -> Iterator[tuple[PageKey, Page]]:
        chars = 0
        likeliest = query.likeliest_pages(self.holders, max(limit, _PAGES_BY_WORDS))
        for count, (key, page) in enumerate(self._pages(likeliest), 1):
            yield key, page
            chars += len(page.text)
            if chars > _SMALL_SCOPE_CHARS and count >= max(limit, _PAGES_BY_WORDS // 8):
                return

    def _pages(self, keys: Iterable[PageKey]) -> Iterator[tuple[PageKey, Page]]:
        for key in keys:
            self._cancel.check()
            if page := self._store.extractions.page(*key, geometry=False):
                yield key, page

    def _likeness(self, question: str, pages: Iterable[PageKey], best: int) -> dict[Place, float]:
        asked = one_line(question)[:_LONGEST_QUESTION]
        if not self.embedded or STOP_WORDS.issuperset(folded_words(asked)):
            return {}
        numbers = defaultdict(set)
        for extraction, number in pages:
            numbers[extraction].add(number)
        try:
            vector = self._embedder.of_question(asked, self._cancel)
            return meaning.likeness_scores(
                self._store, self._model, vector, self.embedded, numbers, best, self._cancel
            )
        except Cancelled:
            raise
        except VeredasError as error:
            self.trouble = error.message
            return {}

"""Ranks the passages of some documents for a question."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.settings import Settings
from veredas_desktop.search.passages import Cut, count_passages, cut_page
from veredas_desktop.store import Store
from veredas_desktop.text.folding import folded_words
from veredas_desktop.text.stems import STOP_WORDS, spellings, stem, stems

_CANDIDATE_PAGES = 400
_EXTRA_WEIGHT = 0.5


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
    """The best passages, of `total` in scope. `by_meaning` is the share of those that had embeddings."""

    passages: tuple[Passage, ...]
    total: int
    by_meaning: float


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
    wanted = None if documents is None else set(documents)
    holders: dict[str, list[Document]] = defaultdict(list)
    for document in store.documents.all():
        if document.chars and (wanted is None or document.id in wanted):
            holders[document.extraction].append(document)

    def passage(extraction: str, number: int, cut: Cut, score: float) -> Passage:
        first, *copies = (document.id for document in holders[extraction])
        return Passage(first, number, cut.start, cut.end, score, cut.head, tuple(copies))

    with store.snapshot():
        scores = _word_scores(store, question, extra_words, holders, max(limit, _CANDIDATE_PAGES), cancel)
        best = sorted(scores, key=lambda place: -scores[place])
        rest = (place for place in _every_passage(store, holders, cancel) if place not in scores)
        chosen = tuple(passage(*place, scores.get(place, 0)) for place in islice(chain(best, rest), limit))
        total = sum(
            count_passages(page.text)
            for extraction in holders
            for page in store.extractions.page_texts(extraction)
        )
    return Ranking(chosen, total, 0)


def _every_passage(
    store: Store, extractions: Iterable[str], cancel: CancelToken
) -> Iterator[tuple[str, int, Cut]]:
    for extraction in extractions:
        cancel.check()
        for page in store.extractions.pages(extraction):
            yield from ((extraction, page.number, cut) for cut in cut_page(page))


def _word_scores(
    store: Store,
    question: str,
    extra_words: Sequence[str],
    holders: Mapping[str, Sequence[Document]],
    pages: int,
    cancel: CancelToken,
) -> dict[tuple[str, int, Cut], float]:
    asked = dict.fromkeys(folded_words(" ".join(extra_words)), _EXTRA_WEIGHT)
    asked |= dict.fromkeys(folded_words(question), 1.0)
    weights: dict[str, float] = {}
    forms: list[list[str]] = []
    everywhere = store.index.count_pages()
    for word, weight in asked.items():
        if word not in STOP_WORDS:
            root = stem(word)
            prefix = root[: max(3, len(root) - 2)]
            near = store.index.words_starting(prefix) if word.isalpha() and len(prefix) > 1 else []
            spelt = [[form] for form in {*spellings(word), *near} if stem(form) == root]
            holding = store.index.count_pages(spelt)
            weights[root] = weight * math.log(1 + (everywhere - holding + 0.5) / (holding + 0.5))
            forms += spelt
    scores = {}
    for extraction, number in store.index.likeliest_pages(forms, holders, pages):
        cancel.check()
        page = store.extractions.page(extraction, number, geometry=False)
        assert page is not None
        for cut in cut_page(page):
            counts = Counter(chain.from_iterable(map(_stems, page.text[cut.start : cut.end].split())))
            damping = 1.2 * (0.6 + 0.4 * (cut.end - cut.start) / 550)
            if score := sum(w * counts[root] / (counts[root] + damping) for root, w in weights.items()):
                scores[extraction, number, cut] = score
    return scores


@lru_cache(maxsize=100_000)
def _stems(piece: str) -> tuple[str, ...]:
    return tuple(stems(piece))

"""Scores passages by BM25 on stems. It needs only the page index, which every load keeps whole."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, pairwise

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.pages import Page
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.i18n.language import catalogue
from veredas_desktop.search.passages import Cut, Place, cut_page, unhyphenated
from veredas_desktop.store import Store
from veredas_desktop.store.index import PageKey
from veredas_desktop.text.folding import fold, folded_words
from veredas_desktop.text.stems import STOP_WORDS, spellings, stem, stems

_MOST_WORDS = 60
_TYPICAL_PASSAGE = 600
# BM25's k1 and b. Passages are much alike in length, and a word said twice is little more of an answer.
_SATURATION, _LENGTH_EFFECT = 0.8, 0.4
# Against 1 for a word of the question that is in the passage itself:
_EXTRA_WORD = 0.5
_CODE = 1.5
_ELSEWHERE_ON_PAGE = 0.3
_IN_NAME = 0.3
_BESIDE_ITS_NEIGHBOUR = 0.2
_NEAR_WORDS = 3

_WORD = re.compile(r"[^\W_]+")


class WordQuery:
    """A question's stems, each with its weight and the spellings that the corpus has for it."""

    def __init__(self, store: Store, question: str, extra_words: Sequence[str]) -> None:
        self._store = store
        asked = dict.fromkeys(folded_words(question), 1.0)
        # "PM-01", "412/2025" and "DBO" are asked for exactly, and embeddings cannot tell them from others.
        for word in _WORD.findall(question):
            if not word.isalpha() or (word.isupper() and len(word) > 1 and not question.isupper()):
                asked[fold(word)] = _CODE
        for word in folded_words(" ".join(extra_words)):
            asked.setdefault(word, _EXTRA_WORD)
        self._weights: dict[str, float] = {}
        self._spellings: dict[str, list[list[str]]] = {}
        for word in [word for word in asked if word not in STOP_WORDS][:_MOST_WORDS]:
            root = stem(word)
            self._weights[root] = max(asked[word], self._weights.get(root, 0))
            # Snowball may change a stem's last letters, as well as cut some off.
            near = store.index.words_starting(root[: max(3, len(root) - 2)]) if _has_forms(word) else []
            forms = sorted({*spellings(word), *near})
            self._spellings.setdefault(root, [[form] for form in forms if stem(form) == root])
        self._neighbours = {pair for pair in pairwise(stems(question)) if pair[0] != pair[1]}

    def likeliest_pages(self, extractions: Collection[str], limit: int) -> list[PageKey]:
        return self._store.index.likeliest_pages(list(chain(*self._spellings.values())), extractions, limit)

    def scores(
        self,
        pages: Iterable[tuple[str, Page]],
        holders: Mapping[str, Sequence[Document]],
        has_every_match: bool,
        cancel: CancelToken,
    ) -> dict[Place, tuple[Cut, float]]:
        """Scores every passage of these pages, each given with its extraction.

        `holders` are the documents in scope, by extraction. `has_every_match` says that no other page in
        scope holds any of the words.
        """
        counted = [(extraction, page.number, self._count(page, cancel)) for extraction, page in pages]
        if has_every_match:
            total = sum(documents[0].chars for documents in holders.values()) / _TYPICAL_PASSAGE
            total = max(total, sum(len(passages) for _, _, passages in counted))
            holding = Counter(
                root for _, _, passages in counted for _, counts, _ in passages for root in counts
            )
        else:
            total = self._store.index.count_pages()
            holding = Counter({r: self._store.index.count_pages(s) for r, s in self._spellings.items()})
        worth = {root: weight * _rarity(holding[root], total) for root, weight in self._weights.items()}
        named = self._name_scores(holders)
        scores = {}
        for extraction, number, passages in counted:
            on_page: Counter[str] = Counter()
            for _, counts, _ in passages:
                on_page.update(counts)
            around = _ELSEWHERE_ON_PAGE * _bm25(on_page, worth, 0.6 + 0.12 * len(passages))
            for cut, counts, pairs in passages:
                length = 1 + _LENGTH_EFFECT * ((cut.end - cut.start) / _TYPICAL_PASSAGE - 1)
                own = _bm25(counts, worth, _SATURATION * length)
                own += _BESIDE_ITS_NEIGHBOUR * sum(min(worth[a], worth[b]) for a, b in sorted(pairs))
                scores[Place(extraction, number, cut.start)] = cut, own + around + named[extraction]
        return scores

    def _count(self, page: Page, cancel: CancelToken) -> list[tuple[Cut, Counter[str], set[tuple[str, str]]]]:
        """Each passage, how often it has each stem, and which of the question's neighbours stand together."""
        passages = []
        for cut in cut_page(page):
            cancel.check()
            text = unhyphenated(f"{cut.head} {page.text[cut.start : cut.end]}")
            roots = chain.from_iterable(map(_stems, text.split()))
            hits = [(at, root) for at, root in enumerate(roots) if root in self._weights]
            pairs = {
                pair
                for position, (at, root) in enumerate(hits)
                for later, other in hits[position + 1 : position + 1 + _NEAR_WORDS]
                for pair in ((root, other), (other, root))
                if later - at <= _NEAR_WORDS and pair in self._neighbours
            }
            passages.append((cut, Counter(root for _, root in hits), pairs))
        return passages

    def _name_scores(self, holders: Mapping[str, Sequence[Document]]) -> dict[str, float]:
        """By extraction, for the question's words in a document's path, site or type."""
        shared = {
            extraction: {root for name in _names(documents) for root in _stems(name) if root in self._weights}
            for extraction, documents in holders.items()
        }
        holding = Counter(chain.from_iterable(shared.values()))
        worth = {root: self._weights[root] * _rarity(count, len(holders)) for root, count in holding.items()}
        return {key: _IN_NAME * math.fsum(worth[root] for root in roots) for key, roots in shared.items()}


def _has_forms(word: str) -> bool:
    return word.isalpha() and len(word) > 2


def _names(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        yield from document.path.split("/")
        yield document.site or ""
        if document.type != "other":
            yield from catalogue().get(f"type.{document.type}", {"": document.type}).values()


def _rarity(holding: int, total: float) -> float:
    return math.log(1 + (max(total - holding, 0) + 0.5) / (holding + 0.5))


def _bm25(counts: Mapping[str, int], worth: Mapping[str, float], saturation: float) -> float:
    return sum(worth[root] * count / (count + saturation) for root, count in counts.items())


@lru_cache(maxsize=100_000)
def _stems(piece: str) -> tuple[str, ...]:
    return tuple(stems(piece))

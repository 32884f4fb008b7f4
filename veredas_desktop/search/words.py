"""Scores passages by BM25 on stems. It needs only the page index, which every load keeps whole."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise

from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.pages import Page
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.i18n.language import catalogue
from veredas_desktop.search.passages import Cut, Place, cut_page, unhyphenated
from veredas_desktop.shipped import resource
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
_SYNONYM = 0.8
_CODE = 1.5
_ELSEWHERE_ON_PAGE = 0.3
_IN_NAME = 0.3
_BESIDE_ITS_NEIGHBOUR = 0.2
_NEAR_WORDS = 3

_WORD = re.compile(r"[^\W_]+")


class WordQuery:
    """A question's stems, each with its weight and its synonyms."""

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
        # One spelling of each stem that is looked for.
        self._spelt: dict[str, str] = {}
        for word in [word for word in asked if word not in STOP_WORDS][:_MOST_WORDS]:
            self._spelt.setdefault(root := stem(word), word)
            self._weights[root] = max(asked[word], self._weights.get(root, 0))
        # For each stem that may stand in for some of the question's, those.
        self._stands_for: dict[str, list[str]] = {}
        for root in self._weights:
            for word in _synonyms().get(root, ()):
                if (other := stem(word)) not in self._weights:
                    self._spelt.setdefault(other, word)
                    self._stands_for.setdefault(other, []).append(root)
        self._neighbours = {pair for pair in pairwise(stems(question)) if pair[0] != pair[1]}
        self._forms: dict[str, list[list[str]]] = {}

    def likeliest_pages(self, extractions: Collection[str], limit: int) -> list[PageKey]:
        forms = [form for root in self._spelt for form in self._forms_of(root)]
        return self._store.index.likeliest_pages(forms, extractions, limit)

    def scores(
        self,
        pages: Iterable[tuple[str, Page]],
        holders: Mapping[str, Sequence[Document]],
        is_whole_scope: bool,
        cancel: CancelToken,
    ) -> dict[Place, tuple[Cut, float]]:
        """Scores every passage of these pages, each given with its extraction.

        `holders` are the documents in scope, by extraction. A word's rarity is measured among these passages
        if they are the whole scope, or else among all the workspace's pages.
        """
        counted = [(extraction, page.number, self._count(page, cancel)) for extraction, page in pages]
        every = [counts for _, _, passages in counted for _, counts, _ in passages]
        holding, total = Counter(chain.from_iterable(every)), len(every)
        if not is_whole_scope:
            total = self._store.index.count_pages()
            holding = Counter({root: self._store.index.count_pages(self._forms_of(root)) for root in holding})
        rarity = {root: _rarity(holding[root], total) for root in self._spelt}
        named = self._name_scores(holders)
        scores = {}
        for extraction, number, passages in counted:
            on_page: Counter[str] = Counter()
            for _, counts, _ in passages:
                on_page.update(counts)
            around = _ELSEWHERE_ON_PAGE * self._bm25(on_page, rarity, 0.6 + 0.12 * len(passages))
            for cut, counts, pairs in passages:
                length = 1 + _LENGTH_EFFECT * ((cut.end - cut.start) / _TYPICAL_PASSAGE - 1)
                own = self._bm25(counts, rarity, _SATURATION * length)
                own += _BESIDE_ITS_NEIGHBOUR * math.fsum(min(rarity[a], rarity[b]) for a, b in pairs)
                scores[Place(extraction, number, cut.start)] = cut, own + around + named[extraction]
        return scores

    def _forms_of(self, root: str) -> list[list[str]]:
        """The spellings to ask the page index for. Of a synonym, only the singular and the plural."""
        if root not in self._forms:
            word = self._spelt[root]
            has_others = root in self._weights and word.isalpha() and len(word) > 2
            # Snowball may change a stem's last letters, as well as cut some off.
            near = self._store.index.words_starting(root[: max(3, len(root) - 2)]) if has_others else []
            self._forms[root] = [[form] for form in sorted({*spellings(word), *near}) if stem(form) == root]
        return self._forms[root]

    def _bm25(self, counts: Mapping[str, int], rarity: Mapping[str, float], saturation: float) -> float:
        """Each word of the question counts once: by itself or by a synonym, whichever gives more."""
        best: dict[str, float] = {}
        for found, count in counts.items():
            for root in self._stands_for.get(found, (found,)):
                worth = rarity[root] if root == found else _SYNONYM * min(rarity[root], rarity[found])
                best[root] = max(best.get(root, 0), worth * count / (count + saturation))
        return sum(self._weights[root] * score for root, score in best.items())

    def _count(self, page: Page, cancel: CancelToken) -> list[tuple[Cut, Counter[str], set[tuple[str, str]]]]:
        """Each passage, how often it has each stem, and which of the question's neighbours stand together."""
        passages = []
        for cut in cut_page(page):
            cancel.check()
            text = unhyphenated(f"{cut.head} {page.text[cut.start : cut.end]}")
            roots = chain.from_iterable(map(_stems, text.split()))
            hits = [(at, root) for at, root in enumerate(roots) if root in self._spelt]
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


@cache
def _synonyms() -> dict[str, list[str]]:
    """For a stem, the folded words of every group that has it."""
    synonyms: dict[str, list[str]] = {}
    for line in resource("vocabulary", "synonyms.txt").read_text("utf-8").splitlines():
        words = folded_words(line.partition("#")[0])
        for root in dict.fromkeys(map(stem, words)):
            synonyms.setdefault(root, []).extend(words)
    return synonyms


def _names(documents: Iterable[Document]) -> Iterator[str]:
    for document in documents:
        yield from document.path.split("/")
        yield document.site or ""
        if document.type != "other":
            yield from catalogue().get(f"type.{document.type}", {"": document.type}).values()


def _rarity(holding: int, total: float) -> float:
    return math.log(1 + (max(total - holding, 0) + 0.5) / (holding + 0.5))


@lru_cache(maxsize=100_000)
def _stems(piece: str) -> tuple[str, ...]:
    return tuple(stems(piece))

"""The embeddings of passages: building them in the background, and comparing a question with them."""

import heapq
import math
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import date
from functools import cache
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from veredas_desktop.domain.documents import SHEET_FORMATS, Document
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.search import IndexStatus
from veredas_desktop.domain.settings import Settings
from veredas_desktop.models.embedded import encoder
from veredas_desktop.models.embeddings import Embedder
from veredas_desktop.search.passages import PASSAGES_VERSION, Place, cut_page, pieces_to_embed
from veredas_desktop.store import Store
from veredas_desktop.store.vectors import Embedded, VectorBlock

_LOCK = "index"
_PASSAGES_PER_BLOCK = 48
# A passage's page, its first character, and how many of the block's vectors are its own.
_PLACE = np.dtype([("page", "<u4"), ("start", "<u4"), ("pieces", "<u4")])

_in_hand: WeakKeyDictionary[Store, Sequence[str]] = WeakKeyDictionary()


def model_key(embedder: Embedder) -> str:
    return f"{embedder.key}.{PASSAGES_VERSION}"


def try_model(settings: Settings, cancel: CancelToken) -> str | None:
    """Embeds one word, and returns the model's name. None if it has yet to be downloaded."""
    if (embedder := Embedder(settings)).needs_download:
        return None
    embedder.of_question("trial", cancel)
    return embedder.name


def prefer(store: Store, extractions: Collection[str]) -> None:
    """Makes a build in this process, running or still to come, take these extractions first."""
    _in_hand[store] = tuple(extractions)


def index_status(
    store: Store, settings: Settings, documents: Sequence[Document], afresh: bool
) -> IndexStatus:
    embedder = Embedder(settings)
    embedded = {} if afresh else store.vectors.embedded(model_key(embedder))
    chars = {document.extraction: document.chars for document in documents}
    left = _chars_left(documents, embedded)
    return IndexStatus(
        model=embedder.name,
        host=urlsplit(embedder.server.base_url).hostname if embedder.server else None,
        passages=sum(embedded[extraction].passages for extraction in chars.keys() & embedded),
        share=1 - sum(left.values()) / (sum(chars.values()) or 1),
        documents_left=sum(document.extraction in left for document in documents),
        chars_left=sum(left.values()),
        download_bytes=encoder.DOWNLOAD_BYTES * embedder.needs_download,
        kept_bytes=encoder.KEPT_BYTES * embedder.needs_download,
        building=store.locks.is_held(_LOCK),
    )


def build_index(
    store: Store,
    settings: Settings,
    scope: Callable[[], Sequence[Document]],
    threads: int,
    on_progress: OnProgress,
    cancel: CancelToken,
) -> None:
    """Embeds what the documents in `scope` lack, including any that arrive meanwhile.

    Each block is stored as it is made, so a build that stops loses a few seconds of work at most.
    """
    embedder = Embedder(settings)
    model = model_key(embedder)
    if store.locks.is_held(_LOCK):
        raise VeredasError("index.already_building")
    with store.locks.hold(_LOCK):
        tried: set[str] = set()
        while left := _chars_left(
            [d for d in scope() if d.extraction not in tried], store.vectors.embedded(model)
        ):
            tried.update(left)
            _embed_all(store, embedder, left, threads, on_progress, cancel)
        # Only now, so that a mistyped setting does not throw away hours of another model's work.
        if tried or store.vectors.embedded(model):
            store.vectors.keep_only(model, {document.extraction for document in store.documents.all()})


def _chars_left(documents: Sequence[Document], embedded: Mapping[str, Embedded]) -> dict[str, int]:
    """By extraction, in the order of building: prose before sheets, and the newest first."""
    left = {}
    for document in sorted(documents, key=lambda d: (d.format not in SHEET_FORMATS, d.date or date.min))[
        ::-1
    ]:
        done, total = embedded.get(document.extraction, (0, 1))
        if document.chars and done < total:
            left[document.extraction] = math.ceil(document.chars * (1 - done / total))
    return left


class _Batch(NamedTuple):
    """The passages of one block: each one's page, first character, and the texts to embed."""

    extraction: str
    first: int
    total: int
    passages: list[tuple[int, int, list[str]]]
    chars: int


def _embed_all(
    store: Store,
    embedder: Embedder,
    left: Mapping[str, int],
    threads: int,
    on_progress: OnProgress,
    cancel: CancelToken,
) -> None:
    model, done, total = model_key(embedder), 0, sum(left.values())
    stop = CancelToken(cancel)
    batches = _batches_in_turn(store, model, left)
    running: deque[tuple[_Batch, Future[VectorBlock]]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        try:
            while True:
                on_progress(Progress(message("index.building", percent=100 * done // total), done, total))
                cancel.check()
                for batch in islice(batches, threads + 1 - len(running)):
                    running.append((batch, pool.submit(_embed, embedder, batch, stop)))
                if not running:
                    return
                batch, block = running.popleft()
                store.vectors.add(model, batch.extraction, block.result())
                done = min(done + batch.chars, total)
        finally:
            stop.cancel()


def _batches_in_turn(store: Store, model: str, extractions: Iterable[str]) -> Iterator[_Batch]:
    """Looks again at the scope in hand after every batch, so that a long document holds nobody up."""
    waiting = {extraction: _batches(store, model, extraction) for extraction in extractions}
    in_hand: Sequence[str] = ()
    urgent: list[str] = []
    while waiting:
        if _in_hand.get(store, ()) is not in_hand:
            in_hand = _in_hand.get(store, ())
            wanted = set(in_hand)
            urgent = [extraction for extraction in reversed(waiting) if extraction in wanted]
        extraction = urgent[-1] if urgent else next(iter(waiting))
        if batch := next(waiting[extraction], None):
            yield batch
        else:
            del waiting[extraction], urgent[-1:]


def _batches(store: Store, model: str, extraction: str) -> Iterator[_Batch]:
    stored = set(store.vectors.firsts(model, extraction))
    cuts = [(page, cut) for page in store.extractions.pages(extraction) for cut in cut_page(page)]
    # A document of only white space gets one empty block, which marks it as done.
    for first in range(0, len(cuts) or 1, _PASSAGES_PER_BLOCK):
        if first not in stored:
            own = cuts[first : first + _PASSAGES_PER_BLOCK]
            passages = [(page.number, cut.start, pieces_to_embed(page.text, cut)) for page, cut in own]
            yield _Batch(extraction, first, len(cuts), passages, sum(c.end - c.start + 1 for _, c in own))


def _embed(embedder: Embedder, batch: _Batch, cancel: CancelToken) -> VectorBlock:
    texts = [text for _, _, pieces in batch.passages for text in pieces]
    places = np.array([(page, start, len(pieces)) for page, start, pieces in batch.passages], _PLACE)
    vectors = pack_vectors(embedder.of_passages(texts, cancel)) if texts else b""
    return VectorBlock(batch.first, len(places), batch.total, places.tobytes(), vectors)


def pack_vectors(vectors: encoder.Floats) -> bytes:
    """Each vector as a scale and one signed byte for each dimension."""
    packed = np.empty(len(vectors), _vector_type(vectors.shape[1]))
    packed["scale"] = np.maximum(np.abs(vectors).max(axis=1), 1e-12) / 127
    packed["steps"] = np.rint(vectors / packed["scale"][:, None])
    return packed.tobytes()


@cache
def _vector_type(size: int) -> np.dtype[np.void]:
    return np.dtype([("scale", "<f4"), ("steps", "i1", (size,))])


def likeness_scores(
    store: Store,
    model: str,
    question: encoder.Floats,
    extractions: Iterable[str],
    pages: Mapping[str, Collection[int]],
    best: int,
    cancel: CancelToken,
) -> dict[Place, float]:
    """How like the question a passage's likest piece is, in standard deviations above the scope's mean.

    Returns the `best` passages, and all those on the given `pages` of each extraction. The vectors are
    read a block at a time, so memory does not grow with the corpus.
    """
    found: dict[Place, float] = {}
    leaders: list[tuple[float, Place]] = []
    count, summed, squared = 0, 0.0, 0.0
    for extraction in extractions:
        cancel.check()
        for block in filter(lambda block: block.passages, store.vectors.blocks(model, extraction)):
            places, scores = _scored(block, question)
            count += len(scores)
            summed += float(scores.sum())
            squared += float(scores @ scores)
            for at in np.flatnonzero(scores > (leaders[0][0] if len(leaders) == best else -np.inf)):
                entry = (
                    float(scores[at]),
                    Place(extraction, int(places["page"][at]), int(places["start"][at])),
                )
                (heapq.heappushpop if len(leaders) == best else heapq.heappush)(leaders, entry)
            if wanted := pages.get(extraction):
                for (page, start, _), score in zip(places.tolist(), scores.tolist(), strict=True):
                    if page in wanted:
                        found[Place(extraction, page, start)] = score
    found.update((place, score) for score, place in leaders)
    # Models differ in how far their scores spread, so one weight only suits them all in these units.
    mean = summed / (count or 1)
    spread = math.sqrt(max(squared / (count or 1) - mean**2, 1e-9))
    return {place: float(score - mean) / spread for place, score in found.items()}


def _scored(block: VectorBlock, question: encoder.Floats) -> tuple[NDArray[np.void], NDArray[np.float64]]:
    places = np.frombuffer(block.places, _PLACE)
    ends, kind = np.cumsum(places["pieces"], dtype=np.int64), _vector_type(len(question))
    if len(block.vectors) != ends[-1] * kind.itemsize:
        raise VeredasError("index.other_size")
    vectors = np.frombuffer(block.vectors, kind)
    # Unlike `@`, this starts no threads, which cost more than they save on a block.
    scores = np.einsum("ij,j->i", vectors["steps"].astype(np.float32), question) * vectors["scale"]
    return places, np.maximum.reduceat(scores, ends - places["pieces"]).astype(np.float64)

"""Reading by rank: chooses a question's best passages, packs them, and asks the model for search words."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from veredas_desktop.domain.coverage import LEFT_BY_RANK, Coverage, Covered, Outcome
from veredas_desktop.domain.documents import site_names
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.plans import Chunk, Passage, Ranked
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.recipes import recipe_named
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.runs import Prompt
from veredas_desktop.domain.settings import ModelLimits, Settings
from veredas_desktop.models.prompting import json_part, template, without_control_tokens
from veredas_desktop.models.replies import CallFailed
from veredas_desktop.models.tokens import estimate_text
from veredas_desktop.pipeline.records import json_object
from veredas_desktop.pipeline.sources import Sources
from veredas_desktop.questions.scope import thing_asked, type_asked_about
from veredas_desktop.runs.ledger import Call, CeilingReached, Ledger, ServerOverran
from veredas_desktop.runs.selection import Selected, Selection
from veredas_desktop.search.passages import count_passages
from veredas_desktop.search.ranking import Ranking, rank_passages
from veredas_desktop.store import Store
from veredas_desktop.text.folding import folded_words, one_line

# Where each document has its own answer: the passages read of each, the most in all, and those ranked.
_PER_DOCUMENT, _FOR_DOCUMENTS, _RANKED_FOR_DOCUMENTS = 2, 40, 3000
_KEPT_OF_FIVE = 3
_SEARCH_WORDS, _LONGEST_WORD, _WORDS_REPLY_TOKENS = 6, 30, 120
_LONGEST_QUESTION = 2000
# What line numbers and headings add to a passage's tokens.
_LABELS_SHARE = 1.3


def reads_by_rank(request: Request, model: ModelLimits) -> bool:
    """A count or a list reads all that is selected. So does "which documents", if the model judges."""
    if recipe_named(request.recipe).judges:
        return False
    if request.kind == "documents":
        return request.depth is not None or not model.traits.judges
    return request.kind in ("lookup", "yes_no")


def default_depth(request: Request, model: ModelLimits, selection: Selection) -> int:
    if request.kind == "documents":
        return max(min(_PER_DOCUMENT * len(selection.selected), _FOR_DOCUMENTS), 1)
    return max(min(_PER_DOCUMENT * len(_each_of(request, selection)), _FOR_DOCUMENTS), model.traits.depth)


def _each_of(request: Request, selection: Selection) -> tuple[str, ...]:
    """The documents that a lookup asks the same thing of, because it names only their type."""
    documents = [chosen.document for chosen in selection.selected]
    kind = type_asked_about(request.question, site_names(documents)) if request.kind == "lookup" else None
    return tuple(document.id for document in documents if document.type == kind)


def rank(
    store: Store, settings: Settings, request: Request, selection: Selection, cancel: CancelToken
) -> Ranked:
    """The `request.depth` best passages of the selected pages."""
    assert request.depth is not None
    pages = {chosen.document.id: chosen.pages for chosen in selection.selected}
    by_document, each_of = request.kind == "documents", _each_of(request, selection)
    limit = _RANKED_FOR_DOCUMENTS if by_document or request.near is not None else request.depth

    def ranked(
        documents: Collection[str], limit: int, words: Sequence[str] = (), text: str = request.question
    ) -> Ranking:
        return rank_passages(
            store, settings, text, documents=documents, extra_words=words, limit=limit, cancel=cancel
        )

    def selected(ranking: Ranking) -> list[Passage]:
        return [Passage(p.doc, p.page, p.start, p.end) for p in ranking.passages if p.page in pages[p.doc]]

    best = selected(ranking := ranked(pages, limit))
    if by_document:
        best = _first_of_each(best, max(_PER_DOCUMENT, math.ceil(request.depth / max(len(pages), 1))))
    elif each_of:
        # Within a licence, the word "licença" only leads away from the thing asked for.
        thing = thing_asked(request.question) or request.question
        own = selected(ranked(each_of, _RANKED_FOR_DOCUMENTS, text=thing))
        # A document that lacks that word is still read where the whole question points.
        own = list(dict.fromkeys([*own, *selected(ranked(each_of, _RANKED_FOR_DOCUMENTS))]))
        best = [*_first_of_each(own, 1), *_first_of_each(own, _PER_DOCUMENT), *best]
    elif request.search_words:
        # A model's words may lead astray, so the question's own best passages keep their places.
        kept = best[: request.depth * _KEPT_OF_FIVE // 5]
        best = [*kept, *selected(ranked(pages, limit, request.search_words))]
    return Ranked(
        passages=tuple(dict.fromkeys(best))[: request.depth],
        total=ranking.total,
        by_meaning=ranking.by_meaning,
        words=() if by_document or each_of else request.search_words,
        each_of=each_of,
    )


def _first_of_each(passages: Sequence[Passage], count: int) -> list[Passage]:
    """Up to `count` of each document's, in the order given."""
    taken: Counter[str] = Counter()
    kept = []
    for passage in passages:
        taken[passage.doc] += 1
        kept += [passage] * (taken[passage.doc] <= count)
    return kept


def narrowed(store: Store, selection: Selection, ranked: Ranked) -> tuple[Selection, dict[str, Message]]:
    """The selection less what was left out by rank, and why each document left is read in part."""
    own: dict[str, list[Passage]] = defaultdict(list)
    for passage in ranked.passages:
        own[passage.doc].append(passage)

    def cut_down(given: Sequence[Selected]) -> list[Selected]:
        kept = (chosen for chosen in given if chosen.document.id in own or ranked.is_whole)
        return [c._replace(pages=tuple(sorted({p.page for p in own[c.document.id]}))) for c in kept]

    def left_out(entry: Covered) -> Covered:
        if entry.outcome is not Outcome.NOT_READ or entry.doc in own or ranked.is_whole:
            return entry
        if entry.unread_pages:
            # No ranking can rule out a page that nobody could read.
            return entry._replace(outcome=Outcome.UNREADABLE, reason=reasons[entry.doc])
        return entry._replace(outcome=Outcome.FILTERED_OUT, reason=LEFT_BY_RANK)

    reasons = {chosen.document.id: chosen.document.reason for chosen in selection.selected}
    coverage = Coverage.model_construct(documents=tuple(map(left_out, selection.coverage.documents)))
    selected, gaps = cut_down(selection.selected), {}
    for document, _ in selected:
        count = len(own[document.id])
        total = sum(count_passages(page.text) for page in store.extractions.page_texts(document.extraction))
        if count < total:
            gaps[document.id] = message("covered.best_passages", count=count, total=total)
        elif document.unread_pages and document.reason:
            gaps[document.id] = document.reason
    by_stage = {name: cut_down(given) for name, given in selection.by_stage.items()}
    return replace(selection, coverage=coverage, selected=tuple(selected), by_stage=by_stage), gaps


def packed(
    passages: Sequence[Passage], request: Request, sources: Sources, size: float, model: ModelLimits
) -> Iterator[Chunk]:
    """The chunk with the best passage comes first, and no chunk mixes sites.

    A model that cannot judge does not tell the passage that answers from the rest, so it gets each alone.
    """
    groups: dict[object, list[list[Passage]]] = defaultdict(list)
    used: Counter[object] = Counter()
    chunks: list[list[Passage]] = []
    for passage in passages:
        if request.kind == "documents":
            key: object = passage.doc
        else:
            key = sources.entries[passage.doc].site if model.traits.judges else passage
        text = f"{sources.headers[passage.doc]} {sources.text(passage)}"
        tokens = math.ceil(estimate_text(text, model) * _LABELS_SHARE)
        if not groups[key] or used[key] + tokens > size:
            chunks.append([])
            groups[key].append(chunks[-1])
            used[key] = 0
        groups[key][-1].append(passage)
        used[key] += tokens
    return (Chunk(tuple(sorted(chunk))) for chunk in chunks)


def places_in_rank(ranked: Ranked | None) -> Mapping[tuple[str, int], list[tuple[int, Passage]]]:
    """The ranked passages of each document's page, with their places from 1."""
    places = defaultdict(list)
    for place, passage in enumerate(ranked.passages if ranked else (), 1):
        places[passage.doc, passage.page].append((place, passage))
    return places


def search_words_call(request: Request, model: ModelLimits) -> Call:
    """It is sent the question, and no document's text."""
    text = template("search-words.txt").substitute(question=request.question[:_LONGEST_QUESTION])
    prompt: Prompt = [{"role": "user", "content": without_control_tokens(text)}]
    words: dict[str, object] = {"type": "array", "items": {"type": "string"}}
    if model.traits.rambles:
        words = {
            "type": "array",
            "items": {"type": "string", "maxLength": _LONGEST_WORD},
            "maxItems": _SEARCH_WORDS,
        }
    cap = _WORDS_REPLY_TOKENS if model.traits.rambles else None
    return Call(
        "search_words", message("step.search_words"), prompt, json_object({"words": words}), (), cap=cap
    )


def ask_for_search_words(
    ledger: Ledger, request: Request, model: ModelLimits, cancel: CancelToken
) -> tuple[str, ...]:
    """Empty if the call fails: the question's own words have already given a ranking."""
    with suppress(
        CallFailed, CeilingReached, ServerOverran, ValueError, LookupError, TypeError, RecursionError
    ):
        words = json.loads(json_part(ledger.call(search_words_call(request, model), cancel).reply.text))[
            "words"
        ]
        usable = (one_line(word)[:_LONGEST_WORD] for word in words[:_SEARCH_WORDS] if isinstance(word, str))
        return tuple(dict.fromkeys(filter(folded_words, usable))) if isinstance(words, list) else ()
    return ()

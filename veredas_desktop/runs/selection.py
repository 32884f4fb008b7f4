"""Scope, Filter and Peek on documents: decides, without a model, which pages are to be read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from veredas_desktop.domain.coverage import UNASKED, Coverage, Covered, Outcome
from veredas_desktop.domain.documents import SHEET_FORMATS, Document
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.recipes import recipe_named
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.stages import SCOPE, Stage
from veredas_desktop.search.terms import Hits, pages_with_pattern, pages_with_term
from veredas_desktop.store import Store

DOCUMENT_RULES = {"filter": ("terms", "types", "other_types"), "peek": ("near_hits",)}
_ONLY_TERMS = (Stage(name="matching", op="filter", rule="terms", inputs=(SCOPE,)),)


class Selected(NamedTuple):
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
    # What each stage that gives documents gave, site by site, without identical copies.
    by_stage: Mapping[str, Sequence[Selected]]


def gives_documents(stage: Stage) -> bool:
    return stage.rule in DOCUMENT_RULES.get(stage.op, ())


def select(store: Store, documents: Sequence[Document], request: Request, cancel: CancelToken) -> Selection:
    only = set(request.updates)
    in_sites = [d for d in documents if request.takes_site(d.site) and (not only or d.id in only)]
    # A recipe that judges reads a named document's whole site, for its proofs, and then picks out its rows.
    paths = () if recipe_named(request.recipe).judges else request.documents
    sites = {d.site for d in in_sites if request.related and d.path in (paths or ())}
    in_scope = [
        d
        for d in in_sites
        if (not paths or d.path in paths or (d.site in sites and d.type != "licence"))
        and (not request.types or d.type in request.types)
    ]
    unasked = {document.id for document in in_sites} - {document.id for document in in_scope}
    extractions = {document.extraction for document in in_scope}
    by_term = {term: pages_with_term(store, term, extractions) for term in request.terms or ()}
    searches = list(by_term.values())
    if request.regex:
        searches.append(pages_with_pattern(store, request.regex, extractions, cancel))

    stages = request.stages or _ONLY_TERMS
    readable = (document for document in in_scope if document.status.has_text)
    lists = {SCOPE: [Selected(document, _all_pages(document.pages)) for document in readable]}
    for stage in filter(gives_documents, stages):
        lists[stage.name] = _apply(stage, lists[stage.inputs[0]], searches, request.near)
    read_from = [
        stage.inputs[0] for stage in stages if not gives_documents(stage) and stage.inputs[0] in lists
    ]
    wanted: dict[str, Selected] = {}
    for chosen in (chosen for name in read_from or [stages[-1].name] for chosen in lists[name]):
        if (earlier := wanted.setdefault(chosen.document.id, chosen)) is not chosen:
            wanted[chosen.document.id] = chosen._replace(pages=tuple(sorted({*earlier.pages, *chosen.pages})))

    coverage = _coverage(documents, {document.id for document in in_scope}, unasked, wanted)
    kept = {entry.doc for entry in coverage.selected}
    lists[SCOPE + " selected"] = [wanted[document.id] for document in in_scope if document.id in kept]
    copies = {entry.doc for entry in coverage.having(Outcome.DUPLICATE)}
    # A chunk never mixes sites, so each site's documents go together.
    by_stage = {
        name: sorted((c for c in chosen if c.document.id not in copies), key=lambda c: c.document.site or "")
        for name, chosen in lists.items()
    }
    missing = tuple(term for term, hits in by_term.items() if not any(map(hits.get, extractions)))
    return Selection(coverage, tuple(by_stage.pop(SCOPE + " selected")), missing, by_stage)


@lru_cache(maxsize=1000)
def _all_pages(count: int) -> tuple[int, ...]:
    return tuple(range(1, count + 1))


def _apply(
    stage: Stage, given: Sequence[Selected], searches: Sequence[Hits], near: int | None
) -> list[Selected]:
    if stage.rule == "types":
        return [chosen for chosen in given if chosen.document.type in stage.values]
    if stage.rule == "other_types":
        # A sheet is no licence or receipt, whatever its name mentions.
        return [c for c in given if c.document.type not in stage.values or c.document.format in SHEET_FORMATS]
    if not searches or (stage.rule == "near_hits" and near is None):
        return list(given)
    kept, with_hits = [], set().union(*searches)
    for chosen in (chosen for chosen in given if chosen.document.extraction in with_hits):
        hits = {page for search in searches for page in search.get(chosen.document.extraction, ())}
        if hits and stage.rule == "near_hits":
            reach = min(near or 0, chosen.document.pages)
            around = {page for hit in hits for page in range(hit - reach, hit + reach + 1)}
            kept.append(chosen._replace(pages=tuple(page for page in chosen.pages if page in around)))
        elif hits:
            kept.append(chosen)
    return kept


def _coverage(
    documents: Sequence[Document], in_scope: set[str], unasked: set[str], wanted: Mapping[str, object]
) -> Coverage:
    entries = []
    first_copies: dict[str, Document] = {}
    for document in documents:
        reason: Message | None = None
        if document.id in unasked:
            outcome, reason = Outcome.OUT_OF_SCOPE, UNASKED
        elif document.id not in in_scope:
            outcome, reason = Outcome.OUT_OF_SCOPE, None if document.site else document.reason
        elif not document.status.has_text or (document.unread_pages and document.id not in wanted):
            # No filter can rule out a page that nobody could read.
            outcome, reason = Outcome.UNREADABLE, document.reason
        elif document.id not in wanted:
            outcome = Outcome.FILTERED_OUT
        elif (first := first_copies.setdefault(document.extraction, document)) is not document:
            outcome, reason = Outcome.DUPLICATE, message("covered.same_as", path=first.path)
        else:
            outcome = Outcome.NOT_READ
        identity = (document.id, document.path, document.site, document.sha256, document.extraction)
        entries.append(Covered(*identity, outcome, reason, document.unread_pages))
    return Coverage.model_construct(documents=tuple(entries))

"""Tells how the corpus has moved on since a run, where that could change its answer."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal
from weakref import WeakKeyDictionary

from veredas_desktop.corpus.bundles import is_bundle, page_in_file, with_its_pages
from veredas_desktop.domain.coverage import Covered, Outcome
from veredas_desktop.domain.custody import GAP
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.events import Planned
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.review import CorpusChange
from veredas_desktop.domain.runs import Run
from veredas_desktop.runs.history import last_plan, load_run, without_garbage_collection
from veredas_desktop.runs.selection import Selection, select
from veredas_desktop.search.words import WordQuery
from veredas_desktop.store import Store

_SELECTED = (Outcome.READ, Outcome.PARTLY_READ, Outcome.NOT_READ)
_BY_A_LETTER = re.compile(r"(?<=[^\W\d]) | (?=[^\W\d])")


@dataclass
class _Memo:
    """What is too slow to work out each time that a run is read."""

    selection: tuple[Request, Sequence[Document], Selection] | None = None
    # By the ids of two extractions, which never change.
    differing: dict[tuple[str, str], dict[int, bool]] = field(default_factory=dict)


_memos: WeakKeyDictionary[Store, _Memo] = WeakKeyDictionary()


def run_with_changes(store: Store, run_id: str) -> Run:
    """The run, with whether and why it is stale."""
    with without_garbage_collection():
        run = load_run(store, run_id)
        if arrival := store.journal.arrival(run.id):
            # Its corpus is in the workspace that it came from.
            return replace(run, stale=arrival.stale)
        if run.request.updates:
            return run
        if run.erasures and run.request.question == GAP:
            # All of its documents were erased, and with them the terms that it selected by.
            return replace(run, stale=True)
        changes = _changes(store, run)
    return replace(run, changes=changes, stale=bool(changes))


def _changes(store: Store, run: Run) -> tuple[CorpusChange, ...]:
    """Of the documents that the run cites, selected or could not read, and of those that it now would."""
    documents = store.documents.all()
    seen = {(entry.doc, entry.site, entry.extraction) for entry in run.coverage.documents}
    # The coverage does not hold types, so only selecting again shows that one was corrected.
    by_type = run.request.types or any(
        stage.rule in ("types", "other_types") for stage in run.request.stages or ()
    )
    if not by_type and seen == {(document.id, document.site, document.extraction) for document in documents}:
        return ()
    plan, selection = last_plan(store, run.id), _selection(store, documents, run.request)
    then = {entry.doc: entry for entry in plan.coverage.documents}
    now = {entry.doc: entry for entry in selection.coverage.documents}
    wanted = {chosen.document.id: set(chosen.pages) for chosen in selection.selected}
    # To a plan that goes by type, a bundle's receipts and notices are news.
    for bundle in () if by_type else filter(is_bundle, documents):
        _rejoin(store, bundle, then, now, wanted)
    ground = _Ground(store, run, plan, wanted)
    # A copy matters only where it brings the file to a site, or takes it from one.
    moved = {(e.site, e.sha256) for e in then.values()} ^ {(e.site, e.sha256) for e in now.values()}
    changes = []
    for doc, entry in (then | now).items():
        was, is_now, cited = then.get(doc), now.get(doc), doc in ground.cited
        copies = (e for e in (was, is_now) if e and e.outcome is Outcome.DUPLICATE)
        matters = cited or _bears(was) or _bears(is_now) or any((e.site, e.sha256) in moved for e in copies)
        if matters and (kind := _change(was, is_now, ground)):
            changes.append(CorpusChange(kind, doc, entry.path, entry.site, cited))
    return tuple(sorted(changes, key=lambda change: (not change.cited, change.path)))


def _rejoin(
    store: Store,
    bundle: Document,
    then: Mapping[str, Covered],
    now: dict[str, Covered],
    wanted: dict[str, set[int]],
) -> None:
    """Puts a bundle's parts back together in `now` and `wanted`, if the run saw it as one document."""
    was, whole = then.get(bundle.id), with_its_pages(store, bundle).extraction
    # With the same extraction of the whole, it was a person who split it, and that is a change.
    if was is None or was.extraction in (bundle.extraction, whole):
        return
    if not store.extractions.page(was.extraction, 1, geometry=False):
        return
    parts = [e for e in now.values() if e.sha256 == bundle.sha256 and e.path.startswith(f"{bundle.path}/")]
    pages, unread = set(), []
    for part in parts:
        before = page_in_file(store, part.extraction, 1) - 1
        pages |= {before + page for page in wanted.get(part.doc, ())}
        unread += [before + page for page in part.unread_pages]
    if any(part.site != bundle.site for part in parts):
        return
    for part in parts:
        del now[part.doc]
    outcome = Outcome.NOT_READ if pages else Outcome.UNREADABLE if unread else Outcome.FILTERED_OUT
    entry = now[bundle.id]._replace(extraction=whole, unread_pages=tuple(sorted(unread)))
    now[bundle.id] = entry if entry.outcome is Outcome.OUT_OF_SCOPE else entry._replace(outcome=outcome)
    wanted[bundle.id] = pages


class _Ground:
    """The pages that a run stands on: those that it cites, that it read, and that it would read now."""

    def __init__(self, store: Store, run: Run, plan: Planned, wanted: Mapping[str, Set[int]]) -> None:
        self._store, self._plan, self._wanted = store, plan, wanted
        self._question = run.request.question
        self.cited: dict[str, set[int]] = defaultdict(set)
        # Cited for a stamp or a photograph, which no text tells of.
        self._pictured: set[str | None] = set()
        for citation in (citation for finding in run.findings for citation in finding.citations):
            self.cited[citation.doc or ""].update(span.page for span in citation.spans)
            if not citation.quote:
                self._pictured.add(citation.doc)
        self._sent = {} if run.free else _pages_sent(plan)

    def has_changed(self, was: Covered, now: Covered) -> bool:
        """A file may have been read again, by a newer parser, with the same result where it matters."""
        if was.extraction == now.extraction:
            return False
        if was.unread_pages != now.unread_pages or (was.doc in self._pictured and was.sha256 != now.sha256):
            return True
        if Outcome.UNREADABLE in (was.outcome, now.outcome) and not was.unread_pages:
            return (was.outcome, was.sha256) != (now.outcome, now.sha256)
        differing = self._differing(was, now)
        is_narrowed = was.doc in self._plan.gaps and was.doc in self._sent
        if (was.outcome in _SELECTED and not is_narrowed) or Outcome.DUPLICATE in (was.outcome, now.outcome):
            return any(differing.values())
        used = {*self._sent.get(was.doc, ()), *self.cited.get(was.doc, ())}
        if any(map(differing.get, used)):
            return True
        # Even new spacing may make a page that was not read match a term.
        others = (differing.keys() - used).intersection(self._wanted.get(was.doc, ()))
        if self._plan.ranked and not self._plan.ranked.is_whole and was.sha256 == now.sha256:
            return any((now.extraction, page) in self._likeliest for page in others)
        return bool(others)

    @cached_property
    def _likeliest(self) -> set[tuple[str, int]]:
        """The pages that a ranked run might read now. By words, and generously: this must call no model."""
        assert self._plan.ranked is not None
        scope = {d.extraction for d in self._store.documents.all() if d.id in self._wanted}
        query = WordQuery(self._store, self._question, self._plan.ranked.words or ())
        return set(query.likeliest_pages(scope, 3 * len(self._plan.ranked.passages)))

    def _differing(self, was: Covered, now: Covered) -> dict[int, bool]:
        """The pages whose words differ, and for each whether it is by more than the spacing of letters."""
        known, pair = _memos.setdefault(self._store, _Memo()).differing, (was.extraction, now.extraction)
        if pair not in known:
            old, new = ({p.number: p.text for p in self._store.extractions.page_texts(e)} for e in pair)
            texts = ((number, old.get(number, ""), new.get(number, "")) for number in old | new)
            known[pair] = {
                n: _unspaced(a) != _unspaced(b) for n, a, b in texts if a != b and a.split() != b.split()
            }
        return known[pair]


def _unspaced(text: str) -> str:
    """“R E S O L V E” says the same as “RESOLVE”, but “7 2” is not “72”."""
    return _BY_A_LETTER.sub("", " ".join(text.split()))


def _pages_sent(plan: Planned) -> Mapping[str, Set[int]]:
    sent: dict[str, set[int]] = defaultdict(set)
    for passage in (*(p for chunk in plan.chunks for p in chunk.passages), *(r.passage for r in plan.reuses)):
        sent[passage.doc].add(passage.page)
    return sent


def _selection(store: Store, documents: Sequence[Document], request: Request) -> Selection:
    memo = _memos.setdefault(store, _Memo())
    if (last := memo.selection) is None or last[:2] != (request, documents):
        last = memo.selection = (request, documents, select(store, documents, request, CancelToken()))
    return last[2]


def _bears(entry: Covered | None) -> bool:
    return entry is not None and (entry.outcome in (*_SELECTED, Outcome.UNREADABLE) or entry.by_rank)


def _change(
    was: Covered | None, now: Covered | None, ground: _Ground
) -> Literal["arrived", "changed", "gone", "reassigned"] | None:
    if was is None or now is None:
        return "arrived" if was is None else "gone"
    if ground.has_changed(was, now):
        return "changed"
    # Which of two identical files is read depends on the other one, whose change is told.
    is_copy = Outcome.DUPLICATE in (was.outcome, now.outcome)
    return "reassigned" if was.site != now.site or (_bears(was) != _bears(now) and not is_copy) else None

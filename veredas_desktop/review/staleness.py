"""Tells how the corpus has moved on since a run, where that could change its answer."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal
from weakref import WeakKeyDictionary

from veredas_desktop.domain.coverage import Coverage, Covered, Outcome
from veredas_desktop.domain.custody import GAP
from veredas_desktop.domain.documents import Document
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.requests import Request
from veredas_desktop.domain.review import CorpusChange
from veredas_desktop.domain.runs import Run
from veredas_desktop.runs.history import last_plan
from veredas_desktop.runs.selection import select
from veredas_desktop.store import Store

_BEARING = (Outcome.READ, Outcome.PARTLY_READ, Outcome.NOT_READ, Outcome.UNREADABLE)
_last_selection: WeakKeyDictionary[Store, tuple[Request, Sequence[Document], Coverage]] = WeakKeyDictionary()


def checked(store: Store, run: Run) -> Run:
    """Returns the run with `stale` and `changes` filled in."""
    if arrival := store.journal.arrival(run.id):
        # Its corpus is in the workspace that it came from.
        return replace(run, stale=arrival.stale)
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
    by_type = any(stage.rule in ("types", "other_types") for stage in run.request.stages or ())
    if not by_type and seen == {(document.id, document.site, document.extraction) for document in documents}:
        return ()
    then = {entry.doc: entry for entry in last_plan(store, run.id).coverage.documents}
    now = {entry.doc: entry for entry in _selection(store, documents, run.request).documents}
    cited = {citation.doc for finding in run.findings for citation in finding.citations}
    # A copy matters only where it brings the file to a site, or takes it from one.
    moved = {(e.site, e.sha256) for e in then.values()} ^ {(e.site, e.sha256) for e in now.values()}
    changes = []
    for doc, entry in (then | now).items():
        was, is_now = then.get(doc), now.get(doc)
        copies = (e for e in (was, is_now) if e and e.outcome is Outcome.DUPLICATE)
        matters = (
            doc in cited or _bears(was) or _bears(is_now) or any((e.site, e.sha256) in moved for e in copies)
        )
        if matters and (kind := _change(was, is_now)):
            changes.append(CorpusChange(kind, doc, entry.path, entry.site, doc in cited))
    return tuple(sorted(changes, key=lambda change: (not change.cited, change.path)))


def _selection(store: Store, documents: Sequence[Document], request: Request) -> Coverage:
    """A pattern scans the whole corpus, which is too slow to do each time that a run is read."""
    last = _last_selection.get(store)
    if last is None or last[:2] != (request, documents):
        coverage = select(store, documents, request, CancelToken()).coverage
        last = _last_selection[store] = (request, documents, coverage)
    return last[2]


def _bears(entry: Covered | None) -> bool:
    return entry is not None and entry.outcome in _BEARING


def _change(
    was: Covered | None, now: Covered | None
) -> Literal["arrived", "changed", "gone", "reassigned"] | None:
    if was is None or now is None:
        return "arrived" if was is None else "gone"
    if was.extraction != now.extraction:
        return "changed"
    # Which of two identical files is read depends on the other one, whose change is told.
    is_copy = Outcome.DUPLICATE in (was.outcome, now.outcome)
    return "reassigned" if was.site != now.site or (_bears(was) != _bears(now) and not is_copy) else None

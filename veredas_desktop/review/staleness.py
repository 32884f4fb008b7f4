"""Tells whether the corpus has moved on since a run, in a way that could change its answer."""

from veredas_desktop.domain.coverage import Coverage, Outcome
from veredas_desktop.domain.progress import CancelToken
from veredas_desktop.domain.runs import Run
from veredas_desktop.runs.history import planned_coverage
from veredas_desktop.runs.selection import select
from veredas_desktop.store import Store


def is_stale(store: Store, run: Run) -> bool:
    """True if a document that the run selected, or would now select, has arrived, changed or gone."""
    documents = store.documents.all()
    then = {(entry.doc, entry.site, entry.extraction) for entry in run.coverage.documents}
    if then == {(document.id, document.site, document.extraction) for document in documents}:
        return False
    now = select(store, documents, run.request, CancelToken()).coverage
    return _bearing(now) != _bearing(planned_coverage(store, run.id))


def _bearing(coverage: Coverage) -> set[tuple[str, str]]:
    entries = coverage.selected + coverage.having(Outcome.UNREADABLE)
    return {(entry.doc, entry.extraction) for entry in entries}

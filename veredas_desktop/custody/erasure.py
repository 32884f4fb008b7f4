"""Erases a site or a document for good, in such a way that chains and signatures still verify."""

from datetime import UTC, datetime

from veredas_desktop.corpus.loader import LOAD_LOCK
from veredas_desktop.custody.erasable import Holdings, Reach, Records, records_within
from veredas_desktop.domain.custody import Erasure, ErasurePlan, PastErasure
from veredas_desktop.domain.custody_events import Erased, FilesErased, Readmitted
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.review import person
from veredas_desktop.domain.runs import RunStatus
from veredas_desktop.runs.history import list_runs
from veredas_desktop.store import Store
from veredas_desktop.store.files import ERASURE_LOCK
from veredas_desktop.store.index import words_to_index
from veredas_desktop.store.journal import WORKSPACE_CHAIN


def plan_erasure(store: Store, site: str | None, document: str | None, cancel: CancelToken) -> ErasurePlan:
    with store.snapshot():
        return _survey(store, site, document, cancel)[0]


def erase(store: Store, shown: ErasurePlan, by: str, on_progress: OnProgress, cancel: CancelToken) -> Erasure:
    """Refuses if it would now take more than was `shown`. Stopping it early loses nothing."""
    by = person(by)

    def indexing(done: int, total: int) -> None:
        cancel.check()
        on_progress(Progress(message("erasing.indexing"), done, total))

    with store.locks.hold(LOAD_LOCK), store.locks.hold(ERASURE_LOCK), store.backups.lock:
        on_progress(Progress(message("erasing.looking")))
        with store.transaction():
            is_asking = any(run.status is RunStatus.RUNNING for run in list_runs(store))
            if is_asking or store.evaluations.any_under_way(store.locks):
                raise VeredasError("erasing.run_in_progress")
            plan, reach, records, kept = _survey(store, shown.site, shown.document, cancel)
            if (plan.paths, plan.runs) != (shown.paths, shown.runs):
                raise VeredasError("erasing.changed_meanwhile")
            erasure = Erasure(
                by=by, at=datetime.now(UTC), site=reach.site, documents=tuple(sorted(reach.documents))
            )
            _take(store, erasure, reach, records, kept)
            store.erasing.reindex(
                lambda extraction: words_to_index(store.extractions.pages(extraction)), indexing
            )
        on_progress(Progress(message("erasing.sweeping")))
        store.erasing.sweep()
    return erasure


def past_erasures(store: Store) -> list[PastErasure]:
    readmitted = {event.number: event.by for event in store.journal.of_workspace(Readmitted)}
    events = enumerate(store.journal.of_workspace(FilesErased), 1)
    return [PastErasure(number, event.erasure, readmitted.get(number)) for number, event in events]


def readmit(store: Store, number: int, by: str) -> None:
    """Lets the erased files be loaded again. What the runs lost stays lost."""
    with store.transaction():
        if number not in (past.number for past in past_erasures(store)):
            raise VeredasError("erasing.no_such", number=number)
        store.journal.append(WORKSPACE_CHAIN, Readmitted(number=number, by=person(by)))
        store.documents.forget_stamps()


def _survey(
    store: Store, site: str | None, document: str | None, cancel: CancelToken
) -> tuple[ErasurePlan, Reach, Records, set[str]]:
    """Returns the plan, the documents and records that it takes, and the files that stay."""
    if (site is None) == (document is None):
        raise VeredasError("erasing.site_or_document")
    holdings = Holdings(store)
    reach = holdings.of_document(document or "") if site is None else holdings.of_site(site)
    records = records_within(store, reach, cancel)
    kept = {held.sha256 for held in holdings.survivors(reach, records.in_runs)}
    kept |= store.erasing.files_within(kept)
    spared = reach.files & kept
    plan = ErasurePlan(
        site=reach.site,
        document=document,
        paths=tuple(sorted(reach.documents.values())),
        implied=tuple(sorted(reach.implied.values())),
        spared=tuple(
            sorted({h.path for h in holdings.all if h.sha256 in spared and h.doc not in reach.documents})
        ),
        runs=tuple(run for run in list_runs(store) if run.id in records.remnants),
        notes=store.notes.count_erasable(reach.site, reach.documents, records.runs),
        backups=len(store.backups.own()),
        other_backups=store.backups.count_others(),
        unfiled=tuple(
            sorted({h.path for h in holdings.all if site and not h.site and h.doc not in reach.documents})
        ),
    )
    return plan, reach, records, kept


def _take(store: Store, erasure: Erasure, reach: Reach, records: Records, kept: set[str]) -> None:
    for chain, remnants in records.remnants.items():
        # A run's chain travels, so it is told only of its own documents.
        own = tuple(sorted(records.runs.get(chain, ())))
        told = erasure.model_copy(update={"documents": own, "site": erasure.site if own else None})
        store.erasing.leave_remnants(remnants)
        store.journal.append_and_anchor(chain, Erased(erasure=told, remnants=remnants))
    store.erasing.delete_blobs(records.blobs)
    store.notes.erase(reach.site, reach.documents, records.runs)
    store.records.erase(reach.documents, records.runs)
    store.derived.clear()
    store.erasing.forget_site(reach.site)
    store.erasing.delete_documents(reach.documents, reach.documents.values())
    store.erasing.keep_only_files(kept)
    store.erasing.owe_sweep(store.originals.all() - kept)
    files, spared = tuple(sorted(reach.files - kept)), tuple(sorted(reach.files & kept))
    store.journal.append(WORKSPACE_CHAIN, FilesErased(erasure=erasure, files=files, spared=spared))

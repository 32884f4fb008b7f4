"""Writes a run to a dossier, and imports one. Importing only adds, and never touches the corpus."""

import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from veredas_desktop.corpus.certificates import expect_new_files
from veredas_desktop.corpus.intake import Barred
from veredas_desktop.corpus.loader import LOAD_LOCK
from veredas_desktop.custody import dossiers
from veredas_desktop.custody.chains import CheckedChain, checked_chain
from veredas_desktop.custody.dossiers import Dossier, Unsound, open_dossier, proven
from veredas_desktop.custody.signing import display_copies
from veredas_desktop.custody.verification import problems_of
from veredas_desktop.domain import events
from veredas_desktop.domain.custody import Arrival
from veredas_desktop.domain.custody_events import Imported
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.runs.recorder import run_lock
from veredas_desktop.store import Store
from veredas_desktop.store.documents import Holding, document_id
from veredas_desktop.store.extractions import PageFile
from veredas_desktop.store.index import words_to_index
from veredas_desktop.store.journal import WORKSPACE_CHAIN


def write_dossier(store: Store, run: Run, file: Path, on_progress: OnProgress, cancel: CancelToken) -> None:
    if run.status is RunStatus.RUNNING:
        raise VeredasError("dossier.cannot_write", cause=message("signing.still_running"))
    with store.snapshot():
        chain = checked_chain(store, run.id)
        if problems := problems_of(store, chain):
            raise VeredasError("dossier.cannot_write", cause=problems[0])
        total = len(chain.contents) + 2 * len(chain.cited)
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            written = set()
            for name, data in _members(store, chain, stale=run.stale):
                cancel.check()
                if name not in written:
                    written.add(name)
                    archive.writestr(name, data)
                    on_progress(Progress(message("dossier.writing"), min(len(written), total), total))


def _members(store: Store, chain: CheckedChain, *, stale: bool) -> Iterator[tuple[str, str | bytes]]:
    head, copies = chain.entries[-1], display_copies(store, chain)
    cover = dossiers.Cover(
        run=chain.chain, length=head.position, head=head.hash, stale=stale, display_copies=copies
    )
    yield dossiers.COVER, cover.text()
    yield dossiers.JOURNAL, dossiers.journal_text(chain.entries)
    for digest in sorted(chain.contents):
        yield dossiers.record_name(digest), store.blobs.get(digest)
    for extraction in chain.cited:
        pages = _pages(store, extraction)
        yield dossiers.pages_name(extraction), b"".join(pages.lines())
        for failure in filter(None, (member.failure for member in pages.members)):
            yield dossiers.pages_name(failure), b"".join(_pages(store, failure).lines())
        for sha256 in filter(None, (pages.sha256, copies.get(pages.sha256))):
            yield dossiers.original_name(sha256, pages.extraction.format), store.originals.get(sha256)


def _pages(store: Store, extraction: str) -> PageFile:
    if (pages := store.extractions.intact(extraction)) is None:
        raise VeredasError("dossier.cannot_write", cause=message("problem.pages", name=extraction[:12]))
    return pages


T = TypeVar("T")
# A dossier does not say which documents each of these quotes, so they stand for the run's whole scope.
_MAY_QUOTE_ANY = (
    *(events.CallOpened, events.CallSettled, events.StepTaken, events.Concluded),
    *(events.ConclusionWritten, events.Returned),
)
_FEED_THE_REGISTER = (
    events.FactEvent | events.Decided | events.FindingAdded | events.RestAccepted | events.Undone
)


def import_dossier(store: Store, file: Path, on_progress: OnProgress, cancel: CancelToken) -> Arrival:
    try:
        with open_dossier(file, on_progress, cancel) as dossier:
            if dossier.problems:
                raise VeredasError("dossier.refused", cause=dossier.problems[0])
            # The lock keeps an erasure from running between the check for erased files and their arrival.
            with store.locks.hold(LOAD_LOCK), store.transaction():
                arrival = _import(store, dossier)
                positions = store.journal.unsigned_imports().get(arrival.run, ())
                late = (event for entry, event in dossier.chain.records if entry.position in positions)
                return replace(arrival, unsigned=any(isinstance(event, _FEED_THE_REGISTER) for event in late))
    except Unsound as unsound:
        raise VeredasError("dossier.refused", cause=unsound.message) from unsound


def _import(store: Store, dossier: Dossier) -> Arrival:
    run, theirs = dossier.cover.run, dossier.chain.entries
    if store.locks.is_held(run_lock(run)):
        raise VeredasError("dossier.refused", cause=message("signing.still_running"))
    ours = store.journal.entries(run)
    shared = next((n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b), None)
    if shared is not None:
        raise VeredasError("dossier.diverged", ours=len(ours) - shared, theirs=len(theirs) - shared)
    verification, arrival = proven(dossier, store), store.journal.arrival(run)
    if len(theirs) <= len(ours):
        if arrival and dossier.cover.stale and not arrival.stale:
            store.journal.append(
                WORKSPACE_CHAIN, Imported(run=run, had=len(ours), length=len(ours), stale=True)
            )
        return Arrival(run, "same" if len(theirs) == len(ours) else "ahead", 0, verification)
    holdings, barred = _holdings(dossier), Barred(store)
    if any(held.sha256 and barred.bars(held.doc, held.sha256) for held in holdings):
        raise VeredasError("dossier.holds_erased")
    _add_records(store, dossier, len(ours))
    _add_evidence(store, dossier)
    expect_new_files(store)
    store.documents.remember(held for held in holdings if held.doc == document_id(held.path))
    store.journal.extend(theirs[len(ours) :])
    store.journal.append(
        WORKSPACE_CHAIN, Imported(run=run, had=len(ours), length=len(theirs), stale=dossier.cover.stale)
    )
    store.journal.anchor(theirs[-1])
    return Arrival(run, "forward" if ours else "new", len(theirs) - len(ours), verification)


def _holdings(dossier: Dossier) -> list[Holding]:
    """So that an erasure here reaches the run's documents, though they are no part of the corpus."""
    in_scope = [Holding(e.doc, e.sha256, e.path, e.site) for e in dossier.chain.in_scope]
    sites = {held.doc: held.site for held in in_scope}
    cited = [
        Holding(c.doc, dossier.files_of[c.extraction], c.path, sites.get(c.doc))
        for c in dossier.chain.citations
        if c.doc and c.path and c.extraction
    ]
    return list(dict.fromkeys(in_scope + cited))


def _add_records(store: Store, dossier: Dossier, had: int) -> None:
    chain, started = dossier.chain, dossier.chain.records[0][1]
    is_free = isinstance(started, events.RunStarted) and started.free is not None
    for entry, event in chain.records[had:]:
        of_a_finding = isinstance(event, events.Found | events.ReviewEvent)
        is_general = isinstance(event, events.PointRaised | events.PointCleared) and event.finding is None
        vague = isinstance(event, _MAY_QUOTE_ANY) or is_general or (is_free and of_a_finding)
        sources = [chain.chain] if vague else []
        for digest in (entry.payload, *event.blobs):
            if digest in chain.contents:
                store.blobs.put(_present(dossier.text(digest)), sources)
    # What the sender erased and this workspace still holds is for its own people to erase.
    store.erasing.leave_remnants({h: t for h, t in chain.remnants.items() if store.blobs.remnant(h) is None})


def _add_evidence(store: Store, dossier: Dossier) -> None:
    for extraction in dossier.extractions:
        pages = _present(dossier.pages(extraction))
        # Indexed, since a load here may come to the very same extraction, and would not store it twice.
        words = words_to_index(pages.extraction.pages)
        store.extractions.add(pages.sha256, pages.reader, pages.extraction, words, pages.members)
    for sha256, copy in dossier.cover.display_copies.items():
        store.extractions.set_imported_copy(sha256, copy)
    for sha256, name in dossier.originals.items():
        store.originals.put(_present(dossier.member(name, sha256)))


def _present(content: T | None) -> T:
    """The file may have been changed since it was checked."""
    if content is None:
        raise Unsound("problem.zip")
    return content

"""Brings the corpus in line with a folder, reading only what is new or changed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from veredas_desktop.corpus.folder import SourceFile, is_the_workspace_s, list_folder
from veredas_desktop.corpus.loader import Loader
from veredas_desktop.corpus.parsers import parser_version
from veredas_desktop.corpus.pool import Pool
from veredas_desktop.domain.documents import LoadReport
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.store import Store
from veredas_desktop.store.documents import Loaded

LOAD_LOCK = "load"


def loaded_folder(store: Store) -> Path | None:
    folder = store.facts.get("folder")
    return Path(folder) if folder else None


def files_not_loaded(store: Store) -> int:
    """How many new or changed files the last load has not reached: it is running, or it was cut short."""
    return int(store.facts.get("files_not_loaded", 0))


def load_folder(
    store: Store, folder: Path, pool: Pool, on_progress: OnProgress, cancel: CancelToken
) -> LoadReport:
    """A cancelled load keeps what it has read, and the next one goes on from there."""
    if folder.resolve().is_relative_to(store.folder.resolve()) and _holds_the_store(folder, store):
        raise VeredasError("error.folder_is_workspace", path=str(folder))
    with store.locks.hold(LOAD_LOCK):
        on_progress(Progress(message("progress.listing")))
        listing = list_folder(folder, store.folder, cancel)
        before = store.documents.loaded()
        if not listing.files and before:
            # A network share that is not mounted looks just like this.
            raise VeredasError("error.folder_empty", path=str(folder))
        known = {document.source for document in before}
        current = known - {d.source for d in before if not _is_current(d, listing.files.get(d.source))}
        pending = [file for path, file in listing.files.items() if path not in current]
        blocked = tuple(f"{file.path}/" for file in pending if file.problem)
        gone = [source for source in known - listing.files.keys() if not source.startswith(blocked)]
        if files_not_loaded(store):
            # The last load was cut short, perhaps in the middle of a copy.
            store.originals.delete(())
        with store.transaction():
            store.facts.set("folder", str(folder.resolve()))
            store.facts.set("files_not_loaded", len(pending))
            store.documents.remove_sources(gone)
        loader = Loader(store, pool, on_progress, cancel)
        loader.load(sorted(pending, key=lambda file: file.path))
        report = _report(before, store.documents.loaded() if pending or gone else before, listing.ignored)
        return replace(report, erased=loader.left_out_as_erased)


def _holds_the_store(folder: Path, store: Store) -> bool:
    """A folder of documents may sit inside the workspace, but the workspace's own files are not documents."""
    inside = folder.resolve().relative_to(store.folder.resolve()).parts
    return not inside or is_the_workspace_s(inside[0])


def _is_current(document: Loaded, file: SourceFile | None) -> bool:
    return (
        file is not None
        and document.stamp == file.stamp != ""
        and document.reader == parser_version(document.format)
        and not document.provisional
    )


def _report(before: Iterable[Loaded], after: Sequence[Loaded], ignored: int) -> LoadReport:
    earlier = {document.path: document.extraction for document in before}
    kept = [document for document in after if document.path in earlier]
    changed = sum(document.extraction != earlier[document.path] for document in kept)
    added, removed = len(after) - len(kept), len(earlier) - len(kept)
    return LoadReport(len(after), added, changed, removed, len(kept) - changed, ignored)

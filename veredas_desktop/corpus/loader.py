"""Brings the corpus in line with a folder: parses what is new or changed, and unfolds archives."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from veredas_desktop.corpus import bundles, certificates
from veredas_desktop.corpus.folder import SourceFile, belongs_to_workspace, is_clutter, list_folder
from veredas_desktop.corpus.intake import ERASED_FILE, Barred, add_failure, save_failure, save_result
from veredas_desktop.corpus.metadata import propose_metadata, propose_part_metadata, site_of
from veredas_desktop.corpus.parsers import limits, parser_version
from veredas_desktop.corpus.pool import Job, Pool
from veredas_desktop.domain.documents import DocumentStatus, FolderNews, LoadReport, Metadata
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.store import Store
from veredas_desktop.store.documents import Listing, Loaded, document_id
from veredas_desktop.store.extractions import StoredMember

# What one file on disk may unfold into, over all its levels. A reader sees only one level.
MAX_NESTED_DOCUMENTS = 50_000
MAX_NESTED_BYTES = 8 * 2**30


@dataclass
class _Tree:
    """One file on disk and the members found in it so far. It is recorded once all of them are read."""

    source: str
    stamp: str
    listings: dict[str, Listing] = field(default_factory=dict)
    waiting: int = 0
    members: int = 0
    size: int = 0

    def add(self, listing: Listing) -> None:
        # An archive may hold both "a.zip/b" and an "a.zip" with a "b" inside; neither may hide the other.
        while listing.path in self.listings:
            listing = listing._replace(path=f"{listing.path}~")
        self.listings[listing.path] = listing


class Loader:
    """Feeds files to the pool, and each file's members after it. Identical bytes are read once."""

    def __init__(self, store: Store, pool: Pool, on_progress: OnProgress, cancel: CancelToken) -> None:
        self._store = store
        self._pool = pool
        self._on_progress = on_progress
        self._cancel = cancel
        self._just_read: dict[str, str] = {}
        self._waiting: dict[str, list[tuple[_Tree, str, int]]] = {}
        self._done = self._total = 0
        self._counts_as_a_load = True
        self._barred = Barred(store)
        self.left_out_as_erased = 0

    def load(self, files: Sequence[SourceFile]) -> None:
        self._total = len(files)
        for file in files:
            self._open(file)
            self._collect(until_backlog=2 * self._pool.size)
        self._collect(until_backlog=0)

    def relist(self, sources: Sequence[Loaded]) -> None:
        """Records files again from their stored copies, after one of their extractions was replaced."""
        self._total, self._counts_as_a_load = len(sources), False
        certificates.expect_new_files(self._store)
        for source in sources:
            tree = _Tree(source.source, source.stamp)
            self._visit(tree, source.path, source.sha256, 0)
            self._record_if_whole(tree)
        self._collect(until_backlog=0)

    def _open(self, file: SourceFile) -> None:
        tree = _Tree(file.path, file.stamp)
        if self._is_left_out(file):
            return
        try:
            if file.problem:
                raise OSError(0, file.problem)
            data = Path(file.location).read_bytes() if file.size <= limits.MAX_FILE_BYTES else None
        except OSError as error:
            reason = message("reason.cannot_open", detail=error.strerror or "")
            failure = save_failure(self._store, DocumentStatus.DAMAGED, reason, provisional=True)
            self._list(tree, file.path, failure, is_folder=file.may_be_a_folder)
        else:
            if data is None:
                reason = limits.file_too_large()
                self._list(tree, file.path, save_failure(self._store, DocumentStatus.TOO_LARGE, reason))
            elif self._barred and self._barred.bars(document_id(file.path), hashlib.sha256(data).hexdigest()):
                self._list(tree, file.path, add_failure(self._store, ERASED_FILE))
            else:
                self._visit(tree, file.path, self._store.originals.put(data), 0)
        self._record_if_whole(tree)

    def _is_left_out(self, file: SourceFile) -> bool:
        """Whether this is an erased file, unchanged. An edited or renamed one is listed as unread."""
        if not self._barred.is_the_erased_one(file):
            return False
        self._done += 1
        self.left_out_as_erased += 1
        self._store.facts.set("files_not_loaded", self._total - self._done)
        return True

    def _collect(self, until_backlog: int) -> None:
        while True:
            self._cancel.check()
            for result in self._pool.collect(timeout=0.1 if self._pool.backlog > until_backlog else 0):
                self._just_read[result.sha256] = save_result(self._store, result, self._barred.files)
                for tree, path, depth in self._waiting.pop(result.sha256):
                    self._visit(tree, path, result.sha256, depth)
                    tree.waiting -= 1
                    self._record_if_whole(tree)
            activity = message("progress.loading", done=self._done, total=self._total)
            self._on_progress(
                Progress(activity, min(self._done + self._pool.partly_done, self._total), self._total)
            )
            if self._pool.backlog <= until_backlog:
                return

    def _visit(self, tree: _Tree, path: str, sha256: str, depth: int) -> None:
        extraction = self._usable_extraction(sha256)
        if extraction is None:
            if sha256 not in self._waiting:
                self._pool.submit(Job(sha256, self._store.originals.path(sha256)))
            self._waiting.setdefault(sha256, []).append((tree, path, depth))
            tree.waiting += 1
            return
        members = [
            member for member in self._store.extractions.members(extraction) if not is_clutter(member.name)
        ]
        if excess := _excess(tree, members, depth):
            self._list(tree, path, save_failure(self._store, DocumentStatus.TOO_LARGE, excess, sha256=sha256))
            return
        tree.members += len(members)
        tree.size += sum(member.size for member in members)
        whole = self._store.extractions.info(extraction)
        if len(starts := bundles.first_pages(self._store, whole)) > 1:
            self._list_bundle(tree, path, *bundles.store_parts(self._store, whole, starts))
        else:
            self._list(tree, path, extraction)
        for member in members:
            if member.failure:
                self._list(tree, f"{path}/{member.name}", member.failure)
            else:
                self._visit(tree, f"{path}/{member.name}", member.sha256, depth + 1)

    def _usable_extraction(self, sha256: str) -> str | None:
        if sha256 in self._just_read:
            return self._just_read[sha256]
        stored = self._store.extractions.in_use(sha256)
        if stored and stored.reader == parser_version(stored.format) and not stored.provisional:
            return stored.id
        return None

    def _list_bundle(self, tree: _Tree, path: str, cover: str, parts: Sequence[bundles.Part]) -> None:
        sha256 = self._store.extractions.info(cover).sha256
        tree.add(Listing(path, sha256, cover, Metadata(site_of(tree.source))))
        for part in parts:
            metadata = propose_part_metadata(part.title, tree.source, part.pages)
            tree.add(Listing(f"{path}/{part.name}", sha256, part.extraction, metadata))
        self._store.documents.inherit_site(path, (f"{path}/{part.name}" for part in parts))

    def _list(self, tree: _Tree, path: str, extraction: str, *, is_folder: bool = False) -> None:
        info = self._store.extractions.info(extraction)
        first_page = self._store.extractions.page(extraction, 1, geometry=False)
        # A site's own folder that cannot be opened must count as unreadable within that site.
        source = f"{tree.source}/" if is_folder else tree.source
        metadata = propose_metadata(path, source, info.format, first_page.text if first_page else "")
        tree.add(Listing(path, info.sha256, extraction, metadata))

    def _record_if_whole(self, tree: _Tree) -> None:
        if tree.waiting:
            return
        self._done += 1
        with self._store.transaction(durable=False):
            self._store.documents.replace_source(tree.source, tree.stamp, tree.listings.values())
            if self._counts_as_a_load:
                self._store.facts.set("files_not_loaded", self._total - self._done)


def _excess(tree: _Tree, members: Sequence[StoredMember], depth: int) -> Message | None:
    if members and depth >= limits.MAX_CONTAINER_DEPTH:
        return message("reason.nested_too_deep", limit=limits.MAX_CONTAINER_DEPTH)
    size = tree.size + sum(member.size for member in members)
    if tree.members + len(members) > MAX_NESTED_DOCUMENTS or size > MAX_NESTED_BYTES:
        return message(
            "reason.unfolds_too_far", documents=MAX_NESTED_DOCUMENTS, gigabytes=MAX_NESTED_BYTES // 2**30
        )
    return None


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
            certificates.expect_new_files(store)
            store.documents.remove_sources(gone)
        loader = Loader(store, pool, on_progress, cancel)
        loader.load(sorted(pending, key=lambda file: file.path))
        certificates.check_signatures(store, on_progress, cancel)
        report = _report(before, store.documents.loaded() if pending or gone else before, listing.ignored)
        return replace(report, erased=loader.left_out_as_erased)


def folder_news(store: Store, cancel: CancelToken) -> FolderNews:
    """Walks the loaded folder and opens no file. A network share sends no notice of its changes."""
    if (folder := loaded_folder(store)) is None:
        return FolderNews()
    files, barred = list_folder(folder, store.folder, cancel).files, Barred(store)
    known = {document.source: document.stamp for document in store.documents.loaded()}
    if known and not files:
        raise VeredasError("error.folder_empty", path=str(folder))
    blocked = tuple(f"{file.path}/" for file in files.values() if file.problem)
    return FolderNews(
        added=sum(path not in known and not barred.is_the_erased_one(file) for path, file in files.items()),
        changed=sum(known.get(path, file.stamp) != file.stamp for path, file in files.items()),
        removed=sum(not source.startswith(blocked) for source in known.keys() - files.keys()),
    )


def _holds_the_store(folder: Path, store: Store) -> bool:
    """A folder of documents may sit inside the workspace, but the workspace's own files are not documents."""
    inside = folder.resolve().relative_to(store.folder.resolve()).parts
    return not inside or belongs_to_workspace(inside[0])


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

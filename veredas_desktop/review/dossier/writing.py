"""Writes a run's dossier: its chain, all that the chain vouches for, and the files that it cites."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.runs import Run, RunStatus
from veredas_desktop.review.chain_check import CheckedChain, checked_chain
from veredas_desktop.review.dossier import layout
from veredas_desktop.review.signing import display_copies
from veredas_desktop.review.verification import problems_of
from veredas_desktop.store import Store
from veredas_desktop.store.page_files import PageFile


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
    cover = layout.Cover(
        run=chain.chain, length=head.position, head=head.hash, stale=stale, display_copies=copies
    )
    yield layout.COVER, cover.text()
    yield layout.JOURNAL, layout.journal_text(chain.entries)
    for digest in sorted(chain.contents):
        yield layout.record_name(digest), store.blobs.get(digest)
    for extraction in chain.cited:
        pages = _pages(store, extraction)
        yield layout.pages_name(extraction), b"".join(pages.lines())
        for failure in filter(None, (member.failure for member in pages.members)):
            yield layout.pages_name(failure), b"".join(_pages(store, failure).lines())
        for sha256 in filter(None, (pages.sha256, copies.get(pages.sha256))):
            yield layout.original_name(sha256, pages.extraction.format), store.originals.get(sha256)


def _pages(store: Store, extraction: str) -> PageFile:
    if (pages := store.extractions.intact(extraction)) is None:
        raise VeredasError("dossier.cannot_write", cause=message("problem.pages", name=extraction[:12]))
    return pages

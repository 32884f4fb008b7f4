"""What a reviewer does to a file: gives its password, types a page, or splits and joins its documents.

Each makes new extractions. Runs that cite the old ones keep them.
"""

import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime

from veredas_desktop.corpus import bundles
from veredas_desktop.corpus.intake import Barred, save_result, with_transcriptions
from veredas_desktop.corpus.loader import LOAD_LOCK, Loader
from veredas_desktop.corpus.pool import Job, ParserPool, Result
from veredas_desktop.domain.documents import Document, DocumentStatus, Extraction
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.pages import Origin
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress, ignore_progress
from veredas_desktop.store import Store
from veredas_desktop.store.extractions import ExtractionInfo, Transcription
from veredas_desktop.store.index import words_to_index
from veredas_desktop.text.folding import one_line


def unlock(
    store: Store, document: Document, password: str, on_progress: OnProgress, cancel: CancelToken
) -> None:
    """The password is used once and not kept. For a member of a protected ZIP, it is the archive's."""
    if document.status is not DocumentStatus.ENCRYPTED:
        raise VeredasError("error.not_protected", path=document.path)
    locked = document if document.sha256 else _container_of(store, document)
    with store.locks.hold(LOAD_LOCK), ParserPool() as pool:
        result = _read(
            pool, Job(locked.sha256, store.originals.path(locked.sha256), password), on_progress, cancel
        )
        inner = document.path.removeprefix(f"{locked.path}/")
        outcomes = [result.extraction, *(m.failure for m in result.extraction.members if m.name == inner)]
        if any(outcome and outcome.status is DocumentStatus.ENCRYPTED for outcome in outcomes):
            raise VeredasError("error.wrong_password", path=document.path)
        save_result(store, result, Barred(store).files)
        if result.extraction.format == "pdf":
            copy = _without_password(store.originals.get(locked.sha256), password)
            store.extractions.set_display_copy(locked.sha256, store.originals.put(copy))
        _relist(store, locked.sha256, pool, on_progress, cancel)


def transcribe(store: Store, document: Document, page: int, text: str, by: str) -> None:
    """Replaces the text of a page that was not read, or an earlier transcription of it."""
    author = one_line(by)
    lines = list(filter(None, map(one_line, unicodedata.normalize("NFC", text).splitlines())))
    if not author:
        raise VeredasError("error.no_name")
    if not lines:
        raise VeredasError("error.no_transcription")
    document = bundles.with_its_pages(store, document)
    current = (
        store.extractions.page(document.extraction, page, geometry=False)
        if 0 < page <= document.pages
        else None
    )
    if current is None or not (current.unread or current.origin is Origin.TRANSCRIPTION):
        raise VeredasError("error.page_was_read", page=page, path=document.path)
    in_file = bundles.page_in_file(store, document.extraction, page)
    transcription = Transcription(in_file, author, datetime.now(UTC).isoformat(), "\n".join(lines))
    with store.locks.hold(LOAD_LOCK), ParserPool() as pool:
        info = store.extractions.in_use(document.sha256) or store.extractions.info(document.extraction)
        pages = tuple(store.extractions.pages(info.id, geometry=True))
        whole = Extraction(info.format, info.status, pages, provisional=info.provisional)
        revised = with_transcriptions(whole, [transcription])
        with store.transaction():
            store.extractions.add_transcription(info.sha256, transcription)
            words, members = words_to_index(revised.pages), store.extractions.members(info.id)
            store.extractions.use(
                info.sha256, store.extractions.add(info.sha256, info.reader, revised, words, members)
            )
        _relist(store, info.sha256, pool, ignore_progress, CancelToken())


def split(store: Store, document: Document, pages: Sequence[int]) -> None:
    """Begins a new document at each of these pages of `document`. With none, SEI's marks decide again."""
    document = bundles.with_its_pages(store, document)
    with store.locks.hold(LOAD_LOCK):
        whole = _pdf_of(store, document)
        if wrong := [page for page in pages if not 1 < page <= document.pages]:
            raise VeredasError("bundle.no_such_page", path=document.path, total=document.pages, page=wrong[0])
        added = {bundles.page_in_file(store, document.extraction, page) for page in pages}
        _set_splits(store, whole, sorted(added.union(bundles.first_pages(store, whole))) if pages else None)


def join(store: Store, document: Document) -> None:
    """Joins a part of a bundle to the one before it. Given the bundle itself, joins all of its parts."""
    with store.locks.hold(LOAD_LOCK):
        whole = _pdf_of(store, document)
        starts = bundles.first_pages(store, whole)
        if bundles.is_bundle(document):
            _set_splits(store, whole, [1])
        elif (first := bundles.page_in_file(store, document.extraction, 1)) > 1:
            _set_splits(store, whole, [page for page in starts if page != first])
        else:
            raise VeredasError("bundle.nothing_before", path=document.path)


def _pdf_of(store: Store, document: Document) -> ExtractionInfo:
    whole = store.extractions.in_use(document.sha256)
    if whole is None or whole.format != "pdf" or not whole.pages:
        raise VeredasError("bundle.not_a_pdf", path=document.path)
    return whole


def _set_splits(store: Store, whole: ExtractionInfo, first_pages: Sequence[int] | None) -> None:
    store.extractions.set_splits(whole.sha256, first_pages)
    with ParserPool() as pool:
        _relist(store, whole.sha256, pool, ignore_progress, CancelToken())


def _container_of(store: Store, member: Document) -> Document:
    containers = (d for d in store.documents.all() if member.path.startswith(f"{d.path}/") and d.sha256)
    return max(containers, key=lambda container: len(container.path))


def _read(pool: ParserPool, job: Job, on_progress: OnProgress, cancel: CancelToken) -> Result:
    pool.submit(job)
    while (result := next(pool.collect(timeout=0.1), None)) is None:
        cancel.check()
        on_progress(Progress(message("progress.loading", done=0, total=1), pool.partly_done, 1))
    return result


def _without_password(data: bytes, password: str) -> bytes:
    """A copy to draw pages from. The workspace holds the file's text in the clear in any case."""
    import pymupdf

    from veredas_desktop.corpus.page_images import PYMUPDF_LOCK
    from veredas_desktop.corpus.parsers import displayable_bytes

    with PYMUPDF_LOCK, pymupdf.open(stream=displayable_bytes(data), filetype="pdf") as pdf:
        pdf.authenticate(password)
        return bytes(pdf.tobytes(encryption=pymupdf.mupdf.PDF_ENCRYPT_NONE))


def _relist(
    store: Store, sha256: str, pool: ParserPool, on_progress: OnProgress, cancel: CancelToken
) -> None:
    """Points every path that holds the file at its new extraction, and lists the members that it reveals."""
    loaded = store.documents.loaded()
    sources = {document.source for document in loaded if document.sha256 == sha256}
    Loader(store, pool, on_progress, cancel).relist(
        [document for document in loaded if document.path in sources]
    )

"""What a reviewer adds to a file that could not be read: its password, or a page typed by hand.

Each makes a new extraction. Runs that cite the old one keep it.
"""

import unicodedata
from datetime import UTC, datetime

from veredas_desktop.corpus.intake import Barred, save_result, with_transcriptions
from veredas_desktop.corpus.loader import LOAD_LOCK, Loader
from veredas_desktop.corpus.pool import Job, ParserPool, Result
from veredas_desktop.domain.documents import Document, DocumentStatus, Extraction
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress, ignore_progress
from veredas_desktop.store import Store
from veredas_desktop.store.extractions import Transcription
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
    earlier = store.extractions.transcriptions(document.sha256)
    if page not in document.unread_pages and all(typed.page != page for typed in earlier):
        raise VeredasError("error.page_was_read", page=page, path=document.path)
    transcription = Transcription(page, author, datetime.now(UTC).isoformat(), "\n".join(lines))
    with store.locks.hold(LOAD_LOCK), ParserPool() as pool:
        info = store.extractions.info(document.extraction)
        pages = tuple(store.extractions.pages(info.id, geometry=True))
        current = Extraction(info.format, info.status, pages, provisional=info.provisional)
        revised = with_transcriptions(current, [transcription])
        with store.transaction():
            store.extractions.add_transcription(info.sha256, transcription)
            words, members = words_to_index(revised.pages), store.extractions.members(info.id)
            store.extractions.use(
                info.sha256, store.extractions.add(info.sha256, info.reader, revised, words, members)
            )
        _relist(store, info.sha256, pool, ignore_progress, CancelToken())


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

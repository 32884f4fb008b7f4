"""Stores what a parser made of a file, with the pages that people typed and without what was erased."""

import hashlib
from collections.abc import Sequence, Set
from dataclasses import replace
from pathlib import Path

from veredas_desktop.corpus.folder import SourceFile
from veredas_desktop.corpus.parsers import limits, parser_version
from veredas_desktop.corpus.parsers.base import from_pages
from veredas_desktop.corpus.pool import Result
from veredas_desktop.domain.custody_events import FilesErased, Readmitted
from veredas_desktop.domain.documents import DocumentStatus, Extraction, Member
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.pages import Origin, Page
from veredas_desktop.store import Store
from veredas_desktop.store.documents import document_id
from veredas_desktop.store.extractions import StoredMember, Transcription
from veredas_desktop.store.index import words_to_index

# Provisional, so that each load asks again whether the file is still barred.
ERASED_FILE = Extraction(
    "unknown", DocumentStatus.UNSUPPORTED, reason=message("erased.file"), provisional=True
)


class Barred:
    """The erased documents and files, which are not loaded again though the folder may still hold them."""

    def __init__(self, store: Store) -> None:
        readmitted = {event.number for event in store.journal.of_workspace(Readmitted)}
        erasures = [
            e for n, e in enumerate(store.journal.of_workspace(FilesErased), 1) if n not in readmitted
        ]
        self.documents = {doc for event in erasures for doc in event.erasure.documents}
        self.files = {sha256 for event in erasures for sha256 in event.files}
        self._once_held = self.files.union(*(event.spared for event in erasures))

    def __bool__(self) -> bool:
        return bool(self.documents)

    def bars(self, doc: str, sha256: str) -> bool:
        """Goes by path and by hash, since an edited or a renamed file still holds the erased text."""
        return doc in self.documents or sha256 in self.files

    def is_the_erased_one(self, file: SourceFile) -> bool:
        if document_id(file.path) not in self.documents:
            return False
        if file.problem or file.size > limits.MAX_FILE_BYTES:
            return True
        try:
            with Path(file.location).open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest() in self._once_held
        except OSError:
            return True


def save_result(store: Store, result: Result, erased: Set[str]) -> str:
    """Makes the result the file's extraction in use, and returns its id. `erased` are files' hashes."""
    sha256, extraction, words = result
    if erased:
        extraction = _without(extraction, erased)
    earlier = store.extractions.in_use(sha256)
    if earlier and earlier.status.has_text and extraction.status is DocumentStatus.ENCRYPTED:
        # A person once gave the password, which is not kept; what it opened stays.
        return earlier.id
    if transcriptions := store.extractions.transcriptions(sha256):
        extraction = with_transcriptions(extraction, transcriptions)
        words = words_to_index(extraction.pages)
    opened = {m.name: m for m in store.extractions.members(earlier.id) if not m.failure} if earlier else {}
    members = [_save_member(store, member, opened.get(member.name)) for member in extraction.members]
    with store.transaction(durable=False):
        identity = store.extractions.add(
            sha256, parser_version(extraction.format), extraction, words, members
        )
        store.extractions.use(sha256, identity)
    return identity


def save_failure(
    store: Store, status: DocumentStatus, reason: Message, *, sha256: str = "", provisional: bool = False
) -> str:
    """For a file that never reached a reader. Without its bytes, it has no hash."""
    failure = Extraction("unknown", status, reason=reason, provisional=provisional)
    return add_failure(store, failure, sha256)


def add_failure(store: Store, failure: Extraction, sha256: str = "") -> str:
    return store.extractions.add(sha256, parser_version(failure.format), failure)


def with_transcriptions(extraction: Extraction, transcriptions: Sequence[Transcription]) -> Extraction:
    typed = {transcription.page: transcription for transcription in transcriptions}
    pages = [
        _transcribed(page, typed[page.number]) if page.number in typed else page for page in extraction.pages
    ]
    if not pages:
        return extraction
    revised = from_pages(extraction.format, pages, provisional=extraction.provisional)
    return replace(revised, members=extraction.members)


def _without(extraction: Extraction, erased: Set[str]) -> Extraction:
    members = tuple(
        Member(member.name, failure=ERASED_FILE)
        if not member.failure and hashlib.sha256(member.data).hexdigest() in erased
        else member
        for member in extraction.members
    )
    return (
        extraction
        if members == extraction.members
        else replace(extraction, members=members, provisional=True)
    )


def _transcribed(page: Page, transcription: Transcription) -> Page:
    return Page(
        page.number,
        transcription.text,
        Origin.TRANSCRIPTION,
        warnings=("transcribed",),
        width=page.width,
        height=page.height,
        turn=page.turn,
        name=transcription.author,
        in_bundle=page.in_bundle,
    )


def _save_member(store: Store, member: Member, earlier: StoredMember | None) -> StoredMember:
    if earlier and member.failure and member.failure.status is DocumentStatus.ENCRYPTED:
        return earlier
    if member.failure:
        return StoredMember(member.name, "", 0, add_failure(store, member.failure))
    return StoredMember(member.name, store.originals.put(member.data), len(member.data), None)

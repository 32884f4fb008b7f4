"""Stores what a reader made of a file, together with what people have added to it."""

import hashlib
from collections.abc import Sequence, Set
from dataclasses import replace

from veredas_desktop.corpus.barred import ERASED_FILE
from veredas_desktop.corpus.indexing import words_to_index
from veredas_desktop.corpus.parsers import parser_version
from veredas_desktop.corpus.parsers import READER_VERSION
from veredas_desktop.corpus.parsers.base import from_pages
from veredas_desktop.corpus.pool import Result
from veredas_desktop.domain.documents import DocumentStatus, Extraction, Member
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.pages import Origin, Page
from veredas_desktop.store import Store
from veredas_desktop.store.extractions import StoredMember, Transcription
from veredas_desktop.store.index import words_to_index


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
    )


def _save_member(store: Store, member: Member, earlier: StoredMember | None) -> StoredMember:
    if earlier and member.failure and member.failure.status is DocumentStatus.ENCRYPTED:
        return earlier
    if member.failure:
        return StoredMember(member.name, "", 0, add_failure(store, member.failure))
    return StoredMember(member.name, store.originals.put(member.data), len(member.data), None)

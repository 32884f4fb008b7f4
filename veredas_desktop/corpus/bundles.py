"""Splits a bundle, one PDF that holds several documents, into those documents.

Each part is an extraction of its own, with the bundle's file hash and its pages numbered from 1. So it is
read and cited like any document, and its evidence is still the file as it arrived.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from veredas_desktop.corpus.parsers.base import from_pages
from veredas_desktop.domain.documents import Document, DocumentStatus, Extraction
from veredas_desktop.domain.pages import BundleMark, Page
from veredas_desktop.store import Store
from veredas_desktop.store.extractions import ExtractionInfo
from veredas_desktop.store.index import words_to_index


class Part(NamedTuple):
    """`title` is SEI's name for the document, without its SEI number; it may be empty."""

    name: str
    title: str
    extraction: str
    pages: Sequence[Page]


def first_pages(store: Store, whole: ExtractionInfo) -> list[int]:
    """The page on which each of a file's documents begins: as a person set them, or else by SEI's marks."""
    if whole.format != "pdf":
        return [1]
    if (by_hand := store.extractions.splits(whole.sha256)) is not None:
        return [page for page in by_hand if page <= whole.pages] or [1]
    marks = store.extractions.bundle_marks(whole.id)
    return [1, *(mark.page for before, mark in pairwise(marks) if mark.sei != before.sei)]


def store_parts(store: Store, whole: ExtractionInfo, starts: Sequence[int]) -> tuple[str, list[Part]]:
    """Returns the extraction that the bundle itself is listed with, which has no pages, and its parts."""

    def add(made: Extraction) -> str:
        return store.extractions.add(whole.sha256, whole.reader, made, words_to_index(made.pages))

    pages = store.extractions.pages(whole.id, geometry=True)
    reason = store.extractions.reason(whole.id)
    # The usual reason counts the unread pages, and each part counts its own.
    reason = None if reason and reason.code == "reason.illegible_pages" else reason
    parts: dict[str, Part] = {}
    for start, end in pairwise([*starts, len(pages) + 1]):
        own = [
            replace(page, number=number, in_bundle=page.in_bundle or BundleMark(page.number))
            for number, page in enumerate(pages[start - 1 : end - 1], 1)
        ]
        _, title, sei = own[0].in_bundle or BundleMark(start)
        name = f"{title.replace('/', '-')} ({sei})".strip() if sei else ""
        if not name or name in parts or (start > 1 and _sei(pages[start - 2]) == sei):
            # Not where SEI begins a document, so its title may be of something else.
            name, title = f"p. {start} {f'({sei})' if sei else ''}".strip(), ""
        made = from_pages(whole.format, own, reason=reason, provisional=whole.provisional)
        parts[name] = Part(name, title, add(made), own)
    return add(Extraction(whole.format, DocumentStatus.READ, provisional=whole.provisional)), [
        *parts.values()
    ]


def _sei(page: Page) -> str:
    return page.in_bundle.sei if page.in_bundle else ""


def is_bundle(document: Document) -> bool:
    """Whether this is a split PDF's own entry. Any other PDF that was read has a page."""
    return document.format == "pdf" and document.status is DocumentStatus.READ and not document.pages


def with_its_pages(store: Store, document: Document) -> Document:
    """A split bundle as one document with all its pages. Any other document as it is."""
    whole = store.extractions.in_use(document.sha256) if is_bundle(document) else None
    return document._replace(extraction=whole.id, pages=whole.pages) if whole else document


def page_in_file(store: Store, extraction: str, number: int) -> int:
    """A page's number in its file, which differs from `number` in a part of a bundle."""
    marks = store.extractions.bundle_marks(extraction, number)
    return marks[0].page if marks else number

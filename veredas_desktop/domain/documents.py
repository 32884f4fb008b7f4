"""An extraction is what a file's bytes say; a document is a path that holds those bytes."""

import datetime
import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from veredas_desktop.domain.certificates import FileSignature
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import Message
from veredas_desktop.domain.pages import Page
from veredas_desktop.text.folding import folded_words, one_line

SHEET_FORMATS = ("xlsx", "xls", "xlsb", "xmlss", "ods", "csv")
# How SEI begins a member's name in a process's ZIP, as in "[03]-1234567_Oficio_12.html".
SEI_MEMBER = re.compile(r"(?:^|/)\[\d+\]-(\d{5,12})(?!\d)(?=[^/]*$)")
_SEI_PART = re.compile(r"/[^/]*\((\d{5,12})\)$")


class DocumentStatus(StrEnum):
    READ = "read"
    PARTIAL = "partial"
    ILLEGIBLE = "illegible"
    ENCRYPTED = "encrypted"
    DAMAGED = "damaged"
    UNSUPPORTED = "unsupported"
    TOO_LARGE = "too_large"

    @property
    def has_text(self) -> bool:
        return self in ("read", "partial")


@dataclass(frozen=True)
class Member:
    """A file inside an archive, a message or a PDF, which becomes a document of its own.

    One whose bytes could not be had carries the `failure` that says why.
    """

    name: str
    data: bytes = b""
    failure: "Extraction | None" = None


@dataclass(frozen=True)
class Extraction:
    """What a reader made of a file. Any status but `read` comes with a reason.

    A `provisional` result owes its gaps to this machine (a missing program, a crash), not to the file,
    so the next load tries again.
    """

    format: str
    status: DocumentStatus
    pages: tuple[Page, ...] = ()
    reason: Message | None = None
    members: tuple[Member, ...] = ()
    provisional: bool = False


@dataclass(frozen=True)
class Metadata:
    site: str | None = None
    type: str = "other"
    date: datetime.date | None = None


class Document(NamedTuple):
    """A path in the loaded folder, with the summary of its current extraction."""

    id: str
    path: str
    sha256: str
    extraction: str
    site: str | None
    type: str
    date: datetime.date | None
    format: str
    origin: str | None
    status: DocumentStatus
    reason: Message | None
    pages: int
    unread_pages: tuple[int, ...]
    chars: int
    # Filled in for the fronts; the store's own listing leaves it empty.
    signatures: tuple[FileSignature, ...] = ()

    @property
    def has_broken_signature(self) -> bool:
        return any(signature.intact is False for signature in self.signatures)


@dataclass(frozen=True)
class LoadReport:
    documents: int
    added: int
    changed: int
    removed: int
    unchanged: int
    ignored: int
    # Files that were left out because they had been erased.
    erased: int = 0


class FolderNews(NamedTuple):
    """How many files on disk differ from the last load."""

    added: int = 0
    changed: int = 0
    removed: int = 0


@dataclass(frozen=True)
class SearchHit:
    doc: str
    path: str
    page: int
    snippet: str
    start: int
    end: int


def site_names(documents: Sequence[Document]) -> list[str]:
    return sorted({document.site for document in documents if document.site})


def sites_called(name: str, known: Sequence[str]) -> list[str]:
    """The sites of that name. A misspelt one is refused, since "nothing found" would look like an answer."""
    if matches := [
        site for site in known if site == name or folded_words(site) == (folded_words(name) or None)
    ]:
        return matches
    nearest = difflib.get_close_matches(name, known, n=10, cutoff=0)
    raise VeredasError("error.no_such_site", site=one_line(name), known=", ".join(nearest) or "—")


def sei_number(path: str) -> str | None:
    """The SEI number of a part of a bundle, or of a member of a process's ZIP."""
    match = SEI_MEMBER.search(path) or _SEI_PART.search(path)
    return match[1] if match else None

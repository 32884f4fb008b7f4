"""What every parser is given, and how it reports a file that it cannot read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from veredas_desktop.domain.documents import DocumentStatus, Extraction, Member
from veredas_desktop.domain.messages import Message, message
from veredas_desktop.domain.pages import Page

if TYPE_CHECKING:
    from veredas_desktop.corpus.ocr.result import OcrResult


@dataclass(frozen=True)
class ParseOptions:
    password: str | None = None
    # Called with (pages done, pages in all). A parser that stays silent for minutes is taken to have hung.
    on_page: Callable[[int, int], None] = lambda done, total: None
    # How many pages may be in OCR at once right now; it grows as other files finish.
    ocr_threads: Callable[[], int] = lambda: 1
    # What OCR made of small pictures in earlier files, by a hash of their pixels. Letterheads recur.
    known_pictures: "dict[bytes, OcrResult] | None" = None


class Unreadable(Exception):
    """The whole file cannot be read, for a reason that the reviewer should see."""

    def __init__(self, status: DocumentStatus, reason: Message, *, provisional: bool = False) -> None:
        super().__init__(reason.code)
        self.status = status
        self.reason = reason
        self.provisional = provisional

    def extraction(self, file_format: str) -> Extraction:
        return Extraction(file_format, self.status, reason=self.reason, provisional=self.provisional)


def from_pages(
    file_format: str,
    pages: Iterable[Page],
    *,
    members: Iterable[Member] = (),
    reason: Message | None = None,
    provisional: bool = False,
) -> Extraction:
    """Derives the status from the pages. `reason` replaces the default account of the unread ones."""
    pages = tuple(pages)
    unread = [page for page in pages if page.unread]
    if not unread:
        return Extraction(file_format, DocumentStatus.READ, pages, None, tuple(members), provisional)
    has_text = any(page.text.strip() for page in pages)
    status = DocumentStatus.PARTIAL if has_text else DocumentStatus.ILLEGIBLE
    reason = reason or message("reason.illegible_pages", count=len(unread), total=len(pages))
    return Extraction(file_format, status, pages, reason, tuple(members), provisional)


def damaged(code: str = "reason.broken_file") -> Unreadable:
    return Unreadable(DocumentStatus.DAMAGED, message(code))


def unsupported(code: str = "reason.unknown_format") -> Unreadable:
    return Unreadable(DocumentStatus.UNSUPPORTED, message(code))


def locked(password: str | None) -> Unreadable:
    code = "reason.file_password_refused" if password else "reason.file_needs_password"
    return Unreadable(DocumentStatus.ENCRYPTED, message(code))


def sealed() -> Unreadable:
    """Encrypted in a way that no password given here can open."""
    return Unreadable(DocumentStatus.ENCRYPTED, message("reason.sealed_file"))

"""The reasons that several parsers give."""

from veredas_desktop.corpus.parsers.base import Unreadable
from veredas_desktop.domain.documents import DocumentStatus
from veredas_desktop.domain.messages import message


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

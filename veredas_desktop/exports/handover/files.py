"""Writes the register to a file, in the format that the file's suffix names."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import date
from pathlib import Path

from veredas_desktop.corpus.loader import folder_news
from veredas_desktop.custody.verification import apart_from_erasure
from veredas_desktop.domain.certificates import SigningCertificate
from veredas_desktop.domain.custody import REGISTER_SUFFIXES
from veredas_desktop.domain.errors import VeredasError
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.progress import CancelToken, OnProgress, Progress
from veredas_desktop.domain.settings import FirmSettings
from veredas_desktop.exports.files import file_name, replacing
from veredas_desktop.exports.handover.contents import cautions, gather
from veredas_desktop.exports.handover.logo import load_logo
from veredas_desktop.exports.handover.report import report_of
from veredas_desktop.i18n.language import Language
from veredas_desktop.register.view import Snapshot
from veredas_desktop.store import Store
from veredas_desktop.text.folding import one_line

_TITLES = {".xlsx": "handover.workbook", ".ics": "handover.calendar"}


def export(
    store: Store,
    opening: AbstractContextManager[Snapshot],
    file: Path,
    *,
    site: str | None,
    firm: FirmSettings,
    words: Language,
    certificate: SigningCertificate | None,
    on_progress: OnProgress,
    cancel: CancelToken,
) -> list[str]:
    """Returns the file's cautions. The register is held open only while it is read."""
    suffix = _known(file.suffix, file.name)
    if certificate and suffix != ".pdf":
        raise VeredasError("certificate.pdf_only")
    logo = load_logo(store.folder / firm.logo) if firm.logo and suffix in (".docx", ".pdf") else None
    # Before the scratch file exists, since it may be in the same folder.
    news = _folder_news(store, cancel)
    with replacing(file) as scratch, apart_from_erasure(store), _signer(certificate) as sign:
        with opening as now:
            handover = gather(now, site, firm.name, words, on_progress, news, dates_only=suffix == ".ics")
        on_progress(Progress(message("handover.writing")))
        # Each format's library is slow to import.
        if suffix == ".ics":
            from veredas_desktop.exports.handover.calendar import write_calendar

            write_calendar(handover, scratch, words, cancel)
        elif suffix == ".xlsx":
            from veredas_desktop.exports.handover.workbook import write_workbook

            write_workbook(handover, scratch, words, on_progress, cancel)
        elif suffix == ".docx":
            from veredas_desktop.exports.handover.report_docx import write_docx

            write_docx(report_of(handover, logo, words), scratch, cancel)
        else:
            from veredas_desktop.exports.handover.report_pdf import write_pdf

            write_pdf(report_of(handover, logo, words), scratch, cancel)
        if sign:
            sign(scratch)
        cancel.check()
    return cautions(handover.parts, words)


def default_name(suffix: str, site: str | None, as_of: date, words: Language) -> str:
    """Says what the file is, of which site, and as of which date."""
    suffix = _known(suffix, suffix)
    about = [] if site is None else [site or words("register.no_site")]
    return file_name(words(_TITLES.get(suffix, "handover.report_name")), about, f"{as_of}{suffix}")


def _folder_news(store: Store, cancel: CancelToken) -> int:
    """How many files differ from what was loaded. A workspace may be used away from its folder."""
    try:
        return sum(folder_news(store, cancel))
    except VeredasError:
        cancel.check()
        return 0


def _known(suffix: str, name: str) -> str:
    if suffix.lower() not in REGISTER_SUFFIXES:
        raise VeredasError("handover.unknown_format", name=one_line(name))
    return suffix.lower()


def _signer(certificate: SigningCertificate | None) -> AbstractContextManager[Callable[[Path], None] | None]:
    if certificate is None:
        return nullcontext()
    from veredas_desktop.exports.pades import pdf_signer

    return pdf_signer(certificate)

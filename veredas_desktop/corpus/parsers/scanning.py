"""Takes a document's pages through OCR, several at once, and accounts for each."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from copy import deepcopy
from dataclasses import dataclass, field
from typing import NamedTuple

from veredas_desktop.corpus.layout.pages import Draft, build_pages
from veredas_desktop.corpus.layout.shapes import Affine, Passage
from veredas_desktop.corpus.ocr.result import OcrResult, Outcome
from veredas_desktop.corpus.parsers.base import ParseOptions, Unreadable, from_pages
from veredas_desktop.domain.documents import DocumentStatus, Extraction, Member
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.pages import Origin

MAX_PAGES = 20_000
# A larger page is read at a lower resolution. This is A2 at 300 dots an inch.
MAX_OCR_PIXELS = 36_000_000

_MAX_THREADS = 32
_MAX_WAITING_PAGES = 200
_MAX_KNOWN_PICTURES = 2_000
_WARNINGS = {
    Outcome.PARTLY_READ: "partly_illegible",
    Outcome.ILLEGIBLE: "illegible",
    Outcome.NO_ENGINE: "no_ocr",
    Outcome.FAILED: "ocr_failed",
}


class Scan(NamedTuple):
    """A picture on its way through OCR. `to_page` takes its fractions to the displayed page's."""

    reading: Future[OcrResult]
    to_page: Affine = Affine()
    turn: int = 0
    reduced: bool = False
    damaged: bool = False


@dataclass
class PendingPage:
    """`old_layer` is the text of an earlier OCR, to fall back on when no engine runs here.

    `second_try` gives another library's text, for a page that would otherwise have none.
    """

    draft: Draft
    scans: list[Scan] = field(default_factory=list)
    old_layer: Passage | None = None
    second_try: Callable[[], Passage | None] | None = None


class OcrQueue:
    """Runs readings in threads, no more at once than the load allows."""

    def __init__(self, options: ParseOptions) -> None:
        self._allowed = options.ocr_threads
        self._known = {} if options.known_pictures is None else options.known_pictures
        self._threads = ThreadPoolExecutor(_MAX_THREADS, "ocr")
        self._running: set[Future[OcrResult]] = set()

    def submit(self, read: Callable[[], OcrResult]) -> Future[OcrResult]:
        """Waits for a free thread, so that drawn pages do not pile up in memory."""
        while len(self._running) >= max(1, self._allowed()):
            self._running = wait(self._running, 0.5, FIRST_COMPLETED).not_done
        future = self._threads.submit(read)
        self._running.add(future)
        return future

    def submit_once(self, digest: bytes, read: Callable[[], OcrResult]) -> Future[OcrResult]:
        """As `submit`, unless a picture with this digest has been read before."""

        def recall_or_read() -> OcrResult:
            result = self._known.get(digest) or read()
            if result.outcome not in (Outcome.FAILED, Outcome.NO_ENGINE):
                if len(self._known) >= _MAX_KNOWN_PICTURES:
                    self._known.clear()
                self._known[digest] = result
            return result

        return self.submit(recall_or_read)

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)


def check_page_count(total: int) -> None:
    if total > MAX_PAGES:
        reason = message("reason.too_many_pages", limit=MAX_PAGES)
        raise Unreadable(DocumentStatus.TOO_LARGE, reason)


def damaged_page(number: int) -> PendingPage:
    return PendingPage(Draft(number, unread=True, warnings=["damaged_page"]))


def collect(
    file_format: str,
    pending: Iterable[PendingPage],
    total: int,
    options: ParseOptions,
    members: Iterable[Member] = (),
) -> Extraction:
    pages = list(build_pages(_finished(pending, total, options)))
    counts = {code: sum(code in page.warnings for page in pages) for code in ("no_ocr", "ocr_failed")}
    reason = next((message(f"reason.{code}", count=count) for code, count in counts.items() if count), None)
    return from_pages(file_format, pages, members=members, reason=reason, provisional=reason is not None)


def _finished(pending: Iterable[PendingPage], total: int, options: ParseOptions) -> Iterator[Draft]:
    waiting: deque[PendingPage] = deque()

    def finish_first() -> Draft:
        draft = _finish(waiting.popleft())
        options.on_page(draft.number, total)
        return draft

    for page in pending:
        waiting.append(page)
        while waiting and (
            len(waiting) > _MAX_WAITING_PAGES or all(scan.reading.done() for scan in waiting[0].scans)
        ):
            yield finish_first()
    while waiting:
        yield finish_first()


def _finish(page: PendingPage) -> Draft:
    draft = page.draft
    origin = Origin.MIXED if page.scans and _length(draft.passages) else Origin.OCR
    for scan in page.scans:
        # Whatever went wrong with one picture, the other pages are still worth having.
        reading = OcrResult(Outcome.FAILED) if scan.reading.exception() else scan.reading.result()
        if scan.damaged:
            draft.unread = True
            draft.warnings.append("damaged_page")
        if reading.outcome is Outcome.NOT_WRITING:
            draft.warnings.append("picture_not_read")
        elif reading.outcome is not Outcome.BLANK:
            draft.origin = origin
            _add(draft, scan, reading)
    if page.old_layer and {"no_ocr", "ocr_failed"} & set(draft.warnings):
        draft.insert(page.old_layer)
    if page.second_try and draft.unread and not _length(draft.passages) and (passage := page.second_try()):
        draft.passages = [passage]
    return draft


def _add(draft: Draft, scan: Scan, reading: OcrResult) -> None:
    if warning := _WARNINGS.get(reading.outcome):
        draft.unread = True
        draft.warnings.append(warning)
    if reading.doubtful:
        draft.warnings.append("low_confidence")
    if reading.struck:
        draft.warnings.append("struck_text")
    if scan.reduced:
        draft.warnings.append("reduced_resolution")
    if reading.lines:
        # Pages share the reading of a repeated picture, and a row may yet be completed in place.
        passage = Passage(deepcopy(reading.lines), reading.to_picture.then(scan.to_page))
        if _length([passage]) > _length(draft.passages):
            draft.turn = (scan.turn + reading.turn) % 360
        draft.insert(passage)


def _length(passages: list[Passage]) -> int:
    return sum(len(cell) for passage in passages for line in passage.lines for cell in line.cells)

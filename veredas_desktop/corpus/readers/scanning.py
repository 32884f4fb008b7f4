"""Takes a document's pages through OCR, several at once, and accounts for each."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import NamedTuple

from veredas_desktop.corpus.layout.pages import Draft, build_pages
from veredas_desktop.corpus.layout.shapes import Affine, Passage, bounds
from veredas_desktop.corpus.ocr.reading import Outcome, Reading
from veredas_desktop.corpus.readers.base import ReadOptions, Unreadable, from_pages
from veredas_desktop.domain.documents import DocumentStatus, Extraction, Member
from veredas_desktop.domain.messages import message
from veredas_desktop.domain.pages import Origin

MAX_PAGES = 20_000
# A larger page is read at a lower resolution. This is A2 at 300 dots an inch.
MAX_OCR_PIXELS = 36_000_000

_MAX_THREADS = 32
_MAX_WAITING_PAGES = 200
_WARNINGS = {
    Outcome.PARTLY_READ: "partly_illegible",
    Outcome.ILLEGIBLE: "illegible",
    Outcome.NO_ENGINE: "no_ocr",
    Outcome.FAILED: "ocr_failed",
}


class Scan(NamedTuple):
    """A picture on its way through OCR. `to_page` takes its fractions to the displayed page's."""

    reading: Future[Reading]
    to_page: Affine = Affine()
    turn: int = 0


@dataclass
class PendingPage:
    draft: Draft
    scans: list[Scan] = field(default_factory=list)


class OcrQueue:
    """Runs readings in threads, no more at once than the load allows."""

    def __init__(self, options: ReadOptions) -> None:
        self._allowed = options.ocr_threads
        self._threads = ThreadPoolExecutor(_MAX_THREADS, "ocr")
        self._running: set[Future[Reading]] = set()

    def submit(self, read: Callable[[], Reading]) -> Future[Reading]:
        """Waits for a free thread, so that drawn pages do not pile up in memory."""
        while len(self._running) >= max(1, self._allowed()):
            self._running = wait(self._running, 0.5, FIRST_COMPLETED).not_done
        future = self._threads.submit(read)
        self._running.add(future)
        return future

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
    options: ReadOptions,
    members: Iterable[Member] = (),
) -> Extraction:
    pages = list(build_pages(_finished(pending, total, options)))
    counts = {code: sum(code in page.warnings for page in pages) for code in ("no_ocr", "ocr_failed")}
    reason = next((message(f"reason.{code}", count=count) for code, count in counts.items() if count), None)
    return from_pages(file_format, pages, members=members, reason=reason, provisional=reason is not None)


def _finished(pending: Iterable[PendingPage], total: int, options: ReadOptions) -> Iterator[Draft]:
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
    typed = _length(draft.passages)
    for scan in page.scans:
        reading = scan.reading.result()
        if warning := _WARNINGS.get(reading.outcome):
            draft.unread = True
            draft.warnings.append(warning)
        if reading.outcome is not Outcome.BLANK and draft.origin is Origin.TEXT:
            draft.origin = Origin.MIXED if typed else Origin.OCR
        if reading.doubtful:
            draft.warnings.append("low_confidence")
        if reading.lines:
            passage = Passage(reading.lines, reading.to_picture.then(scan.to_page))
            if _length([passage]) > _length(draft.passages):
                draft.turn = (scan.turn + reading.turn) % 360
            draft.passages = _with_passage(draft.passages, passage, draft.turn)
    return draft


def _length(passages: list[Passage]) -> int:
    return sum(len(cell) for passage in passages for line in passage.lines for cell in line.cells)


def _with_passage(passages: list[Passage], new: Passage, turn: int) -> list[Passage]:
    """Puts a picture's lines after the line nearest above it, but never inside a table."""
    upright = {0: Affine(), 90: Affine(0, 1, -1, 0), 180: Affine(-1, 0, 0, -1), 270: Affine(0, -1, 1, 0)}[
        turn
    ]
    left, top, right, _ = new.to_page.then(upright).rect(
        *bounds([t for line in new.lines for t in line.tokens()])
    )
    above = []
    for index, (lines, to_page) in enumerate(passages):
        for after, line in enumerate(lines, 1):
            x0, y0, x1, y1 = to_page.then(upright).rect(*bounds(line.tokens()))
            inside_table = line.table and after < len(lines) and lines[after].table is line.table
            if (y0 + y1) / 2 < top and not inside_table:
                above.append((y1 - (0 if x0 < right and x1 > left else 0.05), index, after))
    if not above:
        return [new, *passages]
    _, index, after = max(above)
    lines, to_page = passages[index]
    parts = [Passage(lines[:after], to_page), new, Passage(lines[after:], to_page)]
    return passages[:index] + parts + passages[index + 1 :]
